"""The job that gathers a study's results into its summary, and publishes that under reports/."""

import json
import math
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from wordwood.checksums import are_sealed_copies
from wordwood.evaluation.stored import PREDICTIONS, join_predictions, read_metrics
from wordwood.evaluation.summary import Summary, SummaryRow, keys_of, pooling_key
from wordwood.files import copy, write_text
from wordwood.folder_lock import locked
from wordwood.history.table import update_table
from wordwood.jobs.stage import Input, Job, Stage, is_nonempty
from wordwood.names import slug
from wordwood.report import provenance, publishing
from wordwood.report.leaderboard import leaderboards_of
from wordwood.report.paper.document import METHODS_FILE, methods_document
from wordwood.report.paper.facts import DatasetFacts
from wordwood.report.terminal import short_report
from wordwood.spreadsheet import write_csv
from wordwood.study.comparing import TestSets, add_differences, pooled_scores

TABLE = "summary.txt"  # beside the job's output: the text that a run ends on
_PROVENANCE = ("study", "run", "created", "seed", "code_version", "libraries", "features")


class Summarise(Stage, rule="summary", output="summary.h5"):
    """Add the measured results to the planned rows, compare the cells, and publish the tables."""

    ACTIVITY = "summarising the results"

    evaluations: Sequence[Input]
    split_tables: Sequence[Input]
    tests: Sequence[Input]  # the test samples of each split
    selections: Sequence[Input]
    screens: Sequence[Input]  # not read, but `clean` keeps what the summary depends on
    detectors: Sequence[Input]
    figures: Sequence[Input]
    study: str
    config: dict[str, Any]
    libraries: dict[str, str]
    columns: list[str]  # the settings that tell cells apart
    rows: list[SummaryRow]  # as the plan knows them, without their measures
    features: dict[str, list[dict[str, Any]]]  # by dataset: the settings of each encoder
    facts: dict[str, Any]  # by dataset: its `DatasetFacts`, for methods.md

    def run(self, job: Job) -> None:
        summary = self._gather(_run_id(job.output))
        test_sets = TestSets(dict(zip(map(str, self.split_tables), self.tests, strict=True)))
        _pool_folds(summary, test_sets)
        # The leaderboards are built again, because their leaders follow from the pooled scores.
        for leaderboard in leaderboards_of(summary):
            add_differences(leaderboard, test_sets)
            for cell in leaderboard.cells:
                for row in cell.rows:
                    row["exported"] = cell is leaderboard.selected
        if len(summary.selections) > 1:
            # Exports that run side by side may each have written the table without the other's row.
            models = Path(summary.selections[0]["published"]).parent
            with locked(models):
                update_table(models)
        with tempfile.TemporaryDirectory() as folder:
            _write_files(summary, Path(folder))
            facts = {name: DatasetFacts.from_json(each) for name, each in self.facts.items()}
            write_text(Path(folder, METHODS_FILE), methods_document(summary, facts))
            publishing.publish(Path(folder), publishing.STUDIES / slug(self.study), summary.run)
            write_text(job.output.with_name(TABLE), short_report(summary))
            copy(Path(folder, "summary.h5"), job.output)

    def is_complete(self, output: Path) -> bool:
        """The job also runs again if reports/ shows another run, or lacks one of its files."""
        if not (is_nonempty(output) and is_nonempty(output.with_name(TABLE))):
            return False
        return all(
            publishing.holds_run(folder, _run_id(output))
            and are_sealed_copies(output, folder / "summary.h5")
            for folder in (publishing.REPORTS, publishing.STUDIES / slug(self.study))
        )

    def _gather(self, run_id: str) -> Summary:
        selections = _read_records(self.selections)
        for selection in selections:
            if "audit" in selection:
                selection["audit_file"] = f"audit-{slug(selection['dataset'])}.csv"
        # A lone candidate is exported in the round that scores it, so its plan lacks these.
        inner_measures = {
            selection["model"]: {key: selection[key] for key in ("inner_score", "inner_loss")}
            for selection in selections
        }
        planned_rows = [inner_measures.get(row["model"], {}) | row for row in self.rows]
        selected_models = {model for selection in selections for model in selection["selected"]}
        return Summary(
            study=self.study,
            run=run_id,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=self.config.get("seed", 0),
            config=self.config,
            code_version=provenance.code_version(),
            libraries=provenance.libraries(self.libraries),
            settings=self.columns,
            features=self.features,
            rows=[_with_measures(row, selected_models) for row in planned_rows],
            selections=selections,
            detectors=_read_records(self.detectors),
            figures=list(map(str, self.figures)),
        )


def _with_measures(planned_row: SummaryRow, selected_models: set[str]) -> SummaryRow:
    metrics = read_metrics(planned_row["evaluation"])
    row: SummaryRow = {key: value for key, value in metrics.items() if not math.isnan(value)}
    row |= planned_row
    row["selected"] = row["model"] in selected_models
    row["predictions"] = str(Path(row["evaluation"]).with_name(PREDICTIONS))
    return row


def _pool_folds(summary: Summary, test_sets: TestSets) -> None:
    """Pool the folds of each cell, and those of the cells that the folds chose."""
    for leaderboard in leaderboards_of(summary):
        for cell in [*leaderboard.cells, leaderboard.headline]:
            key = pooling_key(cell.rows)
            if cell.rows[0].get("fold") is not None and key not in summary.pooled:
                summary.pooled[key] = pooled_scores(cell.rows, test_sets)


def _run_id(output: Path) -> str:
    """Return the hash that ends the name of the summary's folder, which identifies the run."""
    return output.parent.name.rpartition("-")[2]


def _read_records(files: Sequence[Input]) -> list[SummaryRow]:
    return [json.loads(file.path.read_text()) for file in files]


def _write_files(summary: Summary, folder: Path) -> None:
    """Write all files that the study's folder under reports/ is to hold."""
    summary.save(folder / "summary.h5")
    _write_table(folder / "summary.csv", summary.header(), summary.rows)
    if means := summary.means():
        _write_table(folder / "means.csv", keys_of(means), means)
    if summary.detectors:
        _write_table(folder / "detectors.csv", keys_of(summary.detectors), summary.detectors)
    for leaderboard in leaderboards_of(summary):
        sources = {row["replica"]: Path(row["predictions"]) for row in leaderboard.headline.rows}
        join_predictions(folder / f"predictions-{slug(leaderboard.title)}.csv", sources)
    for selection in summary.selections:
        if "audit" in selection:
            copy(selection["audit"], folder / selection["audit_file"])
    _write_yaml(folder / "config.yaml", summary.config)
    _write_yaml(folder / "provenance.yaml", {key: getattr(summary, key) for key in _PROVENANCE})


def _write_table(path: Path, header: Sequence[str], rows: list[SummaryRow]) -> None:
    write_csv(path, header, ([row.get(key) for key in header] for row in rows))


def _write_yaml(path: Path, document: dict[str, Any]) -> None:
    path.write_text(yaml.safe_dump(document, allow_unicode=True, sort_keys=False), encoding="utf-8")
