"""What CalculiX's results mean: their axes, their segment, their lowest modes and their columns."""

import shutil
import subprocess
from functools import partial
from itertools import product

import numpy as np
import pytest
from chains import grid
from deck_formats import deck_of, finished, keyword_strip, read_modes
from formats.formats_support import assemble, dense, natural_hz, put
from formats.small_files import DAT

from frfupdate.core.frf import Dof
from frfupdate.core.layout import Layout
from frfupdate.errors import InputError
from frfupdate.formats.calculix.modes import read_calculix_modes
from frfupdate.models.reduction.full import FullSolution, Scope
from frfupdate.solvers.command.outputs import read_output
from frfupdate.solvers.command.section import OutputSection

needs_ccx = pytest.mark.skipif(not shutil.which("ccx"), reason="needs CalculiX: apt install calculix-ccx")

FRD = """\
    1C
    1PMODE                         1
  100CL  101 95.05392145           1                     2    1MODAL      1
 -4  DISP        4    1
 -5  D1          1    2    1    0
{}
 -3
 9999
"""
ROWS = {
    "plain": " -1        25 4.84248E-02 1.53886E-04-2.07238E+00",
    "three digits": " -1        254.84248E-0021.53886E-004-2.07238E+000",
    "three digits, spaced": " -1        25 4.84248E-002 1.53886E-004-2.07238E+000",
}


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("row", ROWS)
def test_the_spellings_of_a_frd_file(tmp_path, row, mark):
    modes = read_calculix_modes(put(tmp_path, "job.frd", FRD.format(ROWS[row]).replace(".", mark)))
    assert modes.natural_hz == pytest.approx([95.05392145])
    assert modes.dofs[2] == Dof(25, "Z")
    assert modes.shapes[:, 0].tolist() == [4.84248e-2, 1.53886e-4, -2.07238]


@pytest.mark.parametrize("signs", ["---", "-++", "+-+", "--+"])
def test_minus_signs_widen_values_with_long_exponents(tmp_path, signs):
    cells = [
        sign + digits
        for sign, digits in zip(signs, ["4.84248E-002", "1.53886E-004", "2.07238E+001"], strict=True)
    ]
    row = " -1        25" + "".join(cell.lstrip("+") for cell in cells)
    modes = read_calculix_modes(put(tmp_path, "job.frd", FRD.format(row)))
    assert modes.shapes[:, 0].tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize("row", ROWS)
def test_no_shift_in_a_frd_file_gives_other_numbers(tmp_path, row):
    text = FRD.format(ROWS[row])
    for position, character in enumerate(text):
        variants = [text[:position] + " " + text[position:]]
        if character == " ":
            variants.append(text[:position] + text[position + 1 :])
        for variant in variants:
            try:
                modes = read_calculix_modes(put(tmp_path, "job.frd", variant))
            except InputError:
                continue
            assert modes.natural_hz == pytest.approx([95.05392145]), variant
            assert modes.dofs[2] == Dof(25, "Z"), variant
            assert modes.shapes[:, 0].tolist() == [4.84248e-2, 1.53886e-4, -2.07238], variant


STEEL = "*MATERIAL,NAME=STEEL\n*ELASTIC\n210e9,0.3\n*DENSITY\n7850\n"
OUTPUT = "*NODE PRINT,NSET=ALL\nU\n*NODE FILE\nU\n*END STEP\n"
MODES = "*STEP\n*FREQUENCY\n8\n" + OUTPUT
MATRICES = "*STEP\n*FREQUENCY,SOLVER=MATRIXSTORAGE\n8\n*END STEP\n"
CLAMP = "*BOUNDARY\n1,1,3\n2,1,3\n3,1,3\n4,1,3\n"
TURNED_TIP = "*NSET,NSET=TIP\n52\n*TRANSFORM,NSET=TIP\n0,0,1,1,0,0\n"
PRELOAD = "*STEP\n*STATIC\n*CLOAD\n" + "".join(f"{node},1,-5000.\n" for node in range(49, 53)) + "*END STEP\n"


def bar():
    """A solid along X, whose tip has the nodes 49 to 52."""
    corners = [(0, 0), (0.04, 0), (0.04, 0.01), (0, 0.01)]
    nodes = [f"{4 * i + j + 1},{i / 24:.6f},{y},{z}\n" for i in range(13) for j, (y, z) in enumerate(corners)]
    elements = [f"{i + 1},{','.join(str(4 * i + j + 1) for j in range(8))}\n" for i in range(12)]
    mesh = f"*NODE,NSET=ALL\n{''.join(nodes)}*ELEMENT,TYPE=C3D8I,ELSET=E\n{''.join(elements)}"
    return mesh + STEEL + "*SOLID SECTION,ELSET=E,MATERIAL=STEEL\n"


def strip(element, section="SOLID"):
    """A cantilever in the XY plane, whose tip has node 42."""
    nodes = [f"{2 * i + j + 1},{0.03 * i:.3f},{0.05 * j},0\n" for i in range(21) for j in range(2)]
    elements = [f"{i + 1},{2 * i + 1},{2 * i + 3},{2 * i + 4},{2 * i + 2}\n" for i in range(20)]
    mesh = f"*NODE,NSET=ALL\n{''.join(nodes)}*ELEMENT,TYPE={element},ELSET=E\n{''.join(elements)}"
    return mesh + STEEL + f"*{section} SECTION,ELSET=E,MATERIAL=STEEL\n0.01\n*BOUNDARY\n1,1,2\n2,1,2\n"


def ccx(folder, model, steps, job="job"):
    put(folder, "model.inp", model)
    put(folder, f"{job}.inp", "*INCLUDE,INPUT=model.inp\n" + steps)
    subprocess.run(["ccx", "-i", job], cwd=folder, check=True, capture_output=True)


def output(folder, dof, **section):
    layout = Layout.of([grid([f"{dof}/{dof}"], [10.0, 500.0])])
    return read_output(OutputSection(**section), layout, folder)


def modal_flexibility(modes, dof):
    return np.sum(modes.shapes[modes.dofs.index(Dof.parse(dof))] ** 2 / (2 * np.pi * modes.natural_hz) ** 2)


def flexibility(system, dof):
    load = system.select([Dof.parse(dof)])[0]
    return load @ np.linalg.solve(dense(system, "stiffness"), load)


@needs_ccx
@pytest.mark.parametrize("element", ["CAX4", "CPS4", "CPE4"])
def test_plane_models_have_the_flexibility_of_a_static_run(tmp_path, element):
    ccx(tmp_path, strip(element), "*STEP\n*STATIC\n*CLOAD\n42,2,1.\n" + OUTPUT, "static")
    static = float((tmp_path / "static.dat").read_text().split()[-2])
    ccx(tmp_path, strip(element), MODES)
    for name in "job.dat", "job.frd":
        modes = output(tmp_path, "42Y", calculix=name)
        assert modal_flexibility(modes, "42Y") == pytest.approx(static, rel=0.01)
    ccx(tmp_path, strip(element), MATRICES)
    system = output(tmp_path, "42Y", stiffness="job.sti", mass="job.mas")
    assert flexibility(system, "42Y") == pytest.approx(static, rel=1e-5)
    assert natural_hz(system)[0] == pytest.approx(modes.natural_hz[0], rel=1e-5)


@needs_ccx
def test_a_segment_is_not_read_without_its_deck(tmp_path):
    ccx(tmp_path, strip("CAX4"), MODES)
    (tmp_path / "job.inp").unlink()
    with pytest.raises(InputError, match=r"job\.dat: .*axisymmetric.*job\.inp"):
        read_calculix_modes(tmp_path / "job.dat")
    ccx(tmp_path, strip("CAX4"), MATRICES)
    shutil.copy(tmp_path / "job.mas", tmp_path / "renamed.mas")
    with pytest.raises(InputError, match=r"renamed\.mas: .*axisymmetric.*renamed\.inp"):
        assemble(tmp_path, stiffness="job.sti", mass="renamed.mas", dofs="job.dof")
    put(tmp_path, "job.inp", strip("CAX4") + "*ELEMENT,TYPE=MASS\n99,42\n")
    with pytest.raises(InputError, match=r"job\.inp, line \d+: .*mixed with axisymmetric"):
        assemble(tmp_path, stiffness="job.sti", mass="job.mas")


@needs_ccx
def test_every_route_is_in_global_axes_or_is_refused(tmp_path):
    ccx(tmp_path, bar() + CLAMP, MATRICES)
    right = flexibility(assemble(tmp_path, stiffness="job.sti", mass="job.mas"), "52Z")
    model = bar() + TURNED_TIP + CLAMP
    ccx(tmp_path, model, MATRICES)
    assert flexibility(assemble(tmp_path, stiffness="job.sti", mass="job.mas"), "52Z") == pytest.approx(right)

    ccx(tmp_path, model, MODES)
    assert modal_flexibility(output(tmp_path, "52Z", calculix="job.frd"), "52Z") == pytest.approx(
        right, rel=0.01
    )
    assert Dof(52, "Z") not in output(tmp_path, "51Z", calculix="job.dat").dofs
    with pytest.raises(InputError, match=r"node 52 in the local axes of a \*TRANSFORM; add GLOBAL=YES"):
        output(tmp_path, "52Z", calculix="job.dat")

    ccx(tmp_path, model, MODES.replace("ALL", "ALL,GLOBAL=YES").replace("FILE", "FILE,GLOBAL=NO"))
    assert modal_flexibility(output(tmp_path, "52Z", calculix="job.dat"), "52Z") == pytest.approx(
        right, rel=0.01
    )
    with pytest.raises(InputError, match=r"job\.inp, line 7: GLOBAL=NO .*\*TRANSFORM"):
        output(tmp_path, "52Z", calculix="job.frd")


@needs_ccx
@pytest.mark.parametrize("name", ["job.dat", "job.frd"])
def test_bounds_on_the_frequency(tmp_path, name):
    for supports, bound, first in (CLAMP, "100.", 2), ("", "1.", 7):
        ccx(tmp_path, bar() + supports, MODES.replace("8", f"8,{bound}"))
        with pytest.raises(
            InputError, match=rf"starts at mode {first}, because \*FREQUENCY has a lower bound"
        ):
            output(tmp_path, "52Z", calculix=name)
    ccx(tmp_path, bar() + CLAMP, MODES.replace("8", "8,1.,300."))  # drops only high modes
    assert len(output(tmp_path, "52Z", calculix=name).natural_hz) == 3


@needs_ccx
def test_a_buckled_structure_is_refused_on_every_route(tmp_path):
    ccx(tmp_path, bar() + CLAMP, PRELOAD + MODES.replace("*STEP", "*STEP,PERTURBATION"))
    for name in "job.dat", "job.frd":
        with pytest.raises(InputError, match="has a negative eigenvalue"):
            output(tmp_path, "52Z", calculix=name)
    (tmp_path / "job.dat").unlink()
    with pytest.raises(InputError, match="may have a negative eigenvalue"):
        output(tmp_path, "52Z", calculix="job.frd")

    ccx(tmp_path, bar() + CLAMP, PRELOAD + MATRICES.replace("*STEP", "*STEP,PERTURBATION"))
    system = assemble(tmp_path, stiffness="job.sti", mass="job.mas")
    with pytest.raises(InputError, match="negative eigenvalue"):
        natural_hz(system)
    for top_hz in 500.0, 10_000.0:
        with pytest.raises(InputError, match="negative"):
            full = FullSolution(system, np.ones(2), Scope.of([grid(["52Z/52Z"], [10.0, top_hz])]))
            full.converge()
            full.rigid_modes()


@needs_ccx
def test_a_free_structure_needs_only_its_frd_file(tmp_path):
    ccx(tmp_path, bar(), MODES)
    for name in "job.dat", "job.inp":
        (tmp_path / name).unlink()
    assert output(tmp_path, "52Z", calculix="job.frd").rigid_modes == 6


@needs_ccx
@pytest.mark.parametrize(
    ("route", "name"),
    [("command", "job.frd"), *product(["deck", "command"], ["job.dat", "job.sti", "job.mas", "job.dof"])],
)
def test_a_result_that_is_cut_anywhere_is_refused(tmp_path, name, route):
    model = keyword_strip("C3D8I", 1)
    is_modal = name in ("job.dat", "job.frd")
    if route == "command":
        ccx(tmp_path, model, MODES.replace("8", "2").replace("ALL", "TIP") if is_modal else MATRICES)
        keys = {"calculix": name} if is_modal else {"stiffness": "job.sti", "mass": "job.mas"}
        folder, read = tmp_path, partial(output, tmp_path, "7Z", **keys)
    else:
        deck, nodes, dofs = deck_of(tmp_path, model), np.array([6, 7]), [Dof(7, "Z")]
        folder = finished(deck, deck.modal_job([], 2, nodes) if is_modal else deck.matrix_job([], dofs))
        read = (
            partial(read_modes, deck, folder, nodes)
            if is_modal
            else partial(deck.read_matrices, folder, dofs)
        )
    read()
    whole = (folder / name).read_bytes().rstrip()
    line_ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for length in [0, *line_ends[::5], *line_ends[-25:], *range(len(whole))[-30:]]:
        put(folder, name, whole[:length])
        with pytest.raises(InputError):
            read()


def test_a_form_feed_in_a_dat_file_ends_no_row(tmp_path):
    modes = read_calculix_modes(put(tmp_path, "job.dat", DAT.replace(".500000E+00", ".500000E+00\f\f")))
    assert modes.shapes[2].tolist() == [1, 2]


def test_a_dat_file_that_is_cut_at_any_byte_is_refused(tmp_path):
    assert read_calculix_modes(put(tmp_path, "job.dat", DAT)).natural_hz == pytest.approx([10, 20])
    for length in range(len(DAT)):
        with pytest.raises(InputError):
            read_calculix_modes(put(tmp_path, "job.dat", DAT[:length]))
    one_mode = DAT.replace(DAT.splitlines(keepends=True)[6], "").rpartition("E I G")[0].rstrip()
    assert read_calculix_modes(put(tmp_path, "job.dat", one_mode + "\n")).shapes.shape == (6, 1)
    with pytest.raises(InputError, match="cut short"):
        read_calculix_modes(put(tmp_path, "job.dat", one_mode[:-5]))


@needs_ccx
def test_shells_say_what_to_do(tmp_path):
    shell = strip("S4", "SHELL") + "1,3,6\n2,3,6\n"
    ccx(tmp_path, shell, MATRICES)
    with pytest.raises(InputError, match=r"shells and beams.*kind: deck"):
        output(tmp_path, "42Z", stiffness="job.sti", mass="job.mas")
    ccx(tmp_path, shell, MODES)
    with pytest.raises(InputError, match="OUTPUT=2D"):
        output(tmp_path, "42Z", calculix="job.frd")
    ccx(tmp_path, shell, MODES.replace("FILE", "FILE,OUTPUT=2D"))
    printed, filed = (output(tmp_path, "42Z", calculix=name) for name in ("job.dat", "job.frd"))
    assert modal_flexibility(filed, "42Z") == pytest.approx(modal_flexibility(printed, "42Z"), rel=1e-4)
