"""What all compiled kernels share: the choice of instruction set, and stale-build detection."""
