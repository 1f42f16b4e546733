"""What the encodings of SIFT descriptors share: the way from an image to points in regions."""

from abc import abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from wordwood.errors import InputError
from wordwood.features.encoder import Encoder
from wordwood.features.projection import Projection
from wordwood.features.sift.extractor import Extractor, Patches
from wordwood.features.vocabulary import Vocabulary
from wordwood.jobs.stage import settings_of
from wordwood.store import State

MAX_PYRAMID = 3


@dataclass(frozen=True)
class WordSettings:
    """The keys of the `features` section that words are learnt by."""

    extractor: Extractor
    words: int
    pyramid: int
    pca: int
    positions: bool
    sample: int
    iterations: int


@dataclass(frozen=True)
class Space:
    """Where words live: descriptors, perhaps projected, perhaps with their place in the image."""

    extractor: Extractor
    projection: Projection | None
    position_span: float  # what the image's width and height measure here; 0 leaves places out

    def __post_init__(self) -> None:
        if self.projection and self.projection.axes.shape[1] != self.extractor.length:
            raise ValueError("PCA does not match the descriptors")
        if not 0 <= self.position_span <= 255:
            raise ValueError(f"position_span is {self.position_span}")

    @classmethod
    def fit(cls, settings: WordSettings, sample: Patches) -> Self:
        pca = Projection.fit(sample.descriptors, settings.pca) if settings.pca else None
        space = cls(settings.extractor, pca, 0)
        if not settings.positions:
            return space
        # As if descriptors had unit length and the image unit sides; 512 is their length in bytes.
        gain = pca.scale[0] * np.linalg.norm(pca.axes[0].astype(float)) if pca else 1
        return replace(space, position_span=min(255.0, float(512 * gain)))

    @property
    def dimensions(self) -> int:
        length = len(self.projection.axes) if self.projection else self.extractor.length
        return length + 2 * bool(self.position_span)

    def points(self, patches: Patches) -> np.ndarray:
        points = self.projection(patches.descriptors) if self.projection else patches.descriptors
        if not self.position_span:
            return points
        placed = np.empty((len(points), self.dimensions), np.uint8)
        placed[:, :-2] = points
        for axis in (0, 1):
            placed[:, axis - 2] = patches.frames[:, axis] * np.float32(self.position_span)
        return placed


class LocalEncoder(Encoder):
    """Pools points over the regions of a spatial pyramid. A row is region after region."""

    def __init__(self, space: Space, pyramid: int, words: tuple[int, int], per_word: int) -> None:
        if not isinstance(pyramid, int) or not 0 <= pyramid <= MAX_PYRAMID:
            raise ValueError(f"pyramid is {pyramid!r}")
        if words[1] != space.dimensions:
            raise ValueError(f"words have {words[1]} values, descriptors {space.dimensions}")
        self.space, self.pyramid, self.n_words = space, pyramid, words[0]
        self.colour, self.max_side = space.extractor.colour, space.extractor.max_side
        self.n_features = n_regions(pyramid) * words[0] * per_word

    @classmethod
    def fit(cls, settings: WordSettings, sample: Patches, seed: int, threads: int = 1) -> Self:
        if (found := len(sample.frames)) < settings.words:
            raise InputError(
                f"the training images gave {found} descriptors, fewer than features.words "
                f"({settings.words}); lower it, or get more descriptors: small images need a "
                "lower features.step and features.bin_size, and flat ones a lower "
                "features.min_contrast"
            )
        space = Space.fit(settings, sample)
        words = cls.learn(space.points(sample), settings.words, settings.iterations, seed, threads)
        return cls.with_words(space, settings.pyramid, words)

    @staticmethod
    @abstractmethod
    def learn(points: np.ndarray, words: int, iterations: int, seed: int, threads: int) -> State:
        """The arrays of the words."""

    @classmethod
    @abstractmethod
    def with_words(cls, space: Space, pyramid: int, words: State) -> Self:
        """The encoder for what `learn` gave."""

    @abstractmethod
    def words_state(self) -> State:
        """What `learn` gave."""

    @abstractmethod
    def assign(self, points: np.ndarray) -> np.ndarray:
        """The word that each point counts most for."""

    @abstractmethod
    def pool(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The row of an image whose points lie in these cells of the finest grid."""

    def row(self, image: np.ndarray) -> np.ndarray:
        patches = self.space.extractor(image)
        side = 2**self.pyramid
        x, y = ((patches.frames[:, axis] * side).astype(np.int32) for axis in (0, 1))
        return self.pool(self.space.points(patches), y * side + x)

    def words(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each patch's box (x1, y1, x2, y2, in this image's pixels) and its word."""
        patches = self.space.extractor(image)
        centres, sizes = patches.frames[:, :2], patches.frames[:, 2:]
        shares = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        boxes = np.rint(shares * np.tile(image.shape[1::-1], 2)).astype(np.int32)
        return boxes, self.assign(self.space.points(patches))

    def regions(self, finest: np.ndarray) -> np.ndarray:
        """From sums over the cells of the finest grid, those of all regions, coarsest first."""
        levels = [finest.reshape(4**self.pyramid, -1)]
        for level in reversed(range(self.pyramid)):
            quads = levels[0].reshape(2**level, 2, 2**level, 2, -1)
            halves = quads[:, 0] + quads[:, 1]
            levels.insert(0, (halves[:, :, 0] + halves[:, :, 1]).reshape(4**level, -1))
        return np.concatenate(levels)

    def settings(self) -> dict[str, Any]:
        return asdict(self.space.extractor) | {
            "words": self.n_words,
            "pyramid": self.pyramid,
            "pca": len(self.space.projection.axes) if self.space.projection else 0,
            "positions": bool(self.space.position_span),
        }

    def state(self) -> State:
        return {
            "encoding": self.encoding,
            "extractor": asdict(self.space.extractor),
            "projection": self.space.projection.state() if self.space.projection else None,
            "position_span": self.space.position_span,
            "pyramid": self.pyramid,
            "words": self.words_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        projection = Projection(**state["projection"]) if state["projection"] else None
        space = Space(
            settings_of(Extractor, state["extractor"]), projection, state["position_span"]
        )
        return cls.with_words(space, state["pyramid"], state["words"])


class NearestWordEncoder(LocalEncoder):
    """Gives each point wholly to one word of a k-means vocabulary."""

    def __init__(
        self, space: Space, pyramid: int, vocabulary: Vocabulary, per_word: int = 1
    ) -> None:
        super().__init__(space, pyramid, vocabulary.centroids.shape, per_word)
        self.vocabulary = vocabulary

    @staticmethod
    def learn(points: np.ndarray, words: int, iterations: int, seed: int, threads: int) -> State:
        from wordwood.features.kmeans import kmeans  # only learning needs faiss

        return {"centroids": kmeans(points, words, iterations, seed, threads).centroids}

    @classmethod
    def with_words(cls, space: Space, pyramid: int, words: State) -> Self:
        return cls(space, pyramid, Vocabulary(words["centroids"]))

    def words_state(self) -> State:
        return {"centroids": self.vocabulary.centroids}

    def assign(self, points: np.ndarray) -> np.ndarray:
        return self.vocabulary.assign(points)


def n_regions(pyramid: int) -> int:
    return (4 ** (pyramid + 1) - 1) // 3
