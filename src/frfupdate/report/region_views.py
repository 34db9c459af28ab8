"""Parts of the structure, coloured and numbered: where the changes and the suggestions lie."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure

from frfupdate.report.scene import Scene, in_steps
from frfupdate.report.scene_figure import Canvas
from frfupdate.report.stills import Still

SURFACE = "#e4e8ed"
_WIDTH = 560
_MARGIN = 34
# Badges closer than this share of the structure's diagonal would hide each other.
BADGE_SPACING = 0.1


class Part(NamedTuple):
    """A row of a table, to be shown on the structure."""

    number: int  # by which the table and the picture refer to it
    subject: str  # as in the result table `regions`
    colour: str
    place: tuple[float, float, float] = (np.nan, np.nan, np.nan)  # in m; marked if it has no region


def regions_view(scene: Scene | None, regions: pd.DataFrame, parts: Sequence[Part]) -> dict[str, Any] | None:
    """The still, and the same for the script. Of overlapping parts the first shows. None if none does."""
    if scene is None:
        return None
    regions = regions.reindex(columns=["subject", "element"])
    palette = [SURFACE, *(part.colour for part in parts)]
    paints = np.zeros(len(scene.faces), int)  # positions in the palette
    numbers: dict[tuple[float, ...], list[str]] = {}
    for paint, part in enumerate(parts, start=1):
        inside = np.isin(scene.elements, regions.loc[regions["subject"] == part.subject, "element"])
        paints[inside & (paints == 0)] = paint
        place = _middle(scene, inside) if inside.any() else scene.scaled(np.array(part.place, float))
        if np.isfinite(place).all() and not _hides_a_badge(place, list(numbers)):
            numbers.setdefault(tuple(place), []).append(str(part.number))
    if not numbers:
        return None
    places = np.array(list(numbers))
    labels = [", ".join(own) for own in numbers.values()]
    return {
        "still": Still(
            regions_figure, scene, to_rgba_array(palette)[paints, :3], places, labels, is_shaded=True
        ),
        "script": {
            "palette": palette,
            "paints": paints.tolist(),
            "places": in_steps(places),
            "labels": labels,
        },
    }


def regions_figure(scene: Scene, colours: np.ndarray, places: np.ndarray, labels: Sequence[str]) -> Figure:
    canvas = whole_canvas(scene, colours)
    canvas.badges(places, labels)
    return canvas.figure


def whole_canvas(scene: Scene, colours: np.ndarray | None = None) -> Canvas:
    """The structure at rest, with its axes. `colours` has the RGB of each face."""
    canvas = Canvas(scene, np.vstack([scene.vertices, scene.points]), _WIDTH, _MARGIN)
    canvas.surface(
        scene.vertices, np.tile(to_rgb(SURFACE), (len(scene.faces), 1)) if colours is None else colours
    )
    canvas.triad()
    return canvas


def _hides_a_badge(place: np.ndarray, badges: list[tuple[float, ...]]) -> bool:
    """Whether a new badge would lie over an earlier one. At the very same place, they share a badge."""
    return tuple(place) not in badges and any(
        np.linalg.norm(place - badge) < BADGE_SPACING for badge in badges
    )


def _middle(scene: Scene, inside: np.ndarray) -> np.ndarray:
    """A place on the region: the middle of the face that is nearest to the mean of them all."""
    faces = scene.faces[inside]
    is_corner = (faces >= 0)[..., None]
    middles = (scene.vertices[faces] * is_corner).sum(axis=1) / is_corner.sum(axis=1)
    return middles[np.linalg.norm(middles - middles.mean(axis=0), axis=1).round(6).argmin()]
