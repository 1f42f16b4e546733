"""A selected model on a production line, from a study with two wrong labels."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import metadata

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest
from support import BIN, ROOT, Project, save, scene, stripes, write_stripes

import wordwood
from wordwood.evaluation import scoring
from wordwood.evaluation.stored import EVALUATION
from wordwood.evaluation.summary import Summary
from wordwood.features.matrix import FeatureMatrix
from wordwood.jobs.stage import stage_from_spec
from wordwood.models.predictor import Predictor
from wordwood.models.review import margins
from wordwood.models.review_file import REVIEW
from wordwood.models.reviewing_predictor import ReviewingPredictor
from wordwood.study import score_noise
from wordwood.study.reviewing import answered_measures
from wordwood.study.scored_samples import ClassScores

MODEL = "models/study/d.h5"
CONFIG = {
    "datasets": {"d": {"images": "images", "split": {"train": 25}}},
    "features": {"words": 32, "max_side": 48},
    "svm": {"c": 1},
    "select": True,
    "review": {"accuracy": 0.9},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project, rng = Project(tmp_path_factory.mktemp("line")), np.random.default_rng(1)
    images = write_stripes(project.folder / "images", each=35)
    for name in ("a/3.png", "a/30.png"):
        save(stripes(np.pi / 3, rng), images / name)
    shutil.copy(images / "c/1.png", images / "c/31.png")
    new = {"good": stripes(0, rng), "black": np.zeros((48, 48), np.uint8), "photo": scene(rng)}
    for name, picture in (new | {"noise": rng.integers(0, 256, (48, 48), np.uint8)}).items():
        save(picture, project.folder / f"new/{name}.png")
    project.printed = project.make(CONFIG)
    return project


def rows_of(study, *command):
    return list(
        csv.DictReader(subprocess.check_output(command, cwd=study.folder, text=True).splitlines())
    )


def test_the_command_and_python_say_the_same(study, tmp_path):
    rows = rows_of(study, BIN / "wordwood", "predict", MODEL, "new", "--top", "2")
    assert list(rows[0])[-3:] == ["score_2", "probability", "review"]
    assert [row["review"] for row in rows] == ["blank", "", "unfamiliar", "unfamiliar"]
    wordwood.save(wordwood.load(study.folder / MODEL), tmp_path / "again.h5")
    model, paths = wordwood.load(tmp_path / "again.h5"), [study.folder / r["image"] for r in rows]
    assert model.review(paths).tolist() == [row["review"] for row in rows]
    expected = [float(row["probability"]) for row in rows]
    np.testing.assert_allclose(model.predict_proba(paths).max(axis=1), expected, atol=1e-6)
    sentence = r"% of the test set needs no review \(95% interval .*\), with an accuracy of \d"
    assert re.search(sentence, study.printed)


def test_the_trade_off_foretells_what_a_setting_gives(study):
    (selection,) = Summary.load(study.folder / "reports/summary.h5").selections
    review = REVIEW.read((study.folder / selection["audit"]).with_name("review.h5"))
    table = review["trade_off"]
    row = table["accuracy"].tolist().index(CONFIG["review"]["accuracy"])
    assert table["threshold"][row] == review["reviewer"]["least_probability"]
    assert table["answered"][row] / table["test_samples"] == selection["answered"]
    assert table["correct"][row] / table["answered"][row] == selection["answered_accuracy"]
    assert table["answered"][row] == review["answers"]["review"].count("")


def test_a_model_that_was_not_selected_has_no_probability(study):
    rows = rows_of(study, BIN / "wordwood", "predict", study.summary()[0]["model"], "new")
    assert [row["probability"] + row["review"] for row in rows] == ["blank", "", "", ""]


def test_the_wrong_labels_lead_the_audit(study):
    with (study.folder / "reports/audit-d.csv").open() as stream:
        rows = [list(row.values()) for row in csv.DictReader(stream)]
    first = sorted([*row[:3], row[-1]] for row in rows[:2])
    assert first == [["a/3.png", "a", "b", "train"], ["a/30.png", "a", "b", "test"]]
    assert len(rows) == 104 and all(row[1] == row[2] for row in rows[2:])


def test_the_pages_show_them_and_where_the_model_looked(study):
    pages = study.folder / "reports/browser/studies/study/datasets/d"
    data = (pages / "data.html").read_text(encoding="utf-8")
    for text in (
        "a/3.png: Labelled a (",
        "Looks like b (",
        "copy of c/1.png",
        "c/31.png: Left out",
    ):
        assert text in data
    (model,) = (page.read_text(encoding="utf-8") for page in pages.glob("svm_*/index.html"))
    assert all(
        text in model
        for text in ("Reliability", "share answered", "a/30.png: Labelled a, but predicted as b")
    )


def test_each_line_is_answered_before_the_next_is_sent(study):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(
        [BIN / "wordwood", "predict", MODEL, "-"], cwd=study.folder, **pipes
    ) as line:
        assert line.stdout.readline() == "image,label,score,probability,review\n"
        for sent, ending in {
            "new/black.png": "blank",
            "gone.png": "unreadable",
            "new": "unreadable",
            "new/good.png\r": "",
        }.items():
            print(sent, file=line.stdin)
            answer = line.stdout.readline().rstrip("\n").split(",")
            assert (answer[0], len(answer), answer[-1]) == (sent.strip(), 5, ending)
        line.stdin.close()
    assert line.returncode == 1


def test_explain_writes_a_picture_for_each_image(study):
    rows = rows_of(study, BIN / "wordwood", "explain", MODEL, "images/a/0.png", "images/b/0.png")
    assert [row["label"] for row in rows] == ["a", "b"] and rows[0]["explanation"] != rows[1][
        "explanation"
    ]
    assert all(Image.open(study.folder / row["explanation"]).size == (640, 320) for row in rows)


def test_predicting_needs_only_the_packages_that_the_docs_name(study, tmp_path):
    page = (ROOT / "docs/review.md").read_text(encoding="utf-8")
    names = re.search(r"&& pip install (.*) onnxruntime", page)[1].split()
    names += re.search(r"`(opencv.*?)`", page)[1].split()
    for package in map(metadata.distribution, [*names, "wordwood"]):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (tmp_path / top).symlink_to(package.locate_file(top))
    code = "import sys; from wordwood.commands.main import main; sys.exit(main())"
    bare = ["env", f"PYTHONPATH={tmp_path}{os.pathsep}{ROOT / 'src'}", sys.executable, "-S", "-c"]
    assert subprocess.run([*bare, "import yaml"], capture_output=True).returncode
    usual = rows_of(study, BIN / "wordwood", "predict", MODEL, "new")
    assert rows_of(study, *bare, code, "predict", MODEL, "new") == usual


def test_the_best_scores_stand_in_where_not_all_are_stored(tmp_path, monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(900) % 30
    scores = rng.normal(size=(900, 30)) + 3 * np.eye(30)[labels]
    monkeypatch.setattr(scoring, "MAX_STORED_SCORES", 0)
    state = scoring.assess_classes([scores], labels, np.arange(900), 30, tmp_path)
    EVALUATION.write(tmp_path / "e.h5", state | {"targets": labels})
    short, whole = ClassScores.read([tmp_path / "e.h5"]), ClassScores.of_all_classes(scores, labels)
    np.testing.assert_array_equal(short.correct, whole.correct)
    np.testing.assert_allclose(margins(short.scores), margins(whole.scores), atol=1e-5)
    expected = whole.fit_calibration().sharpness
    assert short.fit_calibration().sharpness == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("copies", [1, 5])
def test_the_intervals_of_the_answered_share_count_each_group_once(copies):
    answered, correct = np.arange(40) >= 10, np.arange(40) < 35
    groups = 1000 - np.arange(40, dtype=np.uint64)
    measures = answered_measures(*(np.repeat(x, copies) for x in (answered, correct, groups)))
    for name, count, total in (("answered", 30, 40), ("answered_accuracy", 25, 30)):
        expected = count / total, *binomtest(count, total).proportion_ci(method="wilson")
        found = [measures[name + end] for end in ("", "_low", "_high")]
        assert found == pytest.approx(expected)


def test_no_answers_have_no_accuracy():
    measures = answered_measures(np.zeros(9, bool), np.ones(9, bool), np.arange(9))
    assert measures["answered"] == measures["answered_low"] == 0 < measures["answered_high"]
    assert [measures[f"answered_accuracy{end}"] for end in ("", "_low", "_high")] == [None] * 3


def review_stage(project):
    (spec,) = project.folder.glob("results/d/review/*/spec.json")
    return stage_from_spec(json.loads(spec.read_text()))


@pytest.mark.parametrize("fused", [False, True])
def test_the_noise_is_measured_against_the_same_models_held_out_scores(study, monkeypatch, fused):
    monkeypatch.chdir(study.folder)
    stage = review_stage(study)
    if fused:  # with itself, which doubles its scores
        twice = {key: 2 * list(getattr(stage, key)) for key in ("evaluations", "models")}
        stage = replace(stage, **twice, fused=[1.0, 3.0])
    held_out = stage._held_out_samples(threads=1)
    least_margin = ReviewingPredictor(MODEL).reviewer.least_margin
    assert 0 < least_margin < np.median(margins(held_out.class_scores.scores)) / 2
    assert stage._least_margin(held_out, 1) == pytest.approx((1 + fused) * least_margin, rel=1e-3)
    monkeypatch.setattr(score_noise, "PerturbedImages", lambda images, seed: images)
    assert stage._least_margin(held_out, 1) < 1e-5


def test_with_folds_the_review_is_of_the_exported_cell(tmp_path, monkeypatch):
    """The first fold's own choice is another cell than that of all folds together."""
    monkeypatch.chdir(tmp_path)
    rng, labels = np.random.default_rng(4), np.arange(90) % 2
    np.savez("rows.npz", X=rng.normal(size=(90, 12)) + 0.5 * labels[:, None], y=labels)
    dataset = {"vectors": "rows.npz", "split": {"folds": 3}}
    project = Project(tmp_path)
    config = {"svm": {"c": [0.001, 0.03, 100]}, "select": True, "browser": {"build": False}}
    project.make({"datasets": {"d": dataset}} | config)
    (selection,) = Summary.load("reports/summary.h5").selections
    assert selection["selected"][0] != selection["model"]

    stage, exported = review_stage(project), ReviewingPredictor(selection["exported"])
    for path in [selection["model"], *stage.models]:
        assert Predictor(path).saved.about["settings"]["c"] == exported.saved.about["settings"]["c"]
    assert str(EVALUATION.read(stage.tested)["model"].path) == selection["model"]
    rows = FeatureMatrix(stage.test)
    scores = Predictor(selection["model"]).scores(rows.raw(), 1)
    novelty = exported.reviewer.novelty_of(scores, rows.read())
    answered = exported.reviewer.reasons(scores, novelty) == ""
    correct = scores.argmax(axis=1) == rows.samples.targets
    assert 0 < selection["answered"] == answered.mean() < 1
    assert selection["answered_accuracy"] == correct[answered].mean()
