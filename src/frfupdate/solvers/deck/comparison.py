"""`model.results`: the solver that is used here must find the modes that the deck's own solver found."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from frfupdate.core.frf import TRANSLATIONS
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import Notes
from frfupdate.core.parameters import ParameterSpace
from frfupdate.errors import InputError
from frfupdate.formats.result_files import read_results
from frfupdate.models.rigid_modes import count_rigid, harmless_hz
from frfupdate.solvers.deck.routes import modes_in_band
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.solvers.deck.solver import DeckSolver

# A modulus absorbs twice the error of a frequency, so more than this would rival its interval.
MOST_DIFFERENCE = 0.01
LEAST_MAC = 0.98
_MOST_LISTED = 5
_STILL = 1e-6  # of the largest shape: a beam's twist moves none of its nodes


def compare_with_results(solver: DeckSolver, space: ParameterSpace, model: DeckModel, folder: Path) -> Notes:
    """Raise an InputError unless they agree in the band."""
    assert model.results is not None
    deck = solver.model.deck
    stored = read_results(folder / model.results, model.case, deck)
    ours = modes_in_band(solver, space, None)
    theirs = stored.at(solver.nodes, TRANSLATIONS).by_magnitude().in_si(solver.model.units)
    theirs = theirs.where(
        np.arange(count_rigid(theirs.natural_hz, harmless_hz(solver.band_hz[0])), len(theirs.natural_hz))
    )
    rows = {dof: row for row, dof in enumerate(ours.dofs)}
    ours = ModeSet(ours.natural_hz, theirs.dofs, ours.shapes[[rows[dof] for dof in theirs.dofs]])
    ours = ours.where(ours.natural_hz > 0)
    if len(stored.nodes) and not theirs.dofs:
        raise InputError(
            f"model.results: {model.results} has none of the deck's nodes; give this deck's results"
        )

    low, high = solver.band_hz
    low = low if low < high else 0.0  # a table of modes has one line, at the top
    in_band = (theirs.natural_hz >= low) & (theirs.natural_hz <= high)
    if not in_band.any():
        raise InputError(
            f"model.results: {model.results} has no mode from {low:.4g} to {high:.4g} Hz; check "
            "model.units, or solve for the modes of the band"
        )
    differences, macs = np.transpose(
        [_agreement(theirs, mode, ours) for mode in np.flatnonzero(in_band).tolist()]
    )
    faults = [*_faults(theirs.natural_hz[in_band], differences, macs), *_extra_modes(theirs, ours, low, high)]
    used = dict(solver.notes.method).popitem()[1].partition(",")[0]
    if faults:
        remedy = (
            "They may be of another deck, or of another subcase or step; solve this deck again"
            if model.solver
            else f"It cannot stand in for this deck. Say `solver: [{deck.owner.lower()}]` under `model`, or "
            f"`solver: manual` if {deck.owner} is on another machine"
        )
        listed = "".join(f"\n  - {fault}" for fault in faults[:_MOST_LISTED])
        raise InputError(
            f"model.results: {used} does not find the modes of {model.results}:{listed}\n{remedy}."
        )
    shapes = f", with a MAC of at least {macs.min():.3f}" if theirs.dofs else "; they have no shapes"
    text = (
        f"The {len(macs)} modes in the band that {stored.program} found agree to "
        f"{100 * np.abs(differences).max():.2g} %{shapes}"
    )
    return Notes(method=[("The deck's own results", text)])


def _agreement(theirs: ModeSet, mode: int, ours: ModeSet) -> tuple[float, float]:
    """The relative difference of a mode's frequency from that of its partner, and the MAC.

    Modes that are close may come as any mixture, so the MAC is with the span of all within the tolerance.
    """
    differences = ours.natural_hz / theirs.natural_hz[mode] - 1
    shape = theirs.shapes[:, mode]
    if not np.linalg.norm(shape) > _STILL * np.linalg.norm(theirs.shapes, axis=0).max():
        return differences[np.abs(differences).argmin()], 1.0
    macs = (shape @ ours.shapes) ** 2 / (shape @ shape) / np.maximum((ours.shapes**2).sum(axis=0), 1e-300)
    is_close = np.abs(differences) <= MOST_DIFFERENCE
    span = ours.shapes[:, is_close]
    in_span = span @ np.linalg.lstsq(span, shape, rcond=_STILL)[0]
    if (mac := (in_span @ in_span) / (shape @ shape)) >= macs.max() - 1e-9 and is_close.any():
        return differences[is_close][macs[is_close].argmax()], mac
    return differences[macs.argmax()], macs.max()


def _faults(natural_hz: np.ndarray, differences: np.ndarray, macs: np.ndarray) -> Iterator[str]:
    for hz, difference, mac in zip(natural_hz, differences, macs, strict=True):
        if abs(difference) > MOST_DIFFERENCE:
            ours_hz = hz * (1 + difference)
            yield f"the mode at {hz:.5g} Hz comes out at {ours_hz:.5g} Hz, {100 * difference:+.1f} %"
        elif mac < LEAST_MAC:
            yield f"the mode at {hz:.5g} Hz comes out in another shape, with a MAC of {mac:.3f}"


def _extra_modes(theirs: ModeSet, ours: ModeSet, low: float, high: float) -> Iterator[str]:
    """Ours in the part of the band that the results cover."""
    low, high = max(low, theirs.natural_hz.min()), min(high, theirs.natural_hz.max())
    for hz in ours.natural_hz[(ours.natural_hz >= low) & (ours.natural_hz <= high)]:
        if np.abs(hz / theirs.natural_hz - 1).min() > MOST_DIFFERENCE:
            yield f"the results have no mode near {hz:.5g} Hz"
