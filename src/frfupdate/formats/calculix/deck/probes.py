"""How the DOFs of the user's nodes follow from CalculiX's equations.

CalculiX expands shells and beams into solids, and eliminates dependent DOFs, so a node may have no equation.
A probe is a new node, tied to one DOF by a spring that is too weak to matter. Its row of the stiffness matrix
is that spring's stiffness times the DOF's weights on the equations, with the sign reversed.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from frfupdate.core.frf import TRANSLATIONS, Dof
from frfupdate.core.labels import Labels
from frfupdate.core.mesh import Mesh
from frfupdate.errors import InputError
from frfupdate.formats.abaqus.editing import unused_name
from frfupdate.formats.abaqus.fields import written
from frfupdate.formats.calculix.dofs import read_calculix_dofs
from frfupdate.formats.common.deck import Export
from frfupdate.formats.common.entry_lines import read_entries
from frfupdate.formats.common.matrix import mirrored

_PROBE_STIFFNESS = 1e-20


def _probe_nodes(mesh: Mesh, dofs: Sequence[Dof]) -> dict[int, int]:
    """The probe of each node. It has that node's three directions."""
    nodes = sorted({dof.node for dof in dofs})
    return {node: probe for probe, node in enumerate(nodes, int(mesh.nodes[-1]) + 1)}


def probe_lines(mesh: Mesh, dofs: Sequence[Dof], last_element: int, used_names: set[str]) -> list[str]:
    """The keywords that add the probes to a model."""
    probes = _probe_nodes(mesh, dofs)
    if not probes:
        return []
    lines = ["*NODE"]
    for node, probe in probes.items():
        place = mesh.places[mesh.rows(np.array(node))]
        lines.append(", ".join([str(probe), *map(written, place)]))
    element = last_element
    for direction in (1, 2, 3):
        name = unused_name("PROBES", used_names)
        lines.append(f"*ELEMENT, TYPE=SPRING2, ELSET={name}")
        for node, probe in probes.items():
            element += 1
            lines.append(f"{element}, {node}, {probe}")
        lines += [f"*SPRING, ELSET={name}", f"{direction}, {direction}", written(_PROBE_STIFFNESS)]
    return lines


def read_export(job: Path, mesh: Mesh, dofs: Sequence[Dof], needs_mass: bool) -> Export:
    """The matrices that a job with those probes wrote, without the probes' equations."""
    labels = read_calculix_dofs(job.with_suffix(".dof"))
    stiffness = _read_matrix(job.with_suffix(".sti"), len(labels))
    mass = (
        _read_matrix(job.with_suffix(".mas"), len(labels))
        if needs_mass
        else sparse.csr_array(stiffness.shape)
    )
    probes = _probe_nodes(mesh, dofs)
    equation_of = labels.at_nodes(probes.values())
    wanted = [Dof(probes[dof.node], dof.direction) for dof in dofs]
    for dof, probe in zip(dofs, wanted, strict=True):
        if dof.direction not in TRANSLATIONS or probe not in equation_of:
            raise InputError(f"{job.with_suffix('.dof')}: has no equation for {dof}; use a translation")
    own = np.flatnonzero(~np.isin(labels.nodes, list(probes.values())))
    signs = sparse.diags_array(np.array([-dof.sign / _PROBE_STIFFNESS for dof in dofs]))
    observation = signs @ stiffness[np.array([equation_of[probe] for probe in wanted], int)][:, own]
    own_labels = Labels(labels.nodes[own], labels.directions[own])
    return Export(stiffness[own][:, own], mass[own][:, own], own_labels, sparse.csr_array(observation))


def _read_matrix(path: Path, size: int) -> sparse.csr_array:
    """The file has one triangle, with many explicit zeros."""
    rows, columns, values = read_entries(path, 0, 2)
    is_whole = ((rows == size) & (columns == size)).any()  # the last line
    if not is_whole or min(rows.min(), columns.min()) < 1 or max(rows.max(), columns.max()) != size:
        raise InputError(f"{path}: does not have the {size} equations of its .dof file; run CalculiX again")
    filled = values != 0
    places = (rows[filled] - 1, columns[filled] - 1)
    return mirrored(sparse.csr_array((values[filled], places), shape=(size, size)))
