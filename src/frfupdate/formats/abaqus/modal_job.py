"""The lines that turn a user's deck into a run of normal modes. All its other lines stay as they are.

The keywords are *FREQUENCY, *NODE PRINT, *NSET and *PREPRINT of the Abaqus Keywords Reference Guide.
"""

from collections.abc import Sequence

import numpy as np

from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import number_lines
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.steps import Outline, is_output
from frfupdate.formats.common.deck import STAMP
from frfupdate.formats.common.deck_sources import Edits, Sources

# Of the user's *FREQUENCY, these change the modes. The others choose a solver, a scaling, or further vectors.
_KEPT_PARAMETERS = {"ACOUSTICCOUPLING": "ACOUSTIC COUPLING", "PROPERTYEVALUATION": "PROPERTY EVALUATION"}


def modal_edits(
    keywords: Sequence[Keyword],
    kept: Outline,
    scopes: Sequence[Scope],
    sources: Sources,
    count: int,
    nodes: np.ndarray,
) -> tuple[Edits, list[str]]:
    """The edits of the deck's own lines, and the lines that go below it.

    The steps up to the first frequency step stay, since they may preload the structure. Without a frequency
    step, a new one takes the first step's supports.
    """
    own = next((each for step in kept.steps for each in step if each.name == "FREQUENCY"), None)
    stays = {id(each) for each in (*kept.model, *(each for step in kept.steps for each in step if own))}
    stays -= {id(each) for each in kept.steps[-1] if each.name == "ENDSTEP"} if own else set()
    dropped = [each for each in keywords if id(each) not in stays and not _is_idle(each)]
    edits: Edits = {place: [] for each in dropped for place in each.places}

    # With SIM=NO the step prints to the data file whatever Abaqus's version, and it takes either scaling.
    options = {"SIM": "NO", "NORMALIZATION": "MASS"}
    options |= {
        word: own.parameters[name]
        for name, word in _KEPT_PARAMETERS.items()
        if own and name in own.parameters
    }
    procedure = [
        ", ".join(["*FREQUENCY", *(f"{name}={value}" for name, value in options.items())]),
        str(count),
    ]
    below = [f"*NODE PRINT, NSET={STAMP}, GLOBAL=YES", "U", "*END STEP"]
    if own:
        edits |= {place: [] for place in own.places} | {own.head[0]: procedure}
    else:
        supports = [sources.line(*place) for each in kept.conditions for place in each.places]
        below = ["*STEP", *procedure, *supports, *below]

    end = next((each for each in keywords if each.name == "ENDASSEMBLY"), None)
    node_set = _node_set(scopes, nodes)
    if end is not None:
        # The printed numbers are Abaqus's own, and the model's printout says which node of which instance
        # each is.
        edits[end.head[0]] = [*node_set, sources.line(*end.head[0]), "*PREPRINT, MODEL=YES"]
    elif own:
        first_step = kept.steps[0][0].head[0]
        edits[first_step] = [*node_set, sources.line(*first_step)]
    else:
        below = node_set + below
    return edits, below


def _is_idle(keyword: Keyword) -> bool:
    """A title stays, and so does a bare *SYSTEM."""
    return keyword.name == "HEADING" or (keyword.name == "SYSTEM" and not is_output(keyword))


def _node_set(scopes: Sequence[Scope], nodes: np.ndarray) -> list[str]:
    lines = []
    ordered = sorted(scopes, key=lambda scope: scope.offset)
    starts = np.searchsorted(np.unique(nodes), [scope.offset for scope in ordered[1:]])
    for scope, own in zip(ordered, np.split(np.unique(nodes), starts), strict=True):
        name = scope.instance.parameters["NAME"] if scope.instance else ""
        instance = f', INSTANCE="{name}"' if " " in name else f", INSTANCE={name}" if name else ""
        if len(own):
            lines += [f"*NSET, NSET={STAMP}{instance}", *number_lines((own - scope.offset).tolist())]
    return lines
