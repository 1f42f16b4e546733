"""A fusion's cell. Selection chooses its members, so it is planned after that."""

from collections.abc import Sequence

from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.fusion.stages import Fuse
from wordwood.methods.training import Cell, Training


def fusion_cell(members: Sequence[tuple[Training, Cell, float]], images: Training) -> Cell:
    """Each member comes with its weight. `images` are the samples that they learnt from."""
    stage = Fuse(
        rows=images.cell_rows("fusion"),
        members=[cell.model for _, cell, _ in members],
        weights=[weight for _, _, weight in members],
    )
    memory = 5e8 + sum(cell.scoring.bytes for _, cell, _ in members)
    seconds = sum(4 * training.image_seconds(cell) for training, cell, _ in members)
    model = Artefact(stage, images.dataset, "sum", section="fusion", needs=Needs(1, memory))
    return Cell("fusion", {}, model, Needs(1, memory, seconds))
