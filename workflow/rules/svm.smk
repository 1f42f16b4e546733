"""The baselines that are made of binary SVMs."""


# The training kernel matrix, which all of them share.
use rule stage as kernel with:
    output:
        result("kernel", "kernel.h5"),


# One SVM for each class against the rest.
use rule stage as svm with:
    output:
        result("svm", "model.h5"),


# Train a block of nested dichotomies.
use rule stage as grow_dichotomies with:
    output:
        result("grow_dichotomies", "dichotomies.h5"),


# One ECBND cell: the first T dichotomies, scored by SB or by FBA.
use rule stage as ecbnd with:
    output:
        result("ecbnd", "model.h5"),
