import numpy as np
import pytest

from wordwood.evaluation.summary import Summary
from wordwood.report.terminal import short_report


def summary_of(rows):
    settings = ["dataset", "method", "trees", "min_gain"]
    about = ("s", "0123", "2026-01-01T00:00:00+00:00", 3, {"seed": 3}, "0.1.0", {"numpy": "2"})
    return Summary(*about, settings, rows, [], [], [])


def row(method, trees, replica, score, selected=False):
    ends = {"_low": score - 0.1, "_high": score + 0.1, "_chance": 0.25, "": score}
    return {f"balanced_accuracy{end}": value for end, value in ends.items()} | {
        "dataset": "007",
        "method": method,
        "trees": trees,
        "min_gain": 0.5 if trees else 0,
        "k": "cv" if replica else trees,
        "replica": replica,
        "selected": selected,
        "model": f"{method}{trees}-{replica}",
    }


ROWS = [
    row("forest", 30, 0, 0.5, selected=True),
    row("forest", 30, 1, 0.7),
    row("svm", None, 0, 0.9),
]


@pytest.mark.parametrize("rows", [ROWS, []])
def test_values_and_their_types_survive_the_file(rows, tmp_path):
    summary = summary_of(rows)
    summary.save(tmp_path / "summary.h5")
    loaded = Summary.load(tmp_path / "summary.h5")
    full = [{key: row.get(key) for key in summary.header()} for row in rows]
    assert repr(loaded.rows) == repr(full)
    assert vars(loaded) == vars(summary) | {"rows": full}


def test_replicas_give_mean_and_sample_sd():
    forest, svm = summary_of(ROWS).means()
    assert forest["balanced_accuracy"] == pytest.approx(0.6)
    assert forest["balanced_accuracy_sd"] == pytest.approx(np.std([0.5, 0.7], ddof=1))
    assert (forest["replicas"], svm["replicas"], svm["balanced_accuracy_sd"]) == (2, 1, None)


def test_the_short_table_marks_the_selected_model_and_keeps_every_method():
    rows = ROWS + [row("forest", trees, 0, 0.95) for trees in range(100, 120)]
    lines = short_report(summary_of(rows)).splitlines()
    assert lines[4].split()[:6] == ["forest", "T=30", "*", "60.0%", "±", "14.1"]
    assert lines[11].startswith("svm")
    assert lines[12].startswith("… and 14 more")


def test_folds_narrow_the_interval_and_other_replicas_do_not():
    replicas = [row("svm", None, replica, 0.6) for replica in range(8)]
    folds = [own | {"fold": own["replica"] % 4} for own in replicas]
    lows = [summary_of(rows).means()[0]["balanced_accuracy_low"] for rows in (replicas, folds)]
    assert lows == pytest.approx([0.5, 0.55])


@pytest.mark.parametrize("selected", [False, True])
@pytest.mark.parametrize(
    ("score", "more", "remark"),
    [
        (0.3, {}, "The interval includes chance (25.0%)"),
        (0.1, {}, "worse than chance"),
        (
            0.6,
            {"top1": 0.7, "top1_chance": 0.8},
            "is 70.0%, and always answering the largest class gets 80.0%",
        ),
        (0.6, {"caveat": "Mind this."}, "Mind this."),
    ],
)
def test_a_headline_says_what_it_rests_on(selected, score, more, remark):
    assert remark in short_report(summary_of([row("svm", None, 0, score, selected) | more]))
    assert remark not in short_report(summary_of([row("svm", None, 0, 0.6, selected)]))
