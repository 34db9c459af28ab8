"""Decks of Nastran bulk data: what is read, what is written again, and what MYSTRAN's jobs give."""

import numpy as np
import pytest
from deck_formats import (
    CLAMPED_ROOT,
    CONTROL,
    FREE_ROOT,
    LENGTH,
    MAT1,
    MODULUS,
    STRIP_MASS,
    THICKNESS,
    WIDTH,
    assert_matrices_give,
    bending_hz,
    bulk_strip,
    deck_of,
    folder_with,
    modes_of,
    needs_mystran,
    read_modes,
    run,
)

from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Change
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.nastran.deck.fields import written
from frfupdate.formats.result_files import read_results

ALL = np.arange(1, 21)
FREE = CONTROL.replace("SPC = 1\n", "")


@pytest.mark.parametrize(("width", "tolerance"), [(8, 5e-3), (16, 5e-11)])
def test_numbers_fit_their_fields(width, tolerance):
    rng = np.random.default_rng(0)
    for value in [
        0.0,
        1.0,
        0.99999999999,
        99999999.9,
        *(rng.normal(size=300) * 10 ** rng.uniform(-15, 15, 300)),
    ]:
        text = written(float(value), width)
        assert len(text) <= width
        assert "." in text
        assert fortran_float(text) == pytest.approx(value, rel=tolerance, abs=0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("mat1, 7, 2.1+5, ,.3 ,7.8-9 $ Stahl", "mat1, 7, 66666.67, ,.3 ,2.6667-9 $ Stahl"),
        (
            "MAT1           7   2.1+5  80769.      .3   7.8-9",
            "MAT1           766666.6725640.95      .32.6667-9",
        ),
        ("MAT1\t7\t\t80000.\t.25\t7.8-9", "MAT1    7               26666.67.25     2.6667-9"),
        (
            f"MAT1*   {7:<16}{'2.1+5':<16}{'':16}.3\r\n*       7.8-9",
            f"MAT1*   {7:<16}{'66666.66666667':<16}{'':16}.3\r\n*       2.666666666667-9",
        ),
    ],
)
def test_fields_change_in_their_own_format(tmp_path, before, after):
    text = bulk_strip().replace("\n", "\r\n").replace(MAT1, before)
    deck = deck_of(tmp_path, text)
    assert deck.updated([]) == {"model.inp": text.encode()}
    changes = [Change("E", ALL, 2e5 / 3), Change("density", ALL, 8e-9 / 3)]
    assert deck.updated(changes)["model.inp"].decode() == text.replace(before, after)


@pytest.mark.parametrize("constants", ["2.6,1.,.3", "2.6,,.3", ",1.,.3", "2.6,1.,"])
def test_the_shear_modulus_follows_poissons_ratio(tmp_path, constants):
    deck = deck_of(tmp_path, bulk_strip().replace(MAT1, f"MAT1,7,{constants},1."))
    files = deck.updated([Change("poisson", ALL, 0.0)])
    again = deck_of(tmp_path, files)
    assert again.values("E", ALL) == pytest.approx(2.6)
    assert again.values("poisson", ALL) == pytest.approx(0)
    assert (b",1.3," in files["model.inp"]) == (",1.," in constants)


def test_the_case_control_selects_supports_and_names_sets(tmp_path):
    control = """SOL 103\nCEND\nTITLE = BEGIN, SPC = 5\nSET 4 = 1, 3 THRU 5,\n  20\nSPC = 1
SUBCASE 1\n  LOAD = 1
SUBCASE 2\n  METHOD = 1\n  SPC = 3\nBEGIN BULK\n"""
    rest = "SPCADD,3,2\nSPC,2,9,3,0.,10,3\nCONM2,50,9,,2."
    deck = deck_of(tmp_path, bulk_strip(rest=rest, control=control))
    assert deck.held_nodes.tolist() == [9, 10]
    assert {name: len(members) for name, members in deck.sets.items()} == {"1": 20, "CONM2": 1, "SET4": 5}
    assert deck.materials["7"].tolist() == ALL.tolist()
    assert deck_of(tmp_path, bulk_strip(control="")).held_nodes.tolist() == [1, 4]
    with pytest.raises(InputError, match="several SPC sets"):
        deck_of(tmp_path, bulk_strip(rest=rest, control=""))


def test_grids_are_placed_in_basic_axes(tmp_path):
    rest = """CORD2C,1,,1.,0.,0.,1.,0.,1.\n,2.,0.,0.\nCORD2S,2,1,0.,0.,5.,0.,0.,6.\n,1.,90.,5.
CORD1R,3,1,2,4\nGRID,101,1,2.,90.,3.\nGRID,102,2,2.,90.,90.\nGRID,103,3,1.,2.,3."""
    places = deck_of(tmp_path, bulk_strip(rest=rest)).mesh.places[-3:]
    np.testing.assert_allclose(places, [[1, 2, 3], [-1, 0, 5], [3, -4, 2]], atol=1e-12)


@needs_mystran
def test_the_updated_deck_runs_with_its_includes(tmp_path):
    outside = folder_with(tmp_path, {"steel.bdf": MAT1})
    deck = deck_of(
        tmp_path, {"a.bdf": bulk_strip().replace(MAT1, f"INCLUDE '../{outside.name}/\n steel.bdf'")}
    )
    changes = [Change("thickness", ALL, 4.0), Change("mass_factor", ALL[10:], 2.0)]
    files = deck.updated(changes)
    assert list(files) == ["a.bdf", "included/steel.bdf"]
    assert deck_of(tmp_path, files).values("density", ALL) == pytest.approx([7.8e-9] * 10 + [15.6e-9] * 10)
    folder = folder_with(tmp_path, files)
    run(folder, "mystran", "a.bdf")
    own_hz = read_results(folder / "a.F06").natural_hz
    assert own_hz == pytest.approx(modes_of(deck, changes=changes).natural_hz, rel=1e-5)
    # The outer half has 94.9 % of the first mode's kinetic energy.
    assert own_hz[0] == pytest.approx(2 * bending_hz(CLAMPED_ROOT) / np.sqrt(1.949), rel=0.01)


@needs_mystran
@pytest.mark.parametrize("shape", ["line2", "quad4", "hex8", "hex20"])
def test_a_cantilever_has_its_closed_form_mode_by_both_routes(tmp_path, shape):
    deck = deck_of(tmp_path, bulk_strip(shape, 10))
    modes = modes_of(deck)
    assert modes.natural_hz[0] == pytest.approx(bending_hz(CLAMPED_ROOT), rel=0.01)
    tip = deck.mesh.nodes[deck.mesh.places[:, 0].argmax()]
    deflection, slope = (modes.shapes[modes.dofs.index(Dof(tip, way)), 0] for way in ("Z", "RY"))
    assert abs(deflection) == pytest.approx(2 / np.sqrt(STRIP_MASS), rel=0.01)
    if not shape.startswith("hex"):
        assert slope == pytest.approx(-1.3765 * deflection / LENGTH, rel=0.01)
    else:
        corners = deck.mesh.places[deck.mesh.blocks[0].nodes[0]]
        assert shape == "hex8" or corners[16] == pytest.approx((corners[0] + corners[4]) / 2)
    assert_matrices_give(deck, modes)


@needs_mystran
@pytest.mark.parametrize("kind", "RC")
def test_shapes_do_not_depend_on_the_grids_own_axes(tmp_path, kind):
    plain = modes_of(deck_of(tmp_path, bulk_strip("hex8", 5)), 1).shapes
    rest = f"CORD2{kind},3,,1.,20.,30.,2.,25.,31.\n,7.,1.,2.\nGRDSET,,,,,,3"
    deck = deck_of(tmp_path, bulk_strip("hex8", 5, rest))
    modes = modes_of(deck, 1)
    assert np.sign(np.vdot(plain, modes.shapes)) * modes.shapes == pytest.approx(plain, abs=1e-3)
    assert_matrices_give(deck, modes)


@needs_mystran
def test_a_free_strip_has_six_rigid_modes(tmp_path):
    modes = modes_of(deck_of(tmp_path, bulk_strip(count=40, rest="PARAM,K6ROT,100.", control=FREE)), 8)
    assert np.abs(modes.natural_hz[:6]).max() < 0.1
    assert modes.natural_hz[6] == pytest.approx(bending_hz(FREE_ROOT), rel=0.01)


@needs_mystran
def test_rigid_elements_springs_and_masses_in_any_order_of_grids(tmp_path):
    rest = """GRID,99,,210.,0.,0.\nGRID,98,,210.,0.,0.,,123456\nRBE2,77,99,123456,41,42,1.-5
CONM2,100,99,,.001\nCBUSH,101,9,99,98,,,,0\nPBUSH,9,K,0.,0.,.01\nPARAM,WTMASS,.5"""
    deck = deck_of(tmp_path, bulk_strip(rest=rest))
    assert_matrices_give(deck, modes_of(deck, 3), 1e-4)
    changes = [Change("stiffness", deck.sets["9"], 1.0), Change("mass", deck.sets["CONM2"], 0.1)]
    beam = MODULUS * WIDTH * THICKNESS**3 / 12 / (LENGTH**3 / 3 + 10 * LENGTH**2 + 100 * LENGTH)
    expected_hz = np.sqrt((1 + beam) / 0.1) / (2 * np.pi)
    assert modes_of(deck, 1, changes).natural_hz[0] == pytest.approx(expected_hz, rel=0.005)


@needs_mystran
def test_a_laminate_follows_its_material_and_its_factors(tmp_path):
    text = bulk_strip().replace(MAT1, "MAT8,7,1.+5,1.+4,0.,5.+3,,,3.9-9")
    deck = deck_of(tmp_path, text.replace("PSHELL,1,7,2.0,7,,7", "PCOMP,1,,7.8-9,,,,,SYM\n,7,.5,0.,,,,0."))
    assert deck.mesh.blocks[0].thickness == pytest.approx(2)
    changes = [Change("E1", ALL, MODULUS), Change("mass_factor", ALL, 4.0)]
    assert modes_of(deck, 1, changes).natural_hz[0] == pytest.approx(bending_hz(CLAMPED_ROOT) / 2, rel=0.01)


@needs_mystran
def test_a_failure_is_found_although_the_run_ends_well(tmp_path):
    deck = deck_of(tmp_path, bulk_strip(rest="RBE2,77,999,123456,41"))
    job = deck.modal_job([], 4, np.array([1]))
    folder = folder_with(tmp_path, job.files)
    assert "999" in deck.complaint(folder, run(folder, "mystran", *job.arguments))
    with pytest.raises(InputError, match="is cut short"):
        read_modes(deck, folder, np.array([1]))


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("CTRIA3,50,2,1,2,3", "no PSHELL or PCOMP 2"),
        ("GRID,1,,0.,0.,0.", "grid 1 again"),
        ("GRID,99,4,0.,0.,0.", "no coordinate system 4"),
    ],
)
def test_faults_name_the_line_and_the_cause(tmp_path, rest, cause):
    with pytest.raises(InputError, match=rf"model.inp, line \d+: .*{cause}"):
        deck_of(tmp_path, bulk_strip(rest=rest))
