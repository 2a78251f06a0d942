"""The sampling service: searches, strata and batches, with the refit that a batch needs."""
