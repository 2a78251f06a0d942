"""The rules of a study: its codebook, label log, searches and batches."""
