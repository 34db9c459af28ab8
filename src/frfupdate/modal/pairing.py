"""Mode pairing by the modal assurance criterion (MAC) and by frequency.

See Allemang, "The modal assurance criterion: twenty years of use and abuse" (2003).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from frfupdate.core.modes import ModeSet

LEAST_MAC = 0.5
WIDEST_RATIO = 2.0  # of the frequencies of a pair
# Modes this close may come out of a test in any mixture, so they are compared as one subspace.
REPEATED = 0.005
UNMIXED_MAC = 0.95  # a mode that alone fits so well is not mixed with its neighbours
_FREQUENCY_COST = 0.6  # in MAC, of the widest ratio
_UNSEEN = 1e-3  # of the largest motion at the sensors: a mode that moves less there cannot be measured
_ORDER_COST = 0.1  # in MAC, of each place by which a stated partner has moved in the order of the modes
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Pairing:
    """`test` and `model` hold the positions of each pair's modes, in the order of the test's."""

    test: np.ndarray
    model: np.ndarray
    mac: np.ndarray  # NaN for frequencies alone
    combination: np.ndarray  # (model's mode, pair), for `ModeSet.combined`; a column mixes repeated modes


def mac_matrix(measured: np.ndarray, computed: np.ndarray) -> np.ndarray:
    """MAC = (a' b)² / (a' a · b' b) of real (DOF, mode) shapes, as (measured, computed). NaNs are skipped."""
    known = np.isfinite(measured)
    shapes = np.where(known, measured, 0.0)
    norms = np.sum(shapes**2, axis=0)[:, None] * (known.T @ computed**2)
    return (shapes.T @ computed) ** 2 / (norms + _TINY)


def visible_modes(model: ModeSet, top_hz: float) -> np.ndarray:
    """The positions of the elastic modes up to that frequency which move the sensors at all."""
    within = np.flatnonzero((model.natural_hz > 0) & (model.natural_hz <= top_hz))
    if not model.dofs:
        return within
    motion = np.linalg.norm(model.shapes[:, within], axis=0)
    return within[motion > _UNSEEN * motion.max(initial=0.0)]


def pair_modes(test: ModeSet, model: ModeSet) -> Pairing:
    """Pair two mode sets at the same DOFs by linear assignment. Modes of either set may stay unpaired.

    A pair costs 1 - MAC + 0.6 (d + d²) / 2, with d = |log2(f_model / f_test)|. Without shapes the MAC counts
    as 1. The pairs that a study states come first.
    """
    stated_rows, stated_modes = _stated_pairs(test, model)
    candidates = np.union1d(
        visible_modes(model, WIDEST_RATIO * test.natural_hz.max(initial=0.0)), stated_modes
    )
    stated_columns = np.searchsorted(candidates, stated_modes)
    shapes = model.shapes[:, candidates]
    own_mac = (
        mac_matrix(test.shapes, shapes) if test.dofs else np.ones((len(test.natural_hz), len(candidates)))
    )
    mac = own_mac.copy()
    mixtures: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}
    for group in _repeated_groups(model.natural_hz[candidates]):
        for row in np.flatnonzero(own_mac[:, group].max(axis=1) < UNMIXED_MAC).tolist():
            weights = nearest_mixture(test.shapes[:, row], shapes[:, group])
            mac[row, group] = mac_matrix(test.shapes[:, [row]], shapes[:, group] @ weights[:, None])[0, 0]
            mixtures |= {(row, column): (group, weights) for column in group}

    distance = np.abs(np.log(model.natural_hz[candidates] / test.natural_hz[:, None])) / np.log(WIDEST_RATIO)
    # The square keeps modes of like shape in their order. The linear term tells near from very near.
    cost = 1 - mac + _FREQUENCY_COST * (distance + distance**2) / 2
    allowed = (mac >= LEAST_MAC) & (distance <= 1)
    allowed[test.is_stated] = allowed[:, stated_columns] = False
    allowed[stated_rows, stated_columns] = True
    cost[stated_rows, stated_columns] = 0
    no_pair = 1 - LEAST_MAC + _FREQUENCY_COST
    rows, columns = linear_sum_assignment(np.where(allowed, cost, no_pair))
    paired = allowed[rows, columns]
    rows = rows[paired]
    columns = columns[paired]

    combination = np.zeros((len(model.natural_hz), len(rows)))
    for pair, (row, column) in enumerate(zip(rows, columns, strict=True)):
        group, weights = mixtures.get((row, column), (np.array([column]), np.ones(1)))
        combination[candidates[group], pair] = weights
    macs = mac[rows, columns] if test.dofs else np.full(len(rows), np.nan)
    return Pairing(rows, candidates[columns], macs, combination)


def _stated_pairs(test: ModeSet, model: ModeSet) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the measured modes that have a stated partner, and of those partners in this model.

    A partner keeps its number, unless its initial shape has clearly moved to another.
    """
    rows = []
    costs = []
    elastic = np.flatnonzero(model.natural_hz > 0)
    for row, partner in enumerate(test.partners):
        if partner and partner.number:
            cost = _ORDER_COST * np.abs(elastic - model.rigid_modes + 1 - partner.number)
            if partner.shape is not None:
                cost -= mac_matrix(partner.shape[:, None], model.shapes[:, elastic])[0]
            rows.append(row)
            costs.append(cost)
    chosen, columns = linear_sum_assignment(np.reshape(costs, (len(rows), len(elastic))))
    return np.array(rows, dtype=int)[chosen], elastic[columns]


def _repeated_groups(natural_hz: np.ndarray) -> list[np.ndarray]:
    """The positions of each run of two or more ascending frequencies that count as one."""
    gaps = np.flatnonzero(np.diff(natural_hz) > REPEATED * natural_hz[1:])
    return [group for group in np.split(np.arange(len(natural_hz)), gaps + 1) if len(group) > 1]


def nearest_mixture(measured: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The unit weights of the combination of those shapes that is most like the measured one."""
    known = np.isfinite(measured)
    weights = np.linalg.lstsq(shapes[known], measured[known], rcond=_UNSEEN)[0]
    size = np.linalg.norm(weights)
    return weights / size if size > 0 else np.eye(len(weights))[0]
