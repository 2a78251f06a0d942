"""Vectors and centroids in Qdrant: a cache that is rebuilt from the vector files."""
