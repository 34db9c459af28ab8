"""`frfupdate init`: a small study, its simulated measurement, and the schema for editors."""

import json
from pathlib import Path

from frfupdate.core.files import write_text, written_together
from frfupdate.core.shell import command_line
from frfupdate.errors import InputError
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.formats.tables.frf_table import to_table
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.in_process import InProcess
from frfupdate.study.loading import validate_study
from frfupdate.study.study import Study
from frfupdate.study.yaml_file import read_yaml

TEMPLATE = Path(__file__).parent / "templates" / "study.yaml"
SIMULATION = {
    "truth": {"thickness": 0.0058, "clamp": 8000, "tip_mass": 0.035, "zeta": 0.02},
    "channels": ["2Y/4Y", "3Y/4Y", "4Y/4Y"],
    "lines": {"start": 1, "stop": 300, "step": 0.125},
    "noise": 0.03,
}


def init(folder: Path) -> str:
    """Write the example into a folder, replacing nothing, and return what to do next."""
    study = folder / "study.yaml"
    frfs = folder / "frfs.csv"
    schema = folder / "study.schema.json"
    paths = [study, frfs, schema]
    for path in paths:
        if path.exists():
            raise InputError(f"{path}: exists already, and init replaces nothing; choose another folder")
    twin = validate_study(read_yaml(TEMPLATE) | {"measurements": [{"simulated": SIMULATION}]}, folder)
    simulated = InProcess(twin, Workspace(folder, folder / "runs")).measure(0).frfs
    with written_together(paths) as drafts:
        write_csv(drafts[frfs], to_table(simulated))
        write_text(drafts[schema], json.dumps(Study.model_json_schema(), indent=2))
        drafts[study].write_bytes(TEMPLATE.read_bytes())
    return f"Wrote {study} and a simulated measurement. Next:\n  frfupdate run {command_line(study)}"
