"""The stage `assemble`: a model as matrices and the formulas that multiply them."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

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
    """One row per stored entry: term, row, column, value. The terms' factors and the DOFs are notes."""
    matrices = [term.matrix for term in system.terms]
    table = {
        "term": np.repeat(np.arange(len(matrices), dtype=np.int32), [matrix.nnz for matrix in matrices]),
        "row": np.concatenate([matrix.row for matrix in matrices], dtype=np.int32),
        "column": np.concatenate([matrix.col for matrix in matrices], dtype=np.int32),
        "value": np.concatenate([matrix.data for matrix in matrices], dtype=float),
    }
    metadata = {
        "size": system.size,
        "kinds": [term.kind for term in system.terms],
        "factors": flatten([term.factor for term in system.terms]),
        "damping": flatten(system.damping.scalars),
        "labels": [[each.nodes.tolist(), each.directions.tolist()] for each in (system.labels, system.held)],
        "observation": None if system.observation is None else system.observation.tolist(),
        "rigid_modes": system.rigid_modes,
        "readout": None if system.readout is None else _plain_readout(system.readout),
        "logarithmic": system.logarithmic,
        "solver_runs": system.solver_runs,
        "solver_notes": to_plain(system.notes),
        "supports": _plain_supports(system.supports),
        "total_mass": None if system.total_mass is None else flatten([system.total_mass]),
    }
    write_table(path, pd.DataFrame(table, copy=False), metadata, value=Column("SI", "The matrix's entry"))


def read_system(path: Path) -> System:
    """The inverse of `write_system`."""
    metadata = read_metadata(path)
    matrices = _matrices(path, len(metadata["kinds"]), metadata["size"])
    factors = restore(*metadata["factors"])
    free, held = metadata["labels"]
    observation = metadata["observation"]
    return System(
        terms=tuple(map(Term, metadata["kinds"], factors, matrices)),
        labels=_labels(*free),
        damping=Damping.from_scalars(restore(*metadata["damping"])),
        held=_labels(*held),
        observation=None if observation is None else np.reshape(observation, (-1, metadata["size"])),
        rigid_modes=metadata["rigid_modes"],
        readout=_readout(metadata["readout"], metadata["size"]) if metadata["readout"] else None,
        logarithmic=metadata["logarithmic"],
        solver_runs=metadata["solver_runs"],
        notes=from_plain(Notes, metadata["solver_notes"]),
        supports=_supports(metadata["supports"], metadata["size"]),
        total_mass=restore(*metadata["total_mass"])[0] if metadata["total_mass"] else None,
    )


def read_system_notes(path: Path) -> Notes:
    """A system's, without its matrices."""
    return from_plain(Notes, read_metadata(path)["solver_notes"])


def _plain_readout(readout: Readout) -> dict[str, Any]:
    matrix = readout.matrix.tocoo()
    return {
        "labels": [readout.labels.nodes.tolist(), readout.labels.directions.tolist()],
        "entries": [matrix.data.tolist(), matrix.row.tolist(), matrix.col.tolist()],
    }


def _readout(plain: dict[str, Any], size: int) -> Readout:
    labels = _labels(*plain["labels"])
    values, rows, columns = plain["entries"]
    return Readout(labels, sparse.csr_array((values, (rows, columns)), shape=(len(labels), size)))


def _plain_supports(supports: Supports) -> dict[str, Any]:
    matrices = [term.matrix for term in supports.terms]
    return {
        "labels": [supports.labels.nodes.tolist(), supports.labels.directions.tolist()],
        "factors": flatten([term.factor for term in supports.terms]),
        "entries": [[each.data.tolist(), each.row.tolist(), each.col.tolist()] for each in matrices],
    }


def _supports(plain: dict[str, Any], size: int) -> Supports:
    labels = _labels(*plain["labels"])
    terms = []
    for factor, (values, rows, columns) in zip(restore(*plain["factors"]), plain["entries"], strict=True):
        matrix = sparse.coo_array((values, (rows, columns)), shape=(len(labels), size))
        terms.append(Term("stiffness", factor, matrix))
    return Supports(labels, tuple(terms))


def _matrices(path: Path, count: int, size: int) -> list[sparse.coo_array]:
    """Each term's matrix, from a table that is sorted by term."""
    edges = np.searchsorted(read_numbers(path, ["term"])[:, 0], np.arange(count + 1, dtype=np.int32))
    rows, columns, values = (read_numbers(path, [name])[:, 0] for name in ("row", "column", "value"))
    matrices = []
    for start, stop in pairwise(edges):
        term = slice(start, stop)
        matrices.append(sparse.coo_array((values[term], (rows[term], columns[term])), shape=(size, size)))
    return matrices


def _labels(nodes: list[int], directions: list[int]) -> Labels:
    return Labels(np.array(nodes, np.int64), np.array(directions, np.int8))
