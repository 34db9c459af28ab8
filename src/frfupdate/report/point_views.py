"""The test's points on the model, coloured by their role or by their COMAC."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from frfupdate.core.frf import Dof
from frfupdate.core.results import Results
from frfupdate.report import style
from frfupdate.report.colour_scales import Scale
from frfupdate.report.numbers import figure, fixed
from frfupdate.report.region_views import whole_canvas
from frfupdate.report.scene import Scene
from frfupdate.report.stills import Still

LARGE_GAP = 0.01  # of the diagonal
_ROLES = {"sensor": style.BLUE, "force": style.VERMILION, "both": style.GREEN, "in no channel": style.GREY}
_MOST_LABELS = 150
_LABELLED_COMACS = 8
_COMAC_STEP = 0.1  # the scale reaches down by whole steps, so that a sound model stays pale


def roles_view(scene: Scene, results: Results) -> dict[str, Any]:
    """With its key, and with the points that lie far off the surface."""
    fit = results.fit.reindex(columns=["response", "reference"])
    sensors = scene.labels.isin([Dof.parse(label).node for label in fit["response"].unique()])
    forces = scene.labels.isin([Dof.parse(label).node for label in fit["reference"].unique()])
    roles = np.select(
        [sensors & forces, sensors, forces], ["both", "sensor", "force"], "in no channel"
    ).tolist()
    gaps = results.points.reindex(columns=["point", "gap"]).dropna()
    gaps = gaps.sort_values("gap", ascending=False, kind="stable")
    in_mm = [(point, figure(1000 * gap, 2)) for point, gap in gaps.itertuples(index=False) if gap]
    texts = [str(label) for label in scene.labels]
    labelled = len(texts) if len(texts) <= _MOST_LABELS else 0
    return _view(scene, np.arange(len(texts)), [_ROLES[role] for role in roles], texts, labelled) | {
        "count": len(texts),
        "key": {role: colour for role, colour in _ROLES.items() if role in roles and len(fit)},
        "largest_gap": in_mm[0] if in_mm else None,
        "large_gaps": in_mm[: (gaps["gap"] > LARGE_GAP * scene.diagonal).sum()],
    }


def comac_view(scene: Scene | None, comac: pd.Series) -> dict[str, Any] | None:
    """`comac` is by point, the lowest first. None if the scene has none of those points."""
    if scene is None or (comac := comac[comac.index.isin(scene.labels)]).empty:
        return None
    low = min(np.floor(comac.min() / _COMAC_STEP) * _COMAC_STEP, 1 - _COMAC_STEP)
    scale = Scale("YlOrRd_r", low, 1, [fixed(value) for value in np.linspace(low, 1, 3)])
    texts = [f"{point}: {fixed(value)}" for point, value in comac.items()]
    rows = scene.labels.get_indexer(comac.index)
    return _view(scene, rows, scale.texts(comac.to_numpy()), texts, _LABELLED_COMACS) | {"scale": scale}


def _view(
    scene: Scene, rows: np.ndarray, colours: list[str], texts: list[str], labelled: int
) -> dict[str, Any]:
    """Those rows of the points. The first so many show their texts, and the others under the pointer."""
    return {
        "still": Still(points_figure, scene, rows, colours, texts[:labelled], is_shaded=True),
        "script": {"rows": rows.tolist(), "colours": colours, "texts": texts, "labelled": labelled},
    }


def points_figure(scene: Scene, rows: np.ndarray, colours: Sequence[str], labels: Sequence[str]) -> Figure:
    canvas = whole_canvas(scene)
    canvas.lines(scene.points[scene.traces[:, 0]], scene.points[scene.traces[:, 1]], style.GREY)
    canvas.dots(scene.points[rows], colours, 9, rim=style.BLACK)
    canvas.labels(scene.points[rows[: len(labels)]], labels)
    return canvas.figure
