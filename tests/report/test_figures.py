"""What the still pictures show, read from Matplotlib's artists or from the pixels."""

import base64
import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.quiver import Quiver
from PIL import Image
from report.meshes import grid
from report.report_support import AWKWARD, made_up, with_bands, with_later_state, with_mesh

from frfupdate.core.frf import Dof
from frfupdate.models.structure.geometry import Geometry
from frfupdate.report import numbers
from frfupdate.report.channels import measured_channels, predicted_channels
from frfupdate.report.colour_scales import ZERO_TO_ONE
from frfupdate.report.curves import Curves, level, split_curves, thinned
from frfupdate.report.fdac import fdac
from frfupdate.report.frf_figures import channel_figure
from frfupdate.report.matrix_figures import matrix
from frfupdate.report.overview import overview
from frfupdate.report.point_views import roles_view
from frfupdate.report.region_views import Part, regions_view
from frfupdate.report.scene import scene_of
from frfupdate.report.shape_errors import auto_mac, comac, point_errors
from frfupdate.report.structure_figure import structure_figure

PLATE = grid("quad4", (12, 6, 0), (0.6, 0.3, 0))


def content(still):
    return base64.b64decode(still.image().source.partition(",")[2])


def test_a_peak_one_line_wide_survives_thinning_above_its_phase_and_coherence():
    lines = np.arange(1.0, 50_001)
    values = np.full(len(lines), 0.1j)
    values[31_233] = -10
    coherence = np.where(lines == 700, 0.25, 1.0)
    panels = channel_figure(Curves(lines, {"measured": values}, coherence=coherence), "m/N").axes
    (hz, db), (_, degrees), (at, drawn) = (axes.lines[0].get_data() for axes in panels)
    assert len(hz) < 1000
    assert (hz[db.argmax()], db.min(), db.max()) == pytest.approx((31_234, -20, 20))
    assert (degrees.min(), degrees.max()) == pytest.approx((90, 180))
    assert (at[drawn.argmin()], drawn.min()) == (700, 0.25)
    low, high = panels[0].get_ylim()
    assert low < -20 and high > 20


@pytest.mark.parametrize(
    ("lines", "pieces"),
    [(np.r_[1:40, 60:99], 2), (np.geomspace(1, 1000, 40), 1), (np.repeat(np.arange(1, 30), 2), 1)],
)
def test_a_curve_breaks_only_between_bands(lines, pieces):
    hz, _ = thinned(Curves(lines.astype(float), {}), level(lines + 0j), 400)
    assert np.isnan(hz).sum() + 1 == pieces


def test_a_lone_line_shows_as_a_dot():
    lines = np.r_[1.0:20, 50, 80:100]
    hz, _ = thinned(Curves(lines, {}), lines, 400)
    at = np.flatnonzero(hz == 50)
    assert len(at) == 2 and np.isnan(hz[[at[0] - 1, at[1] + 1]]).all()


def test_a_band_is_drawn_at_its_levels():
    results = with_bands(made_up())
    (channel,) = predicted_channels(results)
    hz, db = channel_figure(channel["curves"], "m/N").axes[0].collections[-1].get_paths()[0].vertices.T
    first = results.predictions.iloc[0]
    at_first = db[hz == first["frequency_hz"]]
    assert (at_first.min(), at_first.max()) == pytest.approx((first["db_low"], first["db_high"]))


def test_the_overview_sums_the_channels_and_marks_the_modes():
    results = with_mesh(made_up(), PLATE)
    drawn = overview(measured_channels(results), results.pairs)
    power = (results.curves["updated_real"] ** 2 + results.curves["updated_imag"] ** 2).to_numpy()
    assert drawn.curves.values["updated"] == pytest.approx(np.sqrt(power.reshape(4, -1).sum(axis=0)))
    (axes,) = drawn.still.draw().axes
    assert [(text.get_text(), text.xy[0]) for text in axes.texts] == [("1", 30), ("2", 60)]
    assert axes.lines[-1].get_xdata() == pytest.approx([30.03, 60.06])


def test_point_errors_comac_and_auto_mac_by_hand():
    # Point 3 has two directions. Mode 2 is wrong at point 2 alone, and mode 3 has no partner.
    dofs = ["1Z+", "2Z+", "3Z+", "3X+"]
    test = [[0.5, 0.5, 0.5, 0.5], [0.6, 0.0, -0.8, 0.0], [0.0, 0.6, 0.0, 0.8]]
    model = [[0.5, 0.5, 0.5, 0.5], [0.6, 0.2, -0.8, 0.0], [np.nan] * 4]
    columns = {"test_shape": np.ravel(test), "model_shape": np.ravel(model)}
    shapes = pd.DataFrame({"test_mode": np.repeat([1, 2, 3], 4), "dof": dofs * 3, **columns})
    errors = point_errors(shapes)
    assert list(errors) == [1, 2] and errors[1].max() == pytest.approx(0, abs=1e-7)
    assert (errors[2].index[0], errors[2].iloc[0]) == pytest.approx((2, 0.2 / 0.8))
    assert comac(shapes).to_dict() == pytest.approx({2: 0.25**2 / (0.25 * 0.29), 1: 1, 3: 1})
    assert auto_mac(shapes).to_numpy() == pytest.approx(
        np.array([[1, 0.01, 0.49], [0.01, 1, 0], [0.49, 0, 1]])
    )


def test_a_change_is_coloured_where_it_lies():
    results = with_later_state(with_mesh(made_up(), PLATE))
    view = regions_view(scene_of(results), results.regions, [Part(1, "stiffness", "#b2182b")])
    red, green, _ = np.array(Image.open(io.BytesIO(content(view["still"]))), int).T
    is_red = red > green + 50
    is_plate = green < 235
    # The first third of the elements lies at low x, which is on the left.
    assert is_red.sum() / is_plate.sum() == pytest.approx(1 / 3, abs=0.02)
    assert np.nonzero(is_red)[0].mean() < np.nonzero(is_plate)[0].mean()


def test_labels_of_crowded_points_do_not_overlap():
    results = with_mesh(made_up(), PLATE)
    points = results.points.assign(x=0.1 * results.points["x"], y=0.1 * results.points["y"])
    results = replace(results, points=points)
    figure = roles_view(scene_of(results), results)["still"].draw()
    boxes = [text.get_window_extent() for text in figure.texts if text.get_text().isdigit()]
    assert 3 < len(boxes) < 15
    assert not any(box.overlaps(other) for n, box in enumerate(boxes) for other in boxes[:n])


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_a_figure():
    names = [*AWKWARD, "板\x01厚"]
    still = matrix(np.eye(6), ZERO_TO_ONE, names, list("abcdef"), numbers.fixed).still
    assert {*AWKWARD, "板厚"} <= set(ElementTree.fromstring(content(still)).itertext())


def test_arrows_follow_the_channels_signs():
    beam = Geometry("XZ", {1: (0, 0, 0), 2: (3, 0, 0)}, [(1, 2, "beam")], [], [], [], {})
    (axes,) = structure_figure(beam, [Dof(2, "Z", -1)], [Dof(1, "Z")]).axes
    sensor, force = (each for each in axes.collections if isinstance(each, Quiver))
    # The sensor points down from its node, and the force comes up to its own.
    assert (sensor.X[0], sensor.pivot, np.sign(sensor.V[0])) == (3, "tail", -1)
    assert (force.X[0], force.pivot, np.sign(force.V[0])) == (0, "tip", 1)


def test_fdac_peaks_where_the_shapes_match_and_is_blank_between_bands():
    lines = np.r_[5.0:45, 55:101]
    channels = list(split_curves(made_up(8, lines=lines).curves).values())
    asked = np.array([30.0, 33, 50, 70, 77])
    initial, updated = (fdac(channels, model, asked) for model in ("initial", "updated"))
    assert np.delete(updated.diagonal(), 2) == pytest.approx(1, abs=0.01)
    assert initial[1, 0] > 0.99 and initial[4, 3] > 0.99 and initial[4, 0] < 0.5
    assert np.isnan(updated[2]).all() and np.isnan(updated[:, 2]).all()


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (numbers.figure(2.1e11), "210.0e9"),
        (numbers.figure(-0.00099996), "−0.001000"),
        (numbers.figure(4.2e-5, 2), "42e-6"),
        (numbers.plain(7850.0), "7850"),
        (numbers.plain(2.1e11), "210e9"),
        (numbers.within(5.23456, 0.8), "5.23"),
        (numbers.within(5.23456, 0.0008), "5.23456"),
        (numbers.change(0.3, 0.0), "+0.30"),
        (numbers.change(0.999999, 1.0), "+0.00\xa0%"),
    ],
)
def test_numbers_keep_the_digits_that_mean_something(found, expected):
    assert found == expected
