"""How a dataset's files become 8-bit pixels. Its models store this, and read new images alike."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

INTEGERS, FLOATS = 1, 2  # kinds of deep values; 0 is 8-bit
UNIT = 2  # floats under this run from 0 to 1, as a photo's do


@dataclass(frozen=True)
class Reading:
    bands: tuple[int, ...] = ()  # from 1
    alpha: str = "blend"  # or "ignore"
    # Learnt from training images:
    lows: tuple[float, ...] = ()  # the deep values that are black, in each of three channels
    highs: tuple[float, ...] = ()  # and those that are white
    unit_floats: bool = False  # floats from 0 to 1 are not on that scale
    n_bands: int = 0  # that every file has, where they are not just grey or colour
    rgb: bool = False  # the first three of those are colours
    grey_arrays: bool = False  # some were arrays without colour
    version: int = 2  # 1 is for the models of format version 1

    def __post_init__(self) -> None:
        if self.alpha not in ("blend", "ignore"):
            raise ValueError(f"alpha is {self.alpha!r}, not 'blend' or 'ignore'")
        if not all(isinstance(band, int | np.integer) and band >= 1 for band in self.bands):
            raise ValueError(f"bands are whole numbers from 1, not {list(self.bands)}")
        if self.lows and not np.isfinite(np.reshape([self.lows, self.highs], (2, 3))).all():
            raise ValueError("the range of deep values is not finite")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """From a dataset's settings, or what `layout` gave."""
        given = settings.get("reading", settings)
        known = {key: given[key] for key in cls.__dataclass_fields__ if key in given}
        return cls(**{k: tuple(v) if isinstance(v, list) else v for k, v in known.items()})  # type: ignore[arg-type]

    def layout(self) -> dict[str, Any]:
        """JSON values for `Samples.layout`; none where all is as by default."""
        own = {key: value for key, value in asdict(self).items() if value != getattr(DEFAULT, key)}
        return {"reading": own} if own else {}

    def learnt(self, facts: np.ndarray) -> Self:
        """With one range for images that have these `looks.FACTS`, if most of them are deep."""
        counts = np.unique(facts["bands"])
        n_bands = int(counts[0]) if len(counts) == 1 else 0
        learnt = replace(self, n_bands=n_bands, rgb=bool(n_bands and facts["rgb"].all()))
        deep = facts[(facts["deep"] > 0) & np.isfinite(facts["highs"]).any(axis=1)]
        if 2 * len(deep) <= len(facts):
            return learnt
        unit = (deep["deep"] == FLOATS) & (np.fmax.reduce(deep["highs"], axis=1) < UNIT)
        whole = deep["deep"] == INTEGERS
        unit_floats = bool(whole.any() and (whole | unit).all())
        deep = deep[whole] if unit_floats else deep
        odd = max(len(deep) >= 8, len(deep) // 100)  # such as a frame that is burnt out
        ends = np.concatenate([deep["lows"], deep["highs"]]).T
        lows, highs = np.nan_to_num([extremes(channel, 2 * odd) for channel in ends]).T.tolist()
        return replace(learnt, lows=tuple(lows), highs=tuple(highs), unit_floats=unit_floats)


def extremes(values: np.ndarray, odd: int) -> tuple[float, float]:
    """The least and greatest value that is not NaN, passing over far outliers.

    Up to `odd` values at each end are outliers, if they lie further from the others than those
    spread.
    """
    values = values[~np.isnan(values)]
    if not len(values):
        return np.nan, np.nan
    odd = min(odd, (len(values) - 1) // 2)
    low, high = np.partition(values, [odd, -1 - odd])[[odd, -1 - odd]].tolist()
    if high > low:
        values = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
    return float(values.min()), float(values.max())


DEFAULT = Reading()
