"""Every candidate's lines are pasted at the end of a study's file, as a user would."""

import shutil

import numpy as np
import pytest
from commands import ROOT
from deck_formats import needs_ccx

from frfupdate import api
from frfupdate.core.frf import Dof
from frfupdate.diagnostics.candidates.matrices import matrix_parts
from frfupdate.diagnostics.candidates.points import mass_edit, support_edit
from frfupdate.diagnostics.candidates.structure import structure_parts
from frfupdate.models.matrices import assembly as matrices
from frfupdate.models.structure.from_section import describe
from frfupdate.solvers.deck.properties import parametrize

# The first member has a parameter of its own, and two springs share an entry.
BEAM = """
configurations:
  first:
    model:
      kind: structure
      materials: {steel: {E: 2.1e+11, density: 7850}}
      sections: {bar: {shape: rectangle, width: 0.03, height: 0.01}}
      nodes: {1: [0, 0], 2: [0.2, 0], 3: [0.4, 0], 4: [0.6, 0]}
      groups:
        "a: b":
          element: euler_bernoulli
          members: [1, 2, 3, 4]
          stiffness_factor: [member_2_3_stiffness, 0.8, 0.8]
      springs: [{nodes: 4, direction: [X, Y], stiffness: 1000}]
      supports: [{nodes: 1, hold: all}]
      damping: {modal: 0.01}
    measurements:
      - simulated: {truth: {}, channels: [4Y/4Y], lines: {start: 5, stop: 200, step: 5}}
parameters:
  member_2_3_stiffness: {initial: 1, bounds: [0.5, 2], fixed: true}
"""


def pasted(path, *edits):
    """The study with those edits, each made for the study as the one before left it."""
    mended = shutil.copy(path, path.with_name("mended.yaml"))
    study = api.load(path)
    for edit in edits:
        fixed = study.parameters.keys() - study.free.keys()
        mended.write_text(f"{mended.read_text()}\n{edit.lines(study.model_keys, study.parameters, fixed)}\n")
        study = api.load(mended)
    return study


def natural_hz(study):
    return api.check(study).modes["initial_hz"].to_numpy()


def test_a_structure_s_lines_free_a_parameter_and_leave_the_model_as_it_was(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(BEAM)
    study = api.load(path)
    parts = structure_parts(study.model, tmp_path, {"member_2_3_stiffness": 1.0})
    edits = {(each.kind, each.subject): each.edit for each in parts.candidates if each.node is None}
    assert len(edits) >= 10 and all(pasted(path, edit).free for edit in edits.values())
    mended = pasted(
        path,
        edits["stiffness", "member 2-3"],
        edits["stiffness", "spring 4 Y"],
        edits["mass", "group a: b"],
        mass_edit("structure", 3, 1e-7),
        support_edit(describe(study.model, tmp_path), (Dof(1, "RZ"),), 1e-10),
    )
    assert len(mended.free) == 5 and "member_2_3_stiffness_2" in mended.free
    assert natural_hz(mended) == pytest.approx(natural_hz(study), rel=1e-5)
    soft = pasted(path, support_edit(describe(study.model, tmp_path), (Dof(1, "RZ"),), 1e-3))
    assert natural_hz(soft)[0] < 0.8 * natural_hz(study)[0]


def test_the_lines_for_matrices(tmp_path):
    for name, value in ("k", 400), ("m", 1):
        (tmp_path / f"{name}.mtx").write_text(f"%%MatrixMarket matrix array real general\n1 1\n{value}\n")
    path = tmp_path / "study.yaml"
    path.write_text(
        "model: {kind: matrices, stiffness: [k.mtx, {file: k.mtx, factor: 3}], mass: m.mtx,"
        " directions: [X]}\n"
        "measurements: [{simulated: {truth: {}, channels: [1X/1X], lines: {start: 1, stop: 9, step: 1}}}]"
    )
    model = api.load(path).model
    edits = [each.edit for each in matrix_parts(model, matrices.assemble(model, tmp_path)).candidates]
    mended = pasted(path, *edits, mass_edit("matrices", 1, 3.0))
    assert len(mended.free) == 4
    assert natural_hz(mended) == pytest.approx(20 / (2 * np.pi))


@needs_ccx
def test_a_deck_s_suggestions_are_possible_changes_whose_lines_run(tmp_path):
    folder = shutil.copytree(ROOT / "tests/solvers/deck/strip", tmp_path / "strip")
    path = folder / "study.yaml"
    # So soft that a short patch's first-order loss is over its whole stiffness.
    modes = (folder / "modes.csv").read_text().replace("13.9253", "12.2").replace("87.2682", "78.4")
    (folder / "modes.csv").write_text(modes)
    path.write_text(f"{path.read_text()}parameters.E.initial: 2.1e+11\nparameters.E.fixed: true\n")
    found = api.suggest(path).suggestions
    assert len(found) and (found["change"] > -1).all()
    study = path.read_text()
    for lines in found["lines"]:
        path.write_text(study + lines)
        parametrize(api.load(path).model, folder, {})
    path.write_text(study + found["lines"][0])
    pairs = api.update(path).pairs
    assert pairs["updated_hz"].tolist() == pytest.approx([12.2, 78.4], rel=0.02)
