"""Principal components of descriptors, from bytes to bytes."""

from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from wordwood.features.products import MAX_DIMENSIONS, Vectors
from wordwood.store import State

CHUNK = 16384
SPREAD = 3.5  # standard deviations of the first component that fit either side of 128


class Projection:
    """descriptor ↦ round(scale × (axes · descriptor) + offset), which keeps distances in ratio."""

    def __init__(self, axes: np.ndarray, scale: np.ndarray, offset: np.ndarray) -> None:
        if axes.dtype != np.int8 or axes.ndim != 2 or not 0 < len(axes) <= axes.shape[1]:
            raise ValueError(f"the axes of PCA are {axes.dtype} {axes.shape}")
        if axes.shape[1] > MAX_DIMENSIONS or not scale.shape == offset.shape == (len(axes),):
            raise ValueError("the arrays of PCA do not match")
        self.axes, self.scale, self.offset = axes, scale.astype("f4"), offset.astype("f4")
        if not np.isfinite([self.scale, self.offset]).all():
            raise ValueError("the arrays of PCA are not finite")
        self._vectors = Vectors(axes)
        self._line = self._vectors.per_vector(self.scale), self._vectors.per_vector(self.offset)

    @classmethod
    def fit(cls, descriptors: np.ndarray, components: int) -> Self:
        mean = descriptors.mean(axis=0)
        with threadpool_limits(1):
            chunks = np.split(descriptors, range(CHUNK, len(descriptors), CHUNK))
            moments = sum(wide.T @ wide for wide in (chunk.astype(float) for chunk in chunks))
            variances, vectors = np.linalg.eigh(moments / len(descriptors) - np.outer(mean, mean))
        unit = vectors[:, ::-1][:, :components].T
        # Dividing by each axis's largest entry also settles its sign.
        peak = unit[np.arange(components), np.abs(unit).argmax(axis=1)]
        axes = np.rint(127 * unit / peak[:, None])
        gain = 127 / (SPREAD * np.sqrt(max(variances[-1], 1)))
        scale = gain / np.linalg.norm(axes, axis=1)
        return cls(axes.astype(np.int8), scale, 128 - scale * (axes * mean).sum(axis=1))

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        return self._vectors.project(*self._line, descriptors, len(self.axes))

    def state(self) -> State:
        return {"axes": self.axes, "scale": self.scale, "offset": self.offset}
