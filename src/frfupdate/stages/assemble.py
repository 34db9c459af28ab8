"""The stage `assemble`: a model as matrices and the formulas that multiply them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from frfupdate.core.columns import Column
from frfupdate.core.labels import Labels
from frfupdate.core.layout import Layout
from frfupdate.core.notes import Notes
from frfupdate.core.parquet import read_metadata, read_numbers, write_table
from frfupdate.core.settings import from_plain, to_plain
from frfupdate.models.expression import flatten, restore
from frfupdate.models.matrices import assembly as matrices
from frfupdate.models.structure import assembly
from frfupdate.models.structure.from_section import describe
from frfupdate.models.system import Damping, Readout, Supports, System, Term
from frfupdate.solvers.deck.comparison import compare_with_results
from frfupdate.solvers.deck.routes import build_system
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.solvers.stored_modes import StoredModel
from frfupdate.solvers.workspace import Workspace
from frfupdate.study.model import ModelSection


def assemble(model: ModelSection | DeckSettings, where: Workspace, layout: Layout | None = None) -> System:
    """Build the model's system.

    A deck comes with what its test asks of the solver, and modes with its layout.
    """
    if isinstance(model, DeckSettings):
        solver = model.solver(where)
        compared = (
            compare_with_results(solver, model.space, model.model, where.folder)
            if model.model.results
            else Notes()
        )
        system = build_system(solver, model.space)
        return replace(system, notes=system.notes + compared)
    if model.kind == "modes":
        assert layout is not None
        return StoredModel.read(model, where.folder).system(layout)
    if model.kind == "structure":
        return assembly.assemble(describe(model, where.folder), model.damping.build())
    assert model.kind == "matrices"
    return matrices.assemble(model, where.folder)


def write_system(path: Path, system: System) -> None:
    """One row per stored entry: term, row, column, value. The terms' factors and the DOFs are notes.

    The model's terms are followed by those of its supports, and by any observation and readout matrix.
    """
    readout, supports = system.readout, system.supports
    matrices = [term.matrix for term in (*system.terms, *supports.terms)]
    matrices += [] if system.observation is None else [sparse.coo_array(system.observation)]
    matrices += [] if readout is None else [readout.matrix.tocoo()]
    table = {
        "term": np.repeat(np.arange(len(matrices), dtype=np.int32), [matrix.nnz for matrix in matrices]),
        "row": np.concatenate([matrix.row for matrix in matrices], dtype=np.int32),
        "column": np.concatenate([matrix.col for matrix in matrices], dtype=np.int32),
        "value": np.concatenate([matrix.data for matrix in matrices], dtype=float),
    }
    metadata = {
        "shapes": [[int(length) for length in matrix.shape] for matrix in matrices],
        "kinds": [term.kind for term in system.terms],
        "factors": flatten([term.factor for term in system.terms]),
        "damping": flatten(system.damping.scalars),
        "labels": [_plain_labels(each) for each in (system.labels, system.held, supports.labels)],
        "is_observed": system.observation is not None,
        "rigid_modes": system.rigid_modes,
        "readout": None if readout is None else _plain_labels(readout.labels),
        "logarithmic": system.logarithmic,
        "solver_runs": system.solver_runs,
        "solver_notes": to_plain(system.notes),
        "support_factors": flatten([term.factor for term in supports.terms]),
        "total_mass": None if system.total_mass is None else flatten([system.total_mass]),
    }
    write_table(path, pd.DataFrame(table, copy=False), metadata, value=Column("SI", "The matrix's entry"))


def read_system(path: Path) -> System:
    """The inverse of `write_system`."""
    metadata = read_metadata(path)
    matrices = _matrices(path, metadata["shapes"])
    kinds_and_factors = zip(metadata["kinds"], restore(*metadata["factors"]), strict=True)
    terms = tuple(Term(kind, factor, next(matrices)) for kind, factor in kinds_and_factors)
    of_supports = tuple(
        Term("stiffness", each, next(matrices)) for each in restore(*metadata["support_factors"])
    )
    observation = next(matrices).toarray() if metadata["is_observed"] else None
    readout = Readout(_labels(*metadata["readout"]), next(matrices).tocsr()) if metadata["readout"] else None
    free, held, supported = (_labels(*each) for each in metadata["labels"])
    return System(
        terms=terms,
        labels=free,
        damping=Damping.from_scalars(restore(*metadata["damping"])),
        held=held,
        observation=observation,
        rigid_modes=metadata["rigid_modes"],
        readout=readout,
        logarithmic=metadata["logarithmic"],
        solver_runs=metadata["solver_runs"],
        notes=from_plain(Notes, metadata["solver_notes"]),
        supports=Supports(supported, of_supports),
        total_mass=restore(*metadata["total_mass"])[0] if metadata["total_mass"] else None,
    )


def read_system_notes(path: Path) -> Notes:
    """A system's, without its matrices."""
    return from_plain(Notes, read_metadata(path)["solver_notes"])


def _matrices(path: Path, shapes: list[list[int]]) -> Iterator[sparse.coo_array]:
    """Each term's matrix, from a table that is sorted by term."""
    edges = np.searchsorted(read_numbers(path, ["term"])[:, 0], np.arange(len(shapes) + 1, dtype=np.int32))
    rows, columns, values = (read_numbers(path, [name])[:, 0] for name in ("row", "column", "value"))
    for (start, stop), (height, width) in zip(pairwise(edges), shapes, strict=True):
        term = slice(start, stop)
        yield sparse.coo_array((values[term], (rows[term], columns[term])), shape=(height, width))


def _plain_labels(labels: Labels) -> list[list[int]]:
    return [labels.nodes.tolist(), labels.directions.tolist()]


def _labels(nodes: list[int], directions: list[int]) -> Labels:
    return Labels(np.array(nodes, np.int64), np.array(directions, np.int8))
