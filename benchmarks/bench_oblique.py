"""Oblique forests, beside a user's way to the same end: ridge regression, then oneDAL's forest."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearnex.ensemble import RandomForestClassifier as OneDALForest

from benchmarks import real
from benchmarks.harness import Result, timed, timed_on_avx2
from wordwood import RandomForestClassifier
from wordwood.features.normalise import normalise

TREES, DEPTH = 100, 17  # as `wordwood init` has them


class ProjectedForest:
    def fit(self, rows: np.ndarray, labels: np.ndarray) -> "ProjectedForest":
        self.ridge = RidgeClassifier(rows.var(axis=0).sum()).fit(rows, labels)
        self.forest = OneDALForest(TREES, max_depth=DEPTH, random_state=0, n_jobs=1)
        self.forest.fit(self.ridge.decision_function(rows), labels)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.forest.predict(self.ridge.decision_function(rows))


def measure() -> Iterator[Result]:
    counts, labels, first = real.histograms()
    words = normalise(counts, "power")
    sets = {
        "1,530 real rows × 102 classes": (
            *(words[first], labels[first]),
            *(words[~first], labels[~first]),
        ),
        "letter": real.table("letter", 10_000),
        "MNIST": tuple(real.mnist()),
    }
    for name, (train, labels, test, truth) in sets.items():
        train, test = train.astype(np.float32), test.astype(np.float32)
        ours = RandomForestClassifier(TREES, DEPTH, random_state=0, split="oblique")
        models, repeats = (ours, ProjectedForest()), 3 if len(train) <= 10_000 else 1
        fits = [partial(model.fit, train, labels) for model in models]
        training = [timed(fit, repeats)[0] for fit in fits]
        answers = [partial(model.predict, test) for model in models]
        predicting, found = zip(*map(timed, answers), strict=True)
        quality = "accuracy {:.1%} / {:.1%}".format(*(np.mean(own == truth) for own in found))
        for work, seconds, again in (
            ("training", training, timed_on_avx2(fits[0], repeats)),
            ("prediction", predicting, timed_on_avx2(answers[0])),
        ):
            task = f"Oblique forest {work}, {name}"
            yield Result(task, "ridge + oneDAL", *seconds, "s", 2, quality, again)
