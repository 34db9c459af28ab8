"""The `parameters` section."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import model_validator

from frfupdate.core.parameters import Parameter, ParameterSpace
from frfupdate.core.settings import Positive, Section
from frfupdate.core.study_fields import Range


class Prior(Section):
    """What is believed before the test: normal in the value or, on a log scale, in its logarithm."""

    mean: float | None = None
    """By default the initial value."""
    std: Positive
    """In the parameter's unit."""


class ParameterSection(Section):
    """An uncertain value, which the update looks for within its bounds."""

    initial: float
    bounds: Range
    """[low, high]. An interval over half of this range makes the parameter unidentifiable."""
    scale: Literal["linear", "log"] = "linear"
    """Use log where the bounds span decades."""
    prior: Prior | None = None
    fixed: bool = False
    """Keeps it at its initial value."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        low, high = self.bounds
        if self.scale == "log" and low <= 0:
            raise ValueError("a log scale needs bounds above zero")
        for what, value in ("initial", self.initial), ("the prior's mean", self.prior and self.prior.mean):
            if isinstance(value, float) and not low <= value <= high:
                raise ValueError(f"{what} ({value:g}) lies outside the bounds [{low:g}, {high:g}]")
        return self


def build_space(parameters: Mapping[str, ParameterSection]) -> ParameterSpace:
    """The parameters in the study's order, without their priors."""
    listed = [Parameter(name, p.initial, *p.bounds, p.scale == "log") for name, p in parameters.items()]
    return ParameterSpace(tuple(listed))
