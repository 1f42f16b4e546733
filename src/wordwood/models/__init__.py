"""What all fitted models share: their shape, their file, and the way from data to scores."""
