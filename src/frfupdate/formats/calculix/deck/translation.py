"""The cards of an Abaqus deck, rewritten where CalculiX needs other words for the same meaning.

This is the last step in writing a job, after values have changed. A card that needs nothing stays as it is.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from frfupdate.formats.abaqus.fields import (
    Field,
    cells,
    field_count,
    is_whole,
    name_of,
    option,
    with_field,
    with_parameter,
    written,
)
from frfupdate.formats.abaqus.keywords import DataLine, Keyword, parse_keyword
from frfupdate.formats.abaqus.model import Model
from frfupdate.formats.abaqus.sections import NAMED_OFFSETS
from frfupdate.formats.abaqus.steps import NAMED_SUPPORTS, Outline
from frfupdate.formats.calculix.deck.accepted import has_no_effect
from frfupdate.formats.calculix.deck.locking import has_curved_beams
from frfupdate.formats.calculix.deck.refusals import CALCULIX_KEYWORDS
from frfupdate.formats.calculix.deck.surfaces import SHELL_FACES, SOLID_FACES, face_label, members

# A card without effect stays in the job if CalculiX reads it, which it does not with other parameters.
_READ_PARAMETERS = {"NAME", "TYPE", "ALPHA", "BETA", "STRUCTURAL", "ZERO", "ABSOLUTEZERO", "STEFANBOLTZMANN"}
_READ_DIFFERENTLY = ("FRICTION", "SURFACEBEHAVIOR", "SURFACEINTERACTION", "TEMPERATURE")


class Translation:
    """For one deck."""

    def __init__(self, kept: Outline, model: Model) -> None:
        self._node_sets = model.node_sets
        # Abaqus's B32 has reduced integration. CalculiX's has not, so it takes no pipe and locks if curved.
        has_pipes = any(option(each, "SECTION") == "PIPE" for each in kept.model)
        self._reduces_beams = has_pipes or has_curved_beams(model.mesh)
        # Each gets a card and its lines, and gives the lines to run.
        self._rewrites: dict[str, Callable[[Keyword, list[str]], list[str]]] = {
            "BEAMSECTION": _beam_section,
            "BOUNDARY": _boundary,
            "COUPLING": self._rigid_link,
            "ELASTIC": _elastic,
            "EQUATION": self._equation,
            "KINEMATIC": _kinematic,
            "ORIENTATION": _orientation,
            "RIGIDBODY": self._rigid_link,
            "SHELLSECTION": _shell_section,
            "SPRING": _spring,
            "SURFACE": _surface,
            "TIE": _tie,
        }

    def lines(self, lines: Sequence[str], is_preloaded: bool) -> list[str]:
        """Whole cards for CalculiX. `is_preloaded` says whether they take part in a preload."""
        translated = []
        for texts in _cards(lines):
            card = parse_keyword(texts[0].lstrip()[1:], Path(), 0)
            if has_no_effect(card, is_preloaded) and not _is_read(card):
                continue
            if card.name == "ELEMENT" and self._reduces_beams and option(card, "TYPE") == "B32":
                texts[0] = with_parameter(texts[0], "TYPE", "B32R")
            if card.name in self._rewrites:
                card.data = [DataLine(Path(), 0, text) for text in texts[1:]]
                texts = self._rewrites[card.name](card, texts)
            translated += texts
        return translated

    def _number(self, text: str) -> str:
        return str(members(text, self._node_sets)[0])

    def _rigid_link(self, card: Keyword, texts: list[str]) -> list[str]:
        head = texts[0]
        if "REFNODE" in card.parameters and not is_whole(option(card, "REFNODE")):
            head = with_parameter(head, "REFNODE", self._number(option(card, "REFNODE")))
        items = [item.partition("=") for item in head.split(",")]
        # The nodes of solids have no rotations, so a pinned one is a tied one.
        renamed = [("NSET" if name_of(key) in ("PINNSET", "TIENSET") else key, *rest) for key, *rest in items]
        return [",".join(map("".join, renamed))]

    def _equation(self, card: Keyword, texts: list[str]) -> list[str]:
        for row, line in enumerate(card.data, 1):
            for column, text in enumerate(cells(line) if field_count(line) > 1 else ()):
                if column % 3 == 0 and not is_whole(text):
                    texts[row] = with_field(texts[row], column, self._number(text))
        return texts


def _cards(lines: Sequence[str]) -> Iterator[list[str]]:
    """Each keyword line with its data. A comment, which always precedes a keyword, stands alone."""
    starts = [index for index, text in enumerate(lines) if text.lstrip().startswith("*")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield list(lines[start:end])


def _is_read(card: Keyword) -> bool:
    if card.name == "INITIALCONDITIONS":
        return card.parameters.keys() == {"TYPE"} and option(card, "TYPE") == "TEMPERATURE"
    is_known = card.name in CALCULIX_KEYWORDS and card.name not in _READ_DIFFERENTLY
    return card.name == "AMPLITUDE" or (is_known and card.parameters.keys() <= _READ_PARAMETERS)


def _numbers(values: Sequence[float] | np.ndarray) -> str:
    return ", ".join(map(written, values))


def _beam_section(card: Keyword, texts: list[str]) -> list[str]:
    if option(card, "SECTION") == "CIRC":
        texts[1] = _numbers([2 * Field(card.data[0], 0).value] * 2)
    return texts


def _shell_section(card: Keyword, texts: list[str]) -> list[str]:
    if option(card, "OFFSET") in NAMED_OFFSETS:
        texts[0] = with_parameter(texts[0], "OFFSET", NAMED_OFFSETS[option(card, "OFFSET")])
    return texts


def _spring(card: Keyword, texts: list[str]) -> list[str]:
    if "." not in cells(card.data[-1])[0]:  # CalculiX would take the stiffness for a DOF
        texts[-1] = with_field(texts[-1], 0, written(Field(card.data[-1], 0).value))
    return texts


def _elastic(card: Keyword, texts: list[str]) -> list[str]:
    if option(card, "TYPE") != "LAMINA":
        return texts
    # Without Poisson's ratios across the thickness, the modulus there has no effect in the plane.
    e1, e2, poisson, g12, g13, g23 = (Field(card.data[0], column).value for column in range(6))
    return [
        "*ELASTIC, TYPE=ENGINEERING CONSTANTS",
        _numbers([e1, e2, e2, poisson, 0, 0, g12, g13]),
        written(g23),
    ]


def _orientation(card: Keyword, texts: list[str]) -> list[str]:
    if option(card, "SYSTEM") == "CYLINDRICAL" or not card.data:
        return texts[:2]
    points = np.reshape([Field(card.data[0], column).value for column in range(9)], (3, 3))
    if points[2].any():
        texts[1] = _numbers((points[:2] - points[2]).ravel())
    if len(card.data) > 1 and not cells(card.data[1])[0]:
        texts[2] = with_field(texts[2], 0, "1")  # Abaqus's default axis of rotation
    return texts


def _boundary(card: Keyword, texts: list[str]) -> list[str]:
    lines = texts[:1]
    for line in card.data:
        nodes, kind = [*cells(line), ""][:2]
        lines += [f"{nodes}, {dof}" for dof in NAMED_SUPPORTS.get(kind.upper(), ())] or [line.text]
    return lines


def _kinematic(card: Keyword, texts: list[str]) -> list[str]:
    lines = texts[:1]
    for line in card.data:
        first, last = [*cells(line), ""][:2]
        if not first:
            lines.append("1, 3")
        elif first not in ("4", "5", "6"):
            lines.append(f"{first}, 3" if last in ("4", "5", "6") else line.text)
    return lines if card.data else [*lines, "1, 3"]


def _surface(card: Keyword, texts: list[str]) -> list[str]:
    if option(card, "TYPE") == "NODE":
        # A node's area matters only to contact.
        return [texts[0], *(cells(line)[0] if field_count(line) > 1 else line.text for line in card.data)]
    # A surface with other faces serves only loads or output, since a tie or coupling of it is refused.
    is_read = all(face_label(cells(line)) in SOLID_FACES | SHELL_FACES for line in card.data)
    return texts if is_read else []


def _tie(card: Keyword, texts: list[str]) -> list[str]:
    """CalculiX reads one pair of surfaces under each *TIE."""
    lines = texts[:2]
    for number, text in enumerate(texts[2:], 2):
        lines += [with_parameter(texts[0], "NAME", f"{number}_{option(card, 'NAME')}"), text]
    return lines
