"""One package a method. `wordwood.registry` lists them."""
