"""The default network and the default study, beside transformers with PyTorch."""

import os
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks import peers_network as peer
from benchmarks import real
from benchmarks.harness import Result, timed
from benchmarks.workflow import cold_run, default_config
from wordwood import ImageEncoder, SVMClassifier
from wordwood.features.normalise import normalise

# The first N of each class train and the next N test.
SETS = {"caltech256-20": 10, "caltech101-30": 3, "trashnet-120": 30, "outex68-grey": 3, "orl": 3}


def measure() -> Iterator[Result]:
    yield encoding()
    yield study()


def encoding() -> Result:
    """From files to rows. The same SVM judges both sides' rows."""
    torch.set_num_threads(1)
    seconds, accuracies, count = np.zeros(2), [], 0
    for name, each in SETS.items():
        paths, labels, places = real.images(name)
        used = places < 2 * each
        paths, labels, train = list(np.array(paths)[used]), labels[used], places[used] < each
        encoder = ImageEncoder("pretrained").fit(paths)
        peer.embed(paths[:1])
        found = [
            timed(lambda work=work, paths=paths: work(paths), 1)
            for work in (encoder.transform, peer.embed)
        ]
        seconds, count = seconds + [own for own, _ in found], count + len(paths)
        sides = (normalise(rows, "l2") for _, rows in found)
        accuracies.append(
            [
                SVMClassifier().fit(x[train], labels[train]).score(x[~train], labels[~train])
                for x in sides
            ]
        )
        print(name, *np.round(accuracies[-1], 3))
    quality = "mean accuracy on five sets {:.1%} / {:.1%}".format(*np.mean(accuracies, axis=0))
    return Result(
        "DINOv2-small, a file to a row", "transformers", *seconds / count, "s", 7, quality
    )


def study() -> Result:
    paths, labels, places = real.images("caltech101-30")
    config = default_config("caltech101-30", {"train": 15, "test": 15}) | {"browser": {}}
    with cold_run(config, 2) as (ours, rows, _):
        (chosen,) = (float(row["balanced_accuracy"]) for row in rows if row["selected"] == "True")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    torch.set_num_threads(2)
    theirs, accuracy = timed(lambda: peer.script(paths, labels, places < 15), 1)
    task = "The default study with its browser, caltech101-30, two cores"
    quality = f"accuracy {chosen:.1%} / {accuracy:.1%}"
    return Result(task, "transformers + scikit-learn", ours, theirs, "s", 3, quality)
