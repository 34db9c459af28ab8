"""Parts of a model that could be updated, and the system that gives their sensitivities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frfupdate.diagnostics.candidates.lines import FACTOR, Edit
from frfupdate.models.system import System


@dataclass(frozen=True, eq=False)
class Candidate:
    """Some `factors` of the system that would change together."""

    kind: str  # stiffness, mass or support
    subject: str
    centre: np.ndarray  # NaN where it is not known
    elements: np.ndarray
    factors: tuple[str, ...]
    edit: Edit  # of the study
    plausible: float = 0.5  # a change of the factors, as a standard deviation
    node: int | None = None  # of a point mass, which weighs its factor less one, in kg

    @property
    def limits(self) -> tuple[float, float]:
        """Of its first-order change. A support only gives, and a part keeps some of its mass."""
        if self.kind == "support":
            return -np.inf, 0.0
        return (FACTOR["bounds"][0] - 1 if self.kind == "mass" and self.node is None else -np.inf), np.inf

    def change(self, first_order: float) -> float:
        """A loss of stiffness is taken as the gain in flexibility that has the same first-order effect.

        The stiffness then stays above zero, and for a part in series with the rest that is nearer the truth.
        """
        return first_order / (1 - first_order) if self.kind != "mass" and first_order < 0 else first_order


class Parts(NamedTuple):
    """The candidates, and a system that equals the model where all their factors are one."""

    system: System
    candidates: list[Candidate]

    @property
    def factors(self) -> list[str]:
        """The names of all of them."""
        return list(dict.fromkeys(name for each in self.candidates for name in each.factors))


def factor_name(kind: str, number: int) -> str:
    """A line break keeps it from being the name of any parameter that a study has."""
    return f"{kind}\n{number}"
