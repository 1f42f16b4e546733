"""A model file's full answers: scores, probabilities, and the reasons for a review."""

from typing import Any

import numpy as np

from wordwood.files import StrPath
from wordwood.models.blank import BlankTrackingImages
from wordwood.models.predictor import Predictor
from wordwood.models.review import Answers, Reviewer, reviewed_answers
from wordwood.models.saved import MODEL


class ReviewingPredictor(Predictor):
    """A predictor that also says which of its answers a person should look at.

    Attributes
    ----------
    reviewer : Reviewer or None
        Only a model that a study selected has one. Any other flags only blank images.
    """

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        self.reviewer: Reviewer | None = None
        if self.saved.reviewer:
            with MODEL.open(path):  # It reports a fault below as damage to the file.
                self.reviewer = Reviewer.from_state(self.saved.reviewer)
            self.saved.reviewer = self.reviewer.state()  # An export has the present layout.

    def labels(self, scores: np.ndarray) -> np.ndarray:
        """A reviewer may have a threshold from `review.catch`, which overrules the best score."""
        return self.reviewer.labels(scores) if self.reviewer else super().labels(scores)

    def answers(self, samples: Any, threads: int) -> Answers:
        """Score and review images or, for a model of ready features, raw rows."""
        images = None
        if self.takes_images:
            images = BlankTrackingImages(samples)
            samples = self.encode(images, threads)
        data = self.saved.model_input(samples)
        answers = reviewed_answers(self.model, self.reviewer, data, threads)
        if images is not None:
            images.flag_blanks(answers.reviews)
        return answers
