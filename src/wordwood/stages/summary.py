"""Gather a study's results into its summary, and publish that under reports/."""

import json
import math
import shutil
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import yaml

from wordwood import progress
from wordwood.evaluation.stored import PREDICTIONS, join_predictions, read_metrics
from wordwood.evaluation.summary import Record, Summary, keys_of
from wordwood.plan.artefact import slug
from wordwood.report import provenance, studies
from wordwood.report.tasks import tasks_of
from wordwood.report.terminal import short_report
from wordwood.spreadsheet import write_csv
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    summary = _gather(job)
    text = short_report(summary)
    with tempfile.TemporaryDirectory() as made:
        _write(summary, Path(made))
        studies.publish(Path(made), Path(job.settings["folder"]), summary.run)
        if job.settings["last"]:
            print(f"\n{text}", file=progress.terminal)
        with atomic(job.output.with_name("summary.txt")) as partial:
            partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        with atomic(job.output) as partial:
            shutil.copyfile(Path(made, "summary.h5"), partial)


def _gather(job: Job) -> Summary:
    settings = job.settings
    selections, detectors = (
        [json.loads(path.read_text(encoding="utf-8")) for path in job.inputs.get(kind, [])]
        for kind in ("selection", "detectors")
    )
    selected = {model for selection in selections for model in selection["selected"]}
    rows = []
    for row in settings["rows"]:
        measures = read_metrics(row["evaluation"])
        rows.append(
            {key: value for key, value in measures.items() if not math.isnan(value)}
            | row
            | {"selected": row["model"] in selected}
            | {"predictions": str(Path(row["evaluation"]).with_name(PREDICTIONS))}
        )
    return Summary(
        study=settings["study"],
        run=job.output.parent.name.rpartition("-")[2],
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=settings["config"].get("seed", 0),
        config=settings["config"],
        code_version=provenance.code_version(),
        libraries=provenance.libraries(settings["libraries"]),
        settings=settings["columns"],
        features=settings["features"],
        rows=rows,
        selections=selections,
        detectors=detectors,
        figures=[str(path) for path in job.inputs.get("figures", [])],
    )


def _write(summary: Summary, folder: Path) -> None:
    summary.save(folder / "summary.h5")
    _write_table(folder / "summary.csv", summary.header(), summary.rows)
    if means := summary.means():
        _write_table(folder / "means.csv", keys_of(means), means)
    if summary.detectors:
        _write_table(folder / "detectors.csv", keys_of(summary.detectors), summary.detectors)
    for task in tasks_of(summary):
        sources = {row["replica"]: Path(row["predictions"]) for row in task.headline.rows}
        join_predictions(folder / f"predictions-{slug(task.title)}.csv", sources)
    made_by = ("study", "run", "created", "seed", "code_version", "libraries", "features")
    documents = {
        "config.yaml": summary.config,
        "provenance.yaml": {key: getattr(summary, key) for key in made_by},
    }
    for name, document in documents.items():
        text = yaml.safe_dump(document, allow_unicode=True, sort_keys=False)
        (folder / name).write_text(text, encoding="utf-8")


def _write_table(path: Path, header: Sequence[str], rows: list[Record]) -> None:
    write_csv(path, header, ([row.get(key) for key in header] for row in rows))
