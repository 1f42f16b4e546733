"""Plans what is published under reports/: the study's summary, and the browser."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.datasets.plan import Split
from wordwood.evaluation.summary import REPLICA, Row, keys_of
from wordwood.jobs.artefact import Artefact, Needs, ancestry
from wordwood.jobs.stage import settings_of
from wordwood.methods.training import Cell
from wordwood.names import short_hash
from wordwood.report import publishing
from wordwood.report.sitemap import Caps
from wordwood.report.stages import BuildBrowser
from wordwood.study.naming import cell_names
from wordwood.study.summarising import Summarise

Evaluated = list[tuple[Split, Cell, Artefact]]  # with each cell's evaluation


@dataclass(frozen=True)
class Reports:
    """Their declared outputs lie under results/, since Snakemake deletes a job's outputs before it
    runs, and an earlier summary has to outlive that."""

    summary: Artefact
    browser: Artefact | None

    @property
    def nodes(self) -> list[Artefact]:
        return [self.summary, self.browser] if self.browser else [self.summary]


def plan_reports(
    study: str,
    config: dict[str, Any],
    evaluated: Evaluated,
    selections: list[Artefact],
    detectors: list[Artefact],
    figures: list[Artefact],
) -> Reports:
    evaluations = [evaluation for _, _, evaluation in evaluated]
    tables = list({split.table.path: split.table for split, _, _ in evaluated}.values())
    made = ancestry([*evaluations, *tables, *selections, *detectors, *figures])
    versions = (node.identity["libraries"] for node in made if isinstance(node, Artefact))
    columns = [k for k in keys_of(cell.columns for _, cell, _ in evaluated) if k not in REPLICA]
    stage = Summarise(
        evaluations=evaluations,
        split_tables=tables,
        selections=selections,
        detectors=detectors,
        figures=figures,
        study=study,
        config=json.loads(json.dumps(config)),
        libraries={name: version for found in versions for name, version in found.items()},
        columns=columns,
        rows=_rows(evaluated, columns),
        features=_features(evaluated),
    )
    needs = Needs(bytes=2e4 * len(evaluated), seconds=0.01 * len(evaluated))
    summary = Artefact(stage, "studies", study, needs=needs)
    if not config["browser"]["build"]:
        return Reports(summary, None)
    package = Path(publishing.__file__).parent
    files = sorted([*package.glob("templates/*"), *package.glob("static/*")])
    templates = short_hash([file.read_text(encoding="utf-8") for file in files])
    building = BuildBrowser(
        summary=summary, caps=settings_of(Caps, config["browser"]), templates=templates
    )
    needs = Needs(threads=4, bytes=1e9, seconds=120)
    return Reports(summary, Artefact(building, "studies", study, section="browser", needs=needs))


def _features(evaluated: Evaluated) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, dict[str, dict[str, Any]]] = {}
    for split, cell, _ in evaluated:
        if encoder := cell.model.inputs.get("encoder"):
            found.setdefault(split.dataset, {})[short_hash(encoder.settings)] = encoder.settings
    return {dataset: list(own.values()) for dataset, own in found.items()}


def _rows(evaluated: Evaluated, columns: list[str]) -> list[Row]:
    """`replica` counts through the splits and, within each, through its method's random draws."""
    draws: dict[str, set[int]] = {}
    for _, cell, _ in evaluated:
        draws.setdefault(cell.method, set()).add(cell.columns.get("draw", 0))
    rows = []
    for split, cell, evaluation in evaluated:
        number, draw = cell.columns["replica"], cell.columns.get("draw", 0)
        own = sorted(draws[cell.method])
        row = cell.columns | {"replica": number * len(own) + own.index(draw)}
        row |= {"split": number, "draw": draw}
        files = {"model": cell.model, "evaluation": evaluation, "split_table": split.table}
        row |= {key: str(file) for key, file in files.items()}
        rows.append(row | ({"caveat": split.caveat} if split.caveat else {}))
    # Two spellings of one setting, such as K = 5 and `auto`, are one cell and not two replicas.
    rows = list({json.dumps(row): row for row in rows}.values())
    return [row | {"cell": name} for row, name in zip(rows, cell_names(rows, columns), strict=True)]
