"""Draws charts and heat maps as SVG, at the width of a paper's column."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordwood.figures import Axis, Chart
from wordwood.report.elements import HeatMap
from wordwood.report.wording import SHARES, printable, written

# After Okabe and Ito. Lines also differ by marker and dash, so none relies on its colour.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = "os^DvPX*<"
DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "wordwood",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,
    "text.color": "#22302b",
    "axes.labelcolor": "#22302b",
    "axes.edgecolor": "#8a9691",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6eae8",
    "xtick.color": "#56635e",
    "ytick.color": "#56635e",
    "legend.frameon": False,
}
# In inches. Margins are fixed, since a layout engine would double the time of a figure.
_WIDTH, _LEFT, _RIGHT, _BELOW, _PLOT, _LEGEND_ROW, _LETTER = 4.3, 0.8, 0.22, 0.52, 2.15, 0.19, 0.075
_MAX_MARKERS, _MAX_LABELS, _MAX_LETTERS, _MAX_PIXELS = 40, 30, 22, 260


def draw_chart(chart: Chart, path: Path | TextIO) -> list[list[list[float]]]:
    """Returns where each linked point lies, as shares of the width and height from the top left."""
    with matplotlib.rc_context(_STYLE):
        labels = [_short(series.label, 48) for series in chart.series]
        legend = labels if len(labels) > 1 else []
        room = _WIDTH - 0.1
        across = max(1, int(room / (0.45 + 0.9 * _LETTER * max(map(len, legend), default=0))))
        above = 0.14 + _LEGEND_ROW * math.ceil(len(legend) / across)
        names = [_short(name, _MAX_LETTERS) for name in chart.x.categories]
        longest = _LETTER * max(map(len, names), default=0)
        slanted = longest * len(names) > _WIDTH - _LEFT - _RIGHT
        below = _BELOW + (0.6 * longest if slanted else 0)
        axes = _axes(_LEFT, below, _WIDTH - _LEFT - _RIGHT, _PLOT, _RIGHT, above)

        points, handles = [], []
        for index, series in enumerate(chart.series):
            x = np.array(series.x, float)
            if names:
                x += 0.6 * (index + 0.5) / len(chart.series) - 0.3
            style = _style(index, series.joined, len(x))
            end = len(x) - series.apart
            handles += axes.plot(x[:end], series.y[:end], gid=f"line{index}", **style)
            if series.apart:
                axes.plot(x[end:], series.y[end:], **_style(index, False, series.apart))
            if any(series.sd):
                y, sd = np.array(series.y), np.array(series.sd)
                axes.vlines(x, y - sd, y + sd, color=style["color"], linewidth=1)
            points.append(np.column_stack([x, series.y])[: len(series.links)])
        _scale(axes, "x", chart.x, [value for series in chart.series for value in series.x])
        _scale(axes, "y", chart.y, [value for series in chart.series for value in series.y])
        if names:
            slant: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
            axes.set_xticks(range(len(names)), names, **(slant if slanted else {}))
            axes.set_xlim(-0.5, len(names) - 0.5)
        axes.grid(axis="y" if names else "both")
        if legend:
            tight: Any = {"columnspacing": 1.2, "handletextpad": 0.5, "borderaxespad": 0.1}
            axes.figure.legend(handles, legend, loc="upper center", ncols=across, **tight)
        _save(axes, path)
        to_figure = axes.transData + axes.figure.transFigure.inverted()
        return [(to_figure.transform(xy) * [1, -1] + [0, 1]).round(4).tolist() for xy in points]


def draw_heat_map(heat: HeatMap, path: Path) -> None:
    with matplotlib.rc_context(_STYLE | {"axes.spines.top": True, "axes.spines.right": True}):
        shades = np.full((len(heat.rows), len(heat.columns)), np.nan if heat.fields else 0.0)
        for place, shade in heat.shades.items():
            shades[place] = shade
        rows, columns = (
            [_short(name, _MAX_LETTERS) for name in names] if len(names) <= _MAX_LABELS else []
            for names in (heat.rows, heat.columns)
        )
        width = max(3.4, 0.2 * len(columns)) if columns else 5
        height = min(width, max(1.4, 0.4 * len(heat.rows)))
        left = 0.5 + _LETTER * max(map(len, rows), default=4)
        longest = _LETTER * max(map(len, columns), default=0)
        upright = longest * len(columns) > width
        axes = _axes(left, _BELOW + (longest if upright else 0), width, height, 0.9, 0.15)
        extent = (-0.5, len(heat.columns) - 0.5, len(heat.rows) - 0.5, -0.5)
        for axis in (0, 1):  # a pixel shows the darkest of its cells, or a diagonal would vanish
            starts = range(0, shades.shape[axis], math.ceil(shades.shape[axis] / _MAX_PIXELS))
            shades = np.maximum.reduceat(shades, starts, axis)
        image = axes.imshow(shades, "GnBu", aspect="auto", interpolation="none", extent=extent)
        if rows:
            axes.set_yticks(range(len(rows)), rows)
        if columns:
            axes.set_xticks(range(len(columns)), columns, rotation=90 if upright else 0)
        axes.set(xlabel=heat.column_label, ylabel=heat.row_label)
        bar = axes.inset_axes((1 + 0.12 / width, 0, 0.12 / width, 1))
        axes.figure.colorbar(image, cax=bar, format=_formatter(heat.unit))
        _save(axes, path)


def _axes(left: float, below: float, wide: float, high: float, right: float, above: float) -> Axes:
    width, height = left + wide + right, below + high + above
    box = (left / width, below / height, wide / width, high / height)
    return Figure((width, height)).add_axes(box)


def _style(index: int, joined: bool, points: int) -> dict[str, Any]:
    crowded = points > _MAX_MARKERS
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": DASHES[index % len(DASHES)] if joined else "none",
        "linewidth": 1.5,
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 4.5 if joined else 2.5 if points > 200 else 6,
        "markeredgewidth": 0,
        "markevery": (0.03 * index, 0.2) if joined and crowded else None,
    }


def _scale(axes: Axes, which: str, axis: Axis, values: Sequence[float]) -> None:
    ruler = getattr(axes, f"{which}axis")
    ruler.set_label_text(printable(axis.label))
    positive = [value for value in values if value > 0]
    if axis.log and positive:
        getattr(axes, f"set_{which}scale")("log", nonpositive="mask")
        decades = math.log10(max(positive) / min(positive))
        steps = (1,) if decades > 2 else (1, 3) if decades > 1.2 else (1, 2, 5)
        narrow = ticker.MaxNLocator(4)
        ruler.set_major_locator(ticker.LogLocator(subs=steps) if decades > 0.7 else narrow)
        ruler.set_minor_locator(ticker.NullLocator())
    else:
        whole = all(float(value).is_integer() for value in values) and axis.column not in SHARES
        ruler.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
    ruler.set_major_formatter(_formatter(axis.column, ruler.get_scale() == "log"))


def _formatter(column: str, log: bool = False) -> ticker.Formatter:
    def tick(value: float, _: Any) -> str:
        value = value if log else round(value, 15)  # a linear axis's zero can be a hair off
        if column in SHARES:
            return f"{100 * value:.4g}%"
        return written(column, float(value)) if value else "0"

    return ticker.FuncFormatter(tick)


def _short(text: str, letters: int) -> str:
    text = printable(text)
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _save(axes: Axes, path: Path | TextIO) -> None:
    figure: Any = axes.figure
    figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None, "Type": None})
