"""The study of bias and variance, which draws its own data."""

from typing import Any

from wordwood.plan.artefact import ALL_CORES, Artefact, Needs


def plan_bias_variance(settings: dict[str, Any], seed: int) -> Artefact:
    trees = 3 * len(settings["k"]) * settings["repeats"] * settings["trees"]
    memory = 100 * (settings["repeats"] * settings["test"] + settings["trees"] * settings["train"])
    needs = Needs(ALL_CORES, memory, trees * (2e-6 * settings["train"] + 3e-8 * settings["test"]))
    return Artefact(
        "bias_variance",
        "generated",
        "K",
        "figures.h5",
        settings | {"seed": seed},
        {},
        "bias_variance",
        needs,
    )
