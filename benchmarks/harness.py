"""What all benchmarks share. Each `bench_*.py` has `measure() -> Iterator[Result]`."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("WORDWOOD_DATA", ROOT.parent / "shared" / "data"))
SCRATCH = ROOT / "build" / "bench"
SCRIPTS = ROOT / "benchmarks" / "scripts"  # peers that run as processes of their own


@dataclass(frozen=True)
class Result:
    """wordwood beside one peer. Less is better: the ratio is theirs / ours."""

    task: str
    peer: str
    ours: float
    theirs: float
    unit: str = "s"  # or "B"
    target: float | None = None  # the least ratio aimed for
    quality: str = ""  # accuracy or agreement, ours first
    avx2: float | None = None  # ours again, on the AVX2 path


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least wall time of `repeats` calls, and what the last one returned."""
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - started)
    return best, result


def timed_in_turns(works: Sequence[Callable[[], Any]], repeats: int) -> list[float]:
    """The least time of each. They take turns, as a shared machine's speed drifts."""
    rounds = [[timed(work, 1)[0] for work in works] for _ in range(repeats)]
    return list(map(min, zip(*rounds, strict=True)))


@contextmanager
def forced(path: str) -> Iterator[None]:
    before = os.environ.get("WORDWOOD_SIMD", "auto")
    os.environ["WORDWOOD_SIMD"] = path
    try:
        yield
    finally:
        os.environ["WORDWOOD_SIMD"] = before


def timed_on_avx2(work: Callable[[], Any], repeats: int = 3) -> float | None:
    from wordwood.native.simd import available

    if "avx2" not in available():
        return None
    with forced("avx2"):
        return timed(work, repeats)[0]
