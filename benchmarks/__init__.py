"""Benchmarks of wordwood beside its peers: `make bench`."""
