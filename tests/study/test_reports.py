import subprocess
import sys

from support import write_stripes

from wordwood.config import resolve
from wordwood.jobs.fingerprint import fingerprint
from wordwood.study.plan import plan_study


def test_replicas_count_through_splits_and_draws_but_not_repeats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = {"images": str(write_stripes(tmp_path / "images")), "split": {"folds": 2}}
    methods = {"extra_trees": {"k": [5, "auto"]}, "svm": {"negatives": "equal", "replicas": 3}}
    study = plan_study(resolve({"datasets": {"d": dataset}, **methods}), "s")
    rows = sorted(study.reports.summary.settings["rows"], key=lambda row: row["method"])
    assert [row["replica"] for row in rows] == [0, 1, 0, 1, 2, 3, 4, 5]
    assert [row["split"] for row in rows] == [0, 1, 0, 0, 0, 1, 1, 1]


def test_an_evaluation_starts_without_heavy_libraries():
    code = "import sys, wordwood.evaluation.stages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "h5py" in loaded
    assert not {"pandas", "scipy", "sklearn", "matplotlib", "cv2", "PIL"} & set(loaded)


def test_editing_a_page_or_the_summary_evaluates_nothing_again():
    code, _ = fingerprint("wordwood.evaluation.stages")
    assert "evaluation/metrics.py" in code
    assert not [name for name in code if name.startswith(("report/", "evaluation/summary"))]
