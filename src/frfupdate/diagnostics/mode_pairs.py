"""The test's modes beside a model's: the pairs, their shapes, and the MAC of every two modes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.modes import ModeSet
from frfupdate.estimation.search.problem import Trial
from frfupdate.modal.identification import identify
from frfupdate.modal.pairing import Pairing, mac_matrix, pair_modes, visible_modes
from frfupdate.models.model import Response

_SHOWN_BEYOND = 1.25  # times the highest measured mode
# Each column's field of the identification, and its value for modes that a file gives.
_OF_IDENTIFIED = {
    "test_hz_std": ("natural_hz_std", np.nan),
    "test_damping_std": ("damping_std", np.nan),
    "test_share": ("share", np.nan),
    "test_weak": ("weak", False),
    "test_added": ("added", False),
}


class Comparison(NamedTuple):
    """One set of a test's modes, and a model's at the same DOFs as the test would have seen them."""

    measured: ModeSet
    model: ModeSet
    pairing: Pairing
    first_number: int  # of the measured modes, since a test may have several sets

    @property
    def model_numbers(self) -> np.ndarray:
        """Each of the model's modes by its number, which counts the elastic ones from 1."""
        return np.arange(len(self.model.natural_hz)) - self.model.rigid_modes + 1

    def name(self, position: int) -> str:
        """What to call a measured mode."""
        return f"test mode {self.first_number + position} at {self.measured.natural_hz[position]:.4g} Hz"


def compare_modes(trial: Trial) -> list[Comparison]:
    """For each set of the first test's modes."""
    comparisons = []
    first_number = 1
    for measured in trial.problem.tests[0].mode_sets:
        model = trial.as_tested[0].normal_modes(measured.dofs) or _modes_in_frfs(trial)
        comparisons.append(Comparison(measured, model, pair_modes(measured, model), first_number))
        first_number += len(measured.natural_hz)
    return comparisons


def as_exported(tested: Comparison, own: Response) -> Comparison:
    """The same measured modes beside the model's own. FRFs alone carry no masses, so they stay the same."""
    model = own.normal_modes(tested.measured.dofs)
    return (
        tested if model is None else tested._replace(model=model, pairing=pair_modes(tested.measured, model))
    )


def _modes_in_frfs(trial: Trial) -> ModeSet:
    """A solver that gives only FRFs has its modes identified, as the test's were."""
    computed = [values for block in trial.frfs for values in block]
    pairs = zip(trial.problem.tests[0].fitted_frfs, computed, strict=True)
    modes = identify([replace(frf, values=values * (frf.values != 0)) for frf, values in pairs]).modes
    return replace(modes, shapes=np.nan_to_num(modes.shapes))


def pairs_table(
    trial: Trial, comparisons: Mapping[str, Sequence[Comparison]], exported: Sequence[Comparison] | None
) -> pd.DataFrame:
    """One row for each measured mode. Each model is paired by itself, and `mode` is that of the last."""
    test = trial.problem.tests[0]
    natural_hz = np.concatenate([np.empty(0), *(modes.natural_hz for modes in test.mode_sets)])
    table = pd.DataFrame({"test_mode": np.arange(1, len(natural_hz) + 1), "test_hz": natural_hz})
    table["test_damping"] = np.concatenate([np.empty(0), *map(test.own_damping, test.mode_sets)])
    for column, (field, otherwise) in _OF_IDENTIFIED.items():
        values = np.full(len(table), otherwise)
        known = getattr(test.identified, field, [])
        values[: len(known)] = known
        table[column] = values
    first = len(table) - sum(len(modes.natural_hz) for modes in test.given_modes)
    for modes in test.given_modes:
        last = first + len(modes.natural_hz)
        if modes.deviations is not None:
            stds = np.column_stack([modes.natural_hz_std, modes.deviations.damping])
            table.loc[first : last - 1, ["test_hz_std", "test_damping_std"]] = stds
        first = last
    table["stated"] = np.concatenate([np.empty(0, bool), *(modes.is_stated for modes in test.mode_sets)])

    for name, sets in comparisons.items():
        numbers, model_hz, mac = _partners(sets, len(table))
        table["mode"] = pd.array(numbers, "Int64")
        if name == "initial":
            table["mode_initial"] = table["mode"]
        table[f"{name}_hz"] = model_hz
        table["mac_initial" if name == "initial" else "mac"] = mac
    if exported is not None:
        numbers, table["exported_hz"], table["mac_exported"] = _partners(exported, len(table))
        table["mode_exported"] = pd.array(numbers, "Int64")
    return table


def _partners(comparisons: Sequence[Comparison], count: int) -> np.ndarray:
    """The number, frequency and MAC of each measured mode's partner, shape (3, count); NaN without one."""
    partners = np.full((3, count), np.nan)
    for each in comparisons:
        pairing = each.pairing
        found = (each.model_numbers[pairing.model], each.model.natural_hz[pairing.model], pairing.mac)
        partners[:, each.first_number - 1 + pairing.test] = found
    return partners


def pair_shapes_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Each measured shape and its partner, at the DOFs where that mode was measured."""
    rows = []
    for each in comparisons:
        paired = each.model.shapes @ each.pairing.combination
        partners = dict(zip(each.pairing.test.tolist(), paired.T, strict=True))
        for position, shape in enumerate(each.measured.shapes.T):
            known = np.flatnonzero(np.isfinite(shape))
            test = _of_length_one(shape[known])
            model = _of_length_one(partners.get(position, np.full(len(shape), np.nan))[known])
            dofs = [str(each.measured.dofs[row]) for row in known]
            entries = zip(dofs, test, -model if test @ model < 0 else model, strict=True)
            rows += [(each.first_number + position, *entry) for entry in entries]
    return pd.DataFrame(rows, columns=["test_mode", "dof", "test_shape", "model_shape"])


def _of_length_one(shape: np.ndarray) -> np.ndarray:
    return shape / (np.linalg.norm(shape) or 1.0)


def macs_table(comparisons: Mapping[str, Sequence[Comparison]]) -> pd.DataFrame:
    """The MAC of each measured mode with each mode that a model shows at the sensors.

    A pair's entry is the pair's own MAC, which for repeated modes is that with their nearest mixture.
    """
    rows = []
    for name, sets in comparisons.items():
        for each in sets:
            if not each.measured.dofs:
                continue
            paired_hz = each.model.natural_hz[each.pairing.model]
            top_hz = max(_SHOWN_BEYOND * each.measured.natural_hz.max(), paired_hz.max(initial=0.0))
            shown = visible_modes(each.model, top_hz)
            macs = mac_matrix(each.measured.shapes, each.model.shapes)
            macs[each.pairing.test, each.pairing.model] = each.pairing.mac
            for (row, column), mac in np.ndenumerate(macs[:, shown]):
                mode = shown[column]
                rows.append(
                    (
                        name,
                        each.first_number + row,
                        each.model_numbers[mode],
                        each.model.natural_hz[mode],
                        mac,
                    )
                )
    return pd.DataFrame(rows, columns=["model", "test_mode", "mode", "frequency_hz", "mac"])
