import numpy as np
import openpyxl
import pandas as pd
import pytest
from formats.formats_support import codes, load, put

from frfupdate.core.frf import Dof, Frf
from frfupdate.core.parquet import write_table
from frfupdate.core.units import parse_unit
from frfupdate.errors import InputError
from frfupdate.formats.frf_files import read_frfs
from frfupdate.formats.tables import rows
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.formats.tables.frf_table import to_table
from frfupdate.formats.tables.table import read_rows

F = np.array([0.5, 1.25, 1250.0, 1300.5])
H = np.array([1.5 - 2j, -3.25 + 0.5j, 1234.5 + 4e-7j, -0.125 - 0.25j])
CLEAN = "frequency_hz,response,reference,real,imag\n" + "".join(
    f"{f},12Z+,1X-,{h.real},{h.imag}\n" for f, h in zip(F, H, strict=True)
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
LABELS = {"response": "1Z", "reference": "2Z", "quantity": "accelerance"}
SAVED = {
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", "   "),
    "decimal commas in quotes": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()
    ),
    "thousands": GERMAN.replace("1250,0", "1.250").replace("1234,5", "1.234,5").replace("1300", "1\xa0300"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "small letters": CLEAN.lower().replace("z+", "z", 1),
    "padding": CLEAN.replace(",", " ,  ").replace("\n", " \n"),
    "titles": "Tr\xe4ger 7, run 2; hammer\n\nLines,4\nOperator,none\n\n".encode("latin-1") + CLEAN.encode(),
    "a title over spaces": "A title of five words\n" + CLEAN.replace(",", " "),
    "Excel's separator line": "sep=;\n" + GERMAN,
    "empty rows and columns": ",,,,,,\n" + "".join(f",{line},\n\n,,,,,,\n" for line in CLEAN.splitlines()),
    "comments": "# made by a script\n# " + HEADER + ROWS[0] + "# 1,2,3\n" + "".join(ROWS[1:]),
    "a row of units": HEADER + "Hz,-,-,m/N,m/N\n" + "".join(ROWS),
    "a line break in a name": CLEAN.replace("frequency_hz", '"Frequency\n(Hz)"'),
    "joined files": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]),
    "unsorted and repeated": HEADER + "".join(ROWS[::-1] + ROWS[1:2]),
    "no last line feed": CLEAN[:-1],
    "other signs": CLEAN.replace("-3.25", "(3.25)").replace("-2", "−2").replace("e-07", "D-07"),
    "a counting column": "," + HEADER + "".join(f"{i},{row}" for i, row in enumerate(ROWS)),
    "nodes and directions": CLEAN.replace("response", "response_node,response_direction").replace(
        "12Z+", "12,+Z"
    ),
}


def wide(tmp_path, header, *columns, separator=","):
    rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return put(tmp_path, "a.csv", "\n".join([header, *rows, ""]))


@pytest.mark.parametrize("name", SAVED)
def test_as_people_save_it(tmp_path, name):
    (frf,) = read_frfs(put(tmp_path, "a.csv", SAVED[name]))
    assert (frf.response, frf.reference) == (Dof(12, "Z"), Dof(1, "X", -1))
    np.testing.assert_array_equal([frf.frequency_hz, frf.values], [F, H])


DB, DEGREES, G = 20 * np.log10(abs(H)), np.angle(H, deg=True), 9.80665


@pytest.mark.parametrize(
    ("header", "columns", "guessed"),
    [
        ("Frequency (Hz),Re(H),Im(H)", (F, H.real, H.imag), set()),
        ("Imag,Real,Freq [kHz]", (H.imag, H.real, F / 1000), set()),
        ("omega_rad_s,|H|,Phase [°]", (2 * np.pi * F, abs(H), DEGREES), set()),
        ("omega,mag,phase_rad", (2 * np.pi * F, abs(H), np.angle(H)), {"inferred_frequency"}),
        ("FrequencyHz,MagnitudeDb,PhaseDeg", (F, DB, DEGREES), set()),
        ("f,Accelerance (dB re 1 g/N),Phase", (F, DB - 20 * np.log10(G), DEGREES), {"inferred_phase"}),
        ("f,Accelerance [g/N],angle", (F, abs(H) / G, np.angle(H)), {"inferred_phase"}),
        ("Hz,Real (mm/s²)/N,Imag (mm/s²)/N", (F, H.real * 1e3, H.imag * 1e3), set()),
        ("Unit: g/N\nf,re,im", (F, H.real / G, H.imag / G), {"inferred_unit"}),
        ("f,re,im,temperature", (F, H.real, H.imag, F), {"skipped_data"}),
        ("frequency,H", (F, H), set()),
        ("frequency,H", (F, [f"({h.real}+{h.imag}j)" for h in H]), set()),
        ("f,real_g_per_n,imag_g_n", (F, H.real / G, H.imag / G), set()),
        ("f,Magnitude,Phase\nHz,dB re 1 g/N,deg", (F, DB - 20 * np.log10(G), DEGREES), set()),
        ("frequency,H", (F, [f"{h.real} {'+-'[int(h.imag < 0)]} {abs(h.imag)}i" for h in H]), set()),
        ("A title", (F + 0j, H), {"inferred_frequency"}),
    ],
)
def test_forms_of_one_frf(tmp_path, header, columns, guessed):
    (frf,), findings = load(wide(tmp_path, header, *columns), **LABELS)
    np.testing.assert_allclose([frf.frequency_hz, frf.values], [F, H], rtol=1e-12)
    assert codes(findings) == guessed


def test_wide_channels_by_their_names(tmp_path):
    header = "f,2Z/1Z re,3Z-/1Z re,2Z/1Z im,3Z-/1Z im,3Z-/1Z coh"
    one, two = read_frfs(wide(tmp_path, header, F, H.real, 2 * H.real, H.imag, 2 * H.imag, F / 2000))
    assert (one.response, two.response, one.coherence) == (Dof(2, "Z"), Dof(3, "Z", -1), None)
    np.testing.assert_array_equal([one.values, two.values, two.coherence], [H, 2 * H, F / 2000])


def test_wide_channels_with_their_own_lines(tmp_path):
    one, two = read_frfs(put(tmp_path, "a.csv", "f,re,im,f,re,im\n1,2,3,10,4,5\n2,6,7,20,8,9\n,,,30,1,2\n"))
    assert (list(one.values), list(two.frequency_hz)) == ([2 + 3j, 6 + 7j], [10, 20, 30])


def test_bare_real_columns_need_names(tmp_path):
    path = wide(
        tmp_path, "", *(np.char.replace(c.astype(str), ".", ",") for c in (F, DB, DEGREES)), separator=";"
    )
    with pytest.raises(InputError, match=r"no header.*`columns`"):
        read_frfs(path)
    (frf,), findings = load(path, columns=["frequency", "db", "phase"], phase_unit="degrees", **LABELS)
    np.testing.assert_allclose(frf.values, H)
    assert not findings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.25,", "0.5,"), "0.5 Hz has different values at line 2 and line 3"),
        (CLEAN.replace("-3.25", "high"), "line 3: 'high' in column 'real'"),
        (CLEAN.replace("0.5,12", "#N/A,12"), "line 2: '#N/A'"),
        (CLEAN.replace("0.5,12", ",12"), "line 2: the frequency is empty"),
        (CLEAN.replace("0.5,12", "-0.5,12", 1), "line 2 is negative"),
        (CLEAN.replace("1.25,12Z+", "1.25,12Q"), "line 3: '12Q' is not a DOF"),
        (CLEAN[:-7], "line 5: the cell in column 'imag' is empty"),
        (CLEAN.replace(".", ","), "line 2: has 8 cells"),
        (CLEAN.replace("imag", "real"), "has no imag column"),
        (HEADER, "no rows"),
        ("", "is empty"),
        ("f\tre\tim\n1,500\t2\t3\n", "line 2: '1,500'.*decimal comma or a thousands"),
        ("f,mag,phase\n1,2,-20\n2,3,-25\n", "degrees or radians"),
        ("f,mag,phase_deg\n1,2,0\n2,-3,0\n", "line 3: a magnitude is negative"),
        ("f,re (g),im (g)\n1,2,3\n", "the unit 'g' is not one of motion per force"),
        ("f (1/min),re,im\n1,2,3\n", "unit '1/min' is unknown.*`frequency_unit`"),
        ("Axis in rad/s\nf,re,im\n1,2,3\n", "rad/s stands above the table"),
        ("Levels in dB\nf,mag,phase_deg\n1,2,3\n", "dB stands above the table"),
        ("time,force\n0,1\n0.1,2\n", "no FRF.*'time', 'force'"),
        ("1+2j\n3+4j\n", "has no frequencies"),
        ("f,re,im\n1,2,1.25000e-07\n2,2,1.25000e-07\n3,2,1.25000e-0", "line 4.*middle of a number"),
        ("f,re,im\n" + "1," * 30_000, "line 2: has over 20,000 cells"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read_frfs(put(tmp_path, "a.csv", text))


def test_a_table_that_stops_between_rows_is_reported(tmp_path):
    path = put(tmp_path, "a.csv", CLEAN + "".join(ROWS[:2]).replace("12Z", "13Z"))
    assert codes(load(path, quantity="mobility")[1]) == {"short_channel"}


def test_a_workbook_with_notes_and_several_tests(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the test"])
    for number in 1, 2:
        sheet = book.create_sheet(f"Run {number}")
        for row in (
            ["Hammer test"],
            [],
            [None, "Frequency", "Real", "Imag"],
            [None, 1, number, "2,5"],
            [None, 2, 3, 4],
        ):
            sheet.append(row)
        book.save(tmp_path / f"{number}.xlsx")
    assert list(read_frfs(tmp_path / "1.xlsx")[0].values) == [1 + 2.5j, 3 + 4j]
    with pytest.raises(InputError, match=r"several sheets.*Run 1, Run 2"):
        read_frfs(tmp_path / "2.xlsx")
    assert load(tmp_path / "2.xlsx", sheet="run 2", **LABELS)[0][0].values[0] == 2 + 2.5j


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("seed", range(4))
def test_the_table_round_trips(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    frfs = []
    for points in rng.integers(1, 12, 5):
        labels = (
            (Dof(int(rng.integers(-3, 3)), "RX", -1), Dof(1, "Z"), "mobility") if seed % 2 else (None,) * 3
        )
        values = rng.normal(size=(points, 2)) @ [1, 1j] * 10.0 ** rng.integers(-20, 9)
        frfs.append(
            Frf(*labels, np.cumsum(rng.random(points)), values, rng.random(points) if points % 2 else None)
        )
    path, table = tmp_path / f"a.{suffix}", to_table(frfs)
    if suffix == "xlsx":
        table.to_excel(path, index=False, engine="openpyxl")
    else:
        (write_csv if suffix == "csv" else write_table)(path, table)
    pd.testing.assert_frame_equal(to_table(read_frfs(path)), table, rtol=1e-15 * (suffix == "xlsx"), atol=0)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", " +cmd", "-1X+", "-2.5e3", 'a,"b"']
    write_csv(tmp_path / "a.csv", pd.DataFrame({"=name": texts, "value": -1.5}))
    table = read_rows(tmp_path / "a.csv")
    assert table.texts("'=name") == ["'" + text for text in texts[:4]] + texts[4:]
    assert set(table.floats("value")) == {-1.5}


def test_a_damaged_first_row_is_not_taken_for_a_header(tmp_path):
    for cell in "", "n/a":
        with pytest.raises(InputError, match=r"line 2: .* column 'node'"):
            read_rows(put(tmp_path, "a.csv", f"node,direction\n{cell},X\n2,X\n3,Y\n")).integers("node")


@pytest.mark.parametrize(
    ("text", "size", "quantity"),
    [
        ("g/lbf", 2.2046226, "accelerance"),
        ("(1/N)*(m/s²)", 1, "accelerance"),
        ("m/Ns^2", 1, "accelerance"),
        ("ms-2/N", 1, "accelerance"),
        ("1/kg", 1, "accelerance"),
        ("mm/s/N", 1e-3, "mobility"),
        ("m/(N·s)", 1, "mobility"),
        ("in/lbf", 5.7101472e-3, "receptance"),
        ("µm/kN", 1e-9, "receptance"),
        ("nm/N", 1e-9, "receptance"),
        ("rad/Nm", 1, "receptance"),
        ("N/m", 1, None),
        ("g/g", 1, None),
    ],
)
def test_units(text, size, quantity):
    unit = parse_unit(text)
    assert (unit.scale, unit.quantity) == (pytest.approx(size, rel=1e-7), quantity)


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_file_that_is_split_in_pieces_keeps_its_rows_and_its_line_numbers(tmp_path, monkeypatch, delimiter):
    monkeypatch.setattr(rows, "_PIECE_CHARACTERS", 23)
    lines = [
        "A title",
        "",
        "frequency_hz,real,imag",
        *(f"{n},{n / 2},{-n}\n" for n in range(1, 41)),
        *[""] * 60,
    ]
    path = tmp_path / "a.csv"
    path.write_text("\n".join(lines).replace(",", delimiter))
    table = read_rows(path)
    assert table.lines.tolist() == list(range(4, 84, 2))
    assert table.floats("imag").tolist() == list(range(-1, -41, -1))
