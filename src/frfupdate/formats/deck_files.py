"""A user's deck of either dialect, which its content tells."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.abaqus import keywords
from frfupdate.formats.abaqus.deck import AbaqusDeck
from frfupdate.formats.calculix.deck.deck import CalculixDeck
from frfupdate.formats.common.deck import Deck
from frfupdate.formats.common.includes import check_size
from frfupdate.formats.common.text import read_blocks
from frfupdate.formats.mystran.deck import MystranDeck
from frfupdate.formats.nastran import bulk_data
from frfupdate.formats.nastran.deck.deck import NastranDeck

_FREE_SOLVERS = {CalculixDeck: ("ccx", "calculix"), MystranDeck: ("mystran",)}
# The first line that only one of the dialects can have. In Nastran's large fields, a star starts a line too.
_TELLING_LINE = re.compile(
    r"^[ \t]*(?:(?P<keyword>\*(?:NODE|ELEMENT|INCLUDE|HEADING|MATERIAL|PART|STEP)\b)"
    r"|(?:CEND|BEGIN +BULK|GRID|INCLUDE)\b)",
    re.MULTILINE | re.IGNORECASE,
)


def read_deck(path: Path, solver: str | None = None) -> Deck:
    """The deck whose main file that is.

    `solver` holds, in lower case, the name of the program that it is for.

    Without one, CalculiX or MYSTRAN stands in for Abaqus or Nastran. The deck may then hold only what the
    free solver is known to get right.
    """
    free, owners = dialect_of(path)
    if free is CalculixDeck:
        check_size(path, lambda file: keywords.include_statements(file, path.parent))
    else:
        check_size(path, lambda file: bulk_data.include_statements(file, path))
    with _without_collecting():
        if solver is None or any(name in solver for name in _FREE_SOLVERS[free]):
            return free(path, is_native=solver is not None)
        return owners(path, solver)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A mesh is millions of small objects that all stay. Searching them for garbage doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def dialect_of(
    path: Path,
) -> tuple[type[CalculixDeck], type[AbaqusDeck]] | tuple[type[MystranDeck], type[NastranDeck]]:
    """The classes that read it: for its free solver, and for any other."""
    return (CalculixDeck, AbaqusDeck) if _has_keywords(path) else (MystranDeck, NastranDeck)


def deck_files(path: Path) -> list[Path]:
    """The main file and all that it includes, without reading the mesh."""
    dialect = keywords if _has_keywords(path) else bulk_data
    return [path, *dialect.included_files(path)]


def _has_keywords(path: Path) -> bool:
    for block in read_blocks(path):
        if line := _TELLING_LINE.search(block):
            return line["keyword"] is not None
    raise InputError(
        f"{path}: has neither *NODE nor GRID, nor does it include a file; give a deck of CalculiX or Abaqus "
        "keywords, or of Nastran bulk data"
    )
