"""Ambient records in each format, in blocks, and with faulty channels."""

import numpy as np
import pandas as pd
import pytest
from ambient.ambient_support import (
    FLOORS,
    HZ,
    RATE,
    SHAPES,
    assert_is_the_building,
    entry,
    identified,
    responses,
)
from formats.formats_support import dataset_58, put
from formats.test_local_axes import QUARTER_ABOUT_Z, node_15, system_18
from scipy import io, signal
from scipy.io import wavfile

from frfupdate.errors import InputError
from frfupdate.experiment.ambient.parts import parts_of
from frfupdate.formats.common.recording import RecordHints
from frfupdate.formats.record_files import read_recording_blocks

VALUES = responses(seconds=200)
TIME = np.arange(len(VALUES)) / RATE


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("frfupdate.formats.common.recording.BLOCK_SAMPLES", 9000)
    monkeypatch.setattr("frfupdate.formats.tables.record_blocks.BLOCK_SAMPLES", 9000)
    monkeypatch.setattr("frfupdate.formats.tables.record_blocks.BLOCK_CHARACTERS", 100_000)
    monkeypatch.setattr("frfupdate.formats.common.text._BLOCK_BYTES", 30_000)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    found, _ = identified(folder, entry(folder, VALUES))
    assert_is_the_building(found)
    return found.modes


def table(values=VALUES):
    return pd.DataFrame(values, columns=FLOORS).assign(time=TIME)


def as_csv(folder):
    in_g = table(VALUES / [1, 9.80665, 1e-3, 1]).assign(remark="calm", force=1.0)
    in_g.columns = ["1X [m/s^2]", "2X [g]", "3X [mm/s^2]", "4X [m/s^2]", "time", "remark", "force"]
    put(folder, "a.csv", "A title\n" + in_g.to_csv(index=False, sep=";", decimal=","))
    return {"ambient": "a.csv"}


def as_volts(folder):
    np.savetxt(folder / "a.txt", VALUES * [1, 2, 1, 1], header="a[V] b[V] c[V] d[V]", comments="")
    sensitivities = {"response": "1 V/g", "2X": "2000 mV/g"}
    return {"ambient": "a.txt", "rate": RATE, "columns": FLOORS, "sensitivities": sensitivities}


def dated():
    return table().assign(time=pd.Timestamp("2024-05-06 23:59:00") + pd.to_timedelta(TIME, "s"))


def as_dated_csv(folder):
    dated().to_csv(folder / "a.csv", index=False)
    return {"ambient": "a.csv"}


def as_parquet(folder):
    dated().to_parquet(folder / "a.parquet")
    return {"ambient": "a.parquet"}


def as_wav(folder):
    wavfile.write(folder / "a.wav", RATE, (VALUES * 1e7).astype(np.int32))
    return {"ambient": "a.wav", "columns": FLOORS}


def as_matlab(folder):
    io.savemat(folder / "a.mat", {"acc": VALUES, "t": TIME})
    return {"ambient": "a.mat", "columns": FLOORS}


def as_rows_of_an_array(folder):
    columns = ["11X", "2X", "3X", "9Y"]
    return entry(folder, (VALUES * [1, 1, 1, -1]).T + 1000, columns, nodes={11: 1}, dofs={"9Y": "4X-"})


def as_uff(folder):
    """Node 2 has axes of its own, whose y is the global -X."""
    keys = {"kind": 1, "types": (12, 0), "units": ("m/s^2", "NONE"), "axis": (17, "s"), "double": True}
    functions = [
        dataset_58(TIME, values, ends=(node, -2 if node == 2 else 1, 0, 0), **keys)
        for node, values in enumerate(VALUES.T, 1)
    ]
    put(folder, "a.uff", system_18(5, QUARTER_ABOUT_Z) + node_15(5) + b"".join(functions))
    return {"ambient": "a.uff"}


def as_labview(folder):
    end = "***End_of_Header***\t\n"
    head = f"LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\n{end}\nChannels\t4\n{end}"
    rows = table()[["time", *FLOORS]].rename(columns={"time": "X_Value"}).to_csv(index=False, sep="\t")
    put(folder, "a.lvm", head + rows)
    return {"ambient": "a.lvm"}


@pytest.mark.parametrize(
    "write",
    [as_csv, as_dated_csv, as_volts, as_parquet, as_wav, as_matlab, as_rows_of_an_array, as_uff, as_labview],
)
def test_each_format_gives_the_same_modes(tmp_path, clean, write):
    modes = identified(tmp_path, write(tmp_path))[0].modes
    assert modes.dofs == clean.dofs
    assert modes.natural_hz == pytest.approx(clean.natural_hz, rel=1e-5)
    assert modes.shapes == pytest.approx(clean.shapes, abs=1e-3)


def test_a_velocity_among_accelerations(tmp_path):
    values = VALUES.copy()
    omega = 2 * np.pi * np.fft.rfftfreq(len(values), 1 / RATE)
    values[:, :2] = 1000 * np.fft.irfft(np.fft.rfft(values[:, :2].T) / (1j * np.maximum(omega, 1))).T
    columns = ["1X (mm/s)", "2X (mm/s)", "3X", "4X"]
    found, messages = identified(tmp_path, entry(tmp_path, values, columns, unit="m/s^2"))
    assert_is_the_building(found)
    assert not messages
    assert "vel 5X" in identified(tmp_path, entry(tmp_path, values))[1]["complex_modes"]


def test_decimation_in_blocks_is_that_of_the_whole(tmp_path):
    entry(tmp_path, VALUES)
    blocks = read_recording_blocks(tmp_path / "a.npy", RecordHints(FLOORS, role="response", is_ambient=True))
    (part,) = parts_of(blocks, [0, 2], RATE, 3)
    taps = signal.firwin(97, 1 / 3, window=("kaiser", 10))
    whole = [np.convolve(VALUES[:, at] - VALUES[0, at], taps, "valid")[::3] for at in (0, 2)]
    assert len(part.blocks) > 2
    assert np.hstack(part.blocks) == pytest.approx(np.array(whole), abs=1e-4)


def test_a_long_record_is_taken_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("frfupdate.experiment.ambient.parts.PART_LENGTH", 6000)
    found, _ = identified(
        tmp_path, entry(tmp_path, responses(seconds=600, rate=120)) | {"rate": 120}, band=[1, 11]
    )
    assert_is_the_building(found)
    assert len(found.drifts) > 2


@pytest.mark.parametrize(
    ("spoil", "code", "words"),
    [
        (lambda values: 0 * values + 3, "dead_channel", "is constant"),
        (lambda values: np.nan * values, "dead_channel", "is constant or empty"),
        (lambda values: np.random.default_rng(1).normal(size=len(values)), "dead_channel", "only noise"),
        (lambda values: values.clip(-values.std(), values.std()), "overload", "clipped"),
        (lambda values: np.where(TIME < 90, values, 0), "gaps", "lacks over"),
    ],
)
def test_a_faulty_channel_is_named_and_left_out(tmp_path, spoil, code, words):
    values = VALUES.copy()
    values[:, 0] = spoil(values[:, 0])
    table(values).to_csv(tmp_path / "a.csv", index=False)
    found, messages = identified(tmp_path, {"ambient": "a.csv"})
    assert_is_the_building(found, slice(1, None))
    assert messages.keys() == {code}
    assert "a.csv: 1X+ " in messages[code] and words in messages[code]


@pytest.mark.parametrize("kind", ["rows", "cells", "zeros"])
def test_gaps_are_passed_over(tmp_path, clean, kind):
    lost = ((TIME > 50) & (TIME < 55.3)) | ((TIME > 120) & (TIME < 122))
    rows = table()
    rows.loc[lost, "2X"] = 0 if kind == "zeros" else np.nan
    (rows[~lost] if kind == "rows" else rows).to_csv(tmp_path / "a.csv", index=False)
    found, messages = identified(tmp_path, {"ambient": "a.csv"})
    assert_is_the_building(found)
    assert found.modes.damping == pytest.approx(clean.damping, rel=0.2)
    assert "2X+" in messages["gaps"] and "(7.2" in messages["gaps"]


def test_a_short_record_is_named(tmp_path):
    _, messages = identified(tmp_path, entry(tmp_path, VALUES[: 40 * RATE]))
    assert f"40 s is too short for the modes at {HZ[0]:.2g}" in messages["short_record"]


def test_a_bad_cell_in_a_later_block_is_named_by_its_line(tmp_path):
    lines = table().to_csv(index=False).splitlines()
    lines[7000] = "oops" + lines[7000]
    put(tmp_path, "a.csv", "\n".join(lines) + "\n")
    with pytest.raises(InputError, match=r"line 7001: 'oops"):
        identified(tmp_path, {"ambient": "a.csv"})


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        (VALUES, {"rate": None}, "states no sampling rate"),
        (VALUES, {"columns": None}, "an array has no names"),
        (VALUES, {"columns": FLOORS[:3]}, "has 4 channels, but `columns` names 3"),
        (VALUES, {"columns": ["roof", *FLOORS[1:]]}, "'roof' has no DOF"),
        (VALUES, {"columns": ["2X-", *FLOORS[1:]]}, r"two channels at 2X\+"),
        (VALUES, {"columns": ["1X (V)", *FLOORS[1:]]}, "is in 'V', but other channels are not"),
        (VALUES, {"columns": ["vel 1X (g)", *FLOORS[1:]]}, "'g' is no unit for"),
        (VALUES, {"exclude": ["7X"]}, r"`exclude` names 7X\+"),
        (VALUES, {"sensitivities": {"7X": "1 V/g"}}, "`sensitivities` names '7X'"),
        (VALUES, {"unit": "N"}, "not a unit of motion"),
        (VALUES[:100], {}, "is too short"),
        (0 * VALUES, {}, "none of its channels holds a signal"),
        (1j * VALUES, {}, "save real numbers"),
        (SHAPES.astype(object), {}, "holds objects"),
    ],
)
def test_refusals(tmp_path, values, keys, message):
    with pytest.raises(InputError, match=message):
        identified(tmp_path, entry(tmp_path, values) | keys)
