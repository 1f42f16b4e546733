"""Studies of the methods themselves: robustness, and bias and variance."""
