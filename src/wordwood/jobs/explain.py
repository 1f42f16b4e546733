"""Says, before a run starts, which change makes which stage run.

Each missing artefact is compared with the most similar finished one of its stage and dataset.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wordwood.jobs.artefact import Artefact
from wordwood.jobs.specs import read_spec
from wordwood.jobs.stage import Input

_EARLIER = 200  # of a stage's results, the newest are compared
_LINES = 12
_DERIVED = {"first", "end", "ceiling"}  # these follow from a cell's trees and depth
_GLOBAL = {"seed": "seed", "class_weight": "class_weight", "norm": "features.norm"}
_NEW = "not made before"


def explain(targets: Iterable[Artefact]) -> list[str]:
    causes: dict[Path, list[str]] = {}
    stages: dict[str, Counter[str]] = defaultdict(Counter)
    finished: dict[Path, list[dict[str, Any]]] = {}

    def visit(node: Input) -> list[str]:
        if node.path not in causes:
            causes[node.path] = []
            if isinstance(node, Artefact) and not node.path.exists():
                inherited = [cause for parent in node.parents for cause in visit(parent)]
                if node.dataset != "studies":
                    folder = node.path.parents[1]
                    if folder not in finished:
                        finished[folder] = _finished(folder, node.stage.OUTPUT)
                    causes[node.path] = _causes(node, finished[folder], inherited)
                for cause in causes[node.path]:
                    stages[cause][node.stage.RULE] += 1
        return causes[node.path]

    for target in targets:
        visit(target)
    lines = [
        f"{cause}: runs " + ", ".join(f"{stage} ({count})" for stage, count in counts.items())
        for cause, counts in stages.items()
    ]
    return lines[:_LINES] + [f"and {len(lines) - _LINES} more changes"] * (len(lines) > _LINES)


def _finished(folder: Path, output: str) -> list[dict[str, Any]]:
    done = sorted(folder.glob(f"*/{output}"), key=lambda path: -path.stat().st_mtime)[:_EARLIER]
    return [spec for path in done if (spec := read_spec(path.parent))]


def _causes(node: Artefact, earlier: list[dict[str, Any]], inherited: list[str]) -> list[str]:
    method = node.settings.get("method")  # several methods may share a stage
    earlier = [then for then in earlier if then["settings"].get("method") == method]
    if not earlier:
        return list(dict.fromkeys(inherited)) or [_NEW]
    now = json.loads(json.dumps(node.identity))
    nearest = min(earlier, key=lambda then: _distance(now, then))
    own = list(_changes(node, now, nearest))
    if own and _NEW in inherited:
        inherited = [cause for cause in inherited if cause != _NEW]
    return list(dict.fromkeys(inherited + own)) or [_NEW]


def _distance(now: dict[str, Any], then: dict[str, Any]) -> int:
    parts = ("settings", "inputs", "code", "libraries")
    return sum(then[part].get(key) != value for part in parts for key, value in now[part].items())


def _changes(node: Artefact, now: dict[str, Any], then: dict[str, Any]) -> Iterator[str]:
    for key, value in now["settings"].items():
        before = then["settings"].get(key)
        if before != value and key not in _DERIVED and node.section:
            name = _GLOBAL.get(key, f"{node.section}.{key}")
            yield (
                f"{name} changed" if len(f"{before}{value}") > 40 else f"{name} {before} → {value}"
            )
    if files := [name for name, digest in now["code"].items() if then["code"].get(name) != digest]:
        yield f"code changed ({', '.join(files[:3])}{', …' * (len(files) > 3)})"
    for name, version in now["libraries"].items():
        if then["libraries"].get(name, version) != version:
            yield f"{name} {then['libraries'][name]} → {version}"
    for name, given in node.inputs.items():
        if (
            not isinstance(given, Artefact | list)
            and then["inputs"].get(name) != now["inputs"][name]
        ):
            yield f"datasets.{node.dataset}: its samples or their split changed"
