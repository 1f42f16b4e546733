"""Oblique forests: a shared space, blocks of trees in it, and cells cut from those."""


use rule stage as oblique_space with:
    output:
        result("oblique_space", "space.h5"),


use rule stage as grow_oblique with:
    output:
        result("grow_oblique", "trees.h5"),


use rule stage as oblique with:
    output:
        result("oblique", "model.h5"),
