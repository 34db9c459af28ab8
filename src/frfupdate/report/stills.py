"""The page's still pictures. Matplotlib draws each one, and the page embeds it as an image.

A figure is laid out in pixels of the page. Automatic layout would draw it twice, and take most of the time.
"""

import base64
import io
import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from frfupdate.report import style

PIXELS_PER_INCH = 72  # so that a point of Matplotlib's is a pixel of the page
_RASTER_DPI = 2 * PIXELS_PER_INCH  # for print, and for sharp screens
_JPEG = {"quality": 80, "subsampling": 0, "optimize": True}  # full colour, or small dots would lose theirs
_SETTINGS = {
    "axes.edgecolor": "#b9bcc0",
    "axes.spines.right": True,
    "axes.spines.top": True,
    "axes.titley": 1.0,
    "figure.constrained_layout.use": False,
    "font.size": 11,
    "legend.fontsize": 11,
    "lines.solid_capstyle": "round",
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "text.parse_math": False,  # users' names stay text
    "xtick.bottom": False,
    "xtick.labelsize": 11,
    "ytick.left": False,
    "ytick.labelsize": 11,
}
_PATH = re.compile(r' d="[^"]+"')
_FINE_DIGITS = re.compile(r"(?<=\.\d)\d+| (?=\n)|\n")  # of a path: all beyond a tenth of a pixel
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Image(NamedTuple):
    """The attributes of an `img` element."""

    source: str
    width: int
    height: int


class Still:
    """A function that returns a figure, with its arguments. It is drawn when the template asks for it."""

    def __init__(self, draw: Callable[..., Figure], *arguments: Any, is_shaded: bool = False) -> None:
        self.draw = partial(draw, *arguments)
        self.is_shaded = is_shaded  # a surface of thousands of faces takes least room and time as a JPEG

    def image(self) -> Image:
        buffer = io.BytesIO()
        with style.styled(_SETTINGS), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = self.draw()
            if self.is_shaded:
                figure.savefig(buffer, format="jpeg", dpi=_RASTER_DPI, pil_kwargs=dict(_JPEG))
            else:
                figure.savefig(buffer, format="svg", dpi=_RASTER_DPI, metadata=style.METADATA["svg"])
        content = buffer.getvalue() if self.is_shaded else _compact(buffer.getvalue().decode()).encode()
        media = "image/jpeg" if self.is_shaded else "image/svg+xml"
        width, height = (round(inches * PIXELS_PER_INCH) for inches in figure.get_size_inches())
        return Image(f"data:{media};base64,{base64.b64encode(content).decode()}", width, height)


def sheet(width: float, height: float) -> Figure:
    """An empty figure of that size."""
    return Figure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH), PIXELS_PER_INCH)


def pixels(figure: Figure) -> Transform:
    """The transform of places that are given in pixels from the lower left."""
    return Affine2D().scale(1 / PIXELS_PER_INCH) + figure.dpi_scale_trans


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes in that box, whose labels lie at the figure's left edge and under their ticks."""
    whole_width, whole_height = figure.get_size_inches() * PIXELS_PER_INCH
    axes = figure.add_axes(
        (left / whole_width, bottom / whole_height, width / whole_width, height / whole_height)
    )
    below = ScaledTranslation(0, -19 / PIXELS_PER_INCH, figure.dpi_scale_trans)
    axes.xaxis.set_label_coords(0.5, 0, axes.transAxes + below)
    axes.yaxis.set_label_coords((13 - left) / width, 0.5)
    return axes


def _compact(svg: str) -> str:
    svg = _PATH.sub(lambda path: _FINE_DIGITS.sub("", path[0]), svg)
    return _NOT_XML.sub("", svg).replace("'DejaVu Sans'", "system-ui, sans-serif")
