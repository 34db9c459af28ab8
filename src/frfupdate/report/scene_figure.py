"""Still figures of a scene, in a parallel projection. Sizes are in pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import CircleCollection, TriMesh
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.tri import Triangulation

from frfupdate.report import style
from frfupdate.report.scene import Scene, unit_normals
from frfupdate.report.stills import pixels, sheet

_HEIGHT_LIMITS = (0.22, 0.66)  # of the width
_LIGHT = np.array([-0.3, 0.6, 0.74])  # from the upper left of the eye
_DARKEST = 0.72
_SHADES = 16
_EDGE_SHADE = 0.62
_LINE_SHADE = 0.72
_EDGE_WIDTH = 0.3
_LINE_WIDTH = 2.5
_MANY_LINES = 300  # from here on they are drawn thin
# A label's size, and where it is tried around its mark.
_CHARACTER = np.array([7.0, 11.0])
_LABEL_CLEARANCE = 5.0
_LABEL_SIDES = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
_TRIAD = 22  # the length of its axes


class Canvas:
    """A figure of a given width, into which some places fit with a margin."""

    def __init__(self, scene: Scene, places: np.ndarray, width: int, margin: int) -> None:
        self.scene = scene
        seen = places @ scene.view[:2].T
        extent = np.maximum(np.ptp(seen, axis=0), np.finfo(float).eps)
        lowest, highest = (share * width for share in _HEIGHT_LIMITS)
        self.scale = float(np.min((np.array([width, highest]) - 2 * margin) / extent))
        self.middle = seen.min(axis=0) + extent / 2
        self.size = np.array([width, round(max(self.scale * extent[1] + 2 * margin, lowest))])
        self.figure = sheet(*self.size)
        self.transform = pixels(self.figure)

    def at(self, places: np.ndarray) -> np.ndarray:
        """The pixels of places, from the lower left."""
        return self.scale * (places @ self.scene.view[:2].T - self.middle) + self.size / 2

    def surface(self, places: np.ndarray, colours: np.ndarray) -> None:
        """The faces at those vertices, each in its RGB colour, painted from the back to the front.

        Beams and outlines are narrow triangles among them, so that nearer faces hide them. One mesh of
        triangles is also drawn several times as fast as a collection of polygons.
        """
        scene = self.scene
        if not len(scene.faces):
            return
        corners = np.where(scene.faces < 0, scene.faces[:, :1], scene.faces)
        facing = np.abs(unit_normals(places, corners) @ scene.view.T @ _LIGHT)
        shades = _DARKEST + (1 - _DARKEST) * np.rint(_SHADES * facing) / _SHADES
        points = self.at(places)[corners]
        solid = np.flatnonzero(~scene.is_line)
        beams = np.flatnonzero(scene.is_line)
        outlined, corner = np.nonzero(scene.outlined)
        beam_width = _LINE_WIDTH if len(beams) < _MANY_LINES else 1
        triangles = np.vstack(
            [
                points[solid],
                _strips(points[beams, 0], points[beams, 1], beam_width),
                _strips(points[outlined, corner], points[outlined, (corner + 1) % 3], _EDGE_WIDTH),
            ]
        )
        faces = np.concatenate([solid, beams, beams, outlined, outlined])
        shades = np.r_[shades[solid], [_LINE_SHADE] * (2 * len(beams)), [_EDGE_SHADE] * (2 * len(outlined))]
        order = np.argsort((places @ scene.view[2])[corners].sum(axis=1).round(6)[faces], kind="stable")
        x, y = triangles.reshape(-1, 2).T
        mesh = Triangulation(x, y, np.arange(len(x)).reshape(-1, 3)[order])
        fills = np.repeat(colours[faces] * shades[:, None], 3, axis=0)
        self.figure.add_artist(TriMesh(mesh, facecolors=fills, transform=self.transform, zorder=0))

    def dots(
        self, places: np.ndarray, colours: str | Sequence[str], diameter: float, rim: str = "none"
    ) -> None:
        if len(places):
            look: dict[str, Any] = {"facecolors": colours, "edgecolors": rim, "linewidths": 0.6, "zorder": 3}
            area = np.pi * diameter**2 / 4
            self.figure.add_artist(
                CircleCollection([area], offsets=self.at(places), offset_transform=self.transform, **look)
            )

    def lines(self, starts: np.ndarray, ends: np.ndarray, colour: str, width: float = 1.0) -> None:
        """From each start to its end."""
        self._lines(self.at(starts), self.at(ends), colour, width)

    def labels(self, places: np.ndarray, labels: Sequence[str]) -> None:
        """Each label beside its place. One that finds no room among the earlier ones is left out."""
        middles = self.at(places)
        halves = np.full(middles.shape, _LABEL_CLEARANCE / 2)
        for pixel, label in zip(self.at(places), labels, strict=True):
            half = _CHARACTER * [len(label), 1] / 2
            for middle in pixel + _LABEL_SIDES * (half + _LABEL_CLEARANCE * np.array([1, 0.6])):
                is_inside = (middle >= half).all() and (middle + half <= self.size).all()
                if is_inside and (np.abs(middles - middle) >= halves + half).any(axis=1).all():
                    middles = np.vstack([middles, middle])
                    halves = np.vstack([halves, half])
                    self._text(middle, label, path_effects=[withStroke(linewidth=2.5, foreground="white")])
                    break

    def badges(self, places: np.ndarray, labels: Sequence[str]) -> None:
        """Each label on its place."""
        for pixel, label in zip(self.at(places), labels, strict=True):
            self._text(pixel, label, color="white", bbox={"boxstyle": "round", "color": style.BLACK})

    def triad(self) -> None:
        """The model's axes, in the lower left corner."""
        origin = np.full(2, _TRIAD)
        for name, along in zip("XYZ", self.scene.view[:2].T, strict=True):
            if along.any():
                tip = origin + _TRIAD * along
                self._lines(origin[None], tip[None], style.GREY, 1)
                self._text(tip + _CHARACTER[0] * along / np.linalg.norm(along), name, color=style.GREY)

    def _lines(self, starts: np.ndarray, ends: np.ndarray, colour: str, width: float) -> None:
        x, y = np.hstack([starts, ends, np.full(starts.shape, np.nan)]).reshape(-1, 2).T
        self.figure.add_artist(Line2D(x, y, color=colour, linewidth=width, transform=self.transform))

    def _text(self, middle: np.ndarray, text: str, **look: Any) -> None:
        x, y = middle
        self.figure.text(x, y, text, ha="center", va="center", transform=self.transform, zorder=4, **look)


def _strips(starts: np.ndarray, ends: np.ndarray, width: float) -> np.ndarray:
    """(2 n, corner, axis): each of n lines as two triangles."""
    along = ends - starts
    across = (
        along[:, ::-1] * [-width / 2, width / 2] / np.maximum(np.linalg.norm(along, axis=1), 1e-9)[:, None]
    )
    halves = [
        (starts - across, starts + across, ends + across),
        (ends + across, ends - across, starts - across),
    ]
    return np.vstack([np.stack(half, axis=1) for half in halves])
