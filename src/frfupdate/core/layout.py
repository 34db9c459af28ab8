"""Which sensors, channels and lines a test has. Stages that need no measured value depend on this alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.findings import Finding
from frfupdate.core.frf import Channel, Grid
from frfupdate.core.notes import Notes
from frfupdate.core.sensors import Sensor

Vector = tuple[float, float, float]


class Point(NamedTuple):
    """A test point in the model's axes."""

    number: int
    place: Vector
    gap: float  # from the model's surface
    axes: tuple[Vector, ...]  # of its own X, Y and Z


class GridLayout(NamedTuple):
    """A `Grid` in plain values, which can be compared and stored."""

    channels: tuple[Channel, ...]
    frequency_hz: tuple[float, ...]


@dataclass(frozen=True)
class Layout:
    """The channels and lines in use, and where on the model each sensor and force lies."""

    blocks: tuple[GridLayout, ...]
    sensors: tuple[Sensor, ...] = ()  # none where the test's labels are the model's own DOFs
    # The rest is known where the test has a geometry.
    points: tuple[Point, ...] = ()
    traces: tuple[tuple[int, int], ...] = ()
    findings: tuple[Finding, ...] = ()
    alignment: str = ""  # how the points came onto the model
    # Of a `model.mesh`: the nodes without supports that the sensors read. The model must have them too.
    free_nodes: tuple[int, ...] = ()

    @property
    def band_hz(self) -> tuple[float, float]:
        """The lowest line and the highest."""
        lines = [grid.frequency_hz for grid in self.grids]
        return float(min(each[0] for each in lines)), float(max(each[-1] for each in lines))

    @classmethod
    def of(cls, grids: Sequence[Grid]) -> "Layout":
        """With every sensor on the model's DOF of the same name."""
        return cls(tuple(GridLayout(grid.channels, tuple(grid.frequency_hz.tolist())) for grid in grids))

    @cached_property
    def grids(self) -> list[Grid]:
        return [Grid(block.channels, np.array(block.frequency_hz)) for block in self.blocks]

    @property
    def notes(self) -> Notes:
        """What was found in placing the points, and how they were aligned."""
        return Notes(list(self.findings), [("Test points", self.alignment)] if self.alignment else [])

    def table(self) -> pd.DataFrame:
        """One row for each line of each channel: `response`, `reference` and `frequency_hz`."""
        channels = [channel for block in self.blocks for channel in block.channels]
        lines = [block.frequency_hz for block in self.blocks for _ in block.channels]
        counts = list(map(len, lines))
        return pd.DataFrame(
            {
                "response": pd.Categorical([str(channel.response) for channel in channels]).repeat(counts),
                "reference": pd.Categorical([str(channel.reference) for channel in channels]).repeat(counts),
                "frequency_hz": np.concatenate(lines),
            }
        )
