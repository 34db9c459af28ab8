"""Identification against closed forms. All FRFs here are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import find_peaks

from frfupdate.core.frf import QUANTITIES, Dof, Frf
from frfupdate.errors import InputError
from frfupdate.modal.choices import with_choices
from frfupdate.modal.identification import identify
from frfupdate.modal.poles import Poles, fit_amplitudes
from frfupdate.modal.prominence import prominent_peaks
from frfupdate.modal.screening import screen
from frfupdate.modal.traces import make_traces

HZ = np.arange(2, 200, 0.125)
# A chain of five masses of 2 kg and six equal springs between two walls.
POINTS = np.arange(1, 6)
NATURAL_HZ = 180 * np.sin(POINTS * np.pi / 12)
SHAPES = np.sin(np.outer(POINTS, POINTS) * np.pi / 6) / np.sqrt(6)
DAMPING = np.array([0.02, 0.01, 0.005, 0.01, 0.003])
COLUMN = [(point, 1) for point in POINTS]


def measure(pairs, natural_hz=NATURAL_HZ, shapes=SHAPES, damping=DAMPING, hz=HZ, noise=0.01, seed=0):
    """Accelerances between pairs of points, with a floor of a tenth of the noise."""
    rng = np.random.default_rng(seed)
    natural_hz = np.asarray(natural_hz)[:, None]
    terms = -(hz**2) / (natural_hz**2 - hz**2 + 2j * np.asarray(damping)[:, None] * natural_hz * hz)
    frfs = []
    for response, reference in pairs:
        values = shapes[response - 1] * shapes[reference - 1] @ terms
        draws = (rng.normal(size=len(hz)) + 1j * rng.normal(size=len(hz))) / np.sqrt(2)
        values = values + noise * np.hypot(np.abs(values), 0.1 * np.median(np.abs(values))) * draws
        frfs.append(Frf(Dof(int(response), "Z"), Dof(int(reference), "Z"), "accelerance", hz, values))
    return frfs


def aligned(shapes, truth):
    return shapes * np.sign(np.nansum(shapes * truth, axis=0))


def assert_chain(result):
    np.testing.assert_allclose(result.modes.natural_hz, NATURAL_HZ, rtol=3e-4)
    np.testing.assert_allclose(result.modes.damping, DAMPING, rtol=0.03)


@pytest.mark.parametrize(
    "pairs",
    [
        COLUMN,
        [(1, point) for point in POINTS],
        [(i, j) for i in POINTS for j in (1, 5)],
        [(1, 2), (2, 5), (5, 1), (3, 1), (5, 4)],
    ],
    ids=["roving sensor", "roving hammer", "two references", "a loop without a driving point"],
)
def test_shapes_have_unit_modal_mass(pairs):
    result = identify(measure(pairs, shapes=SHAPES + 0.05))
    assert_chain(result)
    assert result.modes.scaled
    np.testing.assert_allclose(aligned(result.modes.shapes, SHAPES), SHAPES + 0.05, atol=0.01)
    assert result.delay == 0
    assert not result.drift_hz.any()
    assert result.complexity.max() < 0.02


def test_data_without_noise_gives_exact_modes():
    frfs = measure(COLUMN, noise=0)
    result = identify(frfs)
    np.testing.assert_allclose(result.modes.natural_hz, NATURAL_HZ, rtol=1e-6)
    np.testing.assert_allclose(result.constants, SHAPES * SHAPES[0], atol=1e-4)
    np.testing.assert_allclose(result.fitted[0], frfs[0].values, rtol=1e-3)


def test_without_a_driving_point_the_roving_side_keeps_its_ratios():
    result = identify(measure(COLUMN[1:]))
    assert not result.modes.scaled
    assert np.isnan(result.modes.shapes[0]).all()
    truth = SHAPES[1:] / np.abs(SHAPES[1:]).max(axis=0)
    np.testing.assert_allclose(aligned(result.modes.shapes[1:], truth), truth, atol=0.01)


def test_quantities_signs_and_lines_may_differ():
    line_sets = [HZ, HZ[::2] + 0.03, np.geomspace(5, 199, 900), HZ[(HZ < 60) | (HZ > 70)], HZ[HZ < 110]]
    frfs = []
    for i, hz in enumerate(line_sets):
        (frf,) = measure([COLUMN[i]], hz=hz, seed=i)
        sign = (-1) ** i
        values = sign * frf.values * (2j * np.pi * hz) ** (i % 3 - 2)
        frfs.append(Frf(Dof(i + 1, "Z", sign), frf.reference, QUANTITIES[i % 3], hz, values))
    result = identify(frfs)
    assert_chain(result)
    truth = SHAPES * SHAPES[0]
    truth[4, 2:] = np.nan
    np.testing.assert_allclose(result.constants, truth, atol=0.003)
    assert np.isnan(result.modes.shapes[4, 2:]).all()
    for frf, fitted in zip(frfs, result.fitted, strict=True):
        assert np.median(np.abs(fitted / frf.values - 1)) < 0.02


@pytest.mark.parametrize("delay", [5e-5, 1e-3, -1e-3, 1e-2])
def test_a_delay_and_reversed_sensors_spoil_nothing(delay):
    frfs = [replace(frf, values=-frf.values * np.exp(-2j * np.pi * HZ * delay)) for frf in measure(COLUMN)]
    result = identify(frfs)
    assert_chain(result)
    assert result.delay == pytest.approx(delay, abs=5e-6)
    np.testing.assert_allclose(aligned(result.modes.shapes, SHAPES), SHAPES, atol=0.01)
    assert np.median(np.abs(result.fitted[0] / frfs[0].values - 1)) < 0.02


@pytest.mark.parametrize("drift", [0.002, 0.01])
def test_a_drifting_mode_is_one_mode(drift):
    shapes = np.random.default_rng(1).normal(size=(10, 5))
    shifts = np.linspace(-drift / 2, drift / 2, 10)
    frfs = [measure([(1, i + 1)], NATURAL_HZ * (1 + shifts[i]), shapes, seed=i)[0] for i in range(10)]
    result = identify(frfs)
    np.testing.assert_allclose(result.modes.natural_hz, NATURAL_HZ, rtol=drift / 5)
    np.testing.assert_allclose(result.modes.damping, DAMPING, rtol=0.03)
    np.testing.assert_allclose(result.drift_hz, drift * NATURAL_HZ, rtol=0.25)
    assert np.all(result.natural_hz_std > 0.2 * drift * NATURAL_HZ)


def test_modes_in_two_directions_are_no_drift():
    upright = measure(COLUMN[:3])
    sideways = [
        replace(frf, response=Dof(frf.response.node, "Y"), reference=Dof(1, "Y"))
        for frf in measure(COLUMN[:3], 1.008 * NATURAL_HZ, seed=1)
    ]
    natural_hz = np.sort([*NATURAL_HZ, *1.008 * NATURAL_HZ])
    np.testing.assert_allclose(identify(upright + sideways).modes.natural_hz, natural_hz, rtol=3e-4)


def test_modes_within_one_peak_stay_apart():
    natural_hz = [50.3, 90, 90.6, 130, 170]
    result = identify(measure(COLUMN, natural_hz, damping=[0.01] * 5))
    np.testing.assert_allclose(result.modes.natural_hz, natural_hz, rtol=3e-4)


@pytest.mark.parametrize("split", [0, 0.02])
def test_two_references_find_a_repeated_mode(split):
    natural_hz = [50.3, 90, 90 + split, 130, 170]
    result = identify(measure([(i, j) for i in POINTS for j in (1, 2)], natural_hz, damping=[0.01] * 5))
    np.testing.assert_allclose(result.modes.natural_hz, natural_hz, rtol=3e-4)
    pair = result.modes.shapes[:, 1:3]
    np.testing.assert_allclose(pair @ pair.T, SHAPES[:, 1:3] @ SHAPES[:, 1:3].T, atol=0.005)


def test_hum_and_a_suspension_are_left_out():
    shapes = np.column_stack([np.full(5, 0.3), SHAPES])
    frfs = measure(COLUMN, [3.5, *NATURAL_HZ], shapes, [0.08, *DAMPING])
    for frf in frfs:
        frf.values[np.isin(HZ, [50, 150])] += 20j
    result = identify(frfs)
    assert_chain(result)
    left_out = [(round(item.frequency_hz, 1), item.reason) for item in result.left_out]
    assert left_out == [(3.5, "suspension"), (50, "hum"), (150, "hum")]


def test_a_sharp_mode_at_the_mains_frequency_is_no_hum():
    result = identify(measure([(1, 1)], [50, 90, 120, 150, 170], damping=[0.001] * 5))
    np.testing.assert_allclose(result.modes.damping, [0.001] * 5, rtol=0.1)


def test_dead_channels_and_bad_lines_are_passed_over():
    frfs = measure(COLUMN)
    frfs[1].values[:] = 0
    frfs[2].values[:] = 1e-6 * np.random.default_rng(0).normal(size=len(HZ))
    frfs[3].values[::50] = np.nan
    result = identify(frfs)
    assert_chain(result)
    assert np.isnan(result.modes.shapes[1]).all()
    assert all(np.isfinite(fitted).all() for fitted in result.fitted)


@pytest.mark.parametrize("channels", [0, 1, 4])
@pytest.mark.parametrize("lines", [0, 3, 17, 60, 1000])
@pytest.mark.parametrize("kind", ["noise", "zeros", "mass", "spring", "spike", "nan"])
def test_useless_data_gives_no_modes(kind, lines, channels):
    rng = np.random.default_rng(0)
    hz = np.arange(lines, dtype=float)
    frfs = []
    for channel in range(channels):
        noise = rng.normal(size=lines) + 1j * rng.normal(size=lines)
        values = {
            "noise": noise,
            "zeros": 0 * noise,
            "mass": 1 + 0 * noise,
            "spring": -(hz**2) * (1 + 0.01 * noise),
            "spike": 1 + 0.01 * noise + 30 * (hz == 33),
            "nan": np.nan * noise,
        }[kind]
        frfs.append(Frf(Dof(channel, "Z"), Dof(0, "Z"), "accelerance", hz, values))
    result = identify(frfs)
    assert result.modes.shapes.shape == (channels, 0)
    assert result.constants.shape == (channels, 0)
    assert [len(fitted) for fitted in result.fitted] == [lines] * channels


def test_the_deviations_match_the_scatter():
    errors = {"frequency": [], "damping": [], "shape": []}
    for seed in range(20):
        result = identify(measure(COLUMN, noise=0.04, seed=seed))
        errors["frequency"].append((result.modes.natural_hz - NATURAL_HZ) / result.natural_hz_std)
        errors["damping"].append((result.modes.damping - DAMPING) / result.damping_std)
        errors["shape"].append((aligned(result.modes.shapes, SHAPES) - SHAPES) / result.shapes_std)
    for name, ratios in errors.items():
        assert 0.75 < np.sqrt(np.mean(np.square(ratios))) < 1.3, name


def test_a_distorted_peak_is_one_mode_with_wider_deviations():
    clean = identify(measure(COLUMN))
    frfs = measure(COLUMN)
    narrow = measure(COLUMN, damping=DAMPING / 3, noise=0)
    result = identify(
        [replace(a, values=(a.values + b.values) / 2) for a, b in zip(frfs, narrow, strict=True)]
    )
    np.testing.assert_allclose(result.modes.natural_hz, NATURAL_HZ, rtol=1e-3)
    assert np.all(result.damping_std > 2 * clean.damping_std)


def test_one_heavily_damped_channel_without_noise():
    result = identify(measure([(1, 5)], damping=[0.05] * 5, hz=np.arange(5.0, 201), noise=0))
    np.testing.assert_allclose(result.modes.natural_hz, NATURAL_HZ, rtol=1e-4)
    np.testing.assert_allclose(result.modes.damping, 0.05, rtol=0.01)


def test_the_same_data_gives_the_same_answer():
    frfs = measure(COLUMN)
    np.testing.assert_array_equal(identify(frfs).constants, identify(frfs).constants)


def test_noise_under_an_exponential_window_is_no_mode():
    rng = np.random.default_rng(0)
    window = 0.01 ** np.linspace(0, 1, len(HZ))
    frfs = []
    for frf in measure(COLUMN, noise=0):
        noise = np.fft.fft(window * (rng.normal(size=len(HZ)) + 1j * rng.normal(size=len(HZ))))
        frfs.append(replace(frf, values=frf.values + 0.003 * noise / noise.std()))
    assert_chain(identify(frfs))


@pytest.mark.parametrize("noise", [0, 0.02])
def test_twenty_overlapping_modes_in_one_channel(noise):
    rng = np.random.default_rng(1)
    natural_hz = np.linspace(15, 190, 20) + rng.uniform(-3, 3, 20)
    shapes = rng.uniform(0.5, 1.5, (2, 20)) * rng.choice([-1, 1], (2, 20))
    result = identify(measure([(1, 2)], natural_hz, shapes, rng.uniform(0.01, 0.03, 20), noise=noise))
    np.testing.assert_allclose(result.modes.natural_hz, natural_hz, rtol=0.003)
    assert result.delay == 0


def test_a_scan_of_many_points_finds_no_false_modes():
    """The noise is a share of a level that falls steeply towards 0 Hz, so each channel misjudges it alike."""
    rng = np.random.default_rng(0)
    hz = np.arange(1, 1025) / 4
    natural_hz = np.array([[28.0], [96.0], [175.0]])
    terms = -(hz**2) / (natural_hz**2 - hz**2 + 0.02j * natural_hz**2)
    frfs = []
    for point in range(1, 101):
        values = rng.normal(size=3) * [0.1, 1, 1] @ terms
        values *= 1 + 0.02 * rng.normal(size=(len(hz), 2)) @ [1, 1j]
        frfs.append(Frf(Dof(point, "Z"), Dof(1, "Z"), "accelerance", hz, values))
    result = identify(frfs)
    np.testing.assert_allclose(result.modes.natural_hz, natural_hz[:, 0], rtol=1e-3)
    assert {each.reason for each in result.left_out} <= {"outside the band"}


def with_a_weak_mode(size, hz=70.3):
    """The chain and one more mode, whose shape is so many times as large."""
    shapes = np.column_stack([SHAPES, size * np.array([0.4, -0.4, 0.1, 0.3, -0.2])])
    return measure(COLUMN, [*NATURAL_HZ, hz], shapes, [*DAMPING, 0.004])


def test_a_mode_s_share_is_the_part_of_the_band_that_it_dominates():
    result = identify(with_a_weak_mode(0.05))
    natural_hz = np.array([*NATURAL_HZ, 70.3])[:, None]
    damping = np.array([*DAMPING, 0.004])[:, None]
    shapes = np.column_stack([SHAPES, 0.05 * np.array([0.4, -0.4, 0.1, 0.3, -0.2])])
    power = np.sum((shapes * shapes[0]) ** 2, axis=0)[:, None]
    power = power / np.abs(natural_hz**2 - HZ**2 + 2j * damping * natural_hz * HZ) ** 2
    share = np.mean(power / power.sum(axis=0), axis=1)[np.argsort(natural_hz[:, 0])]
    np.testing.assert_allclose(result.share, share, rtol=0.1)
    assert result.weak.tolist() == [False, True, False, False, False, False]


@pytest.mark.parametrize("noise", [0.01, 0.001, 0.0001])
def test_cleaner_data_do_not_turn_a_softening_joint_into_modes(noise):
    """Each mode rings 0.1 % flat while its amplitude is large. The FRFs are FFTs of these decays."""
    rate, count = 1024, 2**14
    time = np.arange(count) / rate
    omega = 2 * np.pi * NATURAL_HZ[:, None]
    decay = np.exp(-DAMPING[:, None] * omega * time)
    phase = omega * time - 0.001 * (1 - decay**2) / (2 * DAMPING[:, None])
    hz = np.fft.rfftfreq(count, 1 / rate)[32:3200]
    terms = np.fft.rfft(decay * np.sin(phase) / omega)[:, 32:3200] / rate
    scatter = 1 + noise * np.random.default_rng(0).normal(size=(5, len(hz), 2)) @ [1, 1j]
    values = (SHAPES * SHAPES[0]) @ terms * scatter
    frfs = [Frf(Dof(row + 1, "Z"), Dof(1, "Z"), "receptance", hz, values[row]) for row in range(5)]
    np.testing.assert_allclose(identify(frfs).modes.natural_hz, NATURAL_HZ, rtol=1e-3)


def test_ninety_modes():
    natural_hz = 10.3 + 10 * np.arange(90)
    frfs = measure([(1, 1)], natural_hz, np.ones((1, 90)), 0.8 / natural_hz, np.arange(2, 915, 0.5), 0.002)
    np.testing.assert_allclose(identify(frfs).modes.natural_hz, natural_hz, rtol=1e-3)


def test_fine_lines_are_condensed_without_moving_the_modes():
    frfs = measure(COLUMN, hz=np.arange(2, 200, 0.01))
    assert len(make_traces(frfs)[0].hz) < len(frfs[0].values) / 10
    assert_chain(identify(frfs))


def test_a_peak_narrower_than_a_line_at_50_hz_is_no_hum():
    result = identify(measure([(1, 1)], [50], np.ones((1, 1)), [0.001], np.arange(10.0, 90, 2), 0.002))
    assert result.modes.natural_hz == pytest.approx([50], rel=1e-3)
    assert result.hum_hz == []


def test_hum_is_of_one_mains():
    frfs = measure(COLUMN)
    for frf in frfs:
        frf.values[np.isin(HZ, [50, 100, 150, 120])] += 20j
    result = identify(frfs)
    assert result.hum_hz == [50, 100, 150]
    assert {round(each.frequency_hz) for each in result.left_out if each.reason == "spike"} == {120}


def test_the_engineer_adds_a_mode_that_was_left_out_and_drops_another():
    frfs = measure(COLUMN, [3.5, *NATURAL_HZ], np.column_stack([np.full(5, 0.3), SHAPES]), [0.08, *DAMPING])
    result = identify(frfs, add=[3.4], drop=[90.5])
    np.testing.assert_allclose(result.modes.natural_hz, [3.5, *np.delete(NATURAL_HZ, 1)], rtol=2e-3)
    assert result.added.tolist() == [True, False, False, False, False]
    assert [(round(each.frequency_hz), each.reason) for each in result.left_out] == [(90, "dropped")]
    np.testing.assert_allclose(result.modes.damping[1:], np.delete(DAMPING, 1), rtol=0.03)


@pytest.mark.parametrize(
    ("add", "drop", "message"),
    [
        ([70], [], "no further resonance near 70 Hz"),
        ([500], [], "no further resonance near 500 Hz"),
        ([], [70], "no mode lies near 70 Hz; the modes are at 46.5"),
        ([90], [90.1], "both name"),
    ],
)
def test_choices_that_the_data_contradict_are_refused(add, drop, message):
    with pytest.raises(InputError, match=message):
        identify(measure(COLUMN), add, drop)


def test_the_engineer_adds_a_mode_for_which_the_fit_has_no_pole():
    fit = fit_amplitudes(make_traces(with_a_weak_mode(0.05)), Poles.steady(NATURAL_HZ, DAMPING, 5))
    fit, screening, added = with_choices(fit, screen(fit), [70], [])
    assert added == [screening.modes[1]]
    assert fit.poles.hz[added] == pytest.approx(70.3, rel=3e-4)
    assert fit.poles.damping[added] == pytest.approx(0.004, rel=0.1)


def test_hits_that_differ_give_no_second_mode_in_a_peak():
    """Each FRF is the mean of three hits, whose frequencies scatter by 0.05 % and damping ratios by 20 %."""
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(20, 5))
    frfs = []
    for point in range(1, 21):
        hits = [
            measure(
                [(1, point)],
                NATURAL_HZ * rng.normal(1, 5e-4, 5),
                shapes,
                DAMPING * rng.lognormal(0, 0.2, 5),
                noise=0.003,
                seed=rng,
            )[0]
            for _ in range(3)
        ]
        frfs.append(replace(hits[0], values=np.mean([hit.values for hit in hits], axis=0)))
    np.testing.assert_allclose(identify(frfs).modes.natural_hz, NATURAL_HZ, rtol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_prominent_peaks_are_those_of_scipy(seed):
    levels = np.random.default_rng(seed).standard_normal(2000).cumsum()
    peaks, found = find_peaks(levels, prominence=3)
    assert prominent_peaks(levels, 3) == list(
        zip(peaks, found["left_bases"], found["right_bases"], strict=True)
    )
