"""Plans the evaluation of each cell, and the study's summary and browser."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.evaluation.scoring import CHUNK_VALUES
from wordwood.evaluation.summary import REPLICA, Record, keys_of
from wordwood.plan.artefact import ALL_CORES, Artefact, Needs, Node, ancestry, short_hash, slug
from wordwood.plan.cells import Cell
from wordwood.report import studies

_THREADED_SECONDS = 2  # shorter jobs do better side by side


@dataclass(frozen=True)
class Row:
    """One row of the summary."""

    columns: dict[str, Any]
    model: Artefact
    evaluation: Artefact
    split_table: Artefact
    caveat: str = ""


@dataclass(frozen=True)
class Reports:
    """Jobs that publish under reports/.

    Their declared outputs lie under results/, since Snakemake deletes a job's outputs before it
    runs, and an earlier summary has to outlive that.
    """

    summary: Artefact
    browser: Artefact | None

    @property
    def nodes(self) -> list[Artefact]:
        return [self.summary, self.browser] if self.browser else [self.summary]

    @property
    def targets(self) -> list[str]:
        return [str(node.path) for node in self.nodes]

    def prepare(self) -> None:
        """Have this run published again where reports/ shows another, or lacks a file."""
        run = self.summary.path.parent.name.rpartition("-")[2]
        folder = Path(self.summary.settings["folder"])
        if not studies.run_in(studies.REPORTS) == studies.run_in(folder) == run:
            self.summary.path.unlink(missing_ok=True)
        if self.browser and self.browser.path.exists():
            shown = self.browser.path.read_text() == studies.contents()
            if not (shown and self.summary.path.exists()):
                self.browser.path.unlink()


def evaluate(cell: Cell, test: Node, n_test: int, n_classes: int, dataset: str) -> Artefact:
    scores = n_test * max(1, n_classes)
    seconds = n_test * cell.scoring.seconds + 3e-8 * scores
    needs = Needs(
        threads=ALL_CORES if seconds > _THREADED_SECONDS else 1,
        # A chunk of features (raw and normalised), and a few copies of its scores.
        bytes=cell.scoring.bytes + 8 * CHUNK_VALUES + 20 * min(scores, CHUNK_VALUES) + 600 * n_test,
        seconds=seconds,
    )
    inputs = {"model": cell.model, "test": test}
    name = f"{cell.method}_{cell.model.name}"
    return Artefact("evaluate", dataset, name, "evaluation.h5", {}, dict(inputs), needs=needs)


def plan_reports(
    study: str, config: dict[str, Any], rows: list[Row], extras: dict[str, list[Artefact]]
) -> Reports:
    inputs: dict[str, Any] = {
        "evaluations": [row.evaluation for row in rows],
        "split_tables": list({row.split_table.path: row.split_table for row in rows}.values()),
        **extras,
    }
    made = ancestry(node for nodes in inputs.values() for node in nodes)
    versions = (node.identity["libraries"] for node in made if isinstance(node, Artefact))
    settings = {
        "study": study,
        "folder": str(studies.STUDIES / slug(study)),
        "config": json.loads(json.dumps(config)),
        "libraries": {name: version for found in versions for name, version in found.items()},
        "columns": [
            key for key in keys_of(row.columns for row in rows) if key not in (*REPLICA, "fold")
        ],
        "rows": _records(rows),
        "features": _features(rows),
        "last": not config["browser"]["build"],
    }
    needs = Needs(bytes=2e4 * len(rows), seconds=0.01 * len(rows))
    summary = Artefact("summary", "studies", study, "summary.h5", settings, inputs, needs=needs)
    return Reports(summary, None if settings["last"] else _browser(summary, config["browser"]))


def _browser(summary: Artefact, section: dict[str, Any]) -> Artefact:
    package = Path(studies.__file__).parent
    files = sorted([*package.glob("templates/*"), *package.glob("static/*")])
    settings = {
        "caps": {key: value for key, value in section.items() if key != "build"},
        "templates": short_hash([file.read_text(encoding="utf-8") for file in files]),
    }
    needs = Needs(threads=4, bytes=1e9, seconds=120)
    inputs: dict[str, Any] = {"summary": summary}
    return Artefact(
        "browser", "studies", summary.name, "built.txt", settings, inputs, "browser", needs
    )


def _features(rows: list[Row]) -> dict[str, list[Record]]:
    found: dict[str, dict[str, Record]] = {}
    for row in rows:
        if isinstance(encoder := row.model.inputs.get("encoder"), Artefact):
            own = found.setdefault(row.columns["dataset"], {})
            own[short_hash(encoder.settings)] = encoder.settings
    return {dataset: list(own.values()) for dataset, own in found.items()}


def _records(rows: list[Row]) -> list[Record]:
    """`replica` counts through the splits and, within each, through its method's random draws."""
    draws: dict[str, set[int]] = {}
    for row in rows:
        draws.setdefault(row.columns["method"], set()).add(row.columns.get("draw", 0))
    records = []
    for row in rows:
        split, draw = row.columns["replica"], row.columns.get("draw", 0)
        own = sorted(draws[row.columns["method"]])
        records.append(
            row.columns
            | {"replica": split * len(own) + own.index(draw), "split": split, "draw": draw}
            | {key: str(getattr(row, key).path) for key in ("model", "evaluation", "split_table")}
            | ({"caveat": row.caveat} if row.caveat else {})
        )
    # Two spellings of one setting, such as K = 5 and `auto`, are one cell and not two replicas.
    return list({short_hash(record): record for record in records}.values())
