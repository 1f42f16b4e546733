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
    table = tabulate(rows, header, "github", disable_numparse=True)
    print(table)
    text = re.sub(" {2,}", " ", re.sub("-{4,}", "---", table)) + f"\n\n{note}" * bool(note)
    write(name, text, page)


def write(name: str, text: str, page: Path = PAGE) -> None:
    """Replace what stands between the page's two `name` comments."""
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


def plot() -> None:
    """Of the page's tables: each task against its fastest peer."""
    from matplotlib.figure import Figure

    rows = re.findall(
        r"^\| (.+?) \| (.+?) \|.*s \| \*\*(.+?)×\*\* \|([^|×]*)", PAGE.read_text(), re.M
    )
    least: dict[str, tuple[float, float, str]] = {}
    for task, peer, *texts in rows:
        ratio, avx2 = (float(text.replace(",", "").strip() or "nan") for text in texts)
        if not re.match("wordwood|its |one |One |BLAS", peer):  # which do other work
            least[task] = min(least.get(task, (ratio, avx2, peer)), (ratio, avx2, peer))
    figure = Figure(figsize=(10, 1 + 0.24 * len(least)), layout="constrained")
    axes, places = figure.subplots(), range(len(least))
    ratios, slower, peers = zip(*least.values(), strict=True)
    axes.barh(places, [ratio - 1 for ratio in ratios], 0.6, 1, color="#8fbfa0", label="Measured")
    axes.plot(slower, places, "o", color="#1d4630", markersize=4, label="On AVX2")
    for place, (ratio, avx2, peer) in enumerate(zip(ratios, slower, peers, strict=True)):
        end = 1.08 * max(1, ratio, avx2)
        axes.text(end, place, f"{_short(ratio)}× {peer}", va="center", size=8)
    axes.set_yticks(places, [task.replace("`", "") for task in least], size=8)
    axes.set(
        xscale="log", xlim=(0.9 * min(1, *ratios), 12 * max(ratios)), ylim=(len(least) - 0.4, -0.6)
    )
    axes.set_xlabel("Times faster than the fastest peer that was timed")
    axes.xaxis.set_major_formatter("{x:,.0f}×")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)
