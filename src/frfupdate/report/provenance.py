"""The seed and the versions that a report names, so that its figures can be made again."""

import platform
from importlib.metadata import version
from typing import NamedTuple, Self

_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "matplotlib", "plotly", "snakemake")


class Provenance(NamedTuple):
    seed: int
    version: str  # frfupdate's own, which a job in a conda environment cannot look up

    @classmethod
    def of(cls, seed: int) -> Self:
        return cls(seed, version("frfupdate"))

    def __str__(self) -> str:
        libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        python = f"Python {platform.python_version()}"
        return f"Seed {self.seed}. frfupdate {self.version} on {python}, with {libraries}."
