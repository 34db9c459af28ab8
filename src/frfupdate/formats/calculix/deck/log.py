"""What CalculiX prints about a model: its errors, its warnings, and the nodes that it could not tie."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.formats.abaqus.deck import AbaqusDeck
from frfupdate.formats.abaqus.fields import cells, name_of, option, real
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.calculix.deck.accepted import TESTED_VERSIONS
from frfupdate.formats.calculix.deck.surfaces import SHELL_FACES, Surfaces
from frfupdate.formats.common.text import read_text

TOO_MANY_MODES = AbaqusDeck.too_many_modes
_UNKNOWN_KEYWORD = re.compile(r"\*WARNING reading the input (?:file|deck)\. Card image:\s+(\*.*)")
# A message runs on over indented lines.
_ERROR = re.compile(r"\*ERROR.*(?:\n {2,}(?!\*)\S.*){0,4}")
_WARNING = re.compile(r"\*WARNING.*(?:\n {2,}(?!\*)\S.*){0,5}")
_STEP = re.compile(r"^ STEP +\d+", re.MULTILINE)
_VERSION = re.compile(r"CalculiX Version (\d+\.\d+)")
# CalculiX then solves for complex modes, and reports no error.
_UNSYMMETRIC = "asymmetric stiffness"
_COMPLEX_TABLE = re.compile(r"MODE NO +FREQUENCY")
_FRICTION = (
    "*FRICTION in a contact makes the stiffness unsymmetric, and the modes complex; remove it, or use *TIE"
)
_LONGEST_MESSAGE = 300
_HARMLESS = re.compile(
    r"assigned to material (MASS|SPRING|DASHPOT)"  # of every such element
    r"|cannot be inter|reading (?!the input)[^:]*\. Card image|WarnNodeMiss"  # parts of other warnings
    r"|no tied constraint"  # of a tied node that is held anyway
    r"|no time increment"
)
_UNREAD = re.compile("parameter not recognized|reading the input file")
_NUMBER = re.compile(r"[-+]?\d[\d.]*(?:E[-+]?\d+)?")
# Other output may break into a message at any character, so only a number that is whole counts.
_REAL = r"(\d+\.\d+(?:E[-+]\d{3}| {5}))"
_UNTIED = re.compile(
    rf"generated for node +(\d+)\s+(?:opposite|master|no )(?:[^*]*?distance: +{_REAL}\s+tolerance: +{_REAL})?"
)
_DEPENDENT = re.compile(r"DOF +\d +of node +(\d+) +is not active")


class Tie(NamedTuple):
    """One pair of surfaces."""

    place: str
    tolerance: float  # 0 if the deck states none
    faces: list[np.ndarray]  # of the first surface, with a face's corner nodes in each row
    is_shell: bool


def read_ties(keywords: Sequence[Keyword], surfaces: Surfaces) -> list[Tie]:
    """Those of a deck."""
    ties = []
    for keyword in keywords:
        for line in keyword.data if keyword.name == "TIE" else ():
            tolerance = real(option(keyword, "POSITIONTOLERANCE"), DataLine(keyword.path, keyword.line, ""))
            name = name_of(cells(line)[0])
            is_shell = bool((surfaces.labels(name) or set()) & SHELL_FACES)
            ties.append(Tie(keyword.place, tolerance, surfaces.faces(name), is_shell))
    return ties


def error(log: str, listing: Path, is_native: bool) -> str | None:
    """Why the run failed, if it did. In a deck for Abaqus, what CalculiX skips is known not to matter."""
    if is_native and (unknown := _UNKNOWN_KEYWORD.search(log)):
        return f"CalculiX does not know {unknown[1].strip():.60}, and would solve the model without it"
    found = _ERROR.search(log)
    if found is None:
        # In a file, the lines of its C and its Fortran code come out of order, so the listing is read too.
        is_complex = _UNSYMMETRIC in log and listing.is_file() and _COMPLEX_TABLE.search(read_text(listing))
        return _FRICTION if _UNSYMMETRIC in _STEP.split(log)[-1] or is_complex else None
    if TOO_MANY_MODES in found[0]:
        return f"{TOO_MANY_MODES} (it finds at most one mode for every five DOFs; refine the mesh)"
    return " ".join(found[0].split())[:_LONGEST_MESSAGE]


def failed_tie(log: str, ties: Sequence[Tie], last_node: int) -> str | None:
    """Why a tie does not join what it would join in Abaqus, or joins nothing.

    Both programs leave a node free that lies beside the other surface, or beyond a stated tolerance. Their
    default tolerances differ, so a gap beyond CalculiX's leaves the result in doubt.
    """
    untied = _UNTIED.findall(log)
    gaps = {
        int(node): float(distance)
        for node, distance, tolerance in untied
        if distance and not any(math.isclose(float(tolerance), tie.tolerance, rel_tol=1e-6) for tie in ties)
    }
    # These are held, or follow another constraint, in all three directions.
    dependent = [int(node) for node, count in Counter(_DEPENDENT.findall(log)).items() if count >= 3]
    free = [int(node) for node, _, _ in untied]
    for tie in ties:
        # The log names a shell's nodes by new numbers, so there is no telling how much of it is tied.
        if tie.is_shell and max(free, default=0) > last_node:
            return (
                f"a *TIE of a shell, such as at {tie.place}, leaves nodes free; make the faces meet, with "
                "OFFSET if need be, and let the first surface hold only faces that lie on the second"
            )
    if gaps:
        return (
            f"a *TIE leaves {len(gaps)} nodes free, such as node {min(gaps)}, across gaps of "
            f"{min(gaps.values()):.3g} to {max(gaps.values()):.3g}, which Abaqus may close; give it a "
            "POSITION TOLERANCE that says which nodes to tie"
        )
    for tie in ties:
        lost = (
            np.isin(faces, free).any(axis=1) | np.isin(faces, dependent).all(axis=1) for faces in tie.faces
        )
        if (free or dependent) and all(each.all() for each in lost):
            return (
                f"the *TIE at {tie.place} ties no whole face of its first surface; raise its POSITION "
                "TOLERANCE, or put first the surface that is smaller, finer and free of other constraints"
            )
    return None


def model_warnings(log: str, is_native: bool) -> list[str]:
    """Each kind once. In a deck for Abaqus, what CalculiX skips is known not to matter."""
    kinds: dict[str, list[str]] = {}
    for found in _WARNING.findall(log):
        text = " ".join(found.split())
        if not _HARMLESS.search(text) and (is_native or not _UNREAD.search(text)):
            kinds.setdefault(_NUMBER.sub("", text), []).append(text[:_LONGEST_MESSAGE])
    warnings = [texts[0] + (f" ({len(texts):,} like it)" if texts[1:] else "") for texts in kinds.values()]
    version = _VERSION.search(log)
    if version and version[1] not in TESTED_VERSIONS and not is_native:
        warnings.append(
            f"CalculiX {version[1]} may read Abaqus's cards in another way than "
            f"{' and '.join(TESTED_VERSIONS)}, with which they were tested"
        )
    return warnings
