"""What a study hands to its readers: diagnostics, the report and the replication archive."""
