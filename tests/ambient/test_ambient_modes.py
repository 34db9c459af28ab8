"""Modes from responses alone, against closed forms and the owners' results."""

import numpy as np
import pandas as pd
import pytest
from ambient.ambient_support import (
    DAMPING,
    FLOORS,
    HZ,
    RATE,
    SHAPES,
    assert_is_the_building,
    entry,
    errors_of,
    identified,
    responses,
)

from frfupdate.errors import InputError
from frfupdate.modal.pairing import mac_matrix


def test_the_deviations_are_as_large_as_the_errors(tmp_path):
    of_hz, of_damping, of_shapes = [], [], []
    for seed in range(8):
        found, messages = identified(tmp_path, entry(tmp_path, responses(seed, noise=0.2)))
        assert (len(found.modes.natural_hz), messages) == (4, {})
        modes = found.modes
        of_hz += list((modes.natural_hz - HZ) / modes.natural_hz_std)
        of_damping += list((modes.damping - DAMPING) / modes.deviations.damping)
        for shape, true, covariance in zip(
            modes.shapes.T, SHAPES.T, modes.deviations.shape_covariances, strict=True
        ):
            others = SHAPES[:, np.abs(true @ SHAPES) < 1e-9]
            of_shapes += list(shape @ others / np.sqrt(np.diag(others.T @ covariance @ others)))
    for scores in of_hz, of_damping, of_shapes:
        assert 0.6 < np.sqrt(np.mean(np.square(scores))) < 1.4


def test_noise_holds_no_modes(tmp_path):
    noise = np.random.default_rng(0).normal(size=(20_000, 4))
    drifting = noise + 0.1 * noise[::-1].cumsum(axis=0)
    assert not len(identified(tmp_path, entry(tmp_path, drifting))[0].modes.natural_hz)


def test_two_modes_within_one_peak(tmp_path):
    hz = [3.0, 3.02, 7.0, 9.0]
    found, _ = identified(tmp_path, entry(tmp_path, responses(hz=hz, seconds=900)))
    assert found.modes.natural_hz == pytest.approx(hz, rel=0.003)
    assert mac_matrix(found.modes.shapes, SHAPES).diagonal().min() > 0.9


def test_one_channel(tmp_path):
    found, _ = identified(tmp_path, entry(tmp_path, responses(seconds=600)[:, 0], ["1X"]))
    assert found.modes.natural_hz == pytest.approx(HZ, rel=0.005)


@pytest.mark.parametrize("wander", [0, 0.001])
def test_harmonics_are_told_from_modes(tmp_path, wander):
    values = responses(seconds=600)
    time = np.arange(len(values)) / RATE
    turns = np.cumsum(1 + wander * np.sin(time / 40)) / RATE
    for hz in 3.3, 6.6:
        values += values.std() * np.outer(np.sin(2 * np.pi * hz * turns), [0.3, 0.5, -0.2, 0.4])
    found, _ = identified(tmp_path, entry(tmp_path, values))
    assert_is_the_building(found)
    harmonics = {round(each.frequency_hz, 1) for each in found.left_out if each.reason == "harmonic"}
    assert harmonics == {3.3, 6.6}


def test_a_mode_as_narrow_as_a_line_is_no_harmonic(tmp_path):
    found, messages = identified(tmp_path, entry(tmp_path, responses(damping=0.001)))
    assert found.modes.natural_hz == pytest.approx(HZ, rel=0.003)
    assert "too short for the mode" in messages["short_record"]


def test_setups_that_drift_and_miss_a_mode(tmp_path):
    first = responses(1, hz=0.99 * HZ)[:, [3, 0, 1]]
    second = 5 * responses(2, hz=1.01 * HZ, strengths=np.array([1, 3, 0, 1]))[:, [2, 3, 0]]
    found, messages = identified(
        tmp_path,
        entry(tmp_path, first, ["4X", "1X", "2X"]),
        entry(tmp_path, second * [-1, 1, 1], ["3X-", "4X", "1X"], "b.npy"),
    )
    # The third mode was seen only while the frequencies were low, and is corrected for that.
    assert found.modes.natural_hz == pytest.approx(HZ, rel=0.004)
    assert found.drifts == pytest.approx([-0.01, 0.01], abs=0.002)
    assert np.argwhere(np.isnan(found.modes.shapes)).tolist() == [[2, 2]]
    assert np.nanmax(np.abs(errors_of(found.modes.shapes))) < 0.03
    assert f"{found.modes.natural_hz[2]:.4g} Hz" in messages["partial_shape"]


def test_a_reference_at_a_node_scales_nothing(tmp_path):
    """The second mode does not move the third floor."""
    entries = [
        entry(tmp_path, responses(seed)[:, rows], [FLOORS[row] for row in rows], f"{seed}.npy")
        for seed, rows in enumerate([[2, 0, 1], [2, 3]])
    ]
    found, _ = identified(tmp_path, *entries)
    assert np.isnan(found.modes.shapes).any(axis=0).tolist() == [False, True, False, False]


def test_setups_need_a_reference(tmp_path):
    values = responses(seconds=100)
    with pytest.raises(InputError, match=r"b\.npy shares no sound channel with a\.npy"):
        identified(
            tmp_path,
            entry(tmp_path, values[:, :2], FLOORS[:2]),
            entry(tmp_path, values[:, 2:], FLOORS[2:], "b.npy"),
        )


def test_add_and_drop(tmp_path):
    values = responses()
    values += np.outer(np.sin(2 * np.pi * 3.3 * np.arange(len(values)) / RATE), [1, 2, 3, 4])
    record = entry(tmp_path, values)
    found, _ = identified(tmp_path, record, identification={"add": [3.3], "drop": [5.03]})
    assert found.modes.natural_hz == pytest.approx([HZ[0], 3.3, *HZ[2:]], rel=0.006)
    assert found.added.tolist() == [False, True, False, False]
    assert [each.reason for each in found.left_out] == ["dropped"]
    for key in "add", "drop":
        with pytest.raises(InputError, match=f"identification.{key}: .* near 13 Hz"):
            identified(tmp_path, record, identification={key: [13]})


@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_frame(test_data, tmp_path, noise):
    folder = test_data / "measured/ambient_frame"
    entries = []
    for number in 1, 2, 3:
        values = np.load(folder / f"measurement_{number}.npy")
        values += noise * values.std(axis=0) * np.random.default_rng(number).normal(size=values.shape)
        columns = [f"vel {number}{beam}Z-" for beam in (1, 2, 3)] + ["99X", "99Y", "skip"]
        entries.append(entry(tmp_path, values, columns, f"{number}.npy") | {"rate": 256})
    modes = identified(tmp_path, *entries)[0].modes
    owners = pd.read_csv(folder / "owners_modes.csv")[:10]
    assert len(modes.natural_hz) <= 12
    assert modes.natural_hz[:10] == pytest.approx(owners["frequency_hz"].to_numpy(), rel=0.002)
    shapes = pd.concat([owners.filter(like="setup"), owners[["ref_x", "ref_y"]]], axis=1).to_numpy().T
    assert np.isfinite(modes.shapes[:, :10]).all()
    assert mac_matrix(modes.shapes[:, :10], shapes).diagonal().min() > 0.99


def test_the_responses_to_one_real_hit(test_data, tmp_path):
    file = test_data / "measured/three_storey_hammer/imp_ham_set2_nomass.CSV"
    record = {"ambient": str(file), "columns": ["time", "1X", "2X-", "3X", "skip", "skip"]}
    modes = identified(tmp_path, record)[0].modes
    assert modes.natural_hz == pytest.approx([2.160, 6.882, 13.228], rel=0.002)
    shapes = np.array([[1, 2.02, 2.55], [1, 0.59, -1.02], [1, -1.11, 0.53]]).T
    assert mac_matrix(modes.shapes, shapes).diagonal().min() > 0.99
