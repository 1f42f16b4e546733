"""From an image to one vector."""
