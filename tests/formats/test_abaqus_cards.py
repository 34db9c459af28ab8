"""Decks that mean what they mean to Abaqus: all that is accepted is proven, and the rest is refused."""

import re

import numpy as np
import pytest
from abaqus_proofs import (
    ACROSS,
    ALONG,
    CANTILEVER,
    FIBRES,
    FREE,
    LAMINA,
    MODES,
    PROOFS,
    PULL,
    REFERENCE,
    ROOT,
    SOLID,
    TURNED,
    arch,
    at_tip,
    bar,
    beam,
    beam_hz,
    coupled,
    layers,
    material,
    preloaded,
    shell,
)
from deck_formats import assert_matrices_give, deck_of, folder_with, modes_of, needs_ccx, read_modes, run
from keyword_meshes import STEEL, mesh

from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.abaqus.fields import option
from frfupdate.formats.abaqus.keywords import read_keywords
from frfupdate.formats.calculix.deck import accepted
from frfupdate.formats.common.deck import Change

ROWS = (*accepted.CARDS, *accepted.PRELOAD_CARDS)


def solved(deck):
    """The folder and the log of a job for one mode."""
    job = deck.modal_job([], 1, deck.mesh.nodes[:1])
    folder = folder_with(deck.files[0].parent, job.files)
    return folder, run(folder, "ccx", *job.arguments)


def first_hz(tmp_path, text, is_native=False):
    """With the warnings."""
    deck = deck_of(tmp_path, text, is_native)
    folder, log = solved(deck)
    assert deck.complaint(folder, log) is None
    return read_modes(deck, folder, deck.mesh.nodes[:1]).natural_hz[0], deck.warnings(folder, log)


@needs_ccx
@pytest.mark.parametrize("name", PROOFS)
def test_an_accepted_deck_has_the_right_frequency(tmp_path, name):
    text, truth = PROOFS[name]
    natural_hz, warnings = first_hz(tmp_path, text)
    assert natural_hz == pytest.approx(
        first_hz(tmp_path, truth)[0] if isinstance(truth, str) else truth, rel=0.03
    )
    assert sum("*WARNING" in each for each in warnings) == (name == "tie with an overhang"), warnings


def test_every_keyword_parameter_and_value_has_a_proof(tmp_path):
    proven = set()
    (tmp_path / "all.inp").write_text("\n".join(text for text, _ in PROOFS.values()))
    for keyword in read_keywords(tmp_path / "all.inp"):
        if card := accepted.card_of(keyword):
            proven.add((card.heading, None, None))
            for name in keyword.parameters:
                proven |= {(card.heading, name, None), (card.heading, name, option(keyword, name))}
    listed = {(card.heading, None, None) for card in ROWS}
    for card in ROWS:
        listed |= {
            (card.heading, name, value) for name, values in card.allowed.items() for value in values or [None]
        }
    assert listed - proven == set()


@needs_ccx
def test_cards_without_effect_are_no_obstacle(tmp_path):
    options = "*PLASTIC\n1., 0.\n*DAMPING, COMPOSITE=0.1\n*EXPANSION\n1e-5\n*DAMAGE INITIATION\n0.1\n"
    model = (
        "*INITIAL CONDITIONS, TYPE=STRESS\nBAR, 500.\n*SURFACE INTERACTION, NAME=S\n1.,\n*FRICTION\n0.2,\n"
        "*SURFACE, NAME=ALL\nBAR,\n*DESIGN PARAMETER\nwidth\n"
        "*AMPLITUDE, NAME=A, DEFINITION=SMOOTH STEP\n0, 0, 1, 1\n"
    )
    names = ", ".join([*accepted.NO_EFFECT.values(), *accepted.NO_EFFECT_WITHOUT_PRELOAD.values()]).split(
        ", "
    )
    step = "".join(f"*{name}, ANY=1\n1, 2.\n" for name in names if name != "AMPLITUDE")
    text = f"{bar(material=STEEL + options)}{ROOT}{model}*STEP\n{step}*END STEP\n"
    assert first_hz(tmp_path, text) == first_hz(tmp_path, bar() + ROOT)


@pytest.mark.parametrize("name", ["C3D20", "S8R plies", "tie", "kinematic", "tension", "mass on S4"])
def test_a_deck_that_needs_no_rewriting_has_the_jobs_of_a_native_one(tmp_path, name):
    """Finished runs are found again by the bytes of their jobs."""
    text = re.sub(r", (POISSON|ALPHA)=[\d.]+", "", PROOFS[name][0]).replace(
        "*DENSITY", "*DAMPING, BETA=1.\n*DENSITY"
    )
    ours, native = (deck_of(tmp_path, text, is_native) for is_native in (False, True))
    changes = [Change("stiffness_factor", np.array([1, 2]), 2.0)]
    assert ours.modal_job(changes, 4, np.array([2])) == native.modal_job(changes, 4, np.array([2]))
    assert ours.matrix_job(changes, [Dof(2, "Z")]) == native.matrix_job(changes, [Dof(2, "Z")])


@needs_ccx
@pytest.mark.parametrize(
    ("name", "modulus", "kept"),
    [("round", "E", b"\n4.\n"), ("pipe", "E", b"=B32,"), ("lamina", "E1", b"=LAMINA")],
)
def test_split_sections_are_rewritten_in_jobs_but_not_in_the_updated_deck(tmp_path, name, modulus, kept):
    text, natural_hz = PROOFS[name]
    deck = deck_of(tmp_path, text)
    changes = [Change(modulus, np.arange(1, 11), 21e4 / 4), Change("mass_factor", np.array([1]), 1.01)]
    assert modes_of(deck, 1, changes, [2]).natural_hz[0] == pytest.approx(natural_hz / 2, rel=0.02)
    assert kept in deck.updated(changes)["model.inp"]


@needs_ccx
@pytest.mark.parametrize("name", ["bare kinematic", "tie across a gap"])
def test_rewritten_decks_have_the_same_modes_by_both_routes(tmp_path, name):
    deck = deck_of(tmp_path, PROOFS[name][0])
    assert_matrices_give(deck, modes_of(deck, 2, nodes=[22, 23, 33]), 1e-3)


@needs_ccx
def test_a_pipe_has_the_shape_of_a_cantilever_at_all_nodes(tmp_path):
    deck = deck_of(tmp_path, PROOFS["pipe"][0] + "BAR, 2\n")
    modes = modes_of(deck, 1)
    shape = np.array([modes.shapes[modes.dofs.index(Dof(node, "Z")), 0] for node in deck.mesh.nodes])
    x = FREE * deck.mesh.places[:, 0] / 200
    theory = (np.cosh(x) - np.cos(x) - 0.7341 * (np.sinh(x) - np.sin(x))) / 2
    assert shape / shape[x.argmax()] == pytest.approx(theory, abs=0.01)


def plate(thickness, scatter):
    """Of S4, with every other node moved along X."""

    def move(place):
        return place[0] + scatter * (round(place[0] / 10 + place[1] / 10) % 2), place[1], 0

    return mesh("S4", (12, 12, 1), (120, 120, 0), move=move) + STEEL + shell(thickness) + ROOT


RIGID = f"{REFERENCE}*RIGID BODY, REF NODE=900, TIE NSET=BAR_X1\n"
PLIES = "*SHELL SECTION, ELSET=BAR, COMPOSITE\n1., 3, STEEL, {}\n4., 3, {}\n"
SPRING = "*ELEMENT, TYPE=SPRING1, ELSET=K\n900, TIP\n*SPRING, ELSET=K\n{}\n"
REFUSED = {
    "CONTACT PAIR .* with \\*TIE": layers("*SURFACE INTERACTION, NAME=I\n*CONTACT PAIR, INTERACTION=I, TIED"),
    "TYPE=S4R .* use S4 or S8R": bar("S4R"),
    "TYPE=S3 .* use S6": bar("S3"),
    "TYPE=B31R .* use B31": bar("B31R"),
    "TYPE=C3D8R .* use C3D8I": bar("C3D8R"),
    "TYPE=T3D2 .* use SPRINGA": bar("T3D2"),
    "TYPE=M3D4 .* use one of C3D8I": bar("M3D4"),
    "TYPE=S .* spherical": bar() + TURNED.replace("=R", "=S"),
    "SYSTEM=SPHERICAL .* RECTANGULAR, CYLINDRICAL": bar() + ALONG.replace("\n", ", SYSTEM=SPHERICAL\n", 1),
    "DEFINITION=NODES": bar() + "*ORIENTATION, NAME=A, DEFINITION=NODES\n2, 3\n",
    "rotates cylindrical axes": bar() + ACROSS.replace("\n", ", SYSTEM=CYLINDRICAL\n", 1),
    "about axis 1 or 2": bar("S4", shell(6, ", ORIENTATION=ACROSS"), FIBRES)
    + ACROSS.replace("3, 90", "1, 0"),
    "SECTION=BOX .* as shells": bar("B32R", beam("BOX", "10., 6., 1., 1., 1., 1.")),
    "SECTION=CIRC with more fields": bar("B32", beam("CIRC", "8., 8.")),
    "round section on B31": bar("B31", beam("CIRC", "4.")),
    "without a whole direction": bar("B32", beam("RECT", "10., 6.", "\n5, 5")),
    "B31 elements with further nodes": bar("B31").replace("\n1, 1, 2\n", "\n1, 1, 2, 5\n"),
    "anisotropic beam": bar("B32", material=FIBRES),
    "beams that share nodes": bar("S4") + "*ELEMENT, TYPE=B31\n50, 1, 2\n",
    "NODE with more fields": bar("S4") + "*NODE\n1, 0., -5., 0., 0., 1., 0.\n",
    "NODE with 'SYSTEM'": bar() + "*NODE, SYSTEM=C\n900, 1., 90.\n",
    "SOLID SECTION over two lines": bar(section=SOLID.replace("\n", ",\nORIENTATION=ACROSS\n")) + ACROSS,
    "ELASTIC with more data lines": bar(material=material("ISO", "2e5, .3, -50.\n1e5, .3, 50.")),
    "solid of TYPE=LAMINA": bar(material=LAMINA),
    "Poisson's ratio above": bar("C3D8", material=material("ISO", "5., .499")),
    "ply's angle": bar("S8R", PLIES.format("45.", "STEEL, 0.")),
    "ply's angle, or none": bar("S8R", PLIES.format("ACROSS", "STEEL")) + ACROSS,
    "composite section on other shells": bar("S4", PLIES.format("", "STEEL")),
    "in shear modulus": bar("S8R", PLIES.format("", "FOAM")) + material("ISO", "100., .3", "FOAM"),
    "too far from parallelograms": plate(1.0, 1.0),
    "too large for their thickness": plate(0.3, 0.0),
    **{f"{kind} .* too curved": arch(kind, 50) + STEEL + shell(0.1) for kind in ("S4", "S6", "S8")},
    "B31 .* too curved .* use B32": arch("B31", 50) + STEEL + beam("RECT", "2., 0.1"),
    "DISTRIBUTING .* carries no mass": coupled().replace("*KINEMATIC", "*DISTRIBUTING"),
    "COUPLING with 'INFLUENCERADIUS'": coupled(reference="900, INFLUENCE RADIUS=2."),
    "COUPLING without one reference node": coupled(reference="BAR_X0"),
    "COUPLING of edges or unnamed faces": coupled(surface="\n10"),
    "has a \\*TRANSFORM": coupled() + TURNED.replace("BAR_X1", "REF"),
    "reference node is in another": coupled() + RIGID.replace("X1", "X0"),
    "held in rotation .* still turns": bar() + RIGID + "*BOUNDARY\n900, 1, 6\n",
    "RIGID BODY whose reference node is held": bar()
    + RIGID
    + MODES.replace("*END", "*BOUNDARY\nREF, XSYMM\n*END"),
    "RIGID BODY at nodes of shells": bar("S4") + RIGID,
    "RIGID BODY of several sets": bar() + RIGID.replace("X1", "X1, PIN NSET=BAR_X0"),
    "MPC .* merge the nodes": bar("B32") + "*MPC\nBEAM, 1, 2\n",
    "EQUATION on a rotation": bar("B32") + "*EQUATION\n2\n2, 5, 1., 4, 5, -1.\n",
    "EQUATION on a set": bar() + "*EQUATION\n2\nBAR_X1, 3, 1., 2, 3, -1.\n",
    "SPRING on DOFs above 3": at_tip(bar("B32") + SPRING.format("5\n1.")),
    "SPRING1 at a node with": at_tip(bar() + TURNED + SPRING.format("1\n1.")),
    "SPRING in cylindrical axes": at_tip(
        bar() + SPRING.format("1\n1.").replace("K\n1", "K, ORIENTATION=ALONG\n1")
    )
    + ALONG.replace("\n", ", SYSTEM=CYLINDRICAL\n", 1),
    "SPRING with a table": at_tip(bar() + SPRING.format("\n1., 10.\n2., 20.")),
    "TOLERANCE and ADJUST=NO": layers("*TIE, NAME=T, POSITION TOLERANCE=1., ADJUST=NO", 0.3),
    "shell with a POSITION TOLERANCE": layers("*TIE, NAME=T, POSITION TOLERANCE=1.", 0.3, "S8R"),
    "TIE of edges": layers("*TIE, NAME=T", upper="S8R").replace("SNEG", "E1"),
    "TIE with 'TIEDNSET'": layers("*TIE, NAME=T, TIED NSET=UP_Z0"),
    "STEP without NLGEOM .* NLGEOM=YES": preloaded(PULL, "INC=10"),
    "perturbation step before": preloaded("*BOUNDARY\nBAR_X1, 5\n", "PERTURBATION"),
    "PLASTIC under a preload": preloaded(PULL, model="*PLASTIC\n100., 0.\n"),
    "CLOAD with a moment": preloaded("*CLOAD\nBAR_X1, 5, 1.\n"),
    "DLOAD of another type": preloaded("*DLOAD\nBAR, PZ, 1.\n"),
    "AMPLITUDE under a preload": preloaded("*BOUNDARY, AMPLITUDE=A\nBAR_X1, 1, 1, 1.\n"),
    "MODEL CHANGE": bar() + MODES.replace("*END", "*MODEL CHANGE, REMOVE\n10\n*END"),
    "FIELD": bar() + MODES.replace("*END", "*FIELD\nBAR, 1.\n*END"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_rest_is_refused_with_its_cause(tmp_path, cause):
    with pytest.raises(InputError, match=rf"\n  - .*{cause}"):
        deck_of(tmp_path, REFUSED[cause])


def test_all_obstacles_are_listed_at_once(tmp_path):
    text = bar("S4R") + TURNED.replace("=R", "=S") * 3 + RIGID + "*ROTARY INERTIA, ELSET=BAR\n1., 1., 1.\n"
    with pytest.raises(InputError) as refusal:
        deck_of(tmp_path, text)
    lines = str(refusal.value).splitlines()
    first = text.splitlines().index("*TRANSFORM, NSET=BAR_X1, TYPE=S") + 1
    assert [line.partition(" (")[0] for line in lines if line.startswith("  - ")] == [
        "  - *ELEMENT, TYPE=S4R",
        "  - *TRANSFORM, TYPE=S",
        "  - *ROTARY INERTIA",
        "  - *RIGID BODY at nodes of shells or beams",
    ]
    assert re.search(rf"3 times, first at .*model.inp, line {first}\)", lines[2])


@needs_ccx
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (layers("*TIE, NAME=T", 0.1), "gaps of 0.1 to 0.1, .* POSITION TOLERANCE"),
        (layers("*TIE, NAME=T, POSITION TOLERANCE=0.05", 0.1), "ties no whole face"),
        (layers("*TIE, NAME=T", length=10), "ties no whole face"),
        (layers("*TIE, NAME=T", 0.1, "S8R"), "of a shell.* leaves nodes free"),
    ],
    ids=["gap", "small tolerance", "small patch", "shell"],
)
def test_a_tie_that_does_not_hold_is_refused_or_in_a_native_deck_reported(tmp_path, text, cause):
    deck = deck_of(tmp_path, text)
    folder, log = solved(deck)
    assert re.search(cause, deck.complaint(folder, log))
    native = deck_of(tmp_path, text, is_native=True)
    assert native.complaint(folder, log) is None
    assert any(re.search(r"no tied MPC .* like it", each) for each in native.warnings(folder, log))


@needs_ccx
def test_calculixs_own_reading_holds_in_a_native_deck(tmp_path):
    natural_hz, warnings = first_hz(
        tmp_path, bar("B32", beam("CIRC", "4.")).replace(", POISSON=0.3", "") + ROOT, True
    )
    assert natural_hz == pytest.approx(beam_hz(FREE, 1), rel=0.02)
    assert ["not recognized: TEMPERATURE" in each for each in warnings] == [True]
    assert deck_of(tmp_path, preloaded(PULL, "INC=10").replace(", POISSON=0.3", ""), True).is_preloaded
    assert deck_of(tmp_path, bar("S4R"), True).mesh.blocks[0].shape == "quad4"


@needs_ccx
def test_the_user_is_told_of_stiff_elements_and_of_an_untested_version(tmp_path):
    natural_hz, (warning,) = first_hz(tmp_path, bar("C3D8") + ROOT)
    assert natural_hz > 2 * CANTILEVER
    assert "TYPE=C3D8 is too stiff in bending" in warning
    (warning,) = deck_of(tmp_path, bar()).warnings(tmp_path, "CalculiX Version 2.17, Copyright")
    assert "2.17" in warning
