import numpy as np
import pytest
from rings import background, ring

from wordwood.detection.cascade import Cascade
from wordwood.detection.checkpoint import Checkpoint
from wordwood.detection.detector import Detector
from wordwood.detection.positives import Positives
from wordwood.detection.training import Examples, Recipe, Targets, add_stage


@pytest.fixture(scope="session")
def examples():
    rng = np.random.default_rng(0)
    crops = [(ring(rng, 20, 14), np.array([0.0, 0, 20, 14])) for _ in range(60)]
    photos = [background(rng) for _ in range(8)]
    return Examples(Positives.collect(crops, (20, 14), 0), photos[:6], photos[6:])


@pytest.fixture(scope="session")
def train(examples):
    def train(threads=1, stages=30, examples=examples, **changed):
        recipe = Recipe(400, 500, 0.8, True, True, 0)
        usual = {"stage_detection": 0.99, "stage_false_positive": 0.2, "max_stumps": 40}
        targets = Targets(**usual | {"false_positive": 1e-4} | changed)
        state = Checkpoint(Cascade(examples.positives.window, 4.0))
        while not state.stopped and len(state.cascade) < stages:
            state = add_stage(state, examples, recipe, targets, threads)
        return state

    return train


@pytest.fixture(scope="session")
def trained(train):
    return train()


@pytest.fixture(scope="session")
def detector(trained):
    return Detector(trained.cascade, about={"note": "rings"})
