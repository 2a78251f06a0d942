"""Text to vectors. Only `choice` is light enough to import outside the encoding process."""
