"""The embedding service: import, embed, prepare features, encode a query."""
