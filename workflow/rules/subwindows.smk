"""Random subwindows."""


# Choose the windows' size by cross-validation.
use rule stage as choose_window with:
    output:
        result("choose_window", "choice.json"),


# Grow a block of Extra-Trees on random windows.
use rule stage as grow_subwindows with:
    output:
        result("grow_subwindows", "trees.h5"),


# One cell: the first T trees of its blocks, with a stride.
use rule stage as subwindows with:
    output:
        result("subwindows", "model.h5"),
