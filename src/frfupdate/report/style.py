"""The look of every figure, and saving that gives the same bytes each time.

Build and save a figure inside `with styled():`. Nothing here touches pyplot or lasting global state.
"""

import io
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
BLACK = "#1A1A1A"
GREY = "#8C8C8C"
GRID = "#E4E4E4"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY)
MEASURED = BLACK
INITIAL = ORANGE
UPDATED = BLUE
COLUMN = 3.5  # inches: one column of a journal's page
PAGE = 7.2  # inches: its full width

_SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "figure.figsize": (PAGE, 3.2),
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "savefig.dpi": 300,
    "svg.hashsalt": "frfupdate",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}
METADATA: dict[str, dict[str, Any]] = {"png": {"Software": None}, "svg": {"Date": None, "Creator": None}}


def styled(further: Mapping[Any, Any] | None = None) -> AbstractContextManager:
    """Our settings over matplotlib's defaults, so that a user's matplotlibrc changes nothing."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return matplotlib.rc_context(defaults | _SETTINGS | dict(further or {}))


def render(figure: Figure, kind: str) -> bytes:
    """The figure as "png" or "svg"."""
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=kind, metadata=METADATA[kind])
    return buffer.getvalue()


def save(figure: Figure, path: Path | str, kind: str | None = None) -> None:
    """Write the figure as PNG or SVG, by default according to the path's suffix."""
    Path(path).write_bytes(render(figure, kind or Path(path).suffix[1:]))


def save_all(figures: Sequence[Figure], paths: Mapping[str, Sequence[Path]]) -> None:
    """Write the figures. `paths` holds, for each kind of file, one path for each figure."""
    for kind, own in paths.items():
        for figure, path in zip(figures, own, strict=True):
            save(figure, path, kind)
