"""Decks for Nastran and Abaqus themselves, of which only the mesh and the properties are read."""

import difflib

import numpy as np
import pytest
from deck_formats import folder_with

from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Change
from frfupdate.formats.deck_files import read_deck


def owners(tmp_path, files, solver="abaqus nastran"):
    files = {"model.txt": files} if isinstance(files, str) else files
    return read_deck(folder_with(tmp_path, files) / next(iter(files)), solver)


def places(deck):
    return dict(zip(deck.mesh.nodes.tolist(), deck.mesh.places.round(9).tolist(), strict=True))


def changed_lines(old, new):
    lines = difflib.ndiff(old.splitlines(), new.splitlines())
    return [line for line in lines if line[0] in "+-"]


def job_of(deck, nodes, changes=()):
    job = deck.modal_job(changes, 7, np.array(nodes))
    (content,) = job.files.values()
    return content.decode().replace(job.stamp, "STAMP")


ASSEMBLY = """*Heading
*Parameter
 t = 0.5
 length = 4 * t
*Part, name=Panel
*Node, input=nodes.txt
*Element, type=S4R5, elset=Skin
1, 1, 2, 3, 4
*Element, type=S3R, elset=Corner
2, 2, 5, 3
*Element, type=U7
3, 1, 2
*Elset, elset=All
Skin, Corner
*Shell Section, elset=All,
 material=Alu
<t>, 5
*Transverse Shear Stiffness
9., 9.
*End Part
*Assembly, name=Whole
*Instance, name=Right, part=Panel
10., 0., 0.
10., 0., 0., 10., 0., 1., 90.
*End Instance
*Instance, name=Left, part=Panel
*End Instance
*Node
1, 5., 5., 5.
*Element, type=CONN3D2, elset=Bolt
1, Left.2, Right.1
*Connector Section, elset=Bolt, behavior=Stiff
Bushing,
*Nset, nset=Root, instance=Right
1, 4
*Future Keyword, option=1
*End Assembly
*Material, name=Alu
*Density
2700.,
*Viscoelastic, time=PRONY
0.1, 0.1, 1.
*Elastic
7e10, 0.3
*Connector Behavior, name=Stiff
*Connector Elasticity, component=1
100.,
*Step, nlgeom=YES
*Static
*Boundary
Root, ENCASTRE
Left.1, 1, 3
*Node Print
U
*End Step
*Step, perturbation
*Frequency, eigensolver=AMS, residual modes
, 10., 500.
*End Step
*Step
*Dynamic
*End Step
"""
NODES = "1, 0, 0\n2, <length>, 0\n3, 2, 1\n4, 0, 1\n5, 3, 0\n"
RIGHT, OUTSIDE = 10_000_000, 20_000_000


@pytest.fixture
def assembly(tmp_path):
    return owners(tmp_path, {"model.inp": ASSEMBLY, "nodes.txt": NODES})


def test_instances_are_translated_and_then_rotated(assembly):
    found = places(assembly)
    assert (found[3], found[RIGHT + 3], found[OUTSIDE + 1]) == ([2, 1, 0], [9, 2, 0], [5, 5, 5])
    assert assembly.held_nodes.tolist() == [1, RIGHT + 1, RIGHT + 4]
    assert assembly.sets["RIGHT.ALL"].tolist() == [RIGHT + 1, RIGHT + 2]
    assert assembly.left_out == {"U7": 2}
    assert assembly.is_preloaded


def test_a_whole_material_or_section_changes_in_its_values_alone(assembly):
    panels = assembly.materials["ALU"]
    changes = [Change("E", panels, 6e10), Change("thickness", panels, 0.75)]
    files = assembly.updated([*changes, Change("stiffness_factor", assembly.sets["BOLT"], 3.0)])
    assert files["nodes.txt"].decode() == NODES
    assert changed_lines(ASSEMBLY, files["model.inp"].decode()) == [
        "- <t>, 5", "+ 0.75, 5", "- 7e10, 0.3", "+ 60000000000., 0.3", "- 100.,", "+ 300.,",
    ]  # fmt: skip


def test_a_section_is_split_within_its_part(tmp_path, assembly):
    corners = np.array([2, RIGHT + 2])
    files = assembly.updated([Change("stiffness_factor", corners, 2.0)])
    again = owners(tmp_path, files)
    assert again.values("E", np.array([1, 2, RIGHT + 1, RIGHT + 2])).tolist() == [7e10, 14e10, 7e10, 14e10]
    assert [files["model.inp"].count(word) for word in (b"*Viscoelastic", b"*Transverse Shear")] == [2, 2]
    with pytest.raises(InputError, match="several instances share this section"):
        assembly.updated([Change("thickness", corners[:1], 1.0)])


def test_the_job_for_abaqus_keeps_the_model_and_its_preload(assembly):
    whole = ASSEMBLY.replace("*Node, input=nodes.txt\n", "*Node\n" + NODES)
    assert sorted(changed_lines(whole, job_of(assembly, [3, RIGHT + 5]))) == sorted([
        "+ *NSET, NSET=STAMP, INSTANCE=Left", "+ 3", "+ *NSET, NSET=STAMP, INSTANCE=Right", "+ 5",
        "+ *PREPRINT, MODEL=YES", "- *Node Print", "- U",
        "- *Frequency, eigensolver=AMS, residual modes", "- , 10., 500.", "- *End Step",
        "- *Step", "- *Dynamic", "- *End Step",
        "+ *FREQUENCY, SIM=NO, NORMALIZATION=MASS", "+ 7", "+ *NODE PRINT, NSET=STAMP, GLOBAL=YES", "+ U",
        "+ *END STEP",
    ])  # fmt: skip
    assert assembly.modal_job([], 7, np.array([3])).arguments[:2] == ("job=job", "interactive")


def test_nodes_in_local_systems_and_generated_meshes(tmp_path):
    deck = owners(
        tmp_path,
        "*SYSTEM\n1, 1, 1, 1, 2, 1\n*NODE\n50, 2, 1, 0\n*NODE, SYSTEM=C\n51, 2, 90, 3\n*SYSTEM\n"
        "*NODE, SYSTEM=S\n52, 2, 90, 30\n*NODE\n1, 0, 0\n3, 4, 0\n21, 0, 2\n23, 4, 2\n"
        "*NGEN, NSET=LOW\n1, 3\n*NGEN, NSET=HIGH\n21, 23\n*NFILL\nLOW, HIGH, 2, 10\n"
        "*ELEMENT, TYPE=S4\n1, 1, 2, 12, 11\n*ELGEN, ELSET=ALL\n1, 2, 1, 1, 2, 10, 5\n",
    )
    found = places(deck)
    assert [found[node] for node in (50, 51, 12)] == [[0, 3, 1], [-1, 1, 4], [2, 1, 0]]
    assert found[52] == pytest.approx([0, 3**0.5, 1])
    assert deck.sets["ALL"].tolist() == [1, 2, 6, 7]
    assert deck.mesh.centres()[1].tolist() == [[1, 0.5, 0], [1, 1.5, 0], [3, 0.5, 0], [3, 1.5, 0]]


BULK = """ASSIGN OUTPUT2='mine.op2', UNIT=12
SOL 111
INCLUDE '/site/alters/checks.v2024'
CEND
TITLE = Wing
K2GG = KJOINT
SUBCASE 1
  SPC = 9
  LOAD = 2
  STRESS = ALL
SUBCASE 2
  SPC = 1
  STATSUB = 1
  METHOD = 5
  SET 1 = 1,
          2
SUBCASE 3
  METHOD = 5
BEGIN BULK
PARAM,POST,-2
EIGRL,5,10.,500.,,,12
CORD2S,4,,0.,0.,0.,0.,0.,1.
,1.,0.,0.
GRID,1,,0.,0.,0.
=,*1,=,*1.,==
=2
GRID*                  5               4              2.             90.*G5
*G5                  90.               4
GRID    6               1.      1.
CBEAM,1,1,1,2,0.,0.,1.
CQUAD8,2,2,1,2,6,5
CTRIA6,3,2,2,3,6
CWELD,4,9,,ELEMID
CELAS2,5,1.+6,4,3
CBUSH,6,3,3,4
PBEAML,1,1,,TUBE
,.05,.04
PSHELL  2       2       .002    2
PBUSHX,3,1.
MAT1    1       2.1+11          .3      7800.
MAT1,2,7.+10,,.3,2700.
SPC1,1,123,1,THRU,2,4
FUTURE,1,2
ENDDATA
"""


def test_bulk_data_as_preprocessors_and_people_write_it(tmp_path):
    deck = owners(tmp_path, BULK)
    found = places(deck)
    assert [found[grid] for grid in (4, 5)] == [[3, 0, 0], [0, 2, 0]]
    assert deck.local_axes()[1][0] == pytest.approx(np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]]))
    kinds = {(block.shape, block.family): block.thickness.max() for block in deck.mesh.blocks}
    assert kinds == {
        ("line2", "beam"): 0.1, ("quad4", "shell"): 0.002, ("tri3", "shell"): 0.002,
        ("point", "spring"): 0, ("line2", "spring"): 0,
    }  # fmt: skip
    assert deck.left_out == {"CWELD": 1} and deck.held_nodes.tolist() == [1, 2, 4]
    updated = deck.updated(
        [Change("E", deck.materials["1"], 2e11), Change("thickness", deck.sets["2"], 0.0025)]
    )
    assert sorted(changed_lines(BULK, updated["model.txt"].decode())) == [
        "+ MAT1    1       2.+11           .3      7800.",
        "+ PSHELL  2       2       .0025   2",
        "- MAT1    1       2.1+11          .3      7800.",
        "- PSHELL  2       2       .002    2",
    ]


def test_the_job_for_nastran_keeps_the_model_and_its_preload(tmp_path):
    deck = owners(tmp_path, BULK)
    assert sorted(changed_lines(BULK, job_of(deck, [2, 6]))) == sorted([
        "- ASSIGN OUTPUT2='mine.op2', UNIT=12", "- SOL 111", "+ SOL 103",
        "- TITLE = Wing", "+ TITLE = STAMP", "+ ECHO = NONE", "-   STRESS = ALL",
        "-   METHOD = 5", "+ METHOD = 1", "+ SET 3 = 2, 6", "+ DISPLACEMENT(PRINT,PLOT) = 3",
        "- SUBCASE 3", "-   METHOD = 5", "- PARAM,POST,-2", "+ PARAM,POST,-1", "+ PARAM,OUGCORD,GLOBAL",
        "+ EIGRL   1                       7               12              MASS",
    ])  # fmt: skip
    assert deck.modal_job([], 7, np.array([2])).arguments[:2] == ("job.bdf", "batch=no")


@pytest.mark.parametrize(
    ("text", "change", "cause"),
    [
        (BULK, Change("stiffness_factor", np.array([6]), 2.0), "PBUSHX at .*line 39"),
        (
            BULK.replace("TITLE", "TEMP(MAT) = 3\nTITLE").replace("FUTURE", "MATT1,1,7\nFUTURE"),
            Change("E", np.array([1]), 2.0),
            "PBEAML .* no single E",
        ),
        (
            ASSEMBLY.replace("*Elastic\n", "*Hyperelastic\n").replace(
                "*Node, input=nodes.txt\n", "*Node\n" + NODES
            ),
            Change("stiffness_factor", np.array([1]), 2.0),
            "SHELL SECTION at .* no single stiffness_factor",
        ),
    ],
    ids=["an unknown property", "a table over temperature", "an unknown law"],
)
def test_only_what_cannot_be_edited_is_refused(tmp_path, text, change, cause):
    deck = owners(tmp_path, text)
    with pytest.raises(InputError, match=cause):
        deck.updated([change])


def test_replication_is_bounded(tmp_path):
    with pytest.raises(InputError, match="passes the limit"):
        owners(tmp_path, BULK.replace("=2\n", "=99999999\n"))
