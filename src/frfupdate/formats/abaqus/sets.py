"""A deck's sets of nodes, or of elements."""

from collections.abc import Mapping, Sequence

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import cells, place, required, whole
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.common.text import shown

MAX_GENERATED = 10_000_000  # nodes, or elements: twice those of the largest deck that is read
# Of nodes, or of elements: twenty sets of a whole mesh of five million nodes.
MAX_SET_MEMBERS = 100_000_000


class Sets:
    """Those of one `kind`, NSET or ELSET. `known` are the ascending numbers of all nodes or elements."""

    def __init__(self, kind: str, known: np.ndarray) -> None:
        self.faults: list[str] = []  # names that are no earlier set's, each as a message
        self._kind = kind
        self._known = known
        self._pieces: dict[str, list[np.ndarray]] = {}
        self._count = 0

    def read(self, scope: Scope, defined: Sequence[tuple[Keyword, np.ndarray]]) -> None:
        """Add a scope's.

        `defined` has the numbers under each of its keywords that may name a set for them.
        """
        for keyword, numbers in defined:
            if keyword.parameters.get(self._kind):
                self._pieces.setdefault(scope.set_name(required(keyword, self._kind)), []).append(numbers)
        cards = [keyword for keyword in scope.keywords if keyword.name == self._kind]
        # The pieces are views, so that all ranges are counted before any takes memory.
        ranges = [
            self._ranges(card, scope.within(card)) if "GENERATE" in card.parameters else [] for card in cards
        ]
        for card, of_card in zip(cards, ranges, strict=True):
            self._add_to_count(card, [within for within, _, _ in of_card])
        for card, of_card in zip(cards, ranges, strict=True):
            members = [within[(within - start) % step == 0] for within, start, step in of_card]
            if "GENERATE" not in card.parameters:
                members = self._listed(card, scope.within(card))
                self._add_to_count(card, members)
            joined = np.unique(np.concatenate([self._known[:0], *members]))
            self._pieces.setdefault(scope.set_name(required(card, self._kind)), []).append(joined)

    def members(self) -> dict[str, np.ndarray]:
        """The ascending numbers in each set, as far as they are known."""
        sets = {name: np.unique(np.concatenate(arrays)) for name, arrays in self._pieces.items()}
        return {name: members[_are_among(members, self._known)] for name, members in sets.items()}

    def _add_to_count(self, keyword: Keyword, members: Sequence[np.ndarray]) -> None:
        self._count += sum(map(len, members))
        if self._count > MAX_SET_MEMBERS:
            raise InputError(
                f"{keyword.place}: the sets pass the limit of {MAX_SET_MEMBERS:,} members in all; remove some"
            )

    def _ranges(self, keyword: Keyword, scope: Scope) -> list[tuple[np.ndarray, int, int]]:
        """For each line of a generated set, the known numbers in its range, its start and its step."""
        ranges = []
        for line in keyword.data:
            first, last, step = [*cells(line), "", ""][:3]
            start, end = (scope.offset + whole(text, line) for text in (first, last or first))
            within = self._known[
                np.searchsorted(self._known, start) : np.searchsorted(self._known, end, "right")
            ]
            ranges.append((within, start, whole(step or "1", line) or 1))
        return ranges

    def _listed(self, keyword: Keyword, scope: Scope) -> list[np.ndarray]:
        numbers = []
        names = set()
        for line in keyword.data:
            for text in filter(None, cells(line)):
                if (number := scope.number(text)) is not None:
                    numbers.append(number)
                elif name := scope.known_set(text, self._pieces):
                    names.add(name)
                else:
                    self.faults.append(
                        f"{place(line)}: {shown(text)} is no number and no earlier set; correct it"
                    )
        return [np.array(numbers, np.int64), *(piece for name in names for piece in self._pieces[name])]


def _are_among(numbers: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    return np.searchsorted(ascending, numbers, "right") > np.searchsorted(ascending, numbers, "left")


def named_nodes(
    line: DataLine, scope: Scope, node_sets: Mapping[str, np.ndarray], faults: list[str]
) -> np.ndarray:
    """The node or the set with which a data line starts. An unknown name adds to `faults`."""
    text = cells(line)[0]
    if (number := scope.number(text)) is not None:
        return np.array([number])
    if name := scope.known_set(text, node_sets):
        return node_sets[name]
    faults.append(f"{place(line)}: {shown(text)} is no node and no set of nodes; correct it")
    return np.empty(0, np.int64)
