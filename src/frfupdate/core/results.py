"""Everything that a study found, as tidy tables."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from frfupdate.core.columns import COUNT, TEXT, Column
from frfupdate.core.files import write_text
from frfupdate.core.output_folder import OutputFolder
from frfupdate.core.parameters import own_name
from frfupdate.core.parquet import is_our_table, read_columns, read_metadata, read_table, write_table
from frfupdate.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """DOFs are text such as `12Z+`. After a check, which updates nothing, `updated` is false: the tables of
    the search are empty, and the others lack their columns for the updated model.
    """

    parameters: pd.DataFrame
    """Each parameter: `initial`, `bound_low`, `bound_high`, `scale`, `updated`, `interval_low`,
    `interval_high` (95 %), `status`. After a check, `expected_std` and `determinable`."""
    fit: pd.DataFrame
    """Each channel: `response`, `reference`, `quantity`, `role` (fitted, held_out, left_out),
    `rms_db_initial`, `frac_initial`, `rms_db`, `frac`; `inside` for held-out channels."""
    modes: pd.DataFrame
    """Each elastic `mode`: `initial_hz`, and `updated_hz` as exported; `damping` where it is measured. Empty
    for a solver that returns only FRFs."""
    findings: pd.DataFrame
    """Each finding, the gravest first: `code`, `subject`, `message`, `severity` (unsupported, caution,
    note)."""
    curves: pd.DataFrame
    """Each `channel` (a row of `fit`) and line in use: `frequency_hz`, `weight`, any `coherence`, and the
    measured, identified, initial and updated FRFs, as in `measured_real` and `measured_imag`. Held-out
    channels have `db_low` and `db_high`."""
    starts: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Where each `start` of the search ended: `origin`, `cost` (over the best), `agrees`, `parameter`,
    `value`."""
    movement: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The estimate without a part of the data: `kind` (band, channels), `left_out`, `parameter`, `value`, and
    `significant` if it moved further than noise explains."""
    sensitivities: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `parameter` and `channel`: `db`, the rms change for 1 % of the parameter's range."""
    correlations: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The `correlation` of each `parameter` with each `other`."""
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each measured mode: `test_mode`, `test_hz`, `test_damping` and their `_std`, `test_share`, `test_weak`,
    `test_added`, `stated`. Any partner: `mode_initial`, `initial_hz`, `mac_initial`; `mode`, `updated_hz`,
    `mac` as tested; `mode_exported`, `exported_hz`, `mac_exported` as exported."""
    macs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `model` (initial, updated), `test_mode` and `mode`: `frequency_hz`, `mac`."""
    test_errors: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `error` that was estimated or put on the model (gain, sensor_mass, roving_mass, added_mass,
    support_flexibility, window_decay, delay): `subject`, `value`, `interval_low`, `interval_high`, `seen`,
    `applied`."""
    budget: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `parameter` and `source` of uncertainty: `std`."""
    combinations: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Products and ratios that stay sharp: `combination`, `updated`, `interval_low`, `interval_high`."""
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each test `point`: `x`, `y`, `z` in the model's axes, and the `gap` to its surface."""
    traces: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The `start` and `end` of each line that joins two test points."""
    vertices: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The corners of the model's drawing, which is coarser than a fine mesh: `node`, `x`, `y`, `z`."""
    faces: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Its triangles: `a`, `b`, `c` (rows of `vertices`; `c` is -1 for a line), `element`."""
    shapes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each pair's motion in the model's axes, on one scale and with one sign: `test_mode`, `side`, `node`,
    `dx`, `dy`, `dz`. The side `model` is at the vertices. At the points, `test` and `model_at_points` are in
    the measured directions, and `unmeasured` is the model's motion in the others."""
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `configuration` and own `parameter`: its `ratio` to the first configuration's, `interval_low`,
    `interval_high`, `changed`, and any `uniform` ratio that all stiffnesses share."""
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each predicted channel and line: the columns of the FRF table, and the band's edges `db_low` and
    `db_high`."""
    suggestions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The candidates of `suggest`, best first: `rank`, `kind`, `subject`, `x`, `y`, `z`, `explains`,
    `change`, `group`, `lines`."""
    regions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Where each parameter or suggestion acts among the `faces`: `subject`, `element`."""
    spectra: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `frequency_hz` of ambient records: `singular_1` to `singular_3`, of the spectral density
    matrix."""
    pair_shapes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `test_mode` and `dof`: `test_shape`, and any partner's `model_shape` as tested; both of length one
    and of like sign."""
    peaks: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each resonance of the predictions: `response`, `reference`, `quantity`, `mode`, `frequency_hz`,
    `hz_low`, `hz_high`, `db`, `db_low`, `db_high`."""
    summary: dict[str, Any] = field(default_factory=dict)
    """updated; verdict (supported, caution, unsupported) and its reason, one sentence; rms_db_initial,
    frac_initial, rms_db and frac, over the fitted channels; and method, a list of (label, text) on how
    the estimate was found and verified."""

    @property
    def updated(self) -> bool:
        return bool(self.summary["updated"])

    @property
    def labelled_parameters(self) -> pd.DataFrame:
        """The parameters as the other tables name them: a configuration's own as in `k1 (damaged)`."""
        table = self.parameters
        if "configuration" not in table:
            return table
        is_own = table["configuration"] != self.summary["configurations"][0]
        rows = zip(table["parameter"], table["configuration"], is_own, strict=True)
        return table.assign(parameter=[own_name(name, where) if own else name for name, where, own in rows])

    @property
    def values(self) -> dict[str, float]:
        """Each parameter's updated value; after a check, its initial one."""
        table = self.labelled_parameters
        return dict(zip(table["parameter"], table["updated" if self.updated else "initial"], strict=True))

    def of_configuration(self, name: str) -> "Results":
        """With only that configuration's channels and modes. A study without any has the one named ""."""
        if not name:
            return self
        fit = self.fit[self.fit["configuration"] == name]
        curves = self.curves[self.curves["channel"].isin(fit.index)]
        return replace(self, fit=fit, curves=curves, modes=self.modes[self.modes["configuration"] == name])

    def __repr__(self) -> str:
        return f"<Results: {self.summary['verdict']}. {self.summary['reason']}>"

    def save(self, folder: Path | str, report: str | None = None) -> None:
        """Write the tables and, if given, the report. On a failure the folder stays as it was."""
        if Path(folder, "stages").is_dir():
            raise InputError(
                f"{folder}: holds a run, which would take these tables for its own; choose another"
            )
        tables = _paths(folder, self.summary.get("suggested", False))
        pages = [] if report is None else [Path(folder, "report.html")]
        with output_folder(Path(folder)).writing([*tables.values(), *pages]) as drafts:
            self.write({name: drafts[path] for name, path in tables.items()})
            for page in pages:
                write_text(drafts[page], report or "")

    @classmethod
    def open(cls, folder: Path | str) -> "Results":
        """What `save`, or `frfupdate run`, wrote into a folder."""
        _require_tables(Path(folder), ["parameters", "curves"])
        paths = _paths(folder, read_metadata(Path(folder, "parameters.parquet")).get("suggested", False))
        if _is_of_first_release(paths["curves"]):
            paths = {name: paths[name] for name in _OF_FIRST_RELEASE}
        paths = {
            name: path for name, path in paths.items() if name not in _OF_LATER_RELEASES or path.is_file()
        }
        _require_tables(Path(folder), list(paths))
        return cls.read(paths)

    def write(self, paths: dict[str, Path]) -> None:
        """Write the tables of those names."""
        write_tables({name: getattr(self, name) for name in paths}, paths, self.summary)

    @classmethod
    def read(cls, paths: dict[str, Path]) -> "Results":
        tables = {name: read_table(paths[name]) for name in (*TABLES, "suggestions") if name in paths}
        return cls(**tables, summary=read_metadata(paths["parameters"]))


# Those of a run or a check. The suggestions lie beside them, but belong to a command of their own.
TABLES = tuple(entry.name for entry in fields(Results) if entry.name not in ("summary", "suggestions"))
_OF_FIRST_RELEASE = TABLES[: TABLES.index("pairs")]
_OF_LATER_RELEASES = TABLES[TABLES.index("spectra") :]  # which earlier results lack
OF_ERROR = "1 for a gain, kg for a mass, m/N or rad/(N m) for a flexibility, 1/s for a decay, s for a delay"
_OF_COMBINATION = "that of the combination, in SI"
_OWN_COLUMNS = {
    "test_errors": {
        "subject": Column(TEXT, "The sensor, the force or the channels that have it"),
        "value": Column(OF_ERROR, "Its estimate"),
        "interval_low": Column(OF_ERROR, "The lower end of the 95 % interval"),
        "interval_high": Column(OF_ERROR, "The upper end of the 95 % interval"),
    },
    "combinations": {
        "updated": Column(_OF_COMBINATION, "Its value after updating"),
        "interval_low": Column(_OF_COMBINATION, "The lower end of the 95 % interval"),
        "interval_high": Column(_OF_COMBINATION, "The upper end of the 95 % interval"),
    },
    "changes": {
        "ratio": Column(COUNT, "The parameter's value over that in the first configuration"),
        "interval_low": Column(COUNT, "The lower end of its interval; all of them hold together at 95 %"),
        "interval_high": Column(COUNT, "The upper end of that interval"),
    },
    "suggestions": {
        "kind": Column(TEXT, "stiffness, mass or support"),
        "subject": Column(TEXT, "The set, member, patch, point or support"),
    },
    "peaks": {"db": Column("dB, of the FRF's SI unit", "The magnitude at the natural frequency")},
    "regions": {"subject": Column(TEXT, "A parameter, or the subject of a suggestion")},
    "traces": {
        "start": Column(COUNT, "The test point at which the line starts"),
        "end": Column(COUNT, "The one at which it ends"),
    },
    "points": {"point": Column(COUNT, "The test's own number for the point")},
    "modes": {"damping": Column(COUNT, "The ratio that the mode takes from the test")},
}


def read_values(path: Path) -> dict[str, float]:
    """`Results.values`, from the table of parameters alone."""
    nothing = pd.DataFrame()
    return Results(read_table(path), nothing, nothing, nothing, nothing, summary=read_metadata(path)).values


def write_tables(tables: dict[str, pd.DataFrame], paths: dict[str, Path], summary: Any = None) -> None:
    """Write some of the results. The summary goes with the parameters."""
    for name, table in tables.items():
        write_table(
            paths[name], table, summary if name == "parameters" else None, **_OWN_COLUMNS.get(name, {})
        )


def output_folder(root: Path) -> OutputFolder:
    """A folder for results, which may hold those of an earlier release."""
    folder = OutputFolder(root)
    folder.migrate([*TABLES, "suggestions"])
    return folder


def _require_tables(folder: Path, names: list[str]) -> None:
    missing = [f"{name}.parquet" for name in names if not is_our_table(folder / f"{name}.parquet")]
    if missing:
        raise InputError(
            f"{folder}: its results are not whole, since it has no readable {', '.join(missing)}; run the "
            "study again"
        )


def _is_of_first_release(curves: Path) -> bool:
    """Release 0.1.0 always had curves, and never identified modes in them."""
    columns = read_columns(curves)
    return "measured_real" in columns and "identified_real" not in columns


def _paths(folder: Path | str, is_suggested: bool) -> dict[str, Path]:
    names = (*TABLES, "suggestions") if is_suggested else TABLES
    return {name: Path(folder, f"{name}.parquet") for name in names}
