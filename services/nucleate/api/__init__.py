"""The REST API: Litestar routes, one file for each resource."""
