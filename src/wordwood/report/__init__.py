"""The static results browser."""
