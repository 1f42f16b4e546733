"""Bias and variance of Extra-Trees against K, on Geurts's generated problems."""

from collections.abc import Callable

import numpy as np

from wordwood.datasets.generated import friedman1, waveform
from wordwood.evaluation.figures import Curves, Figures, Line, Section, Table
from wordwood.models.forest import Forest
from wordwood.progress import track
from wordwood.seeds import derive, generator
from wordwood.stages.job import Job
from wordwood.trees.extra import grow_extra_trees
from wordwood.trees.growing import Task

Problem = Callable[[int, np.random.Generator], tuple[np.ndarray, np.ndarray]]
PROBLEMS: dict[str, Problem] = {
    "Friedman 1": lambda n, rng: friedman1(n, 0, rng),
    "Friedman 1 with 5 noise attributes": lambda n, rng: friedman1(n, 5, rng),
    "Waveform": waveform,
}


def run(job: Job) -> None:
    settings = job.settings
    text = (
        f"Each point is {settings['repeats']} ensembles of {settings['trees']} trees, each grown "
        f"on its own {settings['train']:,} samples, and tested on {settings['test']:,}. Bias is "
        "the squared error of their mean prediction, so it includes the noise, and MSE = bias + "
        "variance. For classes, these are of the class shares, averaged over the classes."
    )
    sections = [_section(job, name, problem) for name, problem in PROBLEMS.items()]
    Figures("Bias and variance against K", text, sections).save(job.output)


def _section(job: Job, name: str, problem: Problem) -> Section:
    settings, seed = job.settings, job.settings["seed"]
    rows, targets = problem(settings["test"], generator(seed, name, "test"))
    n_classes = 0 if targets.dtype.kind == "f" else int(targets.max()) + 1
    truth = np.eye(n_classes)[targets] if n_classes else targets[:, None]
    table = []
    for k in track(sorted({min(k, rows.shape[1]) for k in settings["k"]}), name):
        predictions = []
        for repeat in range(settings["repeats"]):
            train, answers = problem(settings["train"], generator(seed, name, repeat))
            numbers = range(settings["trees"])
            trees, _ = grow_extra_trees(
                train, Task.of(answers), k, derive(seed, repeat), numbers, threads=job.threads
            )
            predictions.append(Forest([trees], rows.shape[1], n_classes).scores(rows, job.threads))
        scores = np.array(predictions)
        bias, variance = np.mean((scores.mean(axis=0) - truth) ** 2), scores.var(axis=0).mean()
        error = [np.mean(scores.argmax(axis=2) != targets)] if n_classes else []
        table.append([k, np.mean((scores - truth) ** 2), bias, variance, *error])
    header = ["K", "MSE", "Bias", "Variance", "Error rate"][: len(table[0])]
    ks, *columns = zip(*table, strict=True)
    lines = [Line(label, ks, column) for label, column in zip(header[1:], columns, strict=True)]
    print(name, header, *np.round(table, 4).tolist(), sep="\n")
    return Section(name, curves=Curves("K", "Error", lines), table=Table(header, table))
