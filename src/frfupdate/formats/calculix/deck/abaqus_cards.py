"""The cards of an Abaqus deck that are not in the table of accepted ones, and what to do about each."""

from collections.abc import Callable, Iterator

from frfupdate.formats.abaqus.fields import Field, cells, field_count, name_of, option, place, real
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.abaqus.sections import spring_dofs
from frfupdate.formats.abaqus.steps import Outline, is_loading
from frfupdate.formats.calculix.deck.accepted import LOAD_TYPES, Card, card_of, forms_of, has_no_effect
from frfupdate.formats.calculix.deck.refusals import native_obstacles, title, unusable
from frfupdate.formats.common.deck_obstacles import Obstacle
from frfupdate.formats.common.text import shown

_UNPROVEN = "CalculiX is not known to read it as Abaqus does"
_LIST = "docs/decks-abaqus.md"
_KINEMATIC = "use *COUPLING with *KINEMATIC, if a rigid link will do"
# By the start of what a message calls the obstacle.
_REMEDIES = {
    "*CONTACT": "contact plays no part in CalculiX's modes, even if it is tied; join the surfaces with *TIE",
    "*DISTRIBUTING": f"in CalculiX it spreads loads, but carries no mass, spring or support; {_KINEMATIC}",
    "*KINEMATICCOUPLING": f"CalculiX lacks it; {_KINEMATIC}",
    "*MPC": f"CalculiX reads these in another way; merge the nodes, use *EQUATION, or {_KINEMATIC}",
    "*BEAMGENERALSECTION": "CalculiX reads other values from it; use *BEAM SECTION, or shells",
    "*BEAMSECTION, SECTION=": "CalculiX gets only RECT, CIRC and PIPE right; model other shapes as shells",
    "*TRANSFORM, TYPE=S": "CalculiX has no spherical axes; give each node rectangular ones, with TYPE=R",
    "*ELEMENT, TYPE=S4R": "CalculiX's S4R is far too soft or too stiff in bending; use S4 or S8R",
    "*ELEMENT, TYPE=S3": "CalculiX's three-node shell is far too stiff in bending; use S6, S4 or S8R",
    "*ELEMENT, TYPE=B31R": "CalculiX's B31R is far too soft or too stiff in bending; use B31 or B32",
    "*ELEMENT, TYPE=C3D8R": "CalculiX controls its hourglass modes in another way than Abaqus; use C3D8I",
    "*ELEMENT, TYPE=T3D": "CalculiX's trusses have modes in bending; use SPRINGA and MASS, or beams",
}
# CalculiX cuts a long number short. The numbers of other cards are checked where the model is read.
_NUMERIC = ("ELASTIC", "DENSITY", "ORIENTATION", "TRANSFORM", "BEAMSECTION", "MASS", "SPRING")


def card_obstacles(kept: Outline) -> Iterator[Obstacle]:
    """Those that can be told from each card alone, up to the end of the step that has the modes."""
    *earlier, last = kept.steps or [[]]
    for keyword in [*kept.model, *(keyword for step in earlier for keyword in step)]:
        yield from _of_card(keyword, bool(kept.preload))
    for keyword in last:
        yield from _of_card(keyword, False)
    yield from _of_earlier_steps(earlier, kept)


def cautions(kept: Outline) -> list[str]:
    """The inaccuracies that remain in what the deck uses."""
    found: dict[str, None] = {}
    for keyword in kept.model:
        if (card := card_of(keyword)) and card.caution:
            found[f"{title(keyword, *card.selector)} {card.caution}"] = None
    return list(found)


def _of_card(keyword: Keyword, is_preloaded: bool) -> Iterator[Obstacle]:
    if has_no_effect(keyword, is_preloaded):
        return
    if obstacle := unusable(keyword):
        yield obstacle
        return
    card = card_of(keyword)
    if card is None:
        where = " under a preload" if has_no_effect(keyword, False) else ""
        yield _obstacle(
            keyword, title(keyword) + where, f"remove it, or say the same with the cards of {_LIST}"
        )
        return
    wrong_parameters = list(_of_parameters(keyword, card))
    yield from wrong_parameters
    if wrong_parameters:
        return
    yield from _of_layout(keyword, card)
    for line in keyword.data if keyword.name in _DATA_RULES else ():
        if fault := _DATA_RULES[keyword.name](keyword, line):
            yield Obstacle(f"{title(keyword)} {fault[0]}", fault[1], place(line), needs_native=True)
    if keyword.name == "BOUNDARY" and is_preloaded and "AMPLITUDE" in keyword.parameters:
        yield _obstacle(keyword, "*BOUNDARY, AMPLITUDE under a preload", "give the final displacement")


def _obstacle(keyword: Keyword, what: str, remedy: str) -> Obstacle:
    special = (text for start, text in _REMEDIES.items() if name_of(what).startswith(name_of(start)))
    runs_natively = next(native_obstacles(keyword), None) is None
    return Obstacle(what, next(special, f"{_UNPROVEN}; {remedy}"), keyword.place, needs_native=runs_natively)


def _of_parameters(keyword: Keyword, card: Card) -> Iterator[Obstacle]:
    for name in keyword.parameters:
        if name not in card.allowed:
            if name != "INSTANCE":  # the parts are reported once
                yield _obstacle(keyword, f"{title(keyword)} with {shown(name)}", "remove the parameter")
        elif (values := card.allowed[name]) is not None and option(keyword, name) not in values:
            choices = [value for form in forms_of(keyword.name) for value in form.allowed.get(name) or ()]
            yield _obstacle(keyword, title(keyword, name), f"use one of {', '.join(filter(None, choices))}")


def _of_layout(keyword: Keyword, card: Card) -> Iterator[Obstacle]:
    """CalculiX passes over further lines and fields, to which Abaqus gives a meaning."""
    what = title(keyword, *card.selector)
    if keyword.name != "STEP" and keyword.data and "=" in keyword.data[0].text:
        yield Obstacle(f"{what} over two lines", "CalculiX reads only the first; join them", keyword.place)
        return
    for index, line in enumerate(keyword.data):
        if index >= len(card.fields) and not card.repeats:
            if not line.text.strip(", \t"):
                continue
            remedy = f"{_UNPROVEN}; keep {len(card.fields)}, with the values for the test's temperature"
            yield Obstacle(f"{what} with more data lines", remedy, place(line), needs_native=True)
            return
        most = card.fields[min(index, len(card.fields) - 1)]
        if field_count(line) > most:
            remedy = f"the two programs differ in what they make of those after the first {most}; remove them"
            yield Obstacle(f"{what} with more fields", remedy, place(line), needs_native=True)
            return
        for text in cells(line) if keyword.name in _NUMERIC else ():
            real(text, line)


def _of_earlier_steps(steps: list[list[Keyword]], kept: Outline) -> Iterator[Obstacle]:
    for step in steps:
        head = step[0]
        names = {keyword.name for keyword in step}
        if "PERTURBATION" in head.parameters or "BUCKLE" in names:
            if kept.preload or "BOUNDARY" in names:
                remedy = "CalculiX would keep its supports or loads; move it after the frequency step"
                yield Obstacle("a perturbation step before the modes", remedy, head.place, needs_native=True)
        elif (
            is_loading(step) and kept.is_perturbation and not kept.preload and "NLGEOM" not in head.parameters
        ):
            remedy = (
                "its loads would stiffen the modes in CalculiX, but not in Abaqus; add NLGEOM=YES if they "
                "should, or NLGEOM=NO"
            )
            yield Obstacle("*STEP without NLGEOM before the modes", remedy, head.place, needs_native=True)


# What is wrong with a data line, and the remedy.
_Fault = tuple[str, str] | None


def _equation(keyword: Keyword, line: DataLine) -> _Fault:
    if {*cells(line)[1::3]} - {"1", "2", "3"}:
        return "on a rotation", "CalculiX does not join rotations; merge the nodes, or join pairs of them"
    return None


def _spring(keyword: Keyword, line: DataLine) -> _Fault:
    if line is not keyword.data[0] and not spring_dofs(keyword):
        return "with a table", f"{_UNPROVEN}; give one stiffness"
    return None


def _orientation(keyword: Keyword, line: DataLine) -> _Fault:
    if line is not keyword.data[0] and option(keyword, "SYSTEM") == "CYLINDRICAL" and Field(line, 1).value:
        return "that rotates cylindrical axes", "CalculiX cannot; use rectangular axes for each region"
    return None


def _beam(keyword: Keyword, line: DataLine) -> _Fault:
    if line is not keyword.data[0] and field_count(line) < 3:
        return "without a whole direction", "give the three components of the section's first axis"
    return None


def _ply(keyword: Keyword, line: DataLine) -> _Fault:
    orientation, first = ([*cells(each), "", "", ""][3] for each in (line, keyword.data[0]))
    if bool(orientation) != bool(first) or (orientation and orientation[0] in "+-.0123456789"):
        return "with a ply's angle, or none", "CalculiX needs the name of an *ORIENTATION for every ply"
    return None


def _force(keyword: Keyword, line: DataLine) -> _Fault:
    if {*cells(line)[1:2]} - {"1", "2", "3"}:
        return "with a moment under a preload", f"{_UNPROVEN}; use a pair of forces"
    return None


def _distributed_load(keyword: Keyword, line: DataLine) -> _Fault:
    if [*cells(line), ""][1].upper() not in LOAD_TYPES:
        return "of another type under a preload", f"{_UNPROVEN}; use *CLOAD, or {', '.join(LOAD_TYPES)}"
    return None


_DATA_RULES: dict[str, Callable[[Keyword, DataLine], _Fault]] = {
    "EQUATION": _equation,
    "SPRING": _spring,
    "ORIENTATION": _orientation,
    "BEAMSECTION": _beam,
    "SHELLSECTION": _ply,
    "CLOAD": _force,
    "DLOAD": _distributed_load,
}
