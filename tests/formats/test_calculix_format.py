"""Decks of CalculiX keywords: what is read, what is written again, and what the jobs give."""

import numpy as np
import pytest
from deck_formats import (
    CLAMP,
    CLAMPED_ROOT,
    DENSITY,
    FREE_ROOT,
    LENGTH,
    MODULUS,
    STRIP_MASS,
    THICKNESS,
    WIDTH,
    assert_matrices_give,
    bending_hz,
    deck_of,
    folder_with,
    keyword_strip,
    modes_of,
    needs_ccx,
    run,
)

from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.calculix.dat import read_frequencies
from frfupdate.formats.common.deck import Change
from frfupdate.formats.deck_files import deck_files, read_deck

ALL = np.arange(1, 11)
STEP = "*STEP\n*FREQUENCY\n4\n*END STEP\n"
BLOCK = [(x, y, z) for z in (1, 5) for x, y in ((185, -2), (195, -2), (195, 3), (185, 3))]
ISOTROPIC = f"*ELASTIC\n{MODULUS}, 0.0"
ENGINEERING = "*ELASTIC, TYPE=ENGINEERING CONSTANTS\n1e5, 2e4, 1e4, .3, .2, .1, 5e3, 4e3\n3e3"


def at(modes, node, direction):
    return modes.shapes[modes.dofs.index(Dof(node, direction))]


def test_sets_sections_and_supports_are_read(tmp_path):
    rest = """*Elset, elset=Odd, generate\n1, 9, 2\n*ELSET, ELSET=some\nodd, 2,\n*ELSET, ELSET=SOME\n10
*SHELL SECTION, ELSET=Some, MATERIAL=steel, OFFSET=0.5\n3.
*ELEMENT, TYPE=B32, ELSET=RIB\n20, 1, 2,\n5\n*BEAM SECTION, ELSET=RIB, MATERIAL=STEEL, SECTION=PIPE\n4., 1.
*BOUNDARY\n7, 3\n*STEP\n*STATIC\n*BOUNDARY, OP=NEW\nROOT, 1, 3\n*END STEP
*STEP\n*FREQUENCY\n3\n*BOUNDARY\n9, 1\n*END STEP\n*STEP\n*STATIC\n*BOUNDARY\nTIP, 1\n*END STEP"""
    deck = deck_of(tmp_path, keyword_strip("S4", rest=rest), is_native=True)
    assert deck.sets["SOME"].tolist() == [1, 2, 3, 5, 7, 9, 10]
    assert deck.materials["STEEL"].tolist() == [*ALL, 20]
    np.testing.assert_equal(deck.values("thickness", np.array([3, 4, 20])), [3, 2, np.nan])
    shells, beams = deck.mesh.blocks
    assert shells.offset[2:4].tolist() == [-1.5, 0]
    assert deck.mesh.nodes[beams.nodes].tolist() == [[1, 5, 2]]
    assert beams.thickness.tolist() == [8]
    assert deck.held_nodes.tolist() == [1, 4, 9]
    assert not deck.is_preloaded


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_only_the_changed_values_differ(tmp_path, encoding):
    text = ("** Träger\n" + keyword_strip("S4").replace("2.0", "  2.0 , 5").lower()).replace("\n", "\r\n")
    deck = deck_of(tmp_path, text.encode(encoding))
    assert deck.updated([Change("E", ALL, MODULUS)]) == {"model.inp": text.encode(encoding)}
    changes = [Change("E", ALL, 1e5 / 3), Change("thickness", ALL, 3.0)]
    expected = text.replace("210000.0", "33333.33333333").replace("  2.0 , 5", "  3. , 5")
    assert deck.updated(changes) == {"model.inp": expected.encode(encoding)}


def test_overlapping_changes_split_no_more_than_they_must(tmp_path):
    deck = deck_of(tmp_path, keyword_strip("S4"))
    changes = [
        Change("stiffness_factor", ALL[:4], 0.5),
        Change("E", ALL, 1000.0),
        Change("stiffness_factor", ALL[:2], 0.5),
        Change("thickness", ALL[8:], 3.0),
    ]
    files = deck.updated(changes)
    again = deck_of(tmp_path, files)
    assert again.values("E", ALL).tolist() == [250] * 2 + [500] * 2 + [1000] * 6
    assert again.values("thickness", ALL).tolist() == [2] * 8 + [3] * 2
    assert files["model.inp"].count(b"*MATERIAL") == 3
    assert files["model.inp"].count(b"*SHELL SECTION") == 4
    with pytest.raises(InputError, match=r"element 1, with \*SHELL SECTION at .*line \d+, has no single E1"):
        deck.updated([Change("E1", ALL, 1.0)])


def test_a_ply_of_part_of_a_laminate_gets_its_own_material(tmp_path):
    text = keyword_strip("S8R").replace("MATERIAL=Steel\n2.0", "COMPOSITE\n1.,,Steel\n.5,,Steel")
    deck = deck_of(tmp_path, text.replace(ISOTROPIC, ENGINEERING))
    again = deck_of(tmp_path, deck.updated([Change("G23", ALL[:3], 7.0)]))
    assert again.values("G23", ALL).tolist() == [7] * 3 + [3000] * 7
    assert again.mesh.blocks[0].thickness.tolist() == [1.5] * 10


@needs_ccx
def test_included_files_stay_apart_and_run_from_their_new_folder(tmp_path):
    mesh, _, rest = keyword_strip("S4").partition("*MATERIAL")
    material, _, section = rest.partition("*SHELL")
    outside = folder_with(tmp_path, {"part.inp": "*MATERIAL" + material, "step.inp": STEP})
    main = f"*INCLUDE,INPUT=sub/part.inp\n*INCLUDE,INPUT=../{outside.name}/part.inp\n*SHELL{section}"
    deck = deck_of(tmp_path, {"a.inp": f"{main}*INCLUDE,INPUT={outside}/step.inp", "sub/part.inp": mesh})
    assert deck_files(deck.files[0]) == deck.files
    changes = [Change("E", ALL, MODULUS / 4), Change("mass_factor", ALL[5:], 2.0)]
    files = deck.updated(changes)
    assert list(files) == ["a.inp", "sub/part.inp", "included/part.inp", "included/step.inp"]
    folder = folder_with(tmp_path, files)
    run(folder, "ccx", "-i", "a")
    own_hz = list(read_frequencies(folder / "a.dat").values())
    assert own_hz == pytest.approx(modes_of(deck, changes=changes).natural_hz)
    # The outer half has 94.9 % of the first mode's kinetic energy.
    assert own_hz[0] == pytest.approx(bending_hz(CLAMPED_ROOT) / 2 / np.sqrt(1.949), rel=0.005)


@needs_ccx
@pytest.mark.parametrize("kind", ["B31", "B32", "S4", "S8", "C3D8I", "C3D20"])
def test_a_cantilever_has_its_closed_form_mode_by_both_routes(tmp_path, kind):
    deck = deck_of(tmp_path, keyword_strip(kind, rest="*TRANSFORM, NSET=TIP\n1, 1, 0, -1, 1, 1\n" + CLAMP))
    modes = modes_of(deck)
    assert modes.natural_hz[0] == pytest.approx(bending_hz(CLAMPED_ROOT), rel=0.005)
    tip = deck.mesh.nodes[deck.mesh.places[:, 0].argmax()]
    assert abs(at(modes, tip, "Z")[0]) == pytest.approx(2 / np.sqrt(STRIP_MASS), rel=0.005)
    assert at(modes, 1, "Z") == pytest.approx(0)
    assert_matrices_give(deck, modes, 1e-4)


@needs_ccx
def test_a_free_strip_has_six_rigid_modes(tmp_path):
    deck = deck_of(tmp_path, keyword_strip("S4", rest=""))
    modes = modes_of(deck, 8)
    assert np.abs(modes.natural_hz[:6]).max() < 0.1
    assert modes.natural_hz[6] == pytest.approx(bending_hz(FREE_ROOT), rel=0.01)
    assert_matrices_give(deck, modes)


@needs_ccx
def test_dependent_nodes_springs_and_masses(tmp_path):
    rest = """*NODE\n500, 210., 0., 0.\n501, 210., 0., 0.\n*RIGID BODY, NSET=TIP, REFNODE=500, ROTNODE=501
*ELEMENT, TYPE=MASS, ELSET=M\n100, 500\n*MASS, ELSET=M\n1.
*ELEMENT, TYPE=SPRING1, ELSET=K\n101, 500\n*SPRING, ELSET=K\n3\n0.01\n*EQUATION\n2\n13, 3, 1., 14, 3, -1.\n"""
    deck = deck_of(tmp_path, keyword_strip("C3D8I", rest=rest + CLAMP))
    assert_matrices_give(deck, modes_of(deck), 1e-3)
    changes = [Change("stiffness", np.array([101]), 1.0), Change("mass", np.array([100]), 0.1)]
    beam = MODULUS * WIDTH * THICKNESS**3 / 12 / (LENGTH**3 / 3 + 10 * LENGTH**2 + 100 * LENGTH)
    expected_hz = np.sqrt((1 + beam) / 0.1) / (2 * np.pi)
    assert modes_of(deck, changes=changes).natural_hz[0] == pytest.approx(expected_hz, rel=0.005)


@needs_ccx
def test_tied_nodes_are_observed(tmp_path):
    block = "\n".join(f"{100 + n}, {x}, {y}, {z}" for n, (x, y, z) in enumerate(BLOCK, 1))
    rest = f"""*NODE\n{block}\n*ELEMENT, TYPE=C3D8, ELSET=ALL\n50, 101, 102, 103, 104, 105, 106, 107, 108
*SURFACE, NAME=FOOT\n50, S1\n*SURFACE, NAME=TOP\n10, S2
*TIE, NAME=GLUE, POSITION TOLERANCE=.1\nFOOT, TOP\n"""
    deck = deck_of(tmp_path, keyword_strip("C3D8I", rest=rest + CLAMP))
    modes = modes_of(deck)
    assert 0.8 < modes.natural_hz[0] / bending_hz(CLAMPED_ROOT) < 0.98
    assert_matrices_give(deck, modes)


@needs_ccx
def test_friction_is_named_as_the_cause_of_complex_modes(tmp_path):
    block = "\n".join(f"{100 + n}, {x}, {y}, {z}" for n, (x, y, z) in enumerate(BLOCK, 1))
    rest = f"""*NODE, NSET=BLOCK\n{block}\n*ELEMENT, TYPE=C3D8, ELSET=ALL
50, 101, 102, 103, 104, 105, 106, 107, 108\n*SURFACE, NAME=FOOT\n50, S1\n*SURFACE, NAME=TOP\n10, S2
*CONTACT PAIR, INTERACTION=DRY, TYPE=SURFACE TO SURFACE\nFOOT, TOP\n*SURFACE INTERACTION, NAME=DRY
*SURFACE BEHAVIOR, PRESSURE-OVERCLOSURE=LINEAR\n1e3\n*FRICTION\n0.2, 1e3\n{CLAMP}*STEP\n*STATIC
*BOUNDARY\nBLOCK, 1, 2\nBLOCK, 3, 3, -0.01\n*END STEP\n*STEP, PERTURBATION\n*FREQUENCY\n4\n*END STEP\n"""
    deck = deck_of(tmp_path, keyword_strip("C3D8I", rest=rest), is_native=True)
    job = deck.matrix_job([], [])
    folder = folder_with(tmp_path, job.files)
    assert "*FRICTION" in deck.complaint(folder, run(folder, "ccx", *job.arguments))


@needs_ccx
def test_a_preload_is_kept(tmp_path):
    """Rayleigh's estimate for a cantilever in tension: the square grows by 4.648 P / (m L²)."""
    preload = "*STEP\n*STATIC\n*CLOAD\nTIP, 1, 2.\n*NODE PRINT, NSET=TIP\nU\n*END STEP\n"
    rest = CLAMP + preload + STEP.replace("*STEP", "*STEP, PERTURBATION")
    deck = deck_of(tmp_path, keyword_strip("C3D8I", rest=rest), is_native=True)
    assert deck.is_preloaded
    modes = modes_of(deck)
    plain = modes_of(deck_of(tmp_path, keyword_strip("C3D8I", rest=CLAMP + preload + STEP)))
    gain = (2 * np.pi) ** 2 * (modes.natural_hz[0] ** 2 - plain.natural_hz[0] ** 2)
    assert gain == pytest.approx(4.648 * 8 / (DENSITY * WIDTH * THICKNESS * LENGTH**2), rel=0.02)
    assert_matrices_give(deck, modes)


@needs_ccx
def test_a_stiffness_matrix_changes_as_its_engineering_constants_do(tmp_path):
    compliance = np.array([[1e-5, -3e-6, -2e-6], [-3e-6, 5e-5, -5e-6], [-2e-6, -5e-6, 1e-4]])
    terms = np.linalg.inv(compliance)[np.tril_indices(3)]
    ortho = f"*ELASTIC, TYPE=ORTHO\n{', '.join(f'{term:.6f}' for term in terms)}, 5e3, 4e3\n3e3"
    changes = [Change("E1", ALL, 3e4), Change("E3", ALL, 2e4), Change("stiffness_factor", ALL[:5], 2.0)]
    decks = [
        deck_of(tmp_path, keyword_strip("C3D8I").replace(ISOTROPIC, law)) for law in (ortho, ENGINEERING)
    ]
    assert decks[0].values("E2", ALL) == pytest.approx(2e4)
    first, second = (modes_of(deck, changes=changes).natural_hz for deck in decks)
    assert first == pytest.approx(second, rel=1e-6)


@needs_ccx
def test_a_failure_is_found_in_the_log(tmp_path):
    deck = deck_of(tmp_path, keyword_strip("C3D8I", rest="*ELEMENT, TYPE=C3D4\n100, 1, 2, 3, 7\n"))
    job = deck.modal_job([], 4, np.array([1]))
    folder = folder_with(tmp_path, job.files)
    assert "no material was assigned to element 100" in deck.complaint(
        folder, run(folder, "ccx", *job.arguments)
    )


def test_shapes_that_an_hourglass_would_spoil_are_refused(tmp_path):
    deck = deck_of(tmp_path, keyword_strip("S8R"))
    deck.modal_job([], 4, np.array([2, 3, 6]))
    with pytest.raises(InputError, match=r"node 5 .* one S8R element across.* use S8,"):
        deck.modal_job([], 4, deck.mesh.nodes)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("*Part, name=A", "parts and assemblies"),
        ("*ELEMENT, TYPE=C3D10M\n50, 1", "C3D10M .* not among"),
        ("*ELEMENT, TYPE=CAX4\n50, 1, 2, 3, 4", "plane or axisymmetric"),
        ("*TIE, NAME=T, CYCLIC SYMMETRY\nA, B", "cyclic symmetry"),
        ("*NGEN\n1, 3", "NGEN .* without it"),
        ("*SHELL SECTION, ELSET=ALL, MATERIAL=STEEL, DENSITY=1.\n1.", "DENSITY=1. .* ignore"),
        ("*SHELL SECTION, ELSET=ALL, MATERIAL=WOOD\n1.", "no material 'WOOD'"),
        ("*DENSITY\n7.800000000000000e-09", "only 20 characters"),
        ("*SPRING, ELSET=ALL\n4\n1.", "rotations"),
        ("*SPRING, ELSET=ALL\n\n1000", "decimal point"),
        ("*BOUNDARY\nROOT, ENCASTRE", "DOF's number"),
        ("*ELEMENT, TYPE=S4\n50, 1, 2", "lacks some of its 4 nodes"),
    ],
)
def test_refusals_name_the_line_and_the_cause(tmp_path, rest, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        deck_of(tmp_path, keyword_strip("S4", rest=rest), is_native=True)
    assert "model.inp, line " in str(refusal.value)


def test_a_file_that_is_no_deck_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="neither"):
        read_deck(tmp_path / "table.csv")
