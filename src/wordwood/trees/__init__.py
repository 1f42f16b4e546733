"""The tree core: how every method's trees are grown, stored and walked."""
