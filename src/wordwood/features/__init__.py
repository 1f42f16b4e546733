"""Local descriptors of an image."""
