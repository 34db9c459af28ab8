"""Monte Carlo 95 % prediction band of an FRF's magnitude, over parameter and model-form errors."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import ROTATIONS, Dof, Grid, decibels
from frfupdate.core.modes import ModeSet
from frfupdate.core.seeds import stream
from frfupdate.diagnostics.evidence import Evidence
from frfupdate.estimation.statistics.errors import damping, masses, model_form, placing
from frfupdate.estimation.statistics.intervals import fitting_points
from frfupdate.estimation.statistics.joint_estimate import JointEstimate
from frfupdate.models.model import Response

_DRAWS = 400
_EDGES = (0.025, 0.975)
_REACH = 4.0  # times the highest line: the modes up to here are drawn one by one
_MOST_MODES = 100
_SMALLEST_GAP = 0.02  # between eigenvalues, relative
# Relative errors. A mode that was not measured is known less well, and ever less so above the band.
_UNMEASURED = 2.0
_LEAST_UNMEASURED = 0.01  # of a frequency
_UNMEASURED_DAMPING = 0.3
_USUAL_SHAPES = 0.05  # where too few modes pair to tell
_AT_HIGHEST_LINE = 2.0  # a wave number, over that of the median mode
_OTHER_MODES = 0.01  # of what the rigid and the highest modes add up to
_HIGHEST_SHARE = 1 / 3  # of a model's modes. Those that it lacks may add as much as these do

# A mode shows as a peak if it gives this share of the FRF at its frequency. Two repeated ones give half.
_SHARE_OF_PEAK = 1 / 3


class Peak(NamedTuple):
    """A predicted resonance: its natural frequency and the magnitude there, each with its 95 % interval."""

    channel: int
    mode: int
    frequency_hz: float
    hz_low: float
    hz_high: float
    db: float
    db_low: float
    db_high: float


class Doubts(NamedTuple):
    """What a band is drawn from.

    From `frequencies` on, the fields are standard deviations, relative by default.
    """

    values: np.ndarray  # (draw, parameter): changes of the parameters
    measured: tuple[Dof, ...]  # over which a shape's typical motion is taken
    missed: dict[int, float]  # ln(f_model / f_test) of each paired mode, by the model mode's index
    decay: np.ndarray  # (draw,): the decay rate of a window that is not stated, less its estimate, in 1/s
    window: np.ndarray | float = 0.0  # that estimate or, where there can be none, draws of it
    frequencies: float = 0.0
    mixing: float = 0.0  # of the entries of the modal matrices
    shapes: float = 0.0
    damping: float = 0.0
    calibration: float = 0.0
    places: float = 0.0  # of a shape, at the highest line
    sensor_mass: float | None = None  # in kg; None unless the errors were estimated from paired modes


def doubts_of(evidence: Evidence) -> Doubts:
    """Draw the parameters, and collect the error sizes, for one test."""
    trial = evidence.latest
    (test,) = trial.problem.tests
    found = evidence.joint_estimate
    assert found is not None and evidence.estimate is not None
    random = stream(0, "parameters of bands")
    drawn = found.posterior.draw(_DRAWS, random)
    others = np.array(fitting_points(evidence.estimate))
    points = others[random.integers(len(others), size=_DRAWS)] + drawn[:, : len(found.step)] - found.step
    values = trial.problem.space.to_values(np.clip(points, -1, 1)) - trial.values
    doubts = Doubts(values, test.responses, {}, np.zeros(_DRAWS))
    if window := found.equations.columns.get(damping.WINDOW):
        doubts = doubts._replace(
            decay=drawn[:, window][:, 0] - test.errors.window_decay, window=test.errors.window_decay
        )
    else:
        doubts = doubts._replace(window=damping.hidden_windows(test, _DRAWS, stream(0, "windows of bands")))
    if test.assumptions is None:
        return doubts

    missed: dict[int, float] = {}
    macs = []
    for each in evidence.comparisons["updated"]:
        errors = np.log(
            each.model.natural_hz[each.pairing.model] / each.measured.natural_hz[each.pairing.test]
        )
        missed |= dict(zip(each.pairing.model.tolist(), errors.tolist(), strict=True))
        macs += each.pairing.mac.tolist()
    places = 0.0 if test.assumptions.position == 0 else _AT_HIGHEST_LINE * placing.USUAL_SHAPE_ERROR
    doubts = doubts._replace(missed=missed, calibration=test.assumptions.calibration, places=places)
    if not found.all_pairs:
        shapes = max(_USUAL_SHAPES, np.sqrt(1 - np.mean(macs)) if macs else 0.0)
        return doubts._replace(
            frequencies=model_form.UNSEEN_FREQUENCY_ERROR, shapes=shapes, damping=_UNMEASURED_DAMPING
        )
    posterior = found.posterior
    sizes = defaultdict(
        float,
        {name: np.sqrt(posterior.weights.sum(axis=1) @ each**2) for name, each in posterior.sizes.items()},
    )
    mixing = math.hypot(sizes[model_form.STIFFNESS], sizes[model_form.MASS]) / np.sqrt(2)
    return doubts._replace(
        frequencies=math.hypot(
            sizes[model_form.FREQUENCIES], mixing, model_form.frequency_misfit(found.best.sizes)
        ),
        mixing=mixing,
        shapes=math.hypot(sizes[model_form.SHAPES], sizes[model_form.CONSTANTS]),
        damping=sizes[damping.DAMPING],
        places=places * sizes[placing.PLACES],
        sensor_mass=_sensor_mass(found),
    )


def _sensor_mass(found: JointEstimate) -> float:
    """Standard deviation in kg. It includes the prior's, as this mass is confounded with the structure's."""
    term = found.equations.term(masses.SENSOR_MASS)
    return float(np.sqrt(found.best.variance_of(term) + term.size.at(0.0) ** 2)) if term else 0.0


def band(
    frfs: np.ndarray, near: Response, grid: Grid, doubts: Doubts, noise: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper limits in dB around `frfs`, each (channel, line).

    Each draw perturbs the modes to first order and sums them. `near` is the same response, with derivatives.
    With `noise`, the (channel, line) standard deviation of real and imaginary parts, the band is that of a
    measurement, and includes the sensors' errors.
    """
    random = stream(0, "bands")
    _, responses, references = grid.rows
    all_modes, chosen = _modes_to_draw(near, grid, doubts)
    assert all_modes.damping is not None
    modes = all_modes.where(chosen)
    natural_hz, ratios, shapes = _draw_modes(near, all_modes, chosen, grid, doubts, noise is not None, random)
    poles = _receptances(natural_hz, ratios, grid.omega)
    own_poles = _receptances(modes.natural_hz, all_modes.damping[chosen], grid.omega)
    # Whatever scales all these modes, such as the density, scales the others too.
    scale = (
        np.sum(shapes**2, axis=(1, 2)) / max(np.sum(modes.shapes**2), 1e-300)
        if len(chosen)
        else np.ones(_DRAWS)
    )

    edges = np.empty((2, *frfs.shape))
    for channel, factor in enumerate(grid.from_receptance()):
        ends = [responses[channel], references[channel]]
        own = factor * (np.prod(modes.shapes[ends], axis=0) @ own_poles)
        drawn = factor * (np.prod(shapes[:, ends], axis=1)[:, None, :] @ poles)[:, 0]
        others = scale + random.normal(0, _OTHER_MODES * (doubts.shapes > 0), _DRAWS)
        drawn += (frfs[channel] - own) * others[:, None]
        if near.is_truncated:
            drawn += factor * random.normal(0, _missing_flexibility(all_modes, ends), (_DRAWS, 1))
        if noise is not None:
            drawn *= random.normal(1, np.sqrt(2) * doubts.calibration, (_DRAWS, 1))
            drawn += noise[channel] * (random.standard_normal((*drawn.shape, 2)) @ [1, 1j])
        edges[:, channel] = np.quantile(decibels(drawn), _EDGES, axis=0)
    return np.minimum(edges[0], decibels(frfs)), np.maximum(edges[1], decibels(frfs))


def peaks(response: Response, near: Response, grid: Grid, doubts: Doubts) -> Iterator[Peak]:
    """Each channel's resonances within the grid's lines, from the same draws as its band.

    Each draw is read at its own natural frequency. On a fixed line it would be read on the peak's flank.
    """
    _, responses, references = grid.rows
    all_modes, chosen = _modes_to_draw(near, grid, doubts)
    modes = all_modes.where(chosen)
    assert modes.damping is not None
    natural_hz, ratios, shapes = _draw_modes(near, all_modes, chosen, grid, doubts, False, stream(0, "bands"))
    is_inside = (modes.natural_hz >= grid.frequency_hz[0]) & (modes.natural_hz <= grid.frequency_hz[-1])
    for mode in np.flatnonzero(is_inside & (modes.damping > 0)).tolist():
        at_peak = Grid(grid.channels, modes.natural_hz[[mode]])
        drawn_at = Grid(grid.channels, natural_hz[:, mode])
        own_poles = _receptances(modes.natural_hz, modes.damping, at_peak.omega)[:, 0]
        poles = _receptances(natural_hz, ratios, drawn_at.omega[:, None, None])[..., 0]
        frfs = response.frf(at_peak)[:, 0]
        receptances = frfs / at_peak.from_receptance()[:, 0]
        for channel, factor in enumerate(drawn_at.from_receptance()):
            ends = [responses[channel], references[channel]]
            terms = np.prod(modes.shapes[ends], axis=0) * own_poles
            if abs(terms[mode]) <= _SHARE_OF_PEAK * abs(receptances[channel]):
                continue
            drawn = np.sum(np.prod(shapes[:, ends], axis=1) * poles, axis=1)
            levels = decibels(factor * (drawn + receptances[channel] - terms.sum()))
            yield Peak(
                channel,
                int(chosen[mode]) - all_modes.rigid_modes + 1,
                *_with_edges(modes.natural_hz[mode], natural_hz[:, mode]),
                *_with_edges(decibels(frfs)[channel], levels),
            )


def _with_edges(value: float, draws: np.ndarray) -> tuple[float, float, float]:
    low, high = np.quantile(draws, _EDGES)
    return value, min(low, value), max(high, value)


def _modes_to_draw(near: Response, grid: Grid, doubts: Doubts) -> tuple[ModeSet, np.ndarray]:
    """All the modes, and the positions of those that are drawn one by one."""
    modes = near.normal_modes((*grid.rows[0], *doubts.measured))
    assert modes is not None
    is_near = (modes.natural_hz > 0) & (modes.natural_hz <= _REACH * grid.frequency_hz[-1])
    return modes, np.flatnonzero(is_near)[:_MOST_MODES]


def _draw_modes(
    near: Response,
    all_modes: ModeSet,
    chosen: np.ndarray,
    grid: Grid,
    doubts: Doubts,
    is_measured: bool,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (draw, mode) frequencies and damping ratios, and the (draw, DOF, mode) shapes."""
    modes = all_modes.where(chosen)
    assert modes.damping is not None
    derivatives = near.mode_derivatives(all_modes.dofs, np.eye(len(all_modes.natural_hz))[:, chosen])
    missed = np.array([doubts.missed.get(mode, np.nan) for mode in chosen.tolist()])
    is_paired = np.isfinite(missed)
    relative_hz = modes.natural_hz / grid.frequency_hz[-1]
    growth = np.where(is_paired, 1.0, _UNMEASURED * np.maximum(relative_hz, 1.0))
    unmeasured = max(doubts.frequencies, _LEAST_UNMEASURED / _UNMEASURED) * growth * (doubts.frequencies > 0)
    by_mode = (_DRAWS, len(chosen))

    log_hz = doubts.values @ derivatives.log_hz.T
    if doubts.sensor_mass is not None and is_paired.any():
        # A modulus is confounded with mesh error and sensor mass, but the test fixes their joint effect.
        log_hz -= log_hz[:, is_paired].mean(axis=1, keepdims=True)
        if not is_measured:
            at_sensors = modes.shapes[len(modes.dofs) - len(doubts.measured) :]
            log_hz += random.normal(0, doubts.sensor_mass, (_DRAWS, 1)) * np.sum(at_sensors**2, axis=0) / 2
    log_hz += random.normal(0, np.where(is_paired, np.hypot(doubts.frequencies, missed), unmeasured), by_mode)
    # What looks like a window may be one, and is then no part of a prediction, or may be the structure's own.
    decay = doubts.decay - (not is_measured) * (doubts.decay + doubts.window) * random.integers(
        2, size=_DRAWS
    )
    ratios = (
        modes.damping
        + doubts.values @ derivatives.damping.T
        + decay[:, None] / (2 * np.pi * modes.natural_hz)
    )
    scatter = np.where(is_paired, doubts.damping, _UNMEASURED_DAMPING * (doubts.frequencies > 0))
    ratios = np.abs(ratios) * np.exp(random.normal(0, scatter, by_mode))

    shapes = modes.shapes + np.einsum("dmp,np->ndm", derivatives.shapes, doubts.values)
    shapes += modes.shapes @ (
        doubts.mixing * growth * _mixing(modes.natural_hz) * random.standard_normal((*by_mode, len(chosen)))
    )
    relative = doubts.shapes * growth
    if is_measured:
        relative = np.hypot(relative, doubts.places * np.sqrt(relative_hz))
    shapes += relative * _typical_motion(modes) * random.standard_normal(shapes.shape)
    return modes.natural_hz * np.exp(log_hz), ratios, shapes


def _mixing(natural_hz: np.ndarray) -> np.ndarray:
    """(other mode, mode): how much of the other a relative change of the modal matrices mixes in."""
    ratios = natural_hz[:, None] / natural_hz
    mixing = np.hypot(ratios, 1.0) / np.maximum(np.abs(1 - ratios**2), _SMALLEST_GAP)
    np.fill_diagonal(mixing, np.sqrt(2) / 2)
    return mixing


def _typical_motion(modes: ModeSet) -> np.ndarray:
    """(DOF, mode): the rms over the DOFs of its kind, translations or rotations."""
    is_rotation = np.array([dof.direction in ROTATIONS for dof in modes.dofs])
    same_kind = is_rotation[:, None] == is_rotation
    return np.sqrt(same_kind @ modes.shapes**2 / same_kind.sum(axis=1, keepdims=True))


def _receptances(natural_hz: np.ndarray, ratios: np.ndarray, omega: np.ndarray) -> np.ndarray:
    """1 / (ω_r² - ω² + 2i ζ_r ω_r ω), with the lines along an added last axis."""
    natural = 2 * np.pi * natural_hz[..., None]
    return (1 / (natural**2 - omega**2 + 2j * ratios[..., None] * natural * omega)).astype(np.complex64)


def _missing_flexibility(modes: ModeSet, ends: list[int]) -> float:
    """Standard deviation of the residual flexibility of the modes above a solver's highest."""
    highest = slice(int((1 - _HIGHEST_SHARE) * len(modes.natural_hz)), None)
    flexibilities = (
        np.prod(modes.shapes[ends, highest], axis=0) / (2 * np.pi * modes.natural_hz[highest]) ** 2
    )
    return float(np.hypot(flexibilities.sum(), np.linalg.norm(flexibilities)))
