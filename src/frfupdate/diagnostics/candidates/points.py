"""The study's changes for candidates at one point: an added mass, or a flexible support."""

from collections.abc import Iterator
from typing import Any

from frfupdate.core.frf import Dof
from frfupdate.diagnostics.candidates.lines import NEW, Edit, parameter_name
from frfupdate.models.structure.description import Structure

_ROOM = 5  # times the first estimate, for the bounds


def mass_edit(model_kind: str, node: int, kg: float) -> Edit:
    """`node` is the model's nearest."""
    if kg <= 0:
        return Edit(
            by_hand=f"The model has {-kg:.3g} kg too much near node {node}. Make that mass a parameter"
        )
    name = parameter_name("mass at", node)
    parameter = {"initial": float(f"{kg:.3g}"), "bounds": [0.0, float(f"{_ROOM * kg:.2g}")]}
    if model_kind == "structure":
        return Edit(name, parameter, {f"masses[+{NEW}]": {"nodes": node, "mass": NEW}})
    if model_kind == "matrices":
        return Edit(name, parameter, {f"point_masses[+{NEW}]": {"node": node, "mass": NEW}})
    advice = f"Put a point mass at node {node} of the solver's model"
    if model_kind == "command":
        return Edit(name, parameter, by_hand=f"{advice}, of ${{{NEW}}}")
    entry = {"elements": name.upper(), "mass": NEW}
    return Edit(name, parameter, {f"properties[+{NEW}]": entry}, f"{advice}, in the set {name.upper()}")


def support_edit(structure: Structure, dofs: tuple[Dof, ...], flexibility: float) -> Edit:
    """Springs in place of the supports at a structure's held DOFs of one direction."""
    direction = dofs[0].direction
    stiffness = float(f"{1 / flexibility:.2g}")
    parameter = {"initial": stiffness, "bounds": [stiffness / _ROOM**2, stiffness * _ROOM**2], "scale": "log"}
    in_model: dict[str, Any] = {"supports": list(_supports_without(structure, dofs))}
    for dof in dofs:
        in_model[f"springs[+{NEW} {dof.node}]"] = {
            "nodes": dof.node,
            "direction": direction,
            "stiffness": NEW,
        }
    return Edit(parameter_name("support", dofs[0].node, direction), parameter, in_model)


def _supports_without(structure: Structure, freed: tuple[Dof, ...]) -> Iterator[dict[str, Any]]:
    """One entry for all the nodes that are held alike."""
    held: dict[int | None, list[str]] = {}
    for node, direction in dict.fromkeys(structure.supports):
        if node is None or Dof(node, direction) not in freed:
            held.setdefault(node, []).append(direction)
    if everywhere := held.pop(None, []):
        yield {"nodes": "all", "hold": everywhere}
    for directions in dict.fromkeys(map(tuple, held.values())):
        yield {
            "nodes": [node for node, own in held.items() if tuple(own) == directions],
            "hold": list(directions),
        }
