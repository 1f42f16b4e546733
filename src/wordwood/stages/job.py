"""What a stage is given."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    stage: str
    settings: dict[str, Any]
    inputs: dict[str, Any]  # a Path, or a list of them
    output: Path
    threads: int
    provenance: dict[str, Any]  # fingerprints of the stage's code, and library versions

    @classmethod
    def from_spec(cls, path: Path, threads: int) -> "Job":
        spec = json.loads(path.read_text())
        inputs = {
            name: [Path(p) for p in given] if isinstance(given, list) else Path(given)
            for name, given in spec["inputs"].items()
        }
        provenance = {key: spec[key] for key in ("code", "libraries")}
        output = path.with_name(spec["output"])
        return cls(spec["stage"], spec["settings"], inputs, output, threads, provenance)
