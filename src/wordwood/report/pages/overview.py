"""A study's own page: its results, files, provenance and config."""

import yaml

from wordwood.evaluation.summary import keys_of
from wordwood.figures import Section, Table
from wordwood.report.elements import Cards, Facts, Links, Page, Verbatim, field_of
from wordwood.report.pages.comparison import headline_card
from wordwood.report.sitemap import StudyPages
from wordwood.report.wording import detector_title

Link = tuple[str, str]
# Each task's tabs, in the order of the tasks; and the pages of figures.
Contents = dict[str, list]
_LEADING = ("ap", "ap50", "objects", "found_at_threshold", "false_alarms_at_threshold", "threshold")


def results(study: StudyPages, contents: Contents) -> list:
    """Blocks that lead into a study."""
    cards = []
    for task, tabs in zip(study.tasks, contents["tasks"], strict=True):
        cards.append(headline_card(study, task, task.title))
        cards[-1].links = tabs
    blocks: list = [Cards(cards)] if cards else []
    if detectors := study.summary.detectors:
        numbers = [{k: v for k, v in row.items() if field_of(v).numeric} for row in detectors]
        found = keys_of(numbers)
        header = list(dict.fromkeys(["detector", *(k for k in _LEADING if k in found), *found]))
        rows = [[field_of(row.get(key), key) for key in header] for row in detectors]
        blocks.append(Table("Detectors", list(map(detector_title, header)), rows, detectors))
    return blocks + ([Links(contents["figures"])] if contents["figures"] else [])


def page(study: StudyPages, contents: Contents, files: list[str]) -> Page:
    summary = study.summary
    made = {"Run": summary.run, "Made": summary.created, "Seed": summary.seed}
    used = {"Resolved config": summary.config, "Feature settings": summary.features}
    listings = [
        Verbatim(name, yaml.safe_dump(value, allow_unicode=True, default_flow_style=None))
        for name, value in used.items()
        if value
    ]
    return Page(
        f"{study.folder}/index.html",
        summary.study,
        "The latest run of this study",
        study.crumbs[:1],
        sections=[
            Section("", blocks=results(study, contents)),
            Section("Files", blocks=[Links([(f"{study.files}/{name}", name) for name in files])]),
            Section(
                "Provenance",
                blocks=[
                    Facts("This run", made | {"Code": summary.code_version}),
                    Facts("Libraries", summary.libraries),
                    *listings,
                ],
            ),
        ],
    )
