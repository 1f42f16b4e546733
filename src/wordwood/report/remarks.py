"""What has to be said beside a score, lest it mislead."""

from wordwood.evaluation.summary import Row
from wordwood.report.wording import written

UNBALANCED = 0.02  # the largest class's share of the test, less an even share


def remarks(mean: Row, score: str) -> list[str]:
    """`mean` is a row of the summary, or the mean of some."""
    found = [mean["caveat"]] if mean.get("caveat") else []
    if score != "mse" and mean.get("top1_chance", 0) > UNBALANCED + mean[f"{score}_chance"]:
        accuracy, largest = (written("top1", mean[key]) for key in ("top1", "top1_chance"))
        found.append(
            f"The classes are unbalanced: plain accuracy is {accuracy}, and always answering the "
            f"largest class gets {largest}."
        )
    low, high, chance = (mean.get(f"{score}_{end}") for end in ("low", "high", "chance"))
    if low is None or high is None or chance is None:
        return found
    if low <= chance <= high:
        found.append(
            f"The interval includes chance ({written(score, chance)}): this test does not show "
            "that the model has learnt anything."
        )
    elif (chance < low) == (score == "mse"):
        found.append(f"This is worse than chance ({written(score, chance)}).")
    return found
