import numpy as np
import pandas as pd
import pytest
from commands import needs_posix
from formats import formats_support as write
from formats.formats_support import put
from scipy import sparse
from scipy.io import mmread, savemat

from frfupdate.cli.convert import convert
from frfupdate.errors import InputError, StudyError

X, Y = np.array([1.0, 2.0]), np.array([1 + 2j, 3 + 4j])
K = write.random_symmetric(0, 6)


@pytest.fixture
def uff(tmp_path):
    unlabelled = write.dataset_58(X, 2 * Y, ends=(0, 0, 0, 0), types=(0, 0))
    return put(tmp_path, "a.uff", write.dataset_58(X, Y, ends=(9, -3, 2, 4)) + unlabelled)


def test_the_table_keeps_the_order_and_leaves_unknowns_empty(uff, tmp_path):
    summary = convert(uff, tmp_path / "new/a.csv")
    assert "2 FRFs from 1 to 2 Hz" in summary and "SI was assumed" in summary and "\n" not in summary
    assert (tmp_path / "new/a.csv").read_text().splitlines()[::2] == [
        "frequency_hz,response,reference,quantity,real,imag",
        "2.0,9Z-,2RX+,accelerance,3.0,4.0",
        "2.0,,,,6.0,8.0",
    ]
    convert(tmp_path / "new/a.csv", tmp_path / "a.PARQUET")
    assert list(pd.read_parquet(tmp_path / "a.PARQUET").imag) == [2, 4, 4, 8]


def test_a_converted_matrix_keeps_its_labels(tmp_path):
    source = put(tmp_path, "a.pch", write.dmig(K) + write.dmig(np.eye(6), "MAAX"))
    for name in "kaax", "maax":
        convert(source, tmp_path / f"{name}.mtx", name)
    np.testing.assert_allclose(mmread(tmp_path / "kaax.mtx").toarray(), K, rtol=1e-9)
    assert write.assemble(tmp_path, stiffness="kaax.mtx", mass="maax.mtx").labels.name(5) == "20Z"


@pytest.mark.parametrize(
    ("source", "target", "matrix", "message"),
    [
        ("a.uff", "a.uff", None, "is the input itself"),
        pytest.param("a.uff", "link.uff", None, "is the input itself", marks=needs_posix),
        ("a.uff", "out.txt", None, "end the name in"),
        ("a.uff", "out.mtx", None, "file of measurements"),
        ("a.uff", "out.csv", "K", "--matrix"),
        ("a.uff", "a.uff/out.csv", None, "cannot be written"),
        ("k.sti", "out.csv", None, "holds a matrix"),
        ("k.sti", "out.mtx", None, r"has 6 equations, but .*k\.dof labels 1"),
        ("k.sti", "out.mtx", "K", "has no name"),
        ("missing.uff", "out.csv", None, "cannot be read"),
        (".", "out.csv", None, "cannot be read"),
    ],
)
def test_a_refusal_changes_nothing(uff, tmp_path, source, target, matrix, message):
    put(tmp_path, "k.sti", write.three_columns(np.triu(K)))
    put(tmp_path, "k.dof", "1.1\n")
    if target == "link.uff":
        (tmp_path / target).symlink_to(uff)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        convert(tmp_path / source, tmp_path / target, matrix)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_old_output(uff, tmp_path, monkeypatch):
    def half(path, table):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("frfupdate.cli.convert.write_csv", half)
    target = put(tmp_path, "a.csv", "old")
    with pytest.raises(StudyError, match="No space left"):
        convert(uff, target, force=True)
    assert (target.read_text(), set(tmp_path.iterdir())) == ("old", {uff, target})


def test_a_matrix_of_a_matlab_file(tmp_path):
    stiffness = np.array([[4e5, -1e5], [-1e5, 3e5]])
    savemat(tmp_path / "km.mat", {"K": sparse.csc_array(stiffness), "M": np.eye(2)})
    convert(tmp_path / "km.mat", tmp_path / "k.mtx", "K")
    np.testing.assert_array_equal(mmread(tmp_path / "k.mtx").toarray(), stiffness)
