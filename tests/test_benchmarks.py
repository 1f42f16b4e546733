"""The benchmarks' figures reach the README and the performance page as they were measured."""

import ast
import os
import subprocess
import sys

import pytest
from support import ROOT

from benchmarks import headline, page
from benchmarks.estimate import Pool, Process, critical_path, run_seconds
from benchmarks.harness import Reference, Result


def recorded(**results_by_benchmark):
    """Write the results as the page would hold them, and read them back."""
    blocks = [
        f"<!-- {name} -->\n{page.tables(results)}\n<!-- /{name} -->"
        for name, results in results_by_benchmark.items()
    ]
    return page.recorded_speeds("\n\n".join(blocks))


def test_the_readme_has_the_figures_of_the_performance_page():
    speeds = page.recorded_speeds(page.PAGE.read_text(encoding="utf-8"))
    expected = f"<!-- headline -->\n{headline.headline_text(speeds)}\n<!-- /headline -->"
    readme = headline.README.read_text(encoding="utf-8")
    assert expected in readme, "run `python -m benchmarks.headline`"


def test_every_benchmark_has_its_place_on_the_page():
    text = page.PAGE.read_text(encoding="utf-8")
    names = [path.stem.removeprefix("bench_") for path in ROOT.glob("benchmarks/bench_*.py")]
    assert [name for name in names if text.count(f"<!-- {name} -->") != 1] == []


def test_the_names_that_benchmarks_import_from_wordwood_exist():
    """The benchmarks themselves need their peers, and are too slow to run here."""
    for path in ROOT.glob("benchmarks/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("wordwood"):
                module = __import__(node.module, fromlist=[alias.name for alias in node.names])
                for alias in node.names:
                    assert hasattr(module, alias.name), f"{path.name} imports {alias.name}"


def test_a_headline_spans_its_tasks_each_against_its_fastest_peer():
    speeds = recorded(
        trees=[
            Result("Forest training, wide", "slow", 1, 1200),
            Result("Forest training, wide", "quick", 1, 8),
            Result("Forest training, tall", "slow", 2, 1),
            Result("Forest training, tall", "quick", 2, 3),
            Result("Forest prediction, tall", "quick", 1, 250),
            Result("One row", "quick", 1, 3),
        ]
    )
    text = headline.headline_text(speeds)
    assert "| Training forests and Extra-Trees | quick; slow | 0.5× to 8× |" in text
    assert "| Predicting with them | quick | 250× |" in text
    assert "| Dense SIFT | | not measured |" in text


def test_different_work_and_sizes_reach_neither_the_readme_nor_the_plot():
    speeds = recorded(
        detector=[
            Reference("OpenCV's face cascade, retrained", "another model", 1, 14),
            Result("OpenCV's face cascade", "OpenCV", 1, 4, avx2=2),
            Result("OpenCV's face cascade, saved", "OpenCV", 1e6, 1e9, unit="B"),
        ],
        photos=[Reference("One more photo", "a decode", 2, 1)],
    )
    assert speeds == [page.Recorded("detector", "OpenCV's face cascade", "OpenCV", 4, 2)]


def test_the_readme_lists_the_other_tasks_at_which_wordwood_is_behind():
    speeds = recorded(
        kernel=[Result("χ² kernel", "peer", 4, 3)],
        svm=[Result("Small SVM", "peer", 5, 2), Result("Large SVM", "peer", 2, 5)],
    )
    lines = headline.headline_text(speeds).splitlines()
    assert [line for line in lines if line.startswith("- ")] == ["- Small SVM: 0.4×"]


def test_a_renamed_task_does_not_drop_out_of_the_readme():
    with pytest.raises(ValueError, match="χ² kernel"):
        headline.headline_text(recorded(kernel=[Result("Chi-squared", "peer", 1, 2)]))


def test_the_benchmarks_refuse_to_run_beside_openvinos_telemetry(tmp_path):
    (tmp_path / "openvino_telemetry.py").write_text("raise AssertionError('it was imported')")
    search_path = os.pathsep.join([str(tmp_path), *sys.path])
    env = os.environ | {"PYTHONPATH": search_path, "WORDWOOD_DATA": str(tmp_path)}
    command = [sys.executable, "-m", "benchmarks", "kernel"]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("openvino-telemetry is installed")


def test_an_estimate_follows_the_graph_the_cores_and_pythons_lock():
    first = Process("first", serial=1, parallel=24, locked=0, threads=12)
    locked = Process("locked", serial=0, parallel=12, locked=5, threads=6, parents=[first])
    beside = Process("beside", serial=2, parallel=0, locked=0, threads=1, parents=[first])
    planner = Process("planner", serial=3, parallel=0, locked=0, threads=12)
    jobs = [first, locked, beside]
    assert run_seconds(planner, jobs, cores=1) == 3 + 25 + 12 + 2
    assert run_seconds(planner, jobs, cores=2) == 3 + 13 + 6 + 2
    assert run_seconds(planner, jobs, cores=12) == 3 + 3 + 5
    assert critical_path(jobs, cores=12) == {"first": 3, "beside": 2, "locked": 3}


def test_an_estimate_shares_whole_tasks_among_a_pools_threads():
    pools = [Pool(threads=3, tasks=[1] * 10), Pool(threads=12, tasks=[5, 1, 1])]
    job = Process("job", serial=0, parallel=17 + 12, locked=0, threads=12, pools=pools)
    assert [job.seconds(cores) for cores in (1, 2, 12)] == [29, 5 + 5 + 6, 4 + 5 + 1]
