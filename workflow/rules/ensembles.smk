"""Boosting, votes, and the papers' comparisons."""


# Boost stumps or shallow trees.
use rule stage as adaboost with:
    output:
        result("adaboost", "model.h5"),


# One of the methods that the papers compare with.
use rule stage as baseline with:
    output:
        result("baseline", "model.h5"),


# A forest, thinned on held-out training rows.
use rule stage as selective with:
    output:
        result("selective", "model.h5"),


# A vote of the study's models.
use rule stage as vote with:
    output:
        result("vote", "model.h5"),


# Bias and variance of Extra-Trees against K.
use rule stage as bias_variance with:
    output:
        result("bias_variance", "figures.h5"),
