"""Colours, and small PNG images that live inside the page."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor

# Cynthia Brewer's ColorBrewer scales, as colours at equal steps.
BLUES = ("#f7fbff", "#deebf7", "#c6dbef", "#9ecae1", "#6baed6", "#4292c6", "#2171b5", "#08519c", "#08306b")
RED_TO_BLUE = (
    "#67001f", "#b2182b", "#d6604d", "#f4a582", "#fddbc7", "#f7f7f7",
    "#d1e5f0", "#92c5de", "#4393c3", "#2166ac", "#053061",
)  # fmt: skip
# Few enough to compress well, and to hide the last digits' dependence on the machine.
_COLOUR_LEVELS = 32
_NO_DATA = "#d0d0d0"
_SCALE_PIXELS = 64


def rgb(colours: Sequence[str]) -> np.ndarray:
    """A row of red, green and blue, from 0 to 255, for each colour written as in CSS."""
    return np.array([ImageColor.getrgb(colour) for colour in colours])


def coloured(shares: np.ndarray, scale: Sequence[str]) -> np.ndarray:
    """The colour at each share of the scale, from 0 to 1, along a further axis. NaN is grey."""
    levels = np.rint(np.clip(shares, 0, 1) * _COLOUR_LEVELS) / _COLOUR_LEVELS
    stops = np.linspace(0, 1, len(scale))
    colours = np.stack([np.interp(levels, stops, primary) for primary in rgb(scale).T], axis=-1)
    colours[np.isnan(shares)] = rgb([_NO_DATA])
    return np.rint(colours).astype(np.uint8)


def matrix_image(shares: np.ndarray, scale: Sequence[str]) -> str:
    """One pixel for each entry."""
    return data_uri(Image.fromarray(coloured(shares, scale)))


def scale_image(scale: Sequence[str]) -> str:
    """The scale's colours, from left to right."""
    return matrix_image(np.linspace(0, 1, _SCALE_PIXELS)[None], scale)


def data_uri(image: Image.Image) -> str:
    """The source of an image that needs no other file."""
    buffer = io.BytesIO()
    image.save(buffer, format="png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
