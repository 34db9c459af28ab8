"""A structure's candidates: its groups, members and patches, its springs, and a mass at each node."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from frfupdate.diagnostics.candidates.candidate import Candidate, Parts, factor_name
from frfupdate.diagnostics.candidates.lines import NEW, Edit, factor_from, parameter_name
from frfupdate.geometry.patches import patches_of
from frfupdate.models.expression import scalar
from frfupdate.models.structure.assembly import assemble
from frfupdate.models.structure.description import Connector, PointMass, Structure
from frfupdate.models.structure.from_section import describe
from frfupdate.models.structure.geometry import evaluate, locate
from frfupdate.models.structure.section import StructureModel
from frfupdate.models.system import Damping

_MOST_SINGLE_MEMBERS = 300  # beyond this, the smallest patches take their place
_PLAUSIBLE_MASS = 0.05  # of the structure's
_LISTED_MEMBERS = 3
_NO_ELEMENTS = np.empty(0, int)


def structure_parts(model: StructureModel, folder: Path, values: Mapping[str, float]) -> Parts:
    """`values` place the nodes."""
    structure = describe(model, folder)
    places = locate(structure, values)
    ends = [[places[member.start], places[member.end]] for member in structure.members]
    centres = np.reshape(ends, (-1, 2, 3)).mean(axis=1)
    regions: dict[tuple[int, ...], str] = {}
    for subject, rows in _regions(structure, centres):
        regions.setdefault(tuple(sorted(rows)), subject)
    # Members that belong to the same regions share a factor.
    belongs: list[list[int]] = [[] for _ in structure.members]
    for number, region in enumerate(regions):
        for row in region:
            belongs[row].append(number)
    cells: dict[tuple[int, ...], int] = {}
    cell_of = [cells.setdefault(tuple(each), len(cells)) for each in belongs]

    candidates = []
    for kind in "stiffness", "mass":
        for region, subject in regions.items():
            rows = list(region)
            factors = tuple(dict.fromkeys(factor_name(kind, cell_of[row]) for row in rows))
            edit = _member_edit(model, structure, rows, kind, parameter_name(subject, kind), values)
            candidates.append(
                Candidate(kind, subject, centres[rows].mean(axis=0), np.add(rows, 1), factors, edit)
            )
    members = [
        member._replace(
            stiffness_factor=member.stiffness_factor * scalar(factor_name("stiffness", cell)),
            mass_factor=member.mass_factor * scalar(factor_name("mass", cell)),
        )
        for member, cell in zip(structure.members, cell_of, strict=True)
    ]
    connectors = list(structure.connectors)
    for number, spring in enumerate(structure.connectors):
        (stiffness,) = evaluate([spring.value], values).tolist()
        if spring.kind == "stiffness" and stiffness > 0:
            factor = factor_name("spring", number)
            connectors[number] = spring._replace(value=spring.value * scalar(factor))
            candidates.append(_of_spring(model, number, spring, stiffness, factor, places))

    masses = list(structure.masses)
    weight = assemble(structure, Damping()).total_mass
    plausible = _PLAUSIBLE_MASS * float(evaluate([weight or 1.0], values)[0])
    for node, place in places.items() if len(places) <= _MOST_SINGLE_MEMBERS else []:
        factor = factor_name("point", node)
        masses.append(PointMass(node, scalar(factor) - 1.0, (0.0, 0.0, 0.0)))
        subject = f"point mass at node {node}"
        candidates.append(
            Candidate("mass", subject, np.array(place), _NO_ELEMENTS, (factor,), Edit(), plausible, node)
        )
    changed = replace(structure, members=tuple(members), connectors=tuple(connectors), masses=tuple(masses))
    return Parts(assemble(changed, model.damping.build()), candidates)


def _of_spring(
    model: StructureModel,
    number: int,
    spring: Connector,
    stiffness: float,
    factor: str,
    places: Mapping[int, Sequence[float]],
) -> Candidate:
    nodes = [node for node in (spring.start, spring.end) if node is not None]
    subject = f"spring {'-'.join(map(str, nodes))} {spring.direction}"
    parameter = {"initial": stiffness, "bounds": [stiffness / 10, stiffness * 10], "scale": "log"}
    edit = _spring_edit(model, number, Edit(parameter_name(subject), parameter))
    centre = np.mean([places[node] for node in nodes], axis=0)
    return Candidate("stiffness", subject, centre, _NO_ELEMENTS, (factor,), edit)


def _spring_edit(model: StructureModel, number: int, edit: Edit) -> Edit:
    """An entry that stands for several springs is taken apart. They are in the order of the connectors."""
    springs = [
        (row, {"nodes": list(nodes), "direction": direction, "stiffness": entry.stiffness})
        for row, entry in enumerate(model.springs, 1)
        for direction in entry.direction
        for nodes in (pairwise(entry.nodes) if len(entry.nodes) > 1 else [entry.nodes])
    ]
    row, chosen = springs.pop(number)
    present = chosen["stiffness"]
    if isinstance(present, str) and all(spring["stiffness"] != present for _, spring in springs):
        return Edit(freed=[present])
    in_model = {f"springs[{row}]": chosen | {"stiffness": NEW}}
    others = [spring for own, spring in springs if own == row]
    in_model |= {f"springs[+{NEW} {n}]": spring for n, spring in enumerate(others, 1)}
    return edit._replace(in_model=in_model)


def _regions(structure: Structure, centres: np.ndarray) -> Iterator[tuple[str, list[int]]]:
    members = structure.members
    names = [f"{member.start}-{member.end}" for member in members]
    if len(members) <= _MOST_SINGLE_MEMBERS:
        yield from ((f"member {name}", [row]) for row, name in enumerate(names))
    for group in dict.fromkeys(member.group for member in members):
        yield f"group {group.name}", [row for row, member in enumerate(members) if member.group is group]
    for patch in patches_of(centres) if members else []:
        rows = sorted(patch.rows.tolist())
        more = f" and {len(rows) - _LISTED_MEMBERS} more" if len(rows) > _LISTED_MEMBERS else ""
        yield f"members {', '.join(names[row] for row in rows[:_LISTED_MEMBERS])}{more}", rows


def _member_edit(
    model: StructureModel,
    structure: Structure,
    rows: list[int],
    kind: str,
    name: str,
    values: Mapping[str, float],
) -> Edit:
    """Each group's list of factors, with the new parameter for those members.

    A parameter that only those members have stays theirs, since a study may have none that nothing uses.
    """
    key = f"{kind}_factor"
    by_group: dict[str, list[int]] = {}
    for row, member in enumerate(structure.members):
        by_group.setdefault(member.group.name, []).append(row)
    present: dict[int, float | str] = {}
    for group, own in by_group.items():
        present |= dict(zip(own, cycle(getattr(model.groups[group], key))))
    elsewhere = {present[row] for row in present.keys() - set(rows)}
    kept = [
        each
        for each in dict.fromkeys(present[row] for row in rows)
        if isinstance(each, str) and each not in elsewhere
    ]
    chosen = {row for row in rows if present[row] not in kept}
    if not chosen:
        return Edit(freed=kept)
    initial = float(f"{evaluate([scalar(present[row]) for row in sorted(chosen)], values).mean():.4g}") or 1.0
    in_model: dict[str, Any] = {}
    for group, own in by_group.items():
        if chosen.issuperset(own):
            in_model[f"groups.{group}.{key}"] = NEW
        elif model.members and not chosen.isdisjoint(own):
            ends = ", ".join(f"{structure.members[row].start}-{structure.members[row].end}" for row in rows)
            return Edit(
                name, factor_from(1.0), by_hand=f"In the table of members, write {NEW} as the {key} of {ends}"
            )
        elif not chosen.isdisjoint(own):
            in_model[f"groups.{group}.{key}"] = [NEW if row in chosen else present[row] for row in own]
    return Edit(name, factor_from(initial), in_model, freed=kept)
