"""A user's own ECBND, with scikit-learn: python ecbnd.py TRAIN.npz TEST.npz TREES

It prints the accuracy of SB and FBA. The kernel is computed once, and libsvm fits the sigmoids.
"""

import sys

import numpy as np
import sklearn
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.svm import SVC

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
train, test = (dict(np.load(path)) for path in sys.argv[1:3])
gram, across = (additive_chi2_kernel(own["X"], train["X"]).astype(float) for own in (train, test))
gram, across = (np.exp(-own / gram.mean()) for own in (gram, across))
classes, rng = np.unique(train["y"]), np.random.default_rng(0)
votes, chances = np.zeros((2, len(classes), len(across)))


def descend(own, reached, chance):
    if len(own) == 1:
        votes[own[0]] += reached
        chances[own[0]] += chance
        return
    first, second = np.split(own, [len(own) // 2])
    rows = np.flatnonzero(np.isin(train["y"], own))
    svm = SVC(C=10, kernel="precomputed", probability=True, random_state=0)
    svm.fit(gram[np.ix_(rows, rows)], np.isin(train["y"][rows], first))
    decisions = across[:, rows[svm.support_]] @ svm.dual_coef_[0] + svm.intercept_
    share = 1 / (1 + np.exp(svm.probA_ * decisions - svm.probB_))
    descend(first, reached & (decisions > 0), chance * share)
    descend(second, reached & (decisions <= 0), chance * (1 - share))


for _ in range(int(sys.argv[3])):
    descend(rng.permutation(classes), True, 1.0)
print("ecbnd_sb,ecbnd_fba")
print(*(np.mean(own.argmax(axis=0) == test["y"]) for own in (votes, chances)), sep=",")
