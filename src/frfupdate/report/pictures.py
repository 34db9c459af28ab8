"""Still pictures of a scene, for print and for a browser without scripts: a PNG, with SVG marks on top."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageDraw

from frfupdate.report.images import data_uri
from frfupdate.report.scene import Scene, unit_normals

_OVERSAMPLING = 2  # pixels of the image for each one on the page
_HEIGHT_LIMITS = (0.22, 0.62)  # of the width
_WHITE = (255, 255, 255)
_LIGHT = np.array([-0.3, 0.6, 0.74])  # from the upper left of the eye
_DARKEST = 0.68
_SHADES = 16
_EDGE_SHADE = 0.5
_LINE_SHADE = 0.72
_FADING = 0.6  # of the way to white
_LINE_WIDTH = 2.5  # on the page
_MANY_LINES = 300  # from here on they are drawn thin
# A label's size on the page, and where it is tried around its mark.
_CHARACTER = np.array([6.5, 11.0])
_LABEL_CLEARANCE = 5.0
_LABEL_SIDES = np.array([(1, -1), (-1, -1), (1, 1), (-1, 1)])
_TRIAD = 22  # the length of its axes on the page

Text = tuple[float, float, str]  # its middle, and what it says


@dataclass(frozen=True)
class Picture:
    """What the template draws, in this order."""

    width: int
    height: int
    image: str = ""
    paths: dict[str, str] = field(default_factory=dict)  # SVG path data, by CSS class
    texts: Sequence[Text] = ()
    badges: Sequence[Text] = ()


class Canvas:
    """A parallel projection that fits some places, with a margin, into a picture of a given width."""

    def __init__(self, view: np.ndarray, places: np.ndarray, width: int, margin: int) -> None:
        self.view = view
        seen = places @ view[:2].T
        extent = np.maximum(np.ptp(seen, axis=0), np.finfo(float).eps)
        lowest, highest = (share * width for share in _HEIGHT_LIMITS)
        self.scale = float(np.min((np.array([width, highest]) - 2 * margin) / extent))
        self.middle = seen.min(axis=0) + extent / 2
        self.width = width
        self.height = round(max(self.scale * extent[1] + 2 * margin, lowest))

    def at(self, places: np.ndarray) -> np.ndarray:
        """The pixels of places, from the top left."""
        offsets = self.scale * (places @ self.view[:2].T - self.middle) * [1, -1]
        return offsets + np.array([self.width, self.height]) / 2

    def surface(self, scene: Scene, places: np.ndarray, colours: np.ndarray, is_faint: bool = False) -> str:
        """The faces, each in its colour, painted from the back to the front."""
        image = Image.new("RGB", (_OVERSAMPLING * self.width, _OVERSAMPLING * self.height), _WHITE)
        pen = ImageDraw.Draw(image)
        corners = np.where(scene.faces < 0, scene.faces[:, :1], scene.faces)
        facing = np.abs(unit_normals(places, corners) @ self.view.T @ _LIGHT)
        shades = _DARKEST + (1 - _DARKEST) * np.rint(_SHADES * facing) / _SHADES
        fills = colours * np.where(scene.is_line, _LINE_SHADE, shades)[:, None]
        edges = colours * _EDGE_SHADE
        if is_faint:
            fills[~scene.is_line] += _FADING * (_WHITE - fills[~scene.is_line])
            edges += _FADING * (_WHITE - edges)
        line_width = round(_OVERSAMPLING * (_LINE_WIDTH if scene.is_line.sum() < _MANY_LINES else 1))
        order = np.argsort((places @ self.view[2])[corners].sum(axis=1).round(6), kind="stable")
        pixels = np.rint(_OVERSAMPLING * self.at(places))[corners]
        columns = (pixels, fills.astype(int), edges.astype(int), scene.is_line, scene.outlined)
        for triangle, fill, edge, is_line, outlined in zip(
            *(c[order].tolist() for c in columns), strict=True
        ):
            if is_line:
                pen.line(triangle[0] + triangle[1], tuple(fill), line_width)
                continue
            pen.polygon(triangle[0] + triangle[1] + triangle[2], tuple(fill))
            for corner in range(3):
                if outlined[corner]:
                    pen.line(triangle[corner] + triangle[(corner + 1) % 3], tuple(edge), _OVERSAMPLING)
        return data_uri(image)

    def dots(self, places: np.ndarray) -> str:
        """Path data: lines of no length, whose round ends are the dots."""
        return "".join(f"M{x:.1f} {y:.1f}h0" for x, y in self.at(places))

    def lines(self, starts: np.ndarray, ends: np.ndarray) -> str:
        """Path data: a line from each start to its end."""
        pairs = np.hstack([self.at(starts), self.at(ends)])
        return "".join("M{:.1f} {:.1f} {:.1f} {:.1f}".format(*pair) for pair in pairs)

    def labels(self, places: np.ndarray, labels: Sequence[str]) -> list[Text]:
        """Each label beside its place. One that finds no room among the others is left out."""
        pixels = self.at(places)
        middles = pixels
        halves = np.full(pixels.shape, _LABEL_CLEARANCE / 2)
        texts = []
        for pixel, label in zip(pixels, labels, strict=True):
            half = _CHARACTER * [len(label), 1] / 2
            for middle in pixel + _LABEL_SIDES * (half + _LABEL_CLEARANCE * np.array([1, 0.6])):
                if (np.abs(middles - middle) >= halves + half).any(axis=1).all():
                    middles = np.vstack([middles, middle])
                    halves = np.vstack([halves, half])
                    texts.append((round(middle[0], 1), round(middle[1], 1), label))
                    break
        return texts

    def triad(self) -> tuple[str, list[Text]]:
        """The model's axes in the lower left corner: their path data and their names."""
        x, y = origin = np.array([1, -1]) * _TRIAD + [0, self.height]
        path = ""
        texts = []
        for name, along in zip("XYZ", self.view[:2].T * [1, -1], strict=True):
            if along.any():
                path += f"M{x} {y}l{_TRIAD * along[0]:.1f} {_TRIAD * along[1]:.1f}"
                middle = origin + _TRIAD * along + _CHARACTER[0] * along / np.linalg.norm(along)
                texts.append((round(middle[0], 1), round(middle[1], 1), name))
        return path, texts
