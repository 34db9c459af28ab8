"""How the DOFs of the user's grids follow from MYSTRAN's equations.

Most grids have an equation for each component that is not held. One that depends on others gets a probe: a
new grid, tied to it by springs that are too weak to matter. The probe's rows of the stiffness matrix are
their stiffness times the grid's weights on the equations, with the sign reversed. Probes widen the band of
the matrices, which slows MYSTRAN, so no other grid gets one.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from frfupdate.core.frf import DIRECTIONS, Dof
from frfupdate.core.labels import Labels
from frfupdate.formats.common.deck import Export
from frfupdate.formats.mystran.listing import COMPONENTS, read_matrices
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import card_lines, number
from frfupdate.formats.nastran.deck.model import Model

# MYSTRAN drops terms below 2e-16, so weights down to about 1e-8 remain.
_PROBE_STIFFNESS = 1e-8
_ANCHOR_STIFFNESS = 1.0


def _unused(used: np.ndarray, count: int) -> list[int]:
    """The lowest numbers, since the highest that is used may be the last that fits a field."""
    return np.setdiff1d(np.arange(1, len(used) + count + 1), used)[:count].tolist()


def _dependent_grids(cards: Sequence[Card]) -> set[int]:
    """All that depend on others. An RBE3 with UM adds a few numbers too many, which does no harm."""
    texts = []
    for card in cards:
        if card.name == "RBE2":
            texts += card.fields[3:]
        elif card.name == "RBE3":
            texts += card.fields[2:] if "UM" in card.fields else [card.text(2)]
        elif card.name == "MPC":
            texts.append(card.text(1))
    return {int(text) for text in texts if text.isascii() and text.isdigit()}


def _probe_grids(model: Model, cards: Sequence[Card], dofs: Sequence[Dof]) -> tuple[int, dict[int, int]]:
    """A grid that anchors the probes, and the probe of each grid that needs one."""
    wanted = sorted({dof.node for dof in dofs} & _dependent_grids(cards))
    anchor, *probes = _unused(model.mesh.nodes, 1 + len(wanted))
    return anchor, dict(zip(wanted, probes, strict=True))


def _components(dof: Dof) -> range:
    """From 0: the three in a grid's own axes that make up that DOF."""
    first = DIRECTIONS.index(dof.direction) // 3 * 3
    return range(first, first + 3)


def probe_lines(model: Model, cards: Sequence[Card], dofs: Sequence[Dof]) -> list[str]:
    """The cards that add the probes to a model."""
    anchor, probes = _probe_grids(model, cards, dofs)
    if not probes:
        return []
    tied = {(dof.node, component) for dof in dofs for component in _components(dof)}
    lines = card_lines("GRID", [anchor, "", 0.0, 0.0, 0.0, "", "123456"])
    springs: list[list[int | float]] = []
    for grid, probe in probes.items():
        lines += card_lines("GRID", [probe, "", 0.0, 0.0, 0.0])
        for component in range(COMPONENTS):
            springs.append([_ANCHOR_STIFFNESS, probe, component + 1, anchor, component + 1])
            if (grid, component) in tied:
                springs.append([_PROBE_STIFFNESS, probe, component + 1, grid, component + 1])
    rigid = [number(card, 0) for card in cards if card.name.startswith(("RBE", "CMASS"))]
    for element, spring in zip(
        _unused(np.array([*model.elements, *rigid]), len(springs)), springs, strict=True
    ):
        lines += card_lines("CELAS2", [element, *spring])
    return lines


def read_export(path: Path, model: Model, cards: Sequence[Card], dofs: Sequence[Dof]) -> Export:
    """The matrices that a job with those probes printed, without the probes' equations."""
    keys, stiffness, mass = read_matrices(path)
    _, probes = _probe_grids(model, cards, dofs)
    equation_of = {key: equation for equation, key in enumerate(keys.tolist())}
    turning = sparse.lil_array((len(dofs), len(keys)))
    for row, dof in enumerate(dofs):
        weights = model.grids.directions(dof.node)[DIRECTIONS.index(dof.direction) % 3]
        for component, weight in zip(_components(dof), weights, strict=True):
            key = COMPONENTS * probes.get(dof.node, dof.node) + component
            if key in equation_of:
                turning[row, equation_of[key]] = dof.sign * weight
    nodes, components = np.divmod(keys, COMPONENTS)
    is_own = np.isin(nodes, model.mesh.nodes)
    own = np.flatnonzero(is_own)
    other = np.flatnonzero(~is_own)
    through_probes = turning.tocsr()[:, other] @ stiffness[other][:, own] / -_PROBE_STIFFNESS
    observation = turning.tocsr()[:, own] + through_probes
    labels = Labels(nodes[own], components[own].astype(np.int8))
    return Export(stiffness[own][:, own], mass[own][:, own], labels, observation)
