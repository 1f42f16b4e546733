"""Sets of binary SVMs, of which one-vs-rest and ECBND are made."""
