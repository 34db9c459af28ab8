"""A deck's candidates: its sets, patches of its mesh, and the elements at its supports."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from frfupdate.diagnostics.candidates.candidate import Candidate, Parts, factor_name
from frfupdate.diagnostics.candidates.lines import NEW, Edit, factor_from, parameter_name
from frfupdate.geometry.patches import box_around, patches_of
from frfupdate.models.expression import Scalar, scalar
from frfupdate.models.system import Kind
from frfupdate.solvers.deck.by_matrices import scaled_system
from frfupdate.solvers.deck.parametrized import ParametrizedDeck
from frfupdate.solvers.deck.solver import DeckSolver

_MOST_SETS = 200  # the patches stand in for any further ones
_MOST_SUPPORTS = 12
_WHOLE_FACE = 0.3  # of the elements: where more touch one support, it is a plane of symmetry
_MARGIN = 5e-5  # of the mesh's size
_PLAUSIBLE_HINGE = 2.0  # to first order, a support can take away more than its elements' stiffness
_HINGE = {"initial": 1.0, "bounds": [0.02, 2.0], "scale": "log"}
# The family of elements that has no share in each matrix.
_WITHOUT: dict[Kind, str] = {"stiffness": "mass", "mass": "spring"}


class _Region(NamedTuple):
    subject: str
    members: np.ndarray  # for each element of the mesh, whether it belongs
    keys: dict[str, Any]  # that choose it under `properties`
    is_support: bool = False


def deck_parts(solver: DeckSolver, values: Mapping[str, float]) -> Parts:
    """At those values. The solver's runs do not grow in number with the candidates."""
    mesh = solver.model.mesh
    numbers, centres = mesh.centres()
    families = np.concatenate([np.full(len(block.numbers), block.family) for block in mesh.blocks])
    distinct: dict[tuple[bytes, bool], _Region] = {}
    for region in *_supports(solver.model), *_sets(solver.model), *_patches(centres):
        distinct.setdefault((np.packbits(region.members).tobytes(), region.is_support), region)
    regions = list(distinct.values())
    # Elements that belong to the same regions share a factor.
    _, cell_of = np.unique(
        np.packbits([region.members for region in regions], axis=0).T, axis=0, return_inverse=True
    )

    scalings: dict[Kind, list[tuple[np.ndarray, Scalar]]] = {}
    candidates = []
    for kind, without in _WITHOUT.items():
        has_share = families != without
        cells = np.unique(cell_of[has_share]).tolist()
        scalings[kind] = [
            (numbers[has_share & (cell_of == cell)], scalar(factor_name(kind, cell))) for cell in cells
        ]
        for region in regions:
            members = region.members & has_share
            if members.any() and not (region.is_support and kind == "mass"):
                factors = tuple(factor_name(kind, cell) for cell in np.unique(cell_of[members]).tolist())
                centre = centres[members].mean(axis=0)
                candidate = Candidate(
                    kind, region.subject, centre, numbers[members], factors, _edit(region, kind)
                )
                if region.is_support:
                    candidate = replace(candidate, kind="support", plausible=_PLAUSIBLE_HINGE)
                candidates.append(candidate)
    return Parts(scaled_system(solver, solver.model.changes(values), scalings), candidates)


def _edit(region: _Region, kind: Kind) -> Edit:
    entry = region.keys | {f"{kind}_factor": NEW}
    parameter = _HINGE if region.is_support else factor_from(1.0)
    return Edit(parameter_name(region.subject, kind), parameter, {f"properties[+{NEW}]": entry})


def _sets(model: ParametrizedDeck) -> Iterator[_Region]:
    numbers, _ = model.mesh.centres()
    largest_first = sorted(model.deck.sets.items(), key=lambda named: -len(named[1]))
    for name, elements in largest_first[:_MOST_SETS]:
        yield _Region(name, np.isin(numbers, elements), {"elements": name})


def _patches(centres: np.ndarray) -> Iterator[_Region]:
    for number, patch in enumerate(patches_of(centres), 1):
        members = np.zeros(len(centres), bool)
        members[patch.rows] = True
        yield _Region(f"patch {number}", members, {"box": patch.box.tolist()})


def _supports(model: ParametrizedDeck) -> Iterator[_Region]:
    """A flexible support is modelled as a loss of stiffness in the elements that touch it."""
    mesh = model.mesh
    _, centres = mesh.centres()
    nodes = np.concatenate([block.nodes.ravel() for block in mesh.blocks])
    counts = np.concatenate([np.full(len(block.nodes), block.nodes.shape[1]) for block in mesh.blocks])
    incidence = sparse.csr_array(
        (np.ones(len(nodes)), nodes, np.append(0, counts.cumsum())), (len(counts), len(mesh.nodes))
    )
    at_supports = incidence[:, np.flatnonzero(np.isin(mesh.nodes, model.deck.held_nodes))]
    touching = np.flatnonzero(np.diff(at_supports.indptr))
    if not len(touching):
        return
    count, support_of = connected_components(at_supports[touching] @ at_supports[touching].T, directed=False)
    for support in range(min(count, _MOST_SUPPORTS)):
        box = box_around(
            centres[touching[support_of == support]], _MARGIN * np.ptp(mesh.places, axis=0).max()
        )
        members = ((centres >= box[0]) & (centres <= box[1])).all(axis=1)
        if members.mean() < _WHOLE_FACE:
            yield _Region(f"support {support + 1}", members, {"box": box.tolist()}, is_support=True)
