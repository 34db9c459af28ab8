"""The lines that turn a user's deck into a run of normal modes. All its other lines stay as they are.

The statements are those of MSC Nastran's Quick Reference Guide: SOL 103; METHOD, SET and DISPLACEMENT under
Case Control Commands; EIGRL under Bulk Data Entries; and POST and OUGCORD under Parameters.
"""

import itertools
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from frfupdate.formats.common.deck import STAMP
from frfupdate.formats.common.deck_sources import Edits, Place, Sources
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.control import Control, places_of
from frfupdate.formats.nastran.deck.fields import card_lines

_LINE_WIDTH = 70  # the case control has 72 columns
# By their first four letters: titles, requests for output, and what only other analyses read.
_REPLACED = """
    ACCE AECO AERO AESY ANAL APRE CMET CSSC DESG DESO DESS DESV DISP DIVE DLOA DRSP DSAP ECHO EDE EKE ELFO
    ELST ELSU ESE FMET FORC FREQ GPFO GPKE GPST GROU GUST IC LABE MAXL MEFF MODE MONI MPCF NLPA NLST OFRE OLOA
    OMOD OTIM OUTP POST PRES RAND RCRO RESV SACC SDAM SDIS SPCF STRA STRE STRF SUBT SVEC SVEL TITL TRIM TSTE
    VECT VELO WEIG
""".split()  # noqa: SIM905
# POST=-1 writes the OP2 file. With OUGCORD=GLOBAL it has each grid's own axes, as the listing does.
_PARAMETERS = {"POST": "-1", "OUGCORD": "GLOBAL"}
_REPLACED_PARAMETERS = (*_PARAMETERS, "OUNIT2", "OUG", "RESVEC", "RESVINER")
# Of an EIGRL, after its number: the two bounds, the count, three options of the search, and the scaling.
_SEARCH_OPTIONS = slice(4, 7)


def displacement_set(number: int, nodes: np.ndarray) -> list[str]:
    """The case control's set of those grids."""
    grids = ", ".join(map(str, np.unique(nodes).tolist()))
    return textwrap.wrap(f"SET {number} = {grids}", _LINE_WIDTH, subsequent_indent=" ")


def modal_edits(
    control: Control,
    cards: Sequence[Card],
    selected: Mapping[str, int],
    sources: Sources,
    count: int,
    nodes: np.ndarray,
) -> tuple[list[str], Edits]:
    """The lines that go above the deck, and the edits of its own. `selected` has the sets of SPC and MPC.

    Of the subcases, the one with the modes stays, and any that STATSUB names as its preload.
    """
    chosen = control.modal_subcase
    preload = control.value("STAT", control.in_force)
    kept = [group for group in control.subcases if group is chosen or group[0].text(0) == preload]
    dropped = [each for group in control.subcases if not any(group is own for own in kept) for each in group]
    dropped += filter(_is_replaced, itertools.chain(control.common, *kept))
    dropped += [each for each in control.executive if _is_replaced_executive(each)]
    dropped += [card for card in cards if card.name == "PARAM" and card.text(0) in _REPLACED_PARAMETERS]
    edits: Edits = {place: [] for each in (*dropped, *control.plots) for place in places_of(each)}

    def insert(place: Place, before: Sequence[str] = (), after: Sequence[str] = ()) -> None:
        edits[place] = [*before, *edits.get(place, [sources.line(*place)]), *after]

    methods = {card.text(0): card for card in cards if card.name.startswith("EIG")}
    method = next(each for each in itertools.count(1) if str(each) not in methods)
    taken = {each.text(0).partition("=")[0].strip() for group in (control.common, *kept) for each in group}
    output_set = next(each for each in itertools.count(1) if str(each) not in taken)
    titles = [f"TITLE = {STAMP}", "ECHO = NONE"]
    requests = [f"METHOD = {method}", *displacement_set(output_set, nodes)]
    requests.append(f"DISPLACEMENT(PRINT,PLOT) = {output_set}")
    if not control.in_force:
        requests += [f"{kind} = {number}" for kind, number in selected.items()]
    bulk = _eigenvalue_card(method, count, methods.get(control.method))
    bulk += [f"PARAM,{name},{value}" for name, value in _PARAMETERS.items()]

    if control.begin_bulk is None:
        return ["SOL 103", "CEND", *titles, *requests, "BEGIN BULK", *bulk], edits
    (begin_bulk,) = places_of(control.begin_bulk)
    insert(begin_bulk, before=[] if chosen else requests, after=bulk)
    if chosen:
        insert(places_of(chosen[0])[-1], after=requests)
    if not control.executive:
        return ["SOL 103", "CEND", *titles], edits
    insert(places_of(control.executive[-1])[0], before=["SOL 103"], after=titles)
    return [], edits


def _is_replaced(statement: Card) -> bool:
    if statement.name == "PARAM":
        return statement.text(0).replace(",", " ").split()[0] in _REPLACED_PARAMETERS
    is_method = statement.name.startswith("METH") and not statement.text(1).startswith("FLUI")
    return is_method or statement.name[:4] in _REPLACED


def _is_replaced_executive(statement: Card) -> bool:
    """An ASSIGN of OUTPUT2 would give the results another name."""
    return statement.name == "SOL" or (statement.name == "ASSIGN" and statement.text(0).startswith("OUTPUT2"))


def _eigenvalue_card(number: int, count: int, own: Card | None) -> list[str]:
    """Lanczos without bounds, so that it finds rigid-body modes too.

    The user's options for the search stay.
    """
    fields: list[str | int] = [number, "", "", count, "", "", "", "MASS"]
    if own is not None and own.name == "EIGRL":
        fields[_SEARCH_OPTIONS] = [own.text(at) for at in range(len(fields))][_SEARCH_OPTIONS]
        # Nastran's further options divide a range of frequencies, and have words. MYSTRAN's are numbers.
        further = own.fields[len(fields) :]
        fields += further if further and further[0].isdecimal() else []
    return card_lines("EIGRL", fields)
