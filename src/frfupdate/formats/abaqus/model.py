"""The mesh, the sets and the properties that a deck's keywords define."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.errors import InputError
from frfupdate.formats.abaqus.assembly import Scope, scopes_of
from frfupdate.formats.abaqus.elements import Table, element_kind, read_elements
from frfupdate.formats.abaqus.fields import Field, required
from frfupdate.formats.abaqus.materials import read_materials
from frfupdate.formats.abaqus.nodes import read_nodes
from frfupdate.formats.abaqus.numbering import STRIDE
from frfupdate.formats.abaqus.sections import read_sections, shell_offset
from frfupdate.formats.abaqus.sets import Sets, named_nodes
from frfupdate.formats.abaqus.steps import Outline, held_nodes
from frfupdate.formats.common.deck_blocks import Listed, Unread, element_blocks
from frfupdate.formats.common.deck_properties import Properties


class Model(NamedTuple):
    """All that is read of the keywords."""

    mesh: Mesh
    held_nodes: np.ndarray
    elements: np.ndarray  # the ascending numbers of all
    element_sets: dict[str, np.ndarray]
    properties: Properties
    node_sets: dict[str, np.ndarray]
    tables: list[Table]
    scopes: list[Scope]
    unread: Unread


def read_model(path: Path, kept: Outline, has_diameters: bool = False) -> Model:
    """Of the deck whose main file is `path`.

    With `has_diameters`, SECTION=CIRC means what it does to CalculiX.
    """
    scopes = scopes_of(kept.keywords)
    unread = Unread()
    read = [read_nodes(scope) for scope in scopes]
    tables = list(map(read_elements, scopes))
    for scope, (own, _, _), of_scope in zip(scopes, read, tables, strict=True):
        highest = max([own.max(initial=0), *(table[:, 0].max() for _, table in of_scope)])
        if scope.instance and highest - scope.offset >= STRIDE and len(scopes) > 2:
            raise InputError(
                f"{scope.instance.place}: number each instance's nodes and elements below {STRIDE:,}"
            )
    nodes, rows = np.unique(np.concatenate([own for own, _, _ in read]), return_index=True)
    places = np.vstack([each for _, each, _ in read])[rows]
    # The first row of *ELGEN is its master.
    listed = [(each, table[1:] if each.name == "ELGEN" else table) for own in tables for each, table in own]
    elements, counts = np.unique(
        np.concatenate([nodes[:0], *(table[:, 0] for _, table in listed)]), return_counts=True
    )
    if (counts > 1).any():
        raise InputError(f"{path}: defines element {elements[counts.argmax()]} twice; renumber or remove one")

    node_sets, element_sets = Sets("NSET", nodes), Sets("ELSET", elements)
    for scope, (_, _, defined), of_scope in zip(scopes, read, tables, strict=True):
        node_sets.read(scope, defined)
        element_sets.read(scope, [(each, table[:, 0]) for each, table in of_scope])
    unread.faults += node_sets.faults + element_sets.faults
    of_nodes, of_elements = node_sets.members(), element_sets.members()
    sections = read_sections(scopes, of_elements, read_materials(kept.keywords), has_diameters, unread)
    properties = Properties(sections)

    mesh = Mesh(nodes, places, element_blocks(path, nodes, _shapes(listed, unread), properties, unread))
    _fill_nodal_thickness(mesh, scopes, of_nodes, properties, unread)
    held = held_nodes(kept, scopes[-1], of_nodes, range(1, 7), unread.faults)
    return Model(mesh, held, elements, of_elements, properties, of_nodes, listed, scopes, unread)


def _shapes(tables: Sequence[Table], unread: Unread) -> list[Listed]:
    listed = []
    for keyword, table in tables:
        name = required(keyword, "TYPE")
        if kind := element_kind(keyword):
            listed.append(Listed(name, *kind, table[:, 0], table[:, 1:]))
        else:
            unread.elements[name] += len(table)
    return listed


def _fill_nodal_thickness(
    mesh: Mesh,
    scopes: Sequence[Scope],
    node_sets: Mapping[str, np.ndarray],
    properties: Properties,
    unread: Unread,
) -> None:
    """Give each element whose thickness is stated at its nodes the mean of those."""
    at_nodes = np.zeros(len(mesh.nodes))
    for scope in scopes:
        for line in (line for each in scope.keywords if each.name == "NODALTHICKNESS" for line in each.data):
            nodes = named_nodes(line, scope, node_sets, unread.faults)
            at_nodes[mesh.rows(nodes[nodes <= mesh.nodes[-1]])] = max(
                Field(line, 1).value, Field(line, 2).value
            )
    for section in properties.sections:
        keyword = section.source.keywords[0]
        for block in mesh.blocks if "NODALTHICKNESS" in keyword.parameters else ():
            chosen = np.isin(block.numbers, section.elements)
            block.thickness[chosen] = at_nodes[block.nodes[chosen]].mean(axis=1)
            block.offset[chosen] = shell_offset(keyword) * block.thickness[chosen]
