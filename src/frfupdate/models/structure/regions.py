"""Where in a structure each parameter acts."""

from dataclasses import fields
from functools import cache

import numpy as np

from frfupdate.models.expression import Expression, flatten
from frfupdate.models.structure.description import Group, Structure


def members_by_parameter(structure: Structure) -> list[tuple[str, np.ndarray]]:
    """The numbers, from 1, of the members whose factors, material or section depend on each parameter."""
    members: dict[str, list[int]] = {}
    of_group = cache(_of_group)
    for number, member in enumerate(structure.members, 1):
        for name in of_group(member.group) | _named_in([member.stiffness_factor, member.mass_factor]):
            members.setdefault(name, []).append(number)
    return [(name, np.array(numbers)) for name, numbers in sorted(members.items())]


def _of_group(group: Group) -> set[str]:
    parts = (group.material, group.section)
    return _named_in([getattr(part, field.name) for part in parts for field in fields(part)])


def _named_in(values: list) -> set[str]:
    steps, _ = flatten([value for value in values if isinstance(value, Expression)])
    return {operands[0] for operation, *operands in steps if operation == "parameter"}
