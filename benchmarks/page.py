"""Writes measurements into the docs."""

import re
from pathlib import Path

from tabulate import tabulate

from benchmarks.harness import ROOT, Result

DOCS = ROOT / "docs"
PAGE = DOCS / "performance.md"
_UNITS = {"s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs")], "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")]}


def quantity(value: float, unit: str) -> str:
    scale, name = next((pair for pair in _UNITS[unit] if value >= pair[0]), _UNITS[unit][-1])
    return f"{_short(value / scale)} {name}"


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def rewrite(
    name: str, header: list[str], rows: list[list[str]], note: str = "", page: Path = PAGE
) -> None:
    """Replace what stands between the page's two `name` comments."""
    table = tabulate(rows, header, "github", disable_numparse=True)
    print(table)
    text = re.sub(" {2,}", " ", re.sub("-{4,}", "---", table)) + f"\n\n{note}" * bool(note)
    marks = f"(<!-- {name} -->\n).*?(<!-- /{name} -->)"
    new, found = re.subn(marks, lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text(), flags=re.S)
    assert found == 1, f"{page.name} has no place for the table {name}"
    page.write_text(new)


def row(result: Result) -> list[str]:
    return [
        result.task,
        result.peer,
        quantity(result.ours, result.unit),
        quantity(result.theirs, result.unit),
        f"**{_short(result.theirs / result.ours)}×**",
        f"{_short(result.theirs / result.avx2)}×" if result.avx2 else "",
        result.quality,
    ]


def plot(results: list[Result]) -> None:
    from matplotlib.figure import Figure

    shown = [r for r in results if r.target and r.target >= 1][::-1]
    figure = Figure(figsize=(10, 1.2 + 0.42 * len(shown)), layout="constrained")
    axes, places = figure.subplots(), range(len(shown))
    ratios = [r.theirs / r.ours for r in shown]
    axes.barh(places, [ratio - 1 for ratio in ratios], 0.6, 1, color="#8fbfa0", label="Measured")
    slower = [(r.theirs / r.avx2, place) for place, r in enumerate(shown) if r.avx2]
    axes.plot(
        [x for x, _ in slower],
        [y for _, y in slower],
        "o",
        color="#1d4630",
        markersize=4,
        label="On AVX2",
    )
    for place, (ratio, result) in enumerate(zip(ratios, shown, strict=True)):
        end = max(ratio, result.theirs / (result.avx2 or result.ours))
        axes.text(end * 1.1, place, f"{_short(ratio)}×", va="center", size=9)
    axes.set_yticks(places, [f"{r.task}\nagainst {r.peer}" for r in shown], size=8)
    axes.set(xscale="log", xlim=(1, 2.5 * max(ratios)), ylim=(-0.6, len(shown) - 0.4))
    axes.set_xlabel("Times faster, or smaller, than the peer")
    axes.xaxis.set_major_formatter("{x:,.0f}×")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=110)
