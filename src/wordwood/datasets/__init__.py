"""Reading labelled images and vectors, and splitting them."""
