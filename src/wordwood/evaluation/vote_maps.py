"""Test images beside the parts of them that voted for a model's answer."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from PIL import Image

from wordwood.datasets.images import Images, jpeg
from wordwood.datasets.samples import Samples
from wordwood.evaluation.ranking import in_turns, place_in_group
from wordwood.models.predictor import Predictor
from wordwood.store import State

SIDE = 448


def vote_maps(
    predictor: Predictor, samples: Samples, answers: np.ndarray, count: int
) -> list[State]:
    """Wrong and right answers take turns, and among each the classes do."""
    model: Any = predictor.model
    images, right = (
        Images(samples, predictor.colour, predictor.max_side),
        answers == samples.targets,
    )
    order, maps = np.argsort(place_in_group(2 * samples.targets + right), kind="stable"), []
    for index in order[in_turns(right[order], count)].tolist():
        votes = model.vote_map(image := images[index], int(answers[index]))
        heat = colormaps["magma"](votes / (votes.max() or 1), bytes=True)[..., :3]
        both = np.hstack([np.asarray(Image.fromarray(image).convert("RGB")), heat])
        maps.append({"sample": index, "jpeg": np.frombuffer(jpeg(both, SIDE), np.uint8)})
    return maps
