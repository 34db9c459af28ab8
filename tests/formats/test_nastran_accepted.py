"""The table of accepted Nastran input: each entry is proved against theory, and anything else is refused."""

import re

import numpy as np
import pytest
from deck_formats import (
    CONTROL,
    assert_matrices_give,
    bulk_strip,
    deck_of,
    finished,
    folder_with,
    modes_of,
    needs_mystran,
    read_modes,
)
from nastran_proofs import HEAVY, PROOFS, PSOLID, Proof, block, card, line

from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Change
from frfupdate.formats.deck_files import read_deck
from frfupdate.formats.mystran import accepted
from frfupdate.formats.mystran.refusals import field_of
from frfupdate.formats.nastran.deck.control import read_sections

FIRST = np.array([1])


def fields_of(name):
    count = len(" ".join(accepted.CARDS[name]).split())
    return [field for position in range(count) if (field := field_of(name, position)).name != "-"]


def native(folder, text):
    return read_deck(folder_with(folder, {"model.inp": text}) / "model.inp", "ccx or mystran")


def test_every_entry_of_the_table_has_a_proof(tmp_path):
    wanted = {
        (name, field.name, choice)
        for name in accepted.CARDS
        for field in fields_of(name)
        for choice in field.choices or [None]
        if field.is_accepted
    }
    wanted |= {
        ("PARAM", name, each) for name, values in accepted.PARAMETERS.items() for each in values or [None]
    }
    wanted |= {("command", name, None) for name in accepted.COMMANDS}
    for proof in PROOFS.values():
        (tmp_path / "proof.bdf").write_text(proof.text())
        wanted -= {("command", name, None) for name in re.findall(r"^\w+", proof.control, re.MULTILINE)}
        for each in read_sections(tmp_path / "proof.bdf", [])[1]:
            if each.name == "PARAM":
                wanted -= {("PARAM", each.text(0), value) for value in (None, each.text(1))}
                continue
            for position, text in enumerate(each.fields):
                if text:
                    wanted -= {
                        (each.name, field_of(each.name, position).name, value) for value in (None, text)
                    }
    assert not wanted


@needs_mystran
@pytest.mark.parametrize("name", PROOFS)
def test_mystran_agrees_with_theory(tmp_path, name):
    proof = PROOFS[name]
    deck = deck_of(tmp_path, proof.text())
    count = len(proof.natural_hz)
    folder = finished(deck, deck.modal_job([], max(count, 2), FIRST))
    natural_hz = read_modes(deck, folder, FIRST).natural_hz[:count]
    assert natural_hz == pytest.approx(proof.natural_hz, rel=proof.tolerance)
    assert [each for each in deck.warnings(folder, "") if "ASPECT RATIO" not in each] == []


@needs_mystran
@pytest.mark.parametrize(
    "name", ["CTRIA3 as a quarter of a ring", "CQUAD4 as a sandwich by PCOMP", "PBARL BOX with NSM"]
)
def test_replaced_cards_follow_changes_and_stay_out_of_the_updated_deck(tmp_path, name):
    deck = deck_of(tmp_path, PROOFS[name].text())
    elements = deck.sets["1"]
    modes = modes_of(deck, 1)
    assert_matrices_give(deck, modes, 1e-3)
    changes = [Change("stiffness_factor", elements, 2.0), Change("mass_factor", elements, 8.0)]
    assert modes_of(deck, 1, changes).natural_hz == pytest.approx(modes.natural_hz / 2, rel=1e-4)
    assert deck.updated(changes)["model.inp"].count(b"\n") == PROOFS[name].text().count("\n")


@needs_mystran
@pytest.mark.parametrize("read", [deck_of, native])
def test_masses_and_densities_allow_for_wtmass(tmp_path, read):
    bulk = line(lambda n, *ends: card("CBAR", n, 1, *ends, 0.0, 1.0, 0.0), 300.0) + "CONM2,101,21,,.3\n"
    bulk += "PARAM,WTMASS,.001\nMAT1,1,70000.,,.33,1.-6\nPBAR,1,1,150.,7812.5,450.,1530.\n"
    deck = read(tmp_path, Proof(bulk, []).text())
    bars, tip = deck.sets["1"], deck.sets["CONM2"]
    assert deck.values("mass", tip) == pytest.approx(3e-4)
    assert deck.values("density", bars) * 1e9 == pytest.approx(1)
    changes = [Change("mass", tip, 1e-4), Change("density", bars, 2.7e-9)]
    rayleigh_hz = np.sqrt(3 * 70000 * 450 / 300**3 / (1e-4 + 33 / 140 * 2.7e-9 * 150 * 300)) / (2 * np.pi)
    assert modes_of(deck, 2, changes).natural_hz[0] == pytest.approx(rayleigh_hz, rel=0.003)
    updated = deck.updated(changes)["model.inp"]
    assert b"CONM2,101,21,,.1\n" in updated and b",.33,2.7-6\n" in updated


CYLINDER = "CORD2C,3,,0.,0.,0.,0.,0.,1.\n,1.,0.,0.\n"
PLY = "MAT8,8,9.,2.,.3,1.\n"
COMBINED = {
    "a grid whose CD is spherical": CYLINDER.replace("2C", "2S") + "GRID,99,,1.,0.,0.,3",
    "a warped CQUAD4": "GRID,99,,0.,5.,1.\nCQUAD4,50,1,1,2,3,99",
    "CTRIA3 with an unsymmetric PCOMP": PLY + "PCOMP,2\n,8,.5,0.,,8,.5,90.\nCTRIA3,50,2,1,2,3",
    "PCOMP with an offset Z0": "PCOMP,2,0.\n,7,1.",
    "PCOMP with a MAT2": "MAT2,8,1.\nPCOMP,2\n,8,1.",
    "ZOFFS with a PCOMP": "PCOMP,2\n,7,1.\nCTRIA3,50,2,1,2,3,,.5",
    "a shell or solid whose MAT1 has neither G nor NU": "MAT1,8,1.\nPSHELL,2,8,1.",
    "PSHELL without MID1": "PSHELL,2,,1.,7",
    "PSHELL for plane strain": "PSHELL,2,7,1.,-1",
    "CPENTA without mid-side grids, as over 5 % of the solids": "PSOLID,2,7\nCPENTA,50,2,1,2,3,4,5,6",
    "CHEXA without mid-side grids in a single layer, as over 5 % of the solids": (
        "MAT1,8,1.,,.3\nPSOLID,2,8\nCHEXA,50,2,1,2,3,4,5,6\n,7,8"
    ),
    "material axes that are not rectangular": CYLINDER + PLY + "PSHELL,2,8,1.\nCTRIA3,50,2,1,2,3,3",
    "CBUSH whose CID is not rectangular": CYLINDER + "CBUSH,50,9,3,4,,,,3",
    "CONM2 whose CID is not rectangular": CYLINDER + "CONM2,50,3,3,1.",
    "a spring to the ground": "CBUSH,50,9,3\nPBUSH,9,K,1.",
    "RBE3 with other components than 123 at its independent grids": "RBE3,50,,9,123456,1.,123456,2,3",
    "RBE3 with REFC=123 away from the weighted centre of its grids": "RBE3,50,,9,123,1.,123,1,2\n,3",
    "two values of WTMASS": "PARAM,WTMASS,1.\nPARAM,WTMASS,.1",
}
UNLISTED = {
    "CQUAD8": "CQUAD8,50,1,1,2,3,4",
    "CMASS2": "CMASS2,50,1.,3,3",
    "CQUAD4 with T1": "CQUAD4,50,1,1,2,3,4\n,,,2.,2.,2.,2.",
    "PSHELL with MID4": "PSHELL,2,7,1.,7\n,,,7",
    "PBARL with TYPE=HEXA": "PBARL,2,7,,HEXA\n,1.,4.,3.",
    "PBUSH with LINE=M": "PBUSH,9,K,1.\n,,M,1.",
    "PSOLID with ISOP": "PSOLID,2,7,,,,FULL",
    "SPC1 with G/THRU=THRU": "SPC1,1,3,1,THRU,5,9",
    "CROD with a value in field 6, which should be blank": "CROD,50,1,1,2,51,1,2,3",
    "PARAM,COUPMASS": "PARAM,COUPMASS,1",
    "PARAM,CK3": "PARAM,CK3,2.",
}


@pytest.mark.parametrize("what", [*accepted.COMBINATIONS, *UNLISTED])
def test_an_obstacle_is_named_with_its_line_and_remedy(tmp_path, what):
    with pytest.raises(InputError, match=rf"- {re.escape(what)} \(.*model.inp, line \d+\): \w+"):
        deck_of(tmp_path, bulk_strip(rest=(COMBINED | UNLISTED)[what]))


def test_all_obstacles_are_listed_at_once(tmp_path):
    control = CONTROL.replace("METHOD", "STATSUB(PRELOAD) = 1\nMASSSET = 2\nMETHOD")
    rest = "CBEAM,51,5,1,2\nCBEAM,52,5,2,3\nPARAM,COUPMASS,1\n" + COMBINED["a warped CQUAD4"]
    text = bulk_strip(rest=rest, control=control)
    with pytest.raises(InputError) as refusal:
        deck_of(tmp_path, text)
    kinds = re.findall(r"- (.*) \((.*) \S+, line (\d+)\)", str(refusal.value))
    first_beam = text.splitlines().index("CBEAM,51,5,1,2") + 1
    assert kinds == [
        ("the case control's STATSUB", "at", "3"),
        ("the case control's MASSSET", "at", "4"),
        ("CBEAM", "2 times, first at", str(first_beam)),
        ("PARAM,COUPMASS", "at", str(first_beam + 2)),
        ("a warped CQUAD4", "at", str(first_beam + 4)),
    ]


def test_what_cannot_affect_modes_leaves_the_job_as_it_is(tmp_path):
    control = CONTROL.replace(
        "DISP = ALL", "TITLE = K2GG,\nSTRE(PLOT) = ALL\nSET 1 = 1 THRU 99999999\nOUTPUT(PLOT)\nAXES X"
    )
    rest = "FORCE,2,9,,1.,1.\nCAERO1,9,1\nDESVAR,1,T,2.\nPARAM,POST,-1\nMDLPRM,HDF5,0\nDMIG,K,0,6,1"
    plain, loaded = (
        deck_of(tmp_path, text) for text in (bulk_strip(), bulk_strip(rest=rest, control=control))
    )
    assert loaded.modal_job([], 4, FIRST) == plain.modal_job([], 4, FIRST)
    # Stored runs are found by the bytes of their job.
    assert b"AUTOSPC" not in plain.modal_job([], 4, FIRST).files["job.bdf"]


def test_a_range_holds_only_the_grids_that_exist(tmp_path):
    assert len(deck_of(tmp_path, bulk_strip(rest="SPC1,1,2,1,THRU,99999999")).held_nodes) == 42


@needs_mystran
def test_a_native_deck_is_read_as_mystran_reads_it_with_warnings(tmp_path):
    text = (
        PROOFS["PBARL BOX1"]
        .text()
        .replace("ENDDATA", "PARAM,ODD,1\nPARAM,OGEOM,NO\nMAT1,8,1.,9.,.3\nENDDATA")
    )
    with pytest.raises(InputError, match=r"solver: \[mystran\]"):
        deck_of(tmp_path, text)
    deck = native(tmp_path, text)
    job = deck.modal_job([], 2, FIRST)
    assert b"BOX1" in job.files["job.bdf"]
    warnings = deck.warnings(finished(deck, job), "")
    assert [re.search("PBARL BOX1|CONM2|ODD|E, G AND NU|$", each)[0] for each in warnings] == [
        "PBARL BOX1",
        "CONM2",
        "ODD",
        "E, G AND NU",
    ]
    native(tmp_path, Proof(block("CPENTA", False, (2, 1, 1), (9, 1, 1)) + PSOLID + HEAVY, []).text())
    with pytest.raises(InputError, match="CQUAD4 with T1"):  # a thickness could not be changed
        native(tmp_path, bulk_strip(rest=UNLISTED["CQUAD4 with T1"]))


@needs_mystran
def test_a_listing_that_is_cut_anywhere_is_refused(tmp_path):
    deck = deck_of(tmp_path, bulk_strip(count=4))
    nodes = deck.mesh.nodes
    listing = finished(deck, deck.modal_job([], 2, nodes)) / "job.F06"
    whole = listing.read_bytes()
    for end in np.linspace(0, whole.rindex(b"MYSTRAN END"), 150, dtype=int):
        listing.write_bytes(whole[:end])
        with pytest.raises(InputError):
            read_modes(deck, listing.parent, nodes)


MASS = f"{'CONM2   101     13              0.2':72}+M101\n"
INERTIA = "+M101   4.-3            4.-3                    4.-3\n"
OTHER = "MAT1    8       2.1+11          0.3     7850.\n"


@pytest.mark.parametrize(
    "rest", [MASS + OTHER + INERTIA, OTHER + INERTIA + MASS, "CONM2,101,13,,.2,+M101\n" + OTHER + INERTIA]
)
def test_a_continuation_line_apart_from_its_card_is_refused(tmp_path, rest):
    with pytest.raises(
        InputError, match=r"line \d+: the continuation line '\+M101' stands apart from its card"
    ):
        deck_of(tmp_path, bulk_strip(rest=rest))


@pytest.mark.parametrize(
    "rest", [MASS + INERTIA, MASS + "$ a comment\n\n" + INERTIA, MASS[:72] + "\n" + INERTIA]
)
def test_a_continuation_line_in_place_is_read(tmp_path, rest):
    job = deck_of(tmp_path, bulk_strip(rest=rest + OTHER)).modal_job([], 2, FIRST)
    assert b"0.2\n+       4.-3" in job.files["job.bdf"]
