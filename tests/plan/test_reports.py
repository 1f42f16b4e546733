import subprocess
import sys

from wordwood.config import resolve
from wordwood.plan.artefact import Artefact
from wordwood.plan.fingerprint import fingerprint
from wordwood.plan.reports import Row, plan_reports


def test_replicas_count_through_splits_and_draws_but_not_repeats():
    job = Artefact("dataset", "d", "any", "file", {})
    columns = [{"method": "forest", "replica": split} for split in (0, 1)]
    columns += [{"method": "svm", "replica": s, "draw": d} for s in (0, 1) for d in (0, 1, 2)]
    rows = [Row(own, job, job, job) for own in [*columns, columns[0]]]
    records = plan_reports("s", resolve({}), rows, {}).summary.settings["rows"]
    assert [record["replica"] for record in records] == [0, 1, 0, 1, 2, 3, 4, 5]
    assert [record["split"] for record in records] == [0, 1, 0, 0, 0, 1, 1, 1]


def test_an_evaluation_starts_without_heavy_libraries():
    code = "import sys, wordwood.stages.evaluate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "h5py" in loaded
    assert not {"pandas", "scipy", "sklearn", "matplotlib", "cv2", "PIL"} & set(loaded)


def test_editing_a_page_or_the_summary_evaluates_nothing_again():
    code, _ = fingerprint("wordwood.stages.evaluate")
    assert "evaluation/metrics.py" in code
    assert not [name for name in code if name.startswith(("report/", "evaluation/summary"))]
