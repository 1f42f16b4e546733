"""The browser of a real run, moved away from its results and opened in headless Chromium."""

import csv
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from support import TINY_FEATURES, Project, write_stripes

from wordwood.evaluation.stored import EVALUATION

CLASSES = ["<img src=x onerror=alert(1)>", "=1+1", '$\\x$ & "é" {{ 7 }}', "007"]
DATASET = "<b>#1 100%"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("browser"))
    write_stripes(project.folder / "stripes", CLASSES, each=12)
    rows = np.random.default_rng(0).normal(size=(80, 3))
    np.savez(project.folder / "numbers.npz", X=rows, y=rows[:, 0] * 1.5)
    np.savez(project.folder / "signs.npz", X=rows, y=rows[:, 0] > 0)
    tables = {name: {"vectors": f"{name}.npz"} for name in ("numbers", "signs")}
    project.run({"study": "tables", "datasets": tables, "extra_trees": {"trees": [3]}})
    project.run(
        {
            "study": "pictures",
            "datasets": {DATASET: {"images": "stripes", "split": {"train": 6, "test": 6}}},
            "features": TINY_FEATURES,
            "forest": {"trees": [1, 8], "depth": [1, 4]},
            "subwindows": {"size": [8], "trees": [2], "windows": 500},
            "browser": {"figures": 2},
        }
    )
    return project


@pytest.fixture(scope="module")
def reports(project, tmp_path_factory):
    return shutil.copytree(project.folder / "reports", tmp_path_factory.mktemp("mail") / "a #copy")


class References(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found += [value for name, value in attributes if name in ("href", "src")]


def stump_of(project):
    """A model that is bound to make mistakes."""
    row = next(r for r in project.summary() if (r["trees"], r["depth"]) == ("1", "1"))
    return row, EVALUATION.read(project.folder / row["evaluation"])


def open_model(tab, reports, name):
    tab.goto((reports / "index.html").as_uri())
    tab.get_by_role("link", name=name).first.click()


def test_every_link_stays_in_the_folder_and_every_page_is_linked(reports):
    pages, reached = set(reports.rglob("*.html")), set()
    for page in pages:
        for reference in References(page.read_text(encoding="utf-8")).found:
            parts = urlsplit(reference)
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            assert not parts.scheme and not parts.netloc, (page, reference)
            assert target.is_file() and target.is_relative_to(reports), (page, reference)
            reached |= {target} - {page}
    assert pages <= reached
    names = {"index", "sweeps", "vocabulary", "classes", "images"}
    assert {page.stem for page in pages} == names


def test_every_page_loads_and_fits_a_phone(tab, reports):
    tab.set_viewport_size({"width": 360, "height": 700})
    for page in sorted(reports.rglob("*.html")):
        tab.goto(page.as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, page
        assert not tab.locator("img[src=x], h1 b").count(), page


def test_clicks_lead_from_the_index_to_one_image(tab, reports, project):
    row, stored = stump_of(project)
    open_model(tab, reports, "forest T=1 D=1")
    assert f"{100 * float(row['map']):.1f}%" in tab.locator(".cards").inner_text()
    tab.locator(".card a").first.click()
    names = tab.locator("tbody td:first-child").all_inner_texts()
    assert sorted(names) == sorted(CLASSES)

    label = int(stored["by_class"]["accuracy"].argmin())
    tab.get_by_role("link", name=names[label], exact=True).first.click()
    assert tab.locator("#class h2").inner_text() == names[label]
    wrong = np.flatnonzero((stored["targets"] == label) & (stored["by_sample"]["rank"] > 1))
    tiles = tab.locator(".group").first.locator(".tile")
    assert tiles.count() == len(wrong) > 0

    tiles.first.click()
    tab.wait_for_function("document.querySelector('.portrait img')?.naturalWidth === 48")
    with (project.folder / row["predictions"]).open(encoding="utf-8") as stream:
        predicted = list(csv.DictReader(stream))[wrong[0]]
    assert tab.locator("#image h2").inner_text() == predicted["image"].removeprefix("'")
    assert f"✗ Wrong. The true class is {names[label]}" in tab.locator(".verdict").inner_text()
    shown = [float(text) for text in tab.locator("#image .scores b").all_inner_texts()]
    assert shown == pytest.approx(stored["by_sample"]["top_scores"][wrong[0]], abs=1e-3)


def test_a_count_of_the_confusion_matrix_leads_to_that_many_images(tab, reports):
    open_model(tab, reports, "forest T=1 D=1")
    cell = tab.locator(".heat a").last
    count = int(cell.inner_text())
    cell.click()
    group = tab.locator(".group").first
    assert group.inner_text().startswith("Taken for")
    assert group.locator(".tile").count() == count


def test_a_class_exports_its_own_curve(tab, reports, project):
    _, stored = stump_of(project)
    open_model(tab, reports, "forest T=1 D=1")
    tab.get_by_role("link", name="Images", exact=True).click()
    tab.get_by_role("link", name="Next class").click()
    tab.locator("#class h2", has_text=stored["classes"][1]).wait_for()
    files = {}
    for kind in ("SVG", "CSV"):
        with tab.expect_download() as download:
            tab.get_by_role("link", name=kind).click()
        files[kind] = download.value.path()
    expected = stored["by_class"]["precision"][1, 1::2]
    points = np.loadtxt(files["CSV"], delimiter=",", skiprows=1)
    assert points[:, 1] == pytest.approx(expected, abs=1e-3)
    line = ElementTree.parse(files["SVG"]).find(".//*[@id='line0']/{*}path")
    assert line.get("d").count("L") == len(expected)


def test_the_keyboard_sorts_and_filters_the_models(tab, reports, project):
    tab.goto((reports / "index.html").as_uri())
    table = tab.get_by_role("region", name="Cells")
    tab.get_by_role("combobox", name="Study").select_option("pictures")
    sizes = sorted(float(row["model_bytes"]) for row in project.summary())
    cells = table.locator("tbody tr:visible td:last-child")
    for expected in (sizes[::-1], sizes):
        table.get_by_role("button", name="Model size").press("Enter")
        assert cells.evaluate_all("cells => cells.map(c => +c.dataset.value)") == expected
    tab.get_by_role("searchbox").fill("d=4 FOREST")
    assert cells.count() == 2


def test_a_point_of_a_sweep_leads_to_its_model(tab, reports):
    tab.goto((reports / "index.html").as_uri())
    tab.get_by_role("link", name="Sweeps").click()
    tab.locator(".chart", has_text="Model size").locator("[title^='forest T=8 D=4']").click()
    assert tab.locator("h1").inner_text() == "forest T=8 D=4"


def test_the_index_compares_studies_and_labels_its_choice(tab, reports):
    tab.goto((reports / "index.html").as_uri())
    assert tab.locator("h2").all_inner_texts()[:2] == ["Study pictures", "Study tables"]
    card = tab.locator(".card").first.inner_text()
    assert all(part in card for part in (DATASET, "chance 25.0%", "highest test score"))
    assert tab.get_by_role("region", name="Studies compared").locator("tbody tr").count() == 3


def test_subwindows_show_their_votes(tab, reports):
    open_model(tab, reports, "subwindows")
    assert tab.locator(".pictures img").count() == 24
    tab.get_by_role("link", name="Images", exact=True).click()
    tab.locator(".tile").first.click()
    tab.wait_for_function("document.querySelector('.votes img').naturalWidth === 96")


def test_the_vocabulary_lists_words_by_their_importance(tab, reports):
    tab.goto((reports / "index.html").as_uri())
    tab.get_by_role("link", name="Vocabulary").click()
    shares = [float(text[:-1]) for text in tab.locator(".words span").all_text_contents()]
    assert len(shares) == TINY_FEATURES["words"]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(100, abs=0.1)


def test_exports_are_well_formed_and_no_name_is_a_formula(reports):
    texts = {
        text
        for svg in reports.rglob("*.svg")
        for text in ElementTree.parse(svg).getroot().itertext()
    }
    assert CLASSES[2] in texts
    cells = set()
    for table in reports.rglob("*.csv"):
        with table.open(encoding="utf-8") as stream:
            cells.update(cell for row in csv.reader(stream) for cell in row)
    assert "'=1+1" in cells and "007" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
