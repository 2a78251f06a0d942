"""A package, so that the benchmarks import these helpers and not those of a library."""
