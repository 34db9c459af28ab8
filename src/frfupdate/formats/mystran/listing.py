"""MYSTRAN's JOB.F06: its printed matrices, its errors and its warnings."""

import re
from pathlib import Path

import numpy as np
from scipy import sparse

from frfupdate.errors import InputError
from frfupdate.formats.common.text import read_text
from frfupdate.formats.mystran.accepted import PARAMETERS
from frfupdate.formats.mystran.refusals import is_harmless_parameter
from frfupdate.formats.nastran.deck.fields import LARGEST_NUMBER

COMPONENTS = 6
_TERM = re.compile(r"^ +\d+ +(\d+)-(\d) +(\d+)-(\d) +(\S+)", re.MULTILINE)
_AFTER_TERMS = re.compile(r"MATRIX [KM]|>> LINK")
_WARNING = re.compile(r"\*WARNING *: *(.*(?:\n {10,}\S.*)?)")
# About the eigensolver and the output that our jobs ask for, or about input that has no effect on modes.
_HARMLESS = re.compile(
    r"EIGENVALUES|EIGR/EIGRL|L-SET MASS MATRIX|OFF-DIAGONAL GENERALIZED MASS|SHOULD BE BLANK AND ARE IGNORED"
)
_UNKNOWN_PARAMETER = re.compile(r"PARAMETER NAMED (\w+)")
_SKIPPED = re.compile(r"^(?:ECHO: loadb)? *(\w+).*\n.*PRIOR ENTRY NOT PROCESSED", re.MULTILINE)
_END = "MYSTRAN END"
_LONGEST_COMPLAINT = 300
_HINTS = {
    "7121": "the materials may lack a density, or the model has too few masses for so many modes",
    "989": "some motion has neither stiffness nor mass, such as the twist of a free, straight line of CBARs, "
    "or the turning about a flat shell's normal of an RBE2 that holds only one of its grids",
}


def read_matrices(path: Path) -> tuple[np.ndarray, sparse.csr_array, sparse.csr_array]:
    """Each equation's key, which is 6 times its grid plus its component from 0; the stiffness; the mass."""
    text = read_text(path)
    terms = [_terms(path, text, title) for title in ("STIFFNESS MATRIX KLL", "MASS MATRIX MLL")]
    keys = np.unique(np.concatenate([rows for rows, _, _ in terms]))
    if not all(np.isin(columns, keys).all() for _, columns, _ in terms):
        raise InputError(f"{path}: lacks some rows of its matrices; run MYSTRAN again")
    shape = (len(keys), len(keys))
    stiffness, mass = (
        sparse.csr_array((values, (np.searchsorted(keys, rows), np.searchsorted(keys, columns))), shape=shape)
        for rows, columns, values in terms
    )
    # Rigid elements leave the two triangles unequal by round-off.
    return keys, (stiffness + stiffness.T) / 2, (mass + mass.T) / 2


def _terms(path: Path, text: str, title: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start = text.find(f"{title} (with PARAM SPARSTOR = NONSYM)")
    end = _AFTER_TERMS.search(text, start + len(title))
    if start < 0 or end is None:
        raise InputError(f"{path}: lacks some or all of its {title}; run MYSTRAN again")
    rows = (list(map(float, term.groups())) for term in _TERM.finditer(text, start, end.start()))
    try:
        table: np.ndarray = np.fromiter(rows, np.dtype((float, 5)))
    except ValueError:
        table = np.full((1, 5), np.nan)
    if not (np.abs(table) <= [LARGEST_NUMBER, COMPONENTS, LARGEST_NUMBER, COMPONENTS, 1e300]).all():
        raise InputError(f"{path}: its {title} has a term that is no number; run MYSTRAN again")
    keys = (COMPONENTS * table[:, [0, 2]] + table[:, [1, 3]] - 1).astype(np.int64)
    return keys[:, 0], keys[:, 1], table[:, 4]


def warnings(path: Path) -> list[str]:
    """The first of each kind. MYSTRAN writes them to JOB.ERR, and by default not to its listing."""
    errors = path.with_suffix(".ERR")
    kinds: dict[str, str] = {}
    for warning in _WARNING.findall(read_text(errors)) if errors.is_file() else []:
        words = " ".join(warning.split())
        name = unknown[1] if (unknown := _UNKNOWN_PARAMETER.search(words)) else ""
        if not (_HARMLESS.search(words) or name in PARAMETERS or is_harmless_parameter(name)):
            kinds.setdefault(re.sub(r"\S*\d\S*| ", "", words), words[:_LONGEST_COMPLAINT])
    return list(kinds.values())


def complaint(error: str | None, path: Path, log: str) -> str | None:
    """Its first `error` with a hint, or any other sign that the modes are not those of the deck."""
    if error:
        hint = _HINTS.get("".join(error.split()[1:2]).rstrip(":"))
        return error + (f" ({hint})" if hint else "")
    texts = [read_text(file) if file.is_file() else "" for file in (path, path.with_suffix(".ERR"))]
    if skipped := _SKIPPED.search("".join(texts)):
        return f"MYSTRAN does not know {skipped[1]:.16}, and would solve the model without it"
    if texts[0] and _END not in texts[0]:
        return "MYSTRAN stopped early: " + " ".join(log.split())[-_LONGEST_COMPLAINT:]
    return None
