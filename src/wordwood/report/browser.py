"""Builds the results browser from the studies under reports/ and their stored results."""

import json
from importlib import resources
from pathlib import Path

from wordwood import progress
from wordwood.evaluation.figures import FIGURES
from wordwood.evaluation.summary import Summary
from wordwood.report import studies
from wordwood.report.answers import Answers
from wordwood.report.blocks import Page
from wordwood.report.pages import comparison, figures, index, model, overview, sweeps, vocabulary
from wordwood.report.pictures import Gallery
from wordwood.report.site import Site
from wordwood.report.study import Caps, Study
from wordwood.report.tasks import Task, tasks_of

MAX_EARLIER_RUNS = 10  # of each study, in the index


def build(reports: Path, caps: Caps, code: str, threads: int = 1) -> None:
    """`code` changes whenever the browser's own code or templates do."""
    site = Site(reports, "browser", code)
    for file in (resources.files("wordwood.report") / "static").iterdir():
        site.write(f"browser/static/{file.name}", file.read_bytes())
    latest = studies.run_in(reports)
    found = []
    for folder in studies.kept(reports / studies.STUDIES.name):
        summary = Summary.load(folder / "summary.h5")
        # A study keeps the caps that it was run with.
        own = summary.config.get("browser", {})
        own_caps = Caps(**{key: own.get(key, cap) for key, cap in vars(caps).items()})
        found.append(Study(summary, folder.name, own_caps))
    found.sort(key=lambda study: (study.summary.run == latest, study.summary.created), reverse=True)
    contents = [(study, _study_pages(site, study, threads)) for study in found]
    runs = [run for study in found for run in _runs(reports, study)]
    site.page(index.page(contents, runs), files="browser")
    site.tidy()


def _runs(reports: Path, study: Study) -> list[index.Run]:
    now = study.summary
    runs = [
        index.Run(now.study, study, study.tasks, now.created, now.code_version, study.files, True)
    ]
    folders = studies.kept(reports / study.files / studies.EARLIER)
    earlier = [Summary.load(folder / "summary.h5") for folder in folders if folder.name != now.run]
    for then in sorted(earlier, key=lambda run: run.created, reverse=True)[:MAX_EARLIER_RUNS]:
        label, files = (
            f"{now.study} (earlier: {then.run[:6]})",
            f"{study.files}/{studies.EARLIER}/{then.run}",
        )
        runs.append(
            index.Run(label, study, tasks_of(then), then.created, then.code_version, files, False)
        )
    return runs


def _study_pages(site: Site, study: Study, threads: int) -> overview.Contents:
    summary = study.summary
    key = site.name(summary.run, summary.created, study.caps, list(study.shown))
    if contents := site.stamped(study.folder, key):
        return contents
    for shown in progress.track(study.shown.values(), "model pages"):
        model.write(site, study, shown)
    contents = {
        "tasks": [_task_pages(site, study, task, threads) for task in study.tasks],
        "figures": [
            _figures_page(site, study, p) for p in map(Path, summary.figures) if p.exists()
        ],
    }
    receipt = json.loads((site.reports / study.files / studies.RECEIPT).read_text())
    site.page(overview.page(study, contents, receipt["files"]))
    site.stamp(study.folder, key, contents)
    return contents


def _task_pages(site: Site, study: Study, task: Task, threads: int) -> list[overview.Link]:
    folder = study.task_folder(task)
    models = [shown for shown in study.shown.values() if shown.task is task]
    if task.score != "mse":
        gallery = Gallery(site, f"{folder}/thumbnails", study.caps.thumbnails, threads)
        for shown in models:
            if not gallery.full:
                answers = Answers(shown.row["evaluation"])
                gallery.add(answers.samples, answers.listed(study.caps.images))
        gallery.close()
    kinds = {
        ("index.html", "Comparison"): comparison.sections(study, task),
        ("sweeps.html", "Sweeps"): sweeps.sections(study, task),
        ("vocabulary.html", "Vocabulary"): vocabulary.sections(site, study, models, threads),
    }
    pages = {(f"{folder}/{name}", text): parts for (name, text), parts in kinds.items() if parts}
    for (path, _), parts in pages.items():
        lead = comparison.extent(task)
        site.page(Page(path, task.title, lead, study.crumbs, list(pages), parts))
    return list(pages)


def _figures_page(site: Site, study: Study, source: Path) -> overview.Link:
    state = FIGURES.read(source)
    folder = f"{study.folder}/figures/{source.parent.name}"
    sections = figures.sections(site, folder, state)
    page = Page(f"{folder}/index.html", state["title"], state["text"], study.crumbs, (), sections)
    site.page(page)
    return page.path, page.title
