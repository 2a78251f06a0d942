"""The science, on arrays. Nothing here knows of files, tables or jobs."""
