"""Forests: blocks of trees, and the cells that are cut from them."""


# Code the training features as bytes.
use rule stage as code_features with:
    output:
        result("code_features", "codes.h5"),


# Grow a block of the thesis's trees.
use rule stage as grow_forest with:
    output:
        result("grow_forest", "trees.h5"),


# Grow a block of Extra-Trees.
use rule stage as grow_extra_trees with:
    output:
        result("grow_extra_trees", "trees.h5"),


# One (dataset, T, D) cell: the first T trees of its blocks, cut at depth D.
use rule stage as forest with:
    output:
        result("forest", "model.h5"),


# Choose the Extra-Trees' K by cross-validation.
use rule stage as choose_k with:
    output:
        result("choose_k", "choice.json"),
