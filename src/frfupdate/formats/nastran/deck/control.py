"""A deck's executive and case control, and where its bulk data starts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.common.deck_sources import Place
from frfupdate.formats.common.includes import MAX_NESTING, Include, is_file
from frfupdate.formats.common.text import read_blocks
from frfupdate.formats.nastran.bulk_data import Card, read_cards
from frfupdate.formats.nastran.deck.fields import number
from frfupdate.formats.nastran.deck.replication import written_out

_COMMAND = re.compile(r"([A-Z][A-Z0-9]*)\s*(?:\((.*?)\))?[\s=,]*(.*)")
_PLOTS = ("PLOT", "POST", "XY")  # after OUTPUT( and one of these, the commands of a plotter follow
_SET = re.compile(r"(\d{1,8})\s*=(.*)")
_SET_ITEM = re.compile(r"(\d{1,8})(?:\s+THRU\s+(\d{1,8}))?")
_FREE_TEXT = ("TITL", "SUBT", "LABE")
_GROUPS = ("SUBC", "SYM", "REPC")  # Nastran reads the first four letters of a command
_MODAL_METHODS = ("", "STRU", "BOTH", "COUP")  # the options of METHOD, but for that of the fluid


@dataclass
class Control:
    """Each statement is a card whose fields are its value and its options in brackets."""

    executive: list[Card] = field(default_factory=list)  # up to CEND
    common: list[Card] = field(default_factory=list)  # above the first subcase
    subcases: list[list[Card]] = field(default_factory=list)
    plots: list[Card] = field(default_factory=list)
    begin_bulk: Card | None = None
    partitions: list[Card] = field(default_factory=list)  # the BEGIN of each superelement's own bulk data

    @property
    def modal_subcase(self) -> list[Card]:
        """The first subcase with a METHOD that is not for buckling, or else the first that is no preload."""
        ours = [group for group in self.subcases if "BUCK" not in self.value("ANAL", group)]
        with_modes = [group for group in ours if any(map(_is_method, group))]
        preloaded = [group for group in ours if self.value("STAT", group)]
        return [*with_modes, *preloaded, *ours, *self.subcases, []][0]

    @property
    def in_force(self) -> list[Card]:
        """The statements of that subcase, after those that it inherits."""
        return self.common + self.modal_subcase

    @property
    def selected(self) -> dict[str, int]:
        """The sets of SPC and MPC."""
        return {each.name: number(each, 0) for each in self.in_force if each.name in ("SPC", "MPC")}

    @property
    def method(self) -> str:
        """The number of the EIGRL or EIGR, if there is one."""
        return ["", *(each.text(0) for each in self.in_force if _is_method(each))][-1]

    @property
    def has_temperature(self) -> bool:
        """Whether the materials are taken at a stated temperature."""
        stated = (each for each in self.in_force if each.name.startswith("TEMP"))
        return any(not each.text(1).startswith("LOAD") for each in stated)

    @property
    def parameters(self) -> list[Card]:
        """As cards of the bulk data."""
        cards = []
        for each in self.in_force:
            fields = re.split(r"[\s,]+", each.text(0))
            if each.name.startswith("AUTO"):
                cards.append(Card("PARAM", each.path, ["AUTOSPC", each.text(0)], each.lines))
            elif each.name == "PARAM":
                cards.append(Card("PARAM", each.path, fields, each.lines[:1] * len(fields)))
        return cards

    @property
    def sets(self) -> dict[int, list[range]]:
        """Those that list whole numbers and ranges."""
        sets = {}
        for definition in (_SET.match(each.text(0)) for each in self.in_force if each.name == "SET"):
            items = (
                [_SET_ITEM.fullmatch(item.strip()) for item in definition[2].split(",")] if definition else []
            )
            if definition and all(items):  # otherwise it has real numbers, ALL, EXCEPT or BY
                ranges = [range(int(item[1]), int(item[2] or item[1]) + 1) for item in items if item]
                sets[int(definition[1])] = ranges
        return sets

    def value(self, start: str, statements: Sequence[Card]) -> str:
        """Of the last of those statements whose name starts so."""
        return ["", *(each.text(0) for each in statements if each.name.startswith(start))][-1]


def places_of(statement: Card) -> list[Place]:
    """The lines of a statement or a card."""
    return [(statement.path, line) for line in dict.fromkeys(statement.lines)]


def _is_method(statement: Card) -> bool:
    return statement.name.startswith("METH") and statement.text(1)[:4] in _MODAL_METHODS


def read_sections(path: Path, includes: Sequence[Include]) -> tuple[Control, list[Card]]:
    """The control, which is empty for bare bulk data, and the cards of the main bulk data."""
    cards: list[Card] = []
    partitions: list[Card] = []
    has_begun = False
    # The executive control may include programs in DMAP, which only the solver's machine has.
    for card in read_cards(path, _line_of_cend(path)):
        if not card.name.startswith(("BEGIN", "ENDDATA")):
            if not partitions:
                cards.append(card)
        elif card.name.startswith("ENDDATA"):
            break
        elif has_begun:
            partitions.append(card)
        else:
            has_begun = True
            cards = []
    control = _control(list(_statements(path, includes))) if has_begun else Control()
    control.partitions = partitions
    return control, written_out(cards)


def _line_of_cend(path: Path) -> int:
    """In the main file, or else 1."""
    start = next(read_blocks(path), "")
    found = re.search(r"^[ \t]*CEND\b", start, re.MULTILINE | re.IGNORECASE)
    return 1 + start.count("\n", 0, found.start()) if found else 1


def _lines(path: Path, includes: Sequence[Include], depth: int = 0) -> Iterator[tuple[Path, int, str]]:
    """Every line in capitals and without its comment, with the includes followed."""
    if depth > MAX_NESTING:
        raise InputError(f"{path}: is included in a circle; remove one of the includes")
    own = {line: each for each in includes if each.path == path for line in each.lines}
    lines = (line for block in read_blocks(path) for line in block.removesuffix("\n").split("\n"))
    for count, line in enumerate(lines, 1):
        if count not in own or not is_file(own[count].target):
            yield path, count, line.partition("$")[0].strip().upper()
        elif count == own[count].lines[0]:
            yield from _lines(own[count].target, includes, depth + 1)


def _statements(main_file: Path, includes: Sequence[Include]) -> Iterator[Card]:
    """Those up to BEGIN BULK, which is the last. A line that ends in a comma continues."""
    text = ""
    lines = []
    for path, count, line in _lines(main_file, includes):
        if line.startswith("BEGIN"):
            yield Card("BEGIN", path, [line.removeprefix("BEGIN").strip()], [count])
            return
        text += line
        lines += [count] if line else []
        if text.endswith(",") and not text.startswith(_FREE_TEXT):
            continue
        if command := _COMMAND.match(text):
            yield Card(command[1], path, [command[3], (command[2] or "").strip()], lines)
        text = ""
        lines = []


def _control(statements: Sequence[Card]) -> Control:
    *statements, begin_bulk = statements
    names = [statement.name for statement in statements]
    start = names.index("CEND") + 1 if "CEND" in names else 0
    control = Control(statements[:start], begin_bulk=begin_bulk)
    group = control.common
    for statement in statements[start:]:
        if control.plots or (statement.name == "OUTPUT" and statement.text(1).startswith(_PLOTS)):
            group = control.plots
        elif statement.name[:4] in _GROUPS:
            group = []
            control.subcases.append(group)
        group.append(statement)
    return control
