"""The measured lines and channels that a study uses, and how much each counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import Channel, Dof, Frf, Grid
from frfupdate.core.seeds import stream
from frfupdate.errors import InputError
from frfupdate.experiment.noise_floor import floor_weight
from frfupdate.modal.hum import MAINS_HZ, MAINS_TOLERANCE
from frfupdate.models.expression import Scalar

FULL_COHERENCE = 0.9  # from which a line counts in full
_FEWEST_IN_SERIES = 4  # harmonics of the mains, from which all the others are assumed too
_HUM_LINES = 2.5  # on either side of a tone, over which a window spreads it
_MOST_ASSUMED_HUM = 0.5  # the share of the lines that harmonics may cost where they are only assumed
_EDGE_MARGIN = 1e-9  # keeps a line on a band's edge that a file rounded or a unit conversion moved
_LISTED_CHANNELS = 6


def _dof_or_any(text: str) -> Dof | None:
    label = text.strip()
    return None if label in ("*", "") else Dof.parse(label).unsigned


class Selector(NamedTuple):
    """Channels by response, reference or both: `3X`, `*/1X` or `3X/1X`. Signs are ignored."""

    response: Dof | None
    reference: Dof | None

    @classmethod
    def parse(cls, text: str) -> "Selector":
        """Read a selector as a study writes it."""
        response, _, reference = text.partition("/")
        return cls(_dof_or_any(response), _dof_or_any(reference))

    def matches(self, channel: Channel) -> bool:
        """Whether the channel is one of those selected."""
        same_response = self.response in (None, channel.response.unsigned)
        same_reference = self.reference in (None, channel.reference.unsigned)
        return same_response and same_reference

    def __str__(self) -> str:
        return "/".join("*" if dof is None else str(dof) for dof in self)


@dataclass(frozen=True)
class Selection:
    """A study's choice of lines and channels, with their weights and gains."""

    bands: tuple[tuple[float, float], ...] = ()  # none means every line
    exclusions: tuple[tuple[float, float], ...] = ()
    weights: tuple[tuple[Selector, float], ...] = ()
    gains: tuple[tuple[Selector, Scalar], ...] = ()
    held_out: tuple[Selector, ...] = ()
    coherence_weighting: bool = True
    floor_weighting: bool = True

    def covers(self, frequency_hz: np.ndarray) -> np.ndarray:
        """Which lines are used. 0 Hz never is: an accelerance has no level there."""

        def within(ranges: Sequence[tuple[float, float]]) -> np.ndarray:
            inside = [
                (frequency_hz >= low * (1 - _EDGE_MARGIN)) & (frequency_hz <= high * (1 + _EDGE_MARGIN))
                for low, high in ranges
            ]
            return np.any(inside, axis=0)

        return (frequency_hz > 0) & within(self.bands or [(0, np.inf)]) & ~within(self.exclusions)


@dataclass(frozen=True, eq=False)
class Block:
    """Measurements that share their lines."""

    grid: Grid
    records: tuple[int, ...]  # each channel's position among the study's FRFs
    measured: np.ndarray
    weights: np.ndarray  # zero for a line or a channel that is not fitted
    gains: tuple[Scalar, ...]
    roles: tuple[str, ...]  # fitted, held_out or left_out
    hum: np.ndarray  # which lines mains hum has spoilt

    @property
    def in_use(self) -> np.ndarray:
        """Which channels are fitted or held out."""
        return np.array(self.roles) != "left_out"

    def thinned(self, step: int) -> "Block":
        """One in so many of the channels that have a weight, and at least one channel."""
        weighted = np.flatnonzero(self.weights.any(axis=1))
        # At random, since even steps could meet the same direction of every triaxial sensor.
        return self.of_channels(sorted(stream(0, "channels").permutation(weighted)[::step].tolist()) or [0])

    def of_channels(self, rows: list[int] | slice) -> "Block":
        """Those at these positions. For a slice, the values are not copied."""
        positions = np.arange(len(self.records))[rows].tolist()
        return Block(
            Grid(tuple(self.grid.channels[row] for row in positions), self.grid.frequency_hz),
            tuple(self.records[row] for row in positions),
            self.measured[rows],
            self.weights[rows],
            tuple(self.gains[row] for row in positions),
            tuple(self.roles[row] for row in positions),
            self.hum,
        )


def select(frfs: Sequence[Frf], selection: Selection) -> tuple[Block, ...]:
    """Apply a selection to the FRFs, and group those that share their lines into blocks."""
    channels = [frf.channel for frf in frfs]
    named = {
        "weights": [selector for selector, _ in selection.weights],
        "gains": [selector for selector, _ in selection.gains],
        "held_out": list(selection.held_out),
    }
    for key, selectors in named.items():
        if selectors and not channels:
            raise InputError(
                f"{key}: it chooses FRFs, and there are none; leave out a DOF of modes by their `exclude`"
            )
        for selector in selectors:
            if not any(map(selector.matches, channels)):
                examples = ", ".join(map(str, channels[:_LISTED_CHANNELS]))
                raise InputError(f"{key}: {selector} matches no measured channel; they begin {examples}")

    by_lines: dict[bytes, list[int]] = {}
    for record, frf in enumerate(frfs):
        lines = frf.frequency_hz[selection.covers(frf.frequency_hz)]
        if len(lines):
            by_lines.setdefault(lines.tobytes(), []).append(record)
    if frfs and not by_lines:
        low = min(frf.frequency_hz[0] for frf in frfs)
        high = max(frf.frequency_hz[-1] for frf in frfs)
        raise InputError(f"band: it holds no measured line; the data runs from {low:g} to {high:g} Hz")
    return tuple(_block(frfs, records, selection) for records in by_lines.values())


def _block(frfs: Sequence[Frf], records: list[int], selection: Selection) -> Block:
    measured = []
    weights = []
    gains = []
    roles = []
    for record in records:
        frf = frfs[record]
        channel = frf.channel
        used = selection.covers(frf.frequency_hz)
        weight = prod(value for selector, value in selection.weights if selector.matches(channel))
        by_line = np.where(frf.values[used] != 0, weight * _noise_weight(frf, used, selection), 0.0)
        if any(selector.matches(channel) for selector in selection.held_out):
            by_line = np.zeros_like(by_line)
            roles.append("held_out")
        elif by_line.any():
            roles.append("fitted")
        else:
            roles.append("left_out")
        factors = [gain for selector, gain in selection.gains if selector.matches(channel)]
        gains.append(prod(factors, start=1.0))
        measured.append(frf.values[used])
        weights.append(by_line)
    grid = Grid(tuple(frfs[record].channel for record in records), frf.frequency_hz[used])
    return Block(
        grid=grid,
        records=tuple(records),
        measured=np.array(measured, complex),
        weights=np.array(weights, float),
        gains=tuple(gains),
        roles=tuple(roles),
        hum=np.zeros(len(grid.frequency_hz), bool),
    )


def _noise_weight(frf: Frf, used: np.ndarray, selection: Selection) -> np.ndarray:
    """The lesser of each line's weights by noise floor and by coherence, since both see the same noise."""
    values = frf.values[used]
    weight = floor_weight(values) if selection.floor_weighting else np.ones(len(values))
    if selection.coherence_weighting and frf.coherence is not None:
        weight = np.minimum(weight, coherence_weight(frf.coherence[used]))
    return weight


def without_hum(block: Block, harmonics: Sequence[float]) -> Block:
    """The block with no weight on the lines around those frequencies."""
    lines = block.grid.frequency_hz
    if not harmonics or len(lines) < 2:
        return block
    width = np.maximum(_HUM_LINES * np.median(np.diff(lines)), MAINS_TOLERANCE * lines)
    hum = np.zeros(len(lines), bool)
    for hz in harmonics:
        hum |= np.abs(lines - hz) <= width
    for mains in MAINS_HZ:
        # A series of harmonics goes on where resonances hide it from view.
        if sum(hz % mains == 0 for hz in harmonics) >= _FEWEST_IN_SERIES:
            nearest = mains * np.maximum(1, np.rint(lines / mains))
            # On coarse lines, and at high frequencies, every line is near a harmonic.
            is_resolved = 2 * width <= _MOST_ASSUMED_HUM * mains
            hum |= is_resolved & (np.abs(lines - nearest) <= width)
            break
    return replace(block, weights=np.where(hum, 0.0, block.weights), hum=hum)


def coherence_weight(coherence: np.ndarray) -> np.ndarray:
    """γ² / (1 - γ²), the inverse variance of an H1 magnitude, scaled to 1 at `FULL_COHERENCE`.

    It is capped there, since on clean lines the model's error dominates.
    """
    capped = np.clip(coherence, 0.0, FULL_COHERENCE)
    return capped / (1 - capped) * (1 - FULL_COHERENCE) / FULL_COHERENCE
