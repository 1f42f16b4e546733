"""One run of a planned study: what it was asked for, what it has to make, and what it ends on."""

import difflib
from collections.abc import Collection
from pathlib import Path

from wordwood import registry
from wordwood.errors import InputError
from wordwood.evaluation.stored import read_metrics
from wordwood.jobs.artefact import Artefact, ancestry
from wordwood.jobs.explain import explain
from wordwood.jobs.schedule import pending
from wordwood.report.publishing import INDEX
from wordwood.report.terminal import score_line
from wordwood.study.naming import CELLS
from wordwood.study.plan import Study
from wordwood.study.summarising import TABLE


class Run:
    def __init__(self, study: Study, targets: Collection[str], force: bool = False) -> None:
        """`targets` are `all`, names of cells and paths of results. `force` redoes the cells."""
        self.study, self.everything = study, "all" in targets or not targets
        self.cells = {name: self._cell(name) for name in sorted(targets) if name.startswith(CELLS)}
        self.planned = {node.path: node for node in ancestry(study.reports.nodes, optional=True)}
        by_path = (self.planned.get(Path(target)) for target in targets)
        self.paths = [node for node in by_path if isinstance(node, Artefact)]
        self.wanted = [*self.cells.values(), *self.paths, *study.reports.nodes * self.everything]
        redone = (node for cell in self.cells.values() for node in (cell, cell.inputs["model"]))
        self.pending = pending(self.wanted, {node.path for node in redone if force})
        self.made_by: dict[str, str] = {}  # the batch that makes a result

    def _cell(self, name: str) -> Artefact:
        if name not in self.study.cells:
            longer = [own for own in self.study.cells if own.startswith(f"{name}_")][:5]
            nearest = longer or difflib.get_close_matches(name, self.study.cells, 3, 0)
            raise InputError(
                f"this config has no cell {name}; `wordwood cells CONFIG` lists all. The nearest:"
                + "".join(f"\n  {own}" for own in nearest)
            )
        return self.study.cells[name]

    def explained(self) -> list[str]:
        return self.study.notes + explain(self.pending, self.planned)

    def batch(self, cores: int) -> None:
        """Have jobs that share their work run as one. Results asked for by path stay apart."""
        names = (name for name, method in registry.methods().items() if method.batches)
        for plan in [registry.member(name, "batching.batches") for name in names]:
            for batch in list(plan(self.pending, cores)) if not self.paths else ():
                self.made_by |= dict.fromkeys(map(str, batch.members), str(batch.job))
                self.pending.append(batch.job)

    def prepare(self) -> None:
        for node in (*self.planned.values(), *self.pending):
            node.prepare()

    def files(self, target: str) -> list[str]:
        """What Snakemake has to be asked for: by itself it misses a gap before a finished job."""
        nodes = [self.cells[target]] if target in self.cells else self.study.reports.nodes
        paths = map(str, [*nodes, *(node for node in self.pending if not node.stage.SCRATCH)])
        return list(dict.fromkeys(self.made_by.get(path, path) for path in paths))

    def result(self) -> str:
        """Nothing, unless all that was asked for is made."""
        if pending(self.wanted):
            return ""
        parts = [
            f"{name}: {score_line(read_metrics(cell))}\n  {cell.inputs['model']}\n"
            for name, cell in self.cells.items()
        ]
        if self.everything:
            reports = self.study.reports
            parts.append(reports.summary.path.with_name(TABLE).read_text(encoding="utf-8"))
            parts += [f"Browse the results: {INDEX}\n"] * bool(reports.browser)
        return "\n".join(parts)
