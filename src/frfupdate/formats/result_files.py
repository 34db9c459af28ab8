"""A solver's modes from a result file of any format, which its content tells."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.dat import is_abaqus_dat, read_abaqus_dat
from frfupdate.formats.ansys.model import is_rst, read_rst
from frfupdate.formats.calculix.modes import is_calculix_result, read_calculix_modes
from frfupdate.formats.common.deck import Deck
from frfupdate.formats.common.solver_modes import SolverModes
from frfupdate.formats.common.text import decode_lines, read_start
from frfupdate.formats.deck_files import deck_files, read_deck
from frfupdate.formats.nastran.f06 import eigenvalue_table, is_f06, program_of, read_f06
from frfupdate.formats.nastran.op2 import read_op2
from frfupdate.formats.nastran.op2_records import word_type
from frfupdate.formats.tables.solver_modes import read_mode_table

ResultFormat = Literal["op2", "f06", "rst", "abaqus", "calculix"]
_DECK_SUFFIXES: dict[ResultFormat, tuple[str, ...]] = {
    "op2": (".bdf", ".dat", ".nas"),
    "f06": (".bdf", ".dat", ".nas"),
    "abaqus": (".inp",),
    "calculix": (".inp",),
}
_ODB_START = b"HKSRD0"


def result_format(path: Path) -> ResultFormat | None:
    """None for any other file, such as a deck or a table."""
    start = read_start(path)
    if path.suffix.lower() == ".odb" or start.startswith(_ODB_START):
        script = Path(__file__).parent / "abaqus" / "odb_modes.py"
        raise InputError(
            f"{path}: only Abaqus can read it; write its modes with: abaqus python {script} {path}"
        )
    if word_type(start):
        return "op2"
    if is_rst(start):
        return "rst"
    text = decode_lines(start)
    if is_abaqus_dat(text):
        return "abaqus"
    if is_f06(text) or path.suffix.lower() == ".f06":
        return "f06"
    return "calculix" if is_calculix_result(path, text) else None


def beside(path: Path, suffixes: tuple[str, ...]) -> Path | None:
    """Another file of the same job, whatever the case of its name."""
    others = {each.name.lower(): each for each in sorted(path.parent.iterdir()) if each.name != path.name}
    named = (others.get(path.stem.lower() + suffix) for suffix in suffixes)
    return next((each for each in named if each and each.is_file()), None)


def deck_beside(path: Path) -> Path | None:
    """The deck of a result file, if it lies beside it under the same name."""
    kind = result_format(path)
    return beside(path, _DECK_SUFFIXES.get(kind, ())) if kind else None


def companions(path: Path) -> list[Path]:
    """The other files that reading these results may open."""
    listing = beside(path, (".f06",)) if result_format(path) == "op2" else None
    deck = deck_beside(path)
    return [*filter(None, [listing]), *_deck_files(deck)]


def _deck_files(deck: Path | None) -> list[Path]:
    with suppress(InputError):
        return deck_files(deck) if deck else []
    return []


def read_as_stored(
    path: Path, case: int | None = None, deck: Deck | None = None, with_mesh: bool = False
) -> SolverModes:
    """At unit modal mass, but perhaps in the nodes' own axes. `case` is a subcase or a step."""
    match result_format(path):
        case "op2":
            listing = beside(path, (".f06",)) or path.with_suffix(".f06")
            modes = read_op2(path, case, partial(eigenvalue_table, listing), with_mesh)
            return replace(modes, program=program_of(listing) or modes.program)
        case "f06":
            return read_f06(path, case)
        case "rst":
            return read_rst(path, case)
        case "abaqus":
            return read_abaqus_dat(path, case, deck is not None and deck.has_instances)
        case "calculix":
            return SolverModes.of("CalculiX", read_calculix_modes(path))
    return SolverModes.of("the program that wrote this table", read_mode_table(path))


def read_results(
    path: Path, case: int | None = None, deck: Deck | None = None, with_mesh: bool = False
) -> SolverModes:
    """In global axes.

    Where only the deck can tell the nodes' axes, and none is given, the one beside serves.
    """
    modes = read_as_stored(path, case, deck, with_mesh)
    if not modes.in_own_axes:
        return modes
    if deck is None and (found := deck_beside(path)):
        with suppress(InputError):  # it may be only the head of a deck, or another program's file
            deck = read_deck(found, "owner")
    if deck is not None:
        return modes.turned(*deck.local_axes())
    if result_format(path) == "abaqus":
        raise InputError(
            f"{path}: gives some nodes in the axes of a *TRANSFORM; keep its deck beside it, as "
            f"{path.stem}.inp, or add GLOBAL=YES to *NODE PRINT"
        )
    note = (
        f"{path.name} does not give its grids' axes, which are taken to be the basic ones. If any grid has "
        f"a CD, keep the deck beside it, as {path.stem}.bdf"
    )
    return replace(modes, in_own_axes=False, notes=(*modes.notes, note))
