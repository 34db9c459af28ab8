"""`frfupdate convert`: FRFs to their table or UFF, modes to their table, and a matrix to Matrix Market."""

from pathlib import Path

from frfupdate.cli.convert_modes import convert_modes
from frfupdate.cli.output import check_target, write_target
from frfupdate.core.parquet import write_table
from frfupdate.errors import InputError
from frfupdate.experiment.measurements.without_study import NO_UNITS, StatedUnits, read_plain_file
from frfupdate.formats.dof_files import label_comment, labels_beside, read_dofs
from frfupdate.formats.frf_files import frf_format
from frfupdate.formats.matrix_files import matrix_format, read_matrix
from frfupdate.formats.matrix_text.matrix_market import write_matrix_market
from frfupdate.formats.mode_files import holds_measured_modes
from frfupdate.formats.result_files import result_format
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.formats.tables.frf_table import to_table
from frfupdate.formats.uff.writing import write_uff

_FRF_SUFFIXES = (".parquet", ".csv", ".uff", ".unv")
_MAY_HOLD_MATRICES = ("table", "matlab")  # of the formats of FRFs
_LISTED_NOTES = 12


def convert(
    source: Path,
    target: Path,
    matrix: str | None = None,
    force: bool = False,
    units: StatedUnits = NO_UNITS,
    case: int | None = None,
) -> str:
    """Convert a file, and return a summary in one line that includes whatever had to be inferred."""
    suffix = target.suffix.lower()
    if suffix not in (*_FRF_SUFFIXES, ".mtx"):
        raise InputError(
            f"{target}: end the name in {', '.join(_FRF_SUFFIXES)} for FRFs, or .mtx for a matrix"
        )
    check_target(source, target, force)
    if result_format(source) or holds_measured_modes(source):
        if suffix != ".csv" or any(units):
            raise InputError(f"{source}: holds modes; end the output's name in .csv, and state no unit")
        return convert_modes(source, target, case)
    if suffix == ".mtx":
        if any(units):
            raise InputError(f"{source}: --unit and --frequency-unit are for FRFs, not for a matrix")
        return _convert_matrix(source, target, matrix)
    if matrix is not None or matrix_format(source) is not None:
        reason = "--matrix asks for a matrix" if matrix is not None else "holds a matrix, not FRFs"
        raise InputError(f"{source}: {reason}; end the output's name in .mtx")
    return _convert_frfs(source, target, units)


def _convert_matrix(source: Path, target: Path, name: str | None) -> str:
    if matrix_format(source) is None and frf_format(source) not in _MAY_HOLD_MATRICES:
        raise InputError(
            f"{source}: is a file of measurements, not of matrices; convert it to .csv or .parquet"
        )
    matrix = read_matrix(source, name)
    height, width = matrix.values.shape
    labels = matrix.labels
    if labels is None and (beside := labels_beside(source)):
        labels = read_dofs(beside, height)
        if len(labels) != height:
            raise InputError(
                f"{source}: has {height} equations, but {beside} labels {len(labels)}; export both again"
            )
    comment = "" if labels is None else label_comment(labels)
    write_target(target, lambda path: write_matrix_market(path, matrix.values, comment))
    summary = f"{target}: a {height} x {width} matrix with {matrix.values.nnz:,} non-zero entries"
    return summary + ("; its comments give each row's DOF" if comment else "")


def _convert_frfs(source: Path, target: Path, units: StatedUnits) -> str:
    records = read_plain_file(source, units)
    frfs = [record.finish() for record in records]
    if target.suffix.lower() in (".uff", ".unv"):
        write_target(target, lambda path: write_uff(path, frfs))
    else:
        write = write_csv if target.suffix.lower() == ".csv" else write_table
        write_target(target, lambda path: write(path, to_table(frfs)))
    notes = [fault.message for record in records for fault in record.faults]
    notes += [guess for record in records for guess in record.guesses.values()]
    for record in records:
        if why := record.conflicts.get("quantity"):
            notes.append(f"the quantity is left empty, since {why}")
    if target.suffix.lower() in (".csv", ".parquet") and any(frf.window_decay for frf in frfs):
        notes.append("a table cannot state that window, so use the universal file in a study")
    low = min(frf.frequency_hz[0] for frf in frfs)
    high = max(frf.frequency_hz[-1] for frf in frfs)
    summary = f"{target}: {len(frfs)} {'FRF' if len(frfs) == 1 else 'FRFs'} from {low:g} to {high:g} Hz"
    listed = list(dict.fromkeys(notes))[:_LISTED_NOTES]
    return ". ".join([summary, *(f"Note: {note}" for note in listed)])
