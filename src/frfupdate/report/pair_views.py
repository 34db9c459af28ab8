"""Each measured mode superposed on its partner, with the error of each point."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from frfupdate.core.results import Results
from frfupdate.report import configurations, style
from frfupdate.report.colour_scales import Scale
from frfupdate.report.mode_tables import Pair
from frfupdate.report.numbers import per_cent
from frfupdate.report.packing import packed
from frfupdate.report.scene import MOTION, STEPS, Scene, in_steps
from frfupdate.report.scene_figure import Canvas
from frfupdate.report.stills import Still

_SWING = 0.08  # of the diagonal: the largest motion that is drawn
# From rest to the largest motion. It takes the pale half of the blues, on which the points can be seen.
_MOTION_SCALE = Scale("Blues", -0.15, 2.0, ())
_WIDTH = 250
_MARGIN = 10
_ERROR_STEP = 0.2  # the scale reaches up by whole steps, so that a sound model stays pale


class Motion(NamedTuple):
    """One pair at one end of its swing, in the scene's unit."""

    rows: np.ndarray  # of the points that were measured, the worst first
    errors: np.ndarray  # of those; NaN where they are not known
    test: np.ndarray  # (point, axis)
    model: np.ndarray
    surface: np.ndarray  # (vertex, axis)


def pairs_view(scene: Scene | None, results: Results, pairs: Sequence[Pair]) -> dict[str, Any] | None:
    """The pairs that can be drawn, their stills by id, and for the script their motions."""
    if scene is None or results.shapes.empty or not len(scene.faces):
        return None
    tables = {
        (name, number): rows
        for name, shapes in configurations.each(results, results.shapes).items()
        for number, rows in shapes.groupby("test_mode")
    }
    drawn = [pair for pair in pairs if (pair.configuration, pair.number) in tables]
    if not drawn:
        return None
    motions = [_motion(scene, tables[pair.configuration, pair.number], pair.errors) for pair in drawn]
    largest = max(np.nan_to_num(motion.errors).max(initial=0) for motion in motions)
    top = max(np.ceil(largest / _ERROR_STEP), 1) * _ERROR_STEP
    scale = Scale("YlOrRd", 0, top, [per_cent(value) for value in (0, top / 2, top)])
    places = np.vstack([scene.vertices, scene.points])
    reached = np.vstack([places + np.vstack([motion.surface, motion.test]) for motion in motions])
    seen = reached @ scene.view[:2].T
    outermost = reached[[*seen.argmin(axis=0), *seen.argmax(axis=0)]]  # so that all stills share one scale
    return {
        "pairs": drawn,
        "scale": scale,
        "stills": {
            pair.id: Still(pair_figure, scene, outermost, motion, scale, is_shaded=True)
            for pair, motion in zip(drawn, motions, strict=True)
        },
        "script": {
            "pairs": [_for_script(motion, scale) for motion in motions],
            "shades": _MOTION_SCALE.texts(np.linspace(0, 1, 3)),
        },
    }


def pair_figure(scene: Scene, outermost: np.ndarray, motion: Motion, scale: Scale) -> Figure:
    """The model's surface and its wire frame in blue, and the test's wire frame in black."""
    canvas = Canvas(scene, outermost, _WIDTH, _MARGIN)
    sizes = np.linalg.norm(motion.surface, axis=1)
    of_faces = np.average(sizes[scene.faces], axis=1, weights=scene.faces >= 0)
    canvas.surface(
        scene.vertices + motion.surface, _MOTION_SCALE.colours(of_faces / (sizes.max() or 1))[:, :3]
    )
    test, model = scene.points + motion.test, scene.points + motion.model
    starts, ends = scene.traces[np.isin(scene.traces, motion.rows).all(axis=1)].T
    canvas.lines(model[starts], model[ends], style.UPDATED)
    canvas.lines(test[starts], test[ends], style.MEASURED, 0.7)
    canvas.lines(model[motion.rows], test[motion.rows], style.VERMILION, 1.2)
    canvas.dots(model[motion.rows], style.UPDATED, 3.5)
    canvas.dots(test[motion.rows[::-1]], scale.texts(motion.errors[::-1]), 5, rim=style.MEASURED)
    worst = motion.rows[np.isfinite(motion.errors)][:1]
    canvas.labels(test[worst], [str(label) for label in scene.labels[worst]])
    return canvas.figure


def _motion(scene: Scene, table: pd.DataFrame, errors: pd.Series) -> Motion:
    """Results up to release 0.3.0 have neither errors nor the model's motion at the points."""
    sides, nodes = table["side"].to_numpy(str), table["node"].to_numpy()
    values = np.nan_to_num(table[MOTION].to_numpy(float))

    def of(side: str, labels: pd.Index) -> np.ndarray:
        motion = np.zeros((len(labels) + 1, 3))  # the last row takes whatever is not drawn
        motion[labels.get_indexer(nodes[sides == side])] = values[sides == side]
        return motion[:-1]

    test, surface = of("test", scene.labels), of("model", scene.nodes)
    model = of("model_at_points", scene.labels) if "model_at_points" in sides else test
    # So that the points stay on the surface, and all that parts the two is a measured difference.
    test, model = np.array([test, model]) + of("unmeasured", scene.labels)
    if errors.empty:
        errors = pd.Series(np.nan, nodes[sides == "test"])
    errors = errors[errors.index.isin(scene.labels)]
    factor = _SWING / (np.linalg.norm(np.vstack([test, surface]), axis=1).max() or 1.0)
    rows = scene.labels.get_indexer(errors.index)
    return Motion(rows, errors.to_numpy(), factor * test, factor * model, factor * surface)


def _for_script(motion: Motion, scale: Scale) -> dict[str, Any]:
    return {
        "rows": motion.rows.tolist(),
        "errors": [per_cent(error) for error in motion.errors],
        "colours": scale.texts(motion.errors),
        "test": in_steps(motion.test),
        "model": in_steps(motion.model),
        "surface": packed(STEPS * motion.surface.T),
    }
