"""What a job keeps of the user's steps: the supports, and any preload."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import cells, is_whole, name_of, option, place
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.abaqus.sets import named_nodes
from frfupdate.formats.common.text import shown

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
NAMED_SUPPORTS = {
    "ENCASTRE": (1, 2, 3, 4, 5, 6), "PINNED": (1, 2, 3),
    "XSYMM": (1, 5, 6), "YSYMM": (2, 4, 6), "ZSYMM": (3, 4, 5),
    "XASYMM": (2, 3, 4), "YASYMM": (1, 3, 5), "ZASYMM": (1, 2, 6),
}  # fmt: skip


class Outline(NamedTuple):
    """The keywords that every job has."""

    model: list[Keyword]
    preload: list[Keyword]  # whole steps
    conditions: list[Keyword]  # within the frequency step
    is_perturbation: bool
    steps: list[list[Keyword]]  # the user's own, of which the last has the modes or is the only one

    @property
    def keywords(self) -> list[Keyword]:
        """All of them in order."""
        return [*self.model, *self.preload, *self.conditions]


def outline(keywords: Sequence[Keyword], is_native: bool) -> Outline:
    """The state in the first frequency step, or else in the first step."""
    model: list[Keyword] = []
    steps: list[list[Keyword]] = []
    for keyword in keywords:
        if keyword.name == "STEP":
            steps.append([])
        # A bare *SYSTEM only ends an earlier one.
        is_idle = keyword.name == "SYSTEM" and not keyword.data and not _has(model, ("SYSTEM",))
        if not is_output(keyword) and not is_idle:
            (steps[-1] if steps else model).append(keyword)
    with_modes = [index for index, step in enumerate(steps) if _has(step, ("FREQUENCY",))]
    steps = steps[: with_modes[0] + 1 if with_modes else 1]
    is_perturbation = bool(with_modes) and "PERTURBATION" in steps[-1][0].parameters
    # In CalculiX it is the frequency step that asks for a preload, and in Abaqus a step before it.
    asks_for_preload = is_perturbation if is_native else any(is_nonlinear(step[0]) for step in steps[:-1])
    if asks_for_preload and any(is_loading(step) for step in steps[:-1]):
        preload = [keyword for step in steps[:-1] for keyword in step]
        return Outline(model, preload, _lasting(steps[-1:]), True, steps)
    return Outline(model, [], _lasting(steps), is_perturbation, steps)


def is_nonlinear(step: Keyword) -> bool:
    """Whether a *STEP turns geometric nonlinearity on."""
    return "NLGEOM" in step.parameters and option(step, "NLGEOM") != "NO"


def is_loading(step: Sequence[Keyword]) -> bool:
    """Whether a step can leave the structure under stress."""
    return _has(step, _LOADING)


def is_output(keyword: Keyword) -> bool:
    """Whether it is a title or a request for output."""
    if keyword.name == "RESTART":
        return "READ" not in keyword.parameters
    return keyword.name in _WITHOUT_EFFECT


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
    return bool(supports) and option(supports[0], "OP") == "NEW"


def held_nodes(
    kept: Outline, scope: Scope, node_sets: Mapping[str, np.ndarray], dofs: Collection[int], faults: list[str]
) -> np.ndarray:
    """The nodes with a support on any of those DOFs in the frequency step."""
    steps = [kept.model]
    for keyword in kept.preload:
        if keyword.name == "STEP":
            steps.append([])
        steps[-1].append(keyword)
    held = {"": np.empty(0, np.int64)}
    for keyword in _lasting([*steps, kept.conditions]):
        for line in keyword.data if keyword.name == "BOUNDARY" else ():
            if not set(dofs).isdisjoint(_held_dofs(line, faults)):
                held[name_of(cells(line)[0])] = named_nodes(line, scope, node_sets, faults)
    return np.unique(np.concatenate(list(held.values())))


def _held_dofs(line: DataLine, faults: list[str]) -> Sequence[int]:
    first, last = [*cells(line), "", ""][1:3]
    if first.upper() in NAMED_SUPPORTS:
        return NAMED_SUPPORTS[first.upper()]
    if not is_whole(first) or not is_whole(last or first):
        faults.append(
            f"{place(line)}: expected a DOF's number, not {shown(last if is_whole(first) else first)}; write "
            "the first and the last DOF, such as 1, 6"
        )
        return ()
    return range(int(first), min(int(last or first), 6) + 1)
