"""The look that all charts share, and their way into the page."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from halvetune.ui import wording

INK, MUTED, BLUE, WINNER = "#1c2433", "#667085", "#3b76c4", "#e8590c"
WIDE, HALF, SMALL = (10.4, 3.9), (5.1, 3.5), (3.4, 2.6)
# Beyond this many marks, a picture of them is smaller and quicker than their outlines.
MANY = 400
_DEPTH = 8  # Of an axis below the median, in distances from the median to the best.
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "halvetune",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": "#cfd5df",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e9ecf2",
    "xtick.color": "#cfd5df",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.constrained_layout.use": True,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def label(text: str, most: int = 40) -> str:
    encodable = wording.printable(text).encode(errors="backslashreplace").decode()
    return wording.shortened(encodable, most)


def rung_colours(n_rungs: int) -> list[Any]:
    return list(matplotlib.colormaps["YlGnBu"](np.linspace(0.95, 0.38, n_rungs))[::-1])


def floor_of(*groups: Sequence[float]) -> float:
    """Where to end an axis, so that a few diverged fits do not flatten all the rest."""
    scores, middle = np.concatenate(groups), min(np.median(group) for group in groups)
    best = scores.max()
    lowest_kept = scores[scores >= middle - _DEPTH * (best - middle)].min()
    margin = (best - lowest_kept) / 10
    return float(max(scores.min(), lowest_kept - margin) if margin else scores.min())


def dots(axes: Axes, xs: Any, scores: Any, floor: float, colour: Any = BLUE, **more: Any) -> None:
    """Scores below the floor become arrowheads on it."""
    xs, scores = np.asarray(xs), np.asarray(scores)
    is_many, is_low = len(xs) > MANY, scores < floor
    look = {"color": colour, "linewidths": 0, "rasterized": is_many}
    look |= {"s": 7, "alpha": 0.4} if is_many else {"s": 24, "alpha": 0.75}
    axes.scatter(xs[~is_low], scores[~is_low], **look, **more)
    if is_low.any():
        axes.scatter(xs[is_low], np.full(is_low.sum(), floor), marker="v", **look)


def star(axes: Axes, x: float, score: float) -> None:
    axes.scatter([x], [score], s=75, color=WINNER, edgecolors="white", linewidths=1.2, zorder=5)


def log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 6 else (1, 1.5, 2, 3, 5, 7)
    if high / low > 2:
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=7))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xscale("linear")


def legend(figure: Figure) -> None:
    figure.legend(loc="outside lower center", ncols=2, handletextpad=0.4)
