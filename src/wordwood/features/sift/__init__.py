"""Dense SIFT descriptors."""
