"""The shares that regions of the mesh have in the solver's stiffness and mass, from few runs.

Doubling a region's stiffness adds its share to the matrix. Regions that have no node in common are doubled in
the same run, and their shares fall apart as the connected parts of the difference. So the number of runs is
that of the colours of a map, however many regions there are. See Curtis, Powell and Reid, "On the estimation
of sparse Jacobian matrices" (1974).
"""

from collections.abc import Mapping, Sequence
from itertools import count, zip_longest

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from frfupdate.core.mesh import Mesh
from frfupdate.formats.common.deck import Change, Export, Property
from frfupdate.models.system import Kind
from frfupdate.solvers.deck.solver import DeckSolver

_FACTORS: dict[Kind, Property] = {"stiffness": "stiffness_factor", "mass": "mass_factor"}
_ROUND_OFF = 1e-11  # of a diagonal entry; the exports have 14 digits

Regions = Sequence[np.ndarray]  # of element numbers; no element is in two
Shares = dict[tuple[Kind, int], sparse.csr_array]


def shares_of(
    solver: DeckSolver, base: list[Change], regions: Mapping[Kind, Regions]
) -> tuple[Export, Shares]:
    """The export with those changes, and each region's share of it by its kind and position."""
    mesh = solver.model.mesh
    nodes = {kind: _nodes_of(mesh, each) for kind, each in regions.items()}
    waiting = {kind: _colours(each) for kind, each in nodes.items()}
    whole = None
    shares: Shares = {}
    while whole is None or any(waiting.values()):
        rounds = [dict(zip(waiting, colours, strict=True)) for colours in zip_longest(*waiting.values())]
        exports = solver.exports(base, [_doubling(regions, colours) for colours in rounds])
        whole = next(exports)
        waiting = {kind: [] for kind in regions}
        for colours, added in zip(rounds, exports, strict=True):
            for kind, colour in colours.items():
                if colour is None:
                    continue
                parts = _parts(getattr(added, kind), nodes[kind][colour], mesh, whole.labels.nodes)
                if parts is None:
                    # Ties and couplings have joined regions that the mesh shows apart.
                    waiting[kind] += [colour[::2], colour[1::2]]
                else:
                    shares |= {(kind, region): part for region, part in zip(colour, parts, strict=True)}
    return whole, shares


def _doubling(regions: Mapping[Kind, Regions], colours: Mapping[Kind, list[int] | None]) -> list[Change]:
    return [
        Change(_FACTORS[kind], np.concatenate([regions[kind][region] for region in colour]), 2.0)
        for kind, colour in colours.items()
        if colour is not None
    ]


def _nodes_of(mesh: Mesh, regions: Regions) -> sparse.csr_array:
    """(region, node), with a last column that stays empty for the nodes that the solver has made."""
    rows = [np.empty(0, int)]
    columns = [np.empty(0, int)]
    for region, elements in enumerate(regions):
        for block in mesh.blocks:
            columns.append(np.unique(block.nodes[np.isin(block.numbers, elements)]))
            rows.append(np.full(len(columns[-1]), region))
    entries = (np.concatenate(rows), np.concatenate(columns))
    return sparse.csr_array((np.ones(len(entries[0])), entries), shape=(len(regions), len(mesh.nodes) + 1))


def _colours(nodes: sparse.csr_array) -> list[list[int]]:
    """Lists of regions that do not touch, by greedy colouring."""
    touching = (nodes @ nodes.T).tolil().rows
    colour_of: dict[int, int] = {}
    for region in sorted(range(nodes.shape[0]), key=lambda region: -len(touching[region])):
        taken = {colour_of.get(other) for other in touching[region]}
        colour_of[region] = next(colour for colour in count() if colour not in taken)
    colours = sorted(set(colour_of.values()))
    return [sorted(region for region in colour_of if colour_of[region] == colour) for colour in colours]


def _parts(
    difference: sparse.csr_array, nodes: sparse.csr_array, mesh: Mesh, node_of_equation: np.ndarray
) -> list[sparse.csr_array] | None:
    """One for each row of `nodes`; None unless each connected part lies in one region, and each has one."""
    if nodes.shape[0] == 1:
        return [difference]
    size = difference.shape[0]
    # By nodes, since an element's inner modes may be coupled to the rest in only some directions.
    labelled, label_of = np.unique(node_of_equation, return_inverse=True)
    rows, columns = difference.nonzero()
    links = sparse.coo_array(
        (np.ones(len(rows), bool), (label_of[rows], label_of[columns])), (len(labelled),) * 2
    )
    part_count, part_of_node = connected_components(links, directed=False)
    part_of = part_of_node[label_of]
    changed = np.flatnonzero(np.diff(difference.indptr))
    own = node_of_equation[changed]
    entries = (part_of[changed], np.where(np.isin(own, mesh.nodes), mesh.rows(own), len(mesh.nodes)))
    touches = sparse.csr_array((np.ones(len(changed)), entries), (part_count, nodes.shape[1])) @ nodes.T
    regions_touched = np.diff(touches.indptr)
    if (regions_touched[part_of[changed]] != 1).any() or len(np.unique(touches.indices)) < nodes.shape[0]:
        return None
    region_of = np.full(size, -1)
    region_of[changed] = touches.indices[touches.indptr[part_of[changed]]]
    return [sparse.diags_array(1.0 * (region_of == region)) @ difference for region in range(nodes.shape[0])]


def remainder(whole: sparse.csr_array, shares: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """What the shares leave of a matrix, without the round-off that stays where they are all of it."""
    rest = whole - sum(shares, sparse.csr_array(whole.shape))
    is_left = sparse.diags_array(1.0 * (np.abs(rest.diagonal()) > _ROUND_OFF * np.abs(whole.diagonal())))
    return is_left @ rest @ is_left
