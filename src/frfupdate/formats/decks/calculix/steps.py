"""What a job keeps of the user's steps: the supports, and any preload."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.cards.keywords import Keyword
from frfupdate.formats.decks.calculix.fields import cells, is_whole, name_of, place
from frfupdate.formats.decks.calculix.geometry import named_nodes
from frfupdate.formats.text import shown

# Titles and requests for output, of CalculiX and of Abaqus.
_WITHOUT_EFFECT = (
    "CONTACTFILE", "CONTACTOUTPUT", "CONTACTPRINT", "ELEMENTOUTPUT", "ELFILE", "ELPRINT", "ENERGYFILE",
    "ENERGYOUTPUT", "ENERGYPRINT", "FACEPRINT", "FILEFORMAT", "HEADING", "MODALFILE", "MODALOUTPUT",
    "MODALPRINT", "MONITOR", "NODEFILE", "NODEOUTPUT", "NODEPRINT", "OUTPUT", "PREPRINT", "PRINT",
    "SECTIONPRINT",
)  # fmt: skip
# What a step hands on to later ones, other than loads.
_LASTING = ("AMPLITUDE", "BOUNDARY", "ELSET", "EQUATION", "MODELCHANGE", "NSET", "TEMPERATURE")
_LOADING = (
    "STATIC",
    "VISCO",
    "DYNAMIC",
    "COUPLEDTEMPERATURE-DISPLACEMENT",
    "UNCOUPLEDTEMPERATURE-DISPLACEMENT",
)
_LAST_ROTATION = 6


class Outline(NamedTuple):
    """The keywords that every job has."""

    model: list[Keyword]
    preload: list[Keyword]  # whole steps
    conditions: list[Keyword]  # within the frequency step
    is_perturbation: bool

    @property
    def keywords(self) -> list[Keyword]:
        """All of them in order."""
        return [*self.model, *self.preload, *self.conditions]


def outline(keywords: Sequence[Keyword]) -> Outline:
    """The state in the first frequency step, or else in the first step."""
    model: list[Keyword] = []
    steps: list[list[Keyword]] = []
    for keyword in keywords:
        if keyword.name == "STEP":
            steps.append([])
        if not _is_without_effect(keyword):
            (steps[-1] if steps else model).append(keyword)
    with_modes = [index for index, step in enumerate(steps) if _has(step, ("FREQUENCY",))]
    steps = steps[: with_modes[0] + 1 if with_modes else 1]
    is_perturbation = bool(with_modes) and "PERTURBATION" in steps[-1][0].parameters
    if is_perturbation and any(_has(step, _LOADING) for step in steps[:-1]):
        preload = [keyword for step in steps[:-1] for keyword in step]
        return Outline(model, preload, _lasting(steps[-1:]), is_perturbation)
    return Outline(model, [], _lasting(steps), is_perturbation)


def _is_without_effect(keyword: Keyword) -> bool:
    if keyword.name == "RESTART":
        return "READ" not in keyword.parameters
    return keyword.name in _WITHOUT_EFFECT or (keyword.name == "SYSTEM" and not keyword.data)


def _has(step: Sequence[Keyword], names: Sequence[str]) -> bool:
    return any(keyword.name in names for keyword in step)


def _lasting(steps: Sequence[Sequence[Keyword]]) -> list[Keyword]:
    """What those steps leave in force, as the keywords of one step. Any change of a section is kept, too."""
    kept: list[Keyword] = []
    for step in steps:
        if _renews_supports(step):
            kept = [keyword for keyword in kept if keyword.name != "BOUNDARY"]
        kept += [each for each in step if each.name in _LASTING or each.name == "CHANGESOLIDSECTION"]
    return kept


def _renews_supports(step: Sequence[Keyword]) -> bool:
    """CalculiX heeds OP=NEW only on a step's first *BOUNDARY."""
    supports = [keyword for keyword in step if keyword.name == "BOUNDARY"]
    return bool(supports) and name_of(supports[0].parameters.get("OP", "")) == "NEW"


def held_nodes(kept: Outline, node_sets: Mapping[str, np.ndarray]) -> np.ndarray:
    """The nodes with a support in the frequency step."""
    steps = [kept.model]
    for keyword in kept.preload:
        if keyword.name == "STEP":
            steps.append([])
        steps[-1].append(keyword)
    held = [np.empty(0, np.int64)]
    for keyword in _lasting([*steps, kept.conditions]):
        for line in keyword.data if keyword.name == "BOUNDARY" else ():
            first_dof = [*cells(line), ""][1]
            if not is_whole(first_dof):
                raise InputError(
                    f"{place(line)}: CalculiX needs a DOF's number, not {shown(first_dof)}; write the first "
                    "and the last DOF, such as 1, 6 for ENCASTRE"
                )
            if 1 <= int(first_dof) <= _LAST_ROTATION:
                held.append(named_nodes(line, node_sets))
    return np.unique(np.concatenate(held))
