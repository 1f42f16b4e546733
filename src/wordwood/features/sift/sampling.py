"""The descriptors that a vocabulary is learnt from."""

from collections.abc import Sequence

import numpy as np

from wordwood.features.sift.extractor import Extractor, Patches
from wordwood.progress import track
from wordwood.seeds import derive, generator
from wordwood.store import Format
from wordwood.threads import in_order

DESCRIPTORS = Format("descriptors")
# Decoding an image costs far more than keeping its descriptors, so a large set is not read whole.
PER_IMAGE = 250


def sample_patches(
    extractor: Extractor,
    images: Sequence[np.ndarray],
    names: Sequence[str],
    classes: np.ndarray,
    size: int,
    seed: int,
    threads: int = 1,
) -> Patches:
    """About `size` patches, equally many of each class. A class that has fewer gives them all.

    An image's draws depend on the seed and its name alone.
    """
    luck = np.array([derive(seed, "sample", name) for name in names])
    order = np.lexsort((luck, classes))
    queues = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
    quota = -(-size // len(queues))

    def draw(queue: np.ndarray) -> list[Patches]:
        drawn, missing = [], quota
        for done, index in enumerate(queue):
            patches = extractor(images[index])
            share = min(missing, max(PER_IMAGE, -(-missing // (len(queue) - done))))
            count = len(patches.frames)
            chosen = generator(int(luck[index])).choice(count, min(share, count), replace=False)
            drawn.append(Patches(*(array[chosen] for array in patches)))
            if not (missing := missing - len(chosen)):
                break
        return drawn

    by_class = track(in_order(draw, queues, threads), "sampling classes", len(queues))
    parts = [patches for drawn in by_class for patches in drawn]
    return Patches(*map(np.concatenate, zip(*parts, strict=True)))
