"""Which study file a folder's results belong to, so that no other study replaces them by accident."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from frfupdate.core.files import file_hash, write_text_whole
from frfupdate.core.input_files import relative_name
from frfupdate.core.parquet import is_our_table
from frfupdate.errors import InputError

# Among the logs, since it holds a path, and results have the same bytes wherever they are computed.
_RECORD = "logs/study.json"
_RESULTS = ("report.html", "parameters.parquet", "updated_model/parameters.csv", "paper/report.html")


class Owner(NamedTuple):
    """A study file, described so that it is still known when it, or the folder, has moved."""

    path: str
    from_results: str  # the same path, relative to the results
    content: str  # a hash
    is_paper: bool  # the package's own study, whose path changes with each installation

    @classmethod
    def of(cls, study: Path, results: Path, is_paper: bool) -> "Owner":
        """Describe that study file as the owner of those results."""
        path = study.resolve()
        return cls(str(path), relative_name(path, results.resolve()), file_hash(path), is_paper)

    def is_same_as(self, earlier: "Owner") -> bool:
        """Whether this is the study of an earlier run, perhaps edited, moved or renamed."""
        if self.path == earlier.path or self.from_results == earlier.from_results:
            return True
        renamed = self.content == earlier.content and not Path(earlier.path).exists()
        return renamed or (self.is_paper and earlier.is_paper)


def are_results(results: Path, paths: Iterable[Path]) -> bool:
    """Whether any of these files is among a run's results, and not only a stage's or a check's."""
    return not {results / name for name in _RESULTS}.isdisjoint(paths)


def owns(results: Path, owner: Owner) -> bool:
    """Whether that study's run wrote the results."""
    earlier = _recorded(results)
    return earlier is not None and owner.is_same_as(earlier)


def check_owner(results: Path, owner: Owner, remedy: str) -> None:
    """Refuse a folder that holds the results of another study file."""
    if owns(results, owner) or not any((results / name).exists() for name in _RESULTS):
        return
    if earlier := _recorded(results):
        raise InputError(
            f"{results.absolute()}: holds the results of another study, {earlier.path}; {remedy}"
        )
    # Release 0.1.0 recorded no owner, but its runs left their logs.
    if is_our_table(results / "parameters.parquet") and not any(results.glob("logs/assess*.log")):
        raise InputError(f"{results.absolute()}: holds results that were saved from Python; {remedy}")


def _recorded(results: Path) -> Owner | None:
    record = results / _RECORD
    return Owner(*json.loads(record.read_bytes())) if record.is_file() else None


def record_owner(results: Path, owner: Owner) -> None:
    """Note whose results the folder is about to hold."""
    write_text_whole(results / _RECORD, json.dumps(owner))
