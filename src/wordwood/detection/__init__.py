"""The Viola-Jones detector."""
