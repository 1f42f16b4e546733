"""Draws charts and heat maps as SVG, at the width of a paper's column."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from wordwood import registry
from wordwood.evaluation.summary import COSTS
from wordwood.figures import Axis, Chart, Series
from wordwood.report.elements import SHADES, HeatMap
from wordwood.report.wording import SHARES, printable, written

# After Okabe and Ito. Lines also differ by marker and dash, so none relies on its colour.
COLOURS: tuple[str, ...]
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
COLOURS += ("#882255", "#999933", "#5e3cb0", "#8c613c")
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
_MAX_MARKERS, _MAX_LETTERS, _MAX_PIXELS = 40, 30, 260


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
        places = [place for series in chart.series for place in set(series.x)]
        shared = len(set(places)) < len(places)
        for index, series in enumerate(chart.series):
            x = np.array(series.x, float)
            if names and shared:
                x += 0.6 * (index + 0.5) / len(chart.series) - 0.3
            style = _style(chart.series, index)
            end = len(x) - series.apart
            handles += axes.plot(x[:end], series.y[:end], gid=f"line{index}", **style)
            if series.apart:
                style.update(linestyle="none", markersize=6)
                axes.plot(x[end:], series.y[end:], **style)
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
    """With the colours and the values of its table, if it is one."""
    with matplotlib.rc_context(_STYLE | {"axes.spines.top": True, "axes.spines.right": True}):
        rows, columns = (
            [_short(name, _MAX_LETTERS) for name in names] if heat.fields else []
            for names in (heat.rows, heat.columns)
        )
        widest = max((len(field.text) for field in heat.fields.values()), default=0)
        width = max(3.4, (0.12 + 0.07 * widest) * len(columns)) if columns else 5
        height = max(1.4, 0.26 * len(rows)) if rows else 5
        left = 0.5 + _LETTER * max(map(len, rows), default=4)
        longest = _LETTER * max(map(len, columns), default=0)
        upright = longest * len(columns) > width
        axes = _axes(left, _BELOW + (longest if upright else 0), width, height, 0.9, 0.15)
        scale = ScalarMappable(Normalize(*heat.ends), LinearSegmentedColormap.from_list("", SHADES))
        extent = (-0.5, len(heat.columns) - 0.5, len(heat.rows) - 0.5, -0.5)
        if heat.fields:
            squares = [Rectangle((j - 0.48, i - 0.46), 0.96, 0.92) for i, j in heat.fields]
            colours = [heat.colour(*place) for place in heat.fields]
            axes.add_collection(PatchCollection(squares, facecolors=colours, linewidths=0))
            for (i, j), field in heat.fields.items():
                axes.text(j, i, field.text, ha="center", va="center", size=7.5)
            axes.set(xlim=extent[:2], ylim=extent[2:])
            axes.set_yticks(range(len(rows)), rows)
            axes.set_xticks(range(len(columns)), columns, rotation=90 if upright else 0)
        else:
            shown: Any = {"aspect": "auto", "interpolation": "none", "extent": extent}
            axes.imshow(scale.to_rgba(_pixels(heat), bytes=True), **shown)
        axes.set(xlabel=heat.column_label, ylabel=heat.row_label)
        bar = axes.inset_axes((1 + 0.12 / width, 0, 0.12 / width, 1))
        axes.figure.colorbar(scale, cax=bar, format=_formatter(heat.unit))
        _save(axes, path)


def _pixels(heat: HeatMap) -> np.ndarray:
    """Each shows the darkest of its cells, or a diagonal would vanish."""
    shades = np.zeros((len(heat.rows), len(heat.columns)))
    for place, shade in heat.shades.items():
        shades[place] = shade
    for axis in (0, 1):
        starts = range(0, shades.shape[axis], math.ceil(shades.shape[axis] / _MAX_PIXELS))
        shades = np.maximum.reduceat(shades, starts, axis)
    return np.ma.masked_equal(shades, 0)


def _axes(left: float, below: float, wide: float, high: float, right: float, above: float) -> Axes:
    width, height = left + wide + right, below + high + above
    box = (left / width, below / height, wide / width, high / height)
    return Figure((width, height)).add_axes(box)


def _style(lines: Sequence[Series], index: int) -> dict[str, Any]:
    """Several lines of one method have shades of its colour, the last the darkest."""
    line, points = lines[index], len(lines[index].x)
    look = registry.place(line.method) if line.method else index
    kin = [n for n, own in enumerate(lines) if line.method and own.method == line.method] or [index]
    pale = 0.6 * (len(kin) - 1 - kin.index(index)) / max(len(kin) - 1, 1.5)
    return {
        "color": tuple(own + pale * (1 - own) for own in to_rgb(COLOURS[look % len(COLOURS)])),
        "linestyle": DASHES[index % len(DASHES)] if line.joined else "none",
        "linewidth": 1.5,
        "marker": MARKERS[look % len(MARKERS)],
        "markersize": 4.5 if line.joined else 2.5 if points > 200 else 6,
        "markeredgewidth": 0,
        "markevery": (0.03 * index, 0.2) if line.joined and points > _MAX_MARKERS else None,
        "clip_on": False,  # or a point at 100% would be halved
    }


def _scale(axes: Axes, which: str, axis: Axis, values: Sequence[float]) -> None:
    ruler = getattr(axes, f"{which}axis")
    ruler.set_label_text(printable(axis.label))
    positive = [value for value in values if value > 0]
    if axis.log and positive:
        getattr(axes, f"set_{which}scale")("log", nonpositive="mask")
        decades = math.log10(max(positive) / min(positive))
        if decades < 0.1:  # or noise would look like a difference, between ticks that read alike
            getattr(axes, f"set_{which}lim")(min(positive) / 1.3, max(positive) * 1.3)
        steps = (1,) if decades > 2 else (1, 3) if decades > 1.2 else (1, 2, 5)
        narrow = ticker.MaxNLocator(4)
        ruler.set_major_locator(ticker.LogLocator(subs=steps) if decades > 0.7 else narrow)
        ruler.set_minor_locator(ticker.NullLocator())
    else:
        whole = all(float(value).is_integer() for value in values) and axis.column not in SHARES
        ruler.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
        low, high = ruler.get_view_interval()
        if axis.column in COSTS:
            getattr(axes, f"set_{which}lim")(0, 1.05 * high)
        elif len(values) and min(values) >= 0 and (top := _top(axis, max(values))):
            getattr(axes, f"set_{which}lim")(max(low, -1e-9), min(high, top + 1e-9))
    ruler.set_major_formatter(_formatter(axis.column, ruler.get_scale() == "log"))


def _top(axis: Axis, highest: float) -> float | None:
    """Where an axis of shares ends."""
    if axis.label.endswith("(%)") and highest <= 100 + 1e-9:
        return 100
    return 1 if highest <= 1 + 1e-9 and not axis.categories else None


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
