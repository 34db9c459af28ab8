"""Units in tables of modes and points, the options that state an FRF's, and the limits of size."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from commands import frfupdate
from formats.formats_support import put
from formats.test_time_records import accelerance

from frfupdate.cli.convert import convert
from frfupdate.cli.modes import modes
from frfupdate.errors import InputError
from frfupdate.experiment.measurements.without_study import StatedUnits
from frfupdate.formats.frf_files import read_frfs
from frfupdate.formats.mode_files import read_measured_modes
from frfupdate.formats.point_files import read_points

MODES = "mode,frequency,damping,dof,value"
POINTS = "11,180,20,5\n12,330,0,0\n"


def mode_table(folder, header, separator=","):
    body = "1,30,0.1,1X,0.3\n1,30,0.1,2X,0.5\n2,60,0.1,1X,0.7\n2,60,0.1,2X,-0.2\n"
    return put(folder, "modes.csv", f"{header}\n{body.replace(',', separator)}")


@pytest.mark.parametrize(
    ("header", "hertz", "damping"),
    [
        (f"{MODES}\n,Hz,%,,", 1, 0.001),
        (f"{MODES}\n-,Hz,%,-,-", 1, 0.001),
        (f"{MODES}\n#,kHz,percent,n/a,1/sqrt(kg)", 1000, 0.001),
        (f"{MODES}\n[-],[rad/s],[-],[-],[m]", 1 / (2 * np.pi), 0.1),
        (f"{MODES}\n,,%", 1, 0.001),
        ("mode,frequency_hz,damping (%),dof,value (mm)\n,Hz,%,,", 1, 0.001),
        (f"Frequencies in rad/s, damping in %\n{MODES}", 1 / (2 * np.pi), 0.001),
        (f"# Units: kHz, %\n{MODES}", 1000, 0.001),
        (f"Rotor at 3000 rpm and 50 % load\n{MODES}", 1, 0.1),
    ],
)
def test_modes(tmp_path, header, hertz, damping):
    stored = read_measured_modes(mode_table(tmp_path, header))
    assert stored.natural_hz == pytest.approx([30 * hertz, 60 * hertz])
    assert stored.damping == pytest.approx([damping] * 2)


def test_units_under_their_names_in_aligned_text(tmp_path):
    path = mode_table(tmp_path, "mode  frequency  damping  dof  value\n      kHz        %", "  ")
    stored = read_measured_modes(path)
    assert (stored.natural_hz[0], stored.damping[0]) == pytest.approx((30000, 0.001))


@pytest.mark.parametrize(
    "header",
    [
        f"{MODES}\n,1/s,%,,",
        f"{MODES}\n,Hz,Ns/m,,",
        "mode,frequency_hz,damping,dof,value\n,kHz,%,,",
        f"All in rad/s\n{MODES}",
    ],
)
def test_modes_in_doubtful_units(tmp_path, header):
    with pytest.raises(InputError, match="unit of the column"):
        read_measured_modes(mode_table(tmp_path, header))


@pytest.mark.parametrize(
    ("header", "metres"),
    [
        ("label,x,y,z", 1),
        ("label,x,y,z\n-,mm,mm,mm", 1e-3),
        ("Point No.,X,Y,Z\n,[in],[in],[in]", 0.0254),
        ("id,x [mm],y (mm),z_mm\n#,mm,mm,millimetres", 1e-3),
        ("Node Number,X Location (cm),Y Location (cm),Z Location (cm)", 1e-2),
        ("All coordinates in mm\npoint,x,y,z", 1e-3),
        ("Unit,in\npoint,x,y,z", 0.0254),
        ("Points in the 400 mm plate\npoint,x,y,z", 1),
    ],
)
def test_points(tmp_path, header, metres):
    points = read_points(put(tmp_path, "points.csv", f"{header}\n{POINTS}"))
    assert points.numbers.tolist() == [11, 12]
    assert points.places[0] == pytest.approx(metres * np.array([180, 20, 5]))


def test_points_with_a_column_of_units(tmp_path):
    text = "point,x,y,z,unit\n" + POINTS.replace("\n", ",mm\n")
    assert read_points(put(tmp_path, "points.csv", text)).places[0, 0] == pytest.approx(0.18)


@pytest.mark.parametrize(
    "header",
    [
        "point,x [m],y,z\n,mm,mm,mm",
        "point,x,y,z\n,mm,m,",
        "point,x,y,z\n,px,px,px",
        "Plate (mm)\npoint,x,y,z",
    ],
)
def test_points_in_doubtful_units(tmp_path, header):
    with pytest.raises(InputError, match="unit"):
        read_points(put(tmp_path, "points.csv", f"{header}\n{POINTS}"))


def frf_table(folder, axis, unit, per_hertz=1):
    hz = np.arange(10.0, 80)
    values = accelerance(hz)
    columns = {
        f"frequency [{axis}]": per_hertz * hz,
        f"real [{unit}]": values.real,
        f"imag [{unit}]": values.imag,
    }
    pd.DataFrame(columns).to_csv(folder / "in.csv", index=False)
    return folder / "in.csv"


def test_the_options_replace_units_that_are_not_understood(tmp_path):
    source = frf_table(tmp_path, "1/min", "(m/s≤)/N", 60)
    with pytest.raises(InputError, match="not understood; state it with --unit"):
        convert(source, tmp_path / "out.csv")
    with pytest.raises(InputError, match="'1/min' is unknown; state it with --frequency-unit"):
        modes(source, tmp_path / "out.csv", units=StatedUnits("m/s^2/N"))
    frfupdate("convert", source, tmp_path / "out.csv", "--unit", "m/s^2/N", "--frequency-unit", "cpm")
    (frf,) = read_frfs(tmp_path / "out.csv")
    assert (frf.frequency_hz[0], frf.quantity) == (pytest.approx(10), "accelerance")
    assert frf.values[10] == pytest.approx(-0.166548 + 0.00444129j, rel=1e-5)
    modes(source, tmp_path / "modes.csv", units=StatedUnits("m/s^2/N", "cpm"))
    assert pd.read_csv(tmp_path / "modes.csv")["frequency_hz"].tolist() == pytest.approx([40], rel=1e-4)


@pytest.mark.parametrize(
    ("name", "units", "message"),
    [
        ("in.csv", StatedUnits("V"), "--unit: 'V' is not"),
        ("in.csv", StatedUnits(None, "1/s"), "--frequency-unit: '1/s' is not"),
        ("study.yaml", StatedUnits("g/N"), "in a study, state `unit`"),
    ],
)
def test_faulty_options(tmp_path, name, units, message):
    source = frf_table(tmp_path, "Hz", "g/N").rename(tmp_path / name)
    with pytest.raises(InputError, match=message):
        modes(source, tmp_path / "out.csv", units=units)


@pytest.mark.parametrize("square", [b"\xb2", "≤".encode()])
def test_an_analyser_s_file_with_a_garbled_unit(test_data, tmp_path, square):
    content = (test_data / "formats/uff/non_ascii_header.uff").read_bytes().replace(b"\xb2", square)
    convert(put(tmp_path, "in.uff", content), tmp_path / "out.csv", units=StatedUnits("m/s^2/N"))
    (frf,) = read_frfs(tmp_path / "out.csv")
    assert (frf.values[5], frf.quantity) == (pytest.approx(3.75037 + 2.93363j), "accelerance")


READ_ALL = """
import sys
from pathlib import Path
from frfupdate.errors import InputError
from frfupdate.formats.mode_files import read_measured_modes as modes
from frfupdate.formats.point_files import read_points as points
from frfupdate.formats.record_files import RecordHints, read_recordings
readers = {"modes": modes, "points": points, "records": lambda path: read_recordings(path, RecordHints())}
for path in map(Path, sys.argv[1:]):
    try:
        readers[path.stem.split("_")[0]](path)
    except InputError as error:
        print(error)
"""


def test_tables_past_their_limits_are_refused_in_little_memory_and_time(tmp_path):
    limits = {}
    for kind, rows, mebibytes in ("points", 100_000, 32), ("modes", 2_000_000, 256), ("records", 10**7, 512):
        limits[put(tmp_path, f"{kind}_rows.csv", b"1,2\n" * (rows + 1))] = f"{rows:,} rows"
        large = put(tmp_path, f"{kind}_size.csv", b"")
        with large.open("wb") as stream:
            stream.truncate(mebibytes * 2**20 + 1)
        limits[large] = f"{mebibytes} MiB"
    limits[put(tmp_path, "points_cells.csv", b"," * 2_000_001)] = "2,000,000 cells"
    pd.DataFrame({"x": np.zeros(100_001)}).to_parquet(tmp_path / "points.parquet")
    limits[tmp_path / "points.parquet"] = "100,000 rows"
    # Each mode at a DOF of its own, so that the shapes would fill 20 GB.
    sparse = "mode,frequency_hz,dof,value\n" + "".join(f"{n},1,{n}X,1\n" for n in range(1, 50_000))
    limits[put(tmp_path, "modes_sparse.csv", sparse)] = "20,000,000 cells"

    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 2**29, 3 * 2**29))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [sys.executable, "-c", READ_ALL, *map(str, limits)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)
    assert done.returncode == 0, done.stderr
    for line, (path, limit) in zip(done.stdout.splitlines(), limits.items(), strict=True):
        assert line.startswith(f"{path}: is past the limit of {limit} for")
