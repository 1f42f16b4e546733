"""Draws the main job's rules in docs/architecture.md, as Snakemake sees them: `make docs`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).with_name("architecture.md")
SNAKEFILE = PAGE.parents[1] / "Snakefile"
STUDY = "datasets: {digits: {images: {demo: digits}}}\nforest: {}\nsvm: {}\necbnd: {}\n"


def edges() -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(STUDY)
        options = ["-s", SNAKEFILE, "--configfile", "study.yaml", "--rulegraph"]
        command = [sys.executable, "-m", "snakemake", *options]
        dot = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    pairs = ((rules[a], rules[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot))
    return sorted(f"  {before} --> {after}\n" for before, after in pairs if after != "all")


def page() -> str:
    graph = f"```mermaid\nflowchart TB\n{''.join(edges())}```"
    return re.sub("```mermaid.*?```", graph, PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
