"""A channel's curves, and how they are thinned for a screen without losing a peak."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from frfupdate.core.frf import decibels

# Phases gather at multiples of 90 degrees, so the axis wraps half way between two of them.
LOWEST_PHASE = -135
PHASE_WRAP = 270  # degrees: a larger step is a wrap, across which no line is drawn
# A step between lines is a gap if it is wide enough to see, and much wider than the steps around it.
_GAPS_PER_SPAN = 200
_GAP_RATIO = 2.5
_GAP_NEIGHBOURS = 8  # steps on either side
_MODELS = ("initial", "measured", "identified", "updated")  # in the order in which they are drawn


@dataclass(frozen=True, eq=False)
class Curves:
    """One channel: `values` holds "measured", "identified", "initial" and, after an update, "updated"."""

    frequency_hz: np.ndarray
    values: dict[str, np.ndarray]  # complex, or real for magnitudes that have no phase
    band: tuple[np.ndarray, ...] = ()  # if it has one: the lower and the upper edge, in dB
    coherence: np.ndarray | None = None

    @cached_property
    def gaps(self) -> np.ndarray:
        """For each step from a line to the next, whether lines are missing there."""
        steps = np.diff(self.frequency_hz)
        gaps = steps > np.ptp(self.frequency_hz) / _GAPS_PER_SPAN
        for step in np.flatnonzero(gaps):
            # Steps of zero come from repeated measurements of a channel.
            around = steps[max(step - _GAP_NEIGHBOURS, 0) : step + _GAP_NEIGHBOURS + 1]
            gaps[step] = steps[step] > _GAP_RATIO * np.median(around[around > 0])
        return gaps

    @property
    def runs(self) -> np.ndarray:
        """For each line, the number of gaps below it."""
        return np.append(0, np.cumsum(self.gaps))

    @property
    def has_phase(self) -> bool:
        return any(map(np.iscomplexobj, self.values.values()))


def level(values: np.ndarray) -> np.ndarray:
    """In dB. A value of exactly zero is a gap in the data, and becomes NaN."""
    return np.where(values != 0, decibels(values), np.nan)


def phase(values: np.ndarray) -> np.ndarray:
    """In degrees, from `LOWEST_PHASE` upwards."""
    return np.where(values != 0, (np.angle(values, deg=True) - LOWEST_PHASE) % 360 + LOWEST_PHASE, np.nan)


def split_curves(table: pd.DataFrame) -> dict[int, Curves]:
    """The rows of the result table `curves`, by channel number."""
    names = [name for name in _MODELS if f"{name}_real" in table]
    lines = table["frequency_hz"].to_numpy()
    values = {
        name: table[f"{name}_real"].to_numpy() + 1j * table[f"{name}_imag"].to_numpy() for name in names
    }
    optional = {key: table[key].to_numpy(float) for key in ("db_low", "db_high", "coherence") if key in table}
    channels = {}
    for channel, rows in table.groupby("channel").indices.items():
        has = {key: column[rows] for key, column in optional.items() if np.isfinite(column[rows]).any()}
        band = (has["db_low"], has["db_high"]) if "db_low" in has else ()
        own = {name: values[name][rows] for name in names}
        channels[channel] = Curves(lines[rows], own, band, has.get("coherence"))
    return channels


def frequency_span(lines: np.ndarray) -> tuple[float, float]:
    """The ends of a frequency axis, which lie apart even for a single line."""
    first = float(lines.min())
    last = float(lines.max())
    return (first, last) if last > first else (first - 1, last + 1)


def extremes(buckets: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The positions of the ends, and of the lowest and the highest point in each of the ascending buckets."""
    starts = np.flatnonzero(np.diff(buckets, prepend=buckets[0] - 1))
    sizes = np.diff(starts, append=len(y))
    kept = [np.array([0, len(y) - 1])]
    for extreme in np.minimum, np.maximum:
        reaching = np.flatnonzero(y == np.repeat(extreme.reduceat(y, starts), sizes))
        kept.append(reaching[np.searchsorted(reaching, starts)])
    return np.unique(np.concatenate(kept))


def thinned(curves: Curves, y: np.ndarray, columns: int, jump: float = np.inf) -> tuple[np.ndarray, ...]:
    """The frequencies and values of at most two points in each of so many columns.

    NaN stands at each gap between the lines, and at each step above `jump`.
    """
    known = np.flatnonzero(np.isfinite(y))
    if not len(known):
        return np.empty(0), np.empty(0)
    first, last = frequency_span(curves.frequency_hz)
    runs = curves.runs
    buckets = np.floor(columns * (curves.frequency_hz - first) / (last - first)).astype(int) + runs
    kept = known[extremes(buckets[known], y[known])]
    breaks = np.flatnonzero((np.diff(runs[kept]) > 0) | (np.abs(np.diff(y[kept])) > jump)) + 1
    # Each piece's last point is doubled, so that a piece of one line still shows as a dot.
    ends = np.append(breaks, len(kept))
    kept = np.insert(kept, ends, kept[ends - 1])
    breaks += np.arange(1, len(breaks) + 1)
    return tuple(np.insert(each[kept].astype(float), breaks, np.nan) for each in (curves.frequency_hz, y))
