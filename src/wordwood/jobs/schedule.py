"""Which of the planned jobs have to run."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from wordwood.jobs.artefact import Artefact


def pending(wanted: Iterable[Artefact], forced: Collection[Path] = ()) -> list[Artefact]:
    """Those whose result is not whole, and all that follow from them. Parents come first.

    A deleted scratch result is made again only for a job that has to run anyway.
    """
    seen: set[Path] = set()
    found: dict[Path, Artefact] = {}

    def runs(node: Artefact) -> bool:
        if node.path not in seen:
            seen.add(node.path)
            parents = [own for own in node.parents if isinstance(own, Artefact)]
            kept = [runs(own) for own in parents if not own.stage.SCRATCH or own.path.exists()]
            if any(kept) or node.path in forced or not node.stage.whole(node.path):
                for own in parents:
                    runs(own)
                found[node.path] = node
        return node.path in found

    for node in wanted:
        runs(node)
    return list(found.values())


def crowds(jobs: Iterable[Artefact]) -> dict[Path, int]:
    """By folder: how many of these jobs have its stage and inputs, and so are ready at once."""
    kinds = {job.path.parent: (job.stage.RULE, *(own.path for own in job.parents)) for job in jobs}
    counts = Counter(kinds.values())
    return {folder: counts[kind] for folder, kind in kinds.items()}
