"""The test's modes beside the model's, as the page and the terminal list them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.results import Results
from frfupdate.report import configurations
from frfupdate.report.numbers import change, per_cent
from frfupdate.report.shape_errors import point_errors

_GOOD_MAC = 0.8
_GOOD_FREQUENCY = 0.01
_SAME_FREQUENCY = 5e-5  # half of the last digit of an error in per cent


class Partner(NamedTuple):
    """A measured mode's partner in one model. Without one, the number is None and the rest NaN."""

    number: int | None
    hz: float
    mac: float
    test_hz: float

    @property
    def error(self) -> float:
        return self.hz / self.test_hz - 1

    @property
    def error_text(self) -> str:
        return "unpaired" if self.number is None else change(self.hz, self.test_hz)

    @property
    def is_far(self) -> bool:
        return not abs(self.error) <= _GOOD_FREQUENCY

    @property
    def is_unlike(self) -> bool:
        return self.number is None or self.mac < _GOOD_MAC


@dataclass(frozen=True, eq=False)
class Pair:
    """A measured mode, and its partners."""

    id: str  # on the page
    configuration: str
    number: int
    title: str
    hz: float
    damping: float
    initial: Partner
    updated: Partner | None  # as tested; None after a check
    exported: Partner | None  # None unless the test's errors move some of this configuration's modes
    remark: str
    is_set_aside: bool
    errors: pd.Series  # by point, the worst first; empty without shapes

    @property
    def latest(self) -> Partner:
        return self.updated or self.initial

    def worst_points(self, count: int) -> str:
        return ", ".join(f"{point} ({per_cent(error)})" for point, error in self.errors[:count].items())


def pairs_of(results: Results) -> list[Pair]:
    """Those of all the configurations."""
    pairs: list[Pair] = []
    for name, table in configurations.each(results, results.pairs).items():
        shapes = configurations.rows_of(results.pair_shapes, name)
        errors = point_errors(shapes)
        if len(shapes):  # the MAC of a single DOF is always 1
            is_single = table["test_mode"].map(shapes["test_mode"].value_counts()) == 1
            table = table.assign(
                **{key: table[key].mask(is_single) for key in table if key.startswith("mac")}
            )
        is_moved = "exported_hz" in table and not np.allclose(
            table["exported_hz"], table["updated_hz"], rtol=_SAME_FREQUENCY, equal_nan=True
        )
        for row in table.to_dict("records"):
            pair = Pair(
                id=f"pair-{len(pairs) + 1}",
                configuration=name,
                number=row["test_mode"],
                title=configurations.label(results, f"mode {row['test_mode']}", name),
                hz=row["test_hz"],
                damping=row["test_damping"],
                initial=_partner(row, "mode_initial", "initial_hz", "mac_initial"),
                updated=_partner(row, "mode", "updated_hz", "mac") if "updated_hz" in row else None,
                exported=_partner(row, "mode_exported", "exported_hz", "mac_exported") if is_moved else None,
                remark=_remark(row),
                is_set_aside=row.get("stated", False) and pd.isna(row["mode_initial"]),
                errors=errors.get(row["test_mode"], pd.Series(dtype=float)),
            )
            pairs.append(pair)
    return pairs


def worst_pair(pairs: list[Pair]) -> Pair | None:
    """The one of the lowest MAC."""
    with_shapes = [pair for pair in pairs if np.isfinite(pair.latest.mac)]
    return min(with_shapes, key=lambda pair: pair.latest.mac, default=None)


def _partner(row: Mapping[Any, Any], mode: str, hz: str, mac: str) -> Partner:
    return Partner(None if pd.isna(row[mode]) else int(row[mode]), row[hz], row[mac], row["test_hz"])


def _remark(row: Mapping[Any, Any]) -> str:
    """What the study chose for a measured mode, and whether it is weak. Older tables lack these columns."""
    stated = "no partner, as stated" if pd.isna(row["mode_initial"]) else "paired as stated"
    words = {"test_added": "added", "test_weak": "weak", "stated": stated}
    return ", ".join(text for column, text in words.items() if row.get(column))
