"""A folder of results, in which only files that frfupdate wrote are ever replaced or deleted.

The hash of each file is recorded under `.written/` as the file is put in place. A file without a record, or
one that has been edited since, is the user's.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from frfupdate.core.files import file_hash, require_closed, write_text_whole, written_together
from frfupdate.core.parquet import is_our_table
from frfupdate.errors import InputError

_RECORDS = ".written"
_SUFFIX = ".sha256"


@dataclass(frozen=True)
class OutputFolder:
    """The paths that its methods take and give start with `root`."""

    root: Path

    def is_ours(self, path: Path) -> bool:
        """Whether the file is exactly as it was written."""
        record = self._record(path)
        return path.is_file() and record.is_file() and record.read_text("ascii", "replace") == file_hash(path)

    def require_ours(self, paths: Iterable[Path]) -> None:
        """Refuse if any of these exists and is the user's, or is in use."""
        for path in paths:
            if path.exists() and not self.is_ours(path):
                was_ours = self._record(path).is_file()
                raise _refusal(path, "it was edited after a run wrote it" if was_ours else "no run wrote it")
            require_closed([path])

    @contextmanager
    def writing(self, targets: Iterable[Path], scratch: Path | None = None) -> Iterator[dict[Path, Path]]:
        """As `written_together`, and with a record of each file."""
        targets = list(targets)
        self.require_ours(targets)
        # The records are put in place first, so that a kill leaves no new file without one.
        with written_together([*map(self._record, targets), *targets], scratch) as drafts:
            yield drafts
            for target in targets:
                drafts[self._record(target)].write_text(file_hash(drafts[target]), "ascii")

    def remove_others(self, folder: Path, kept: Iterable[Path]) -> None:
        """Delete our files in that folder, but for those to be kept."""
        records = self.root / _RECORDS
        recorded = (records / folder.relative_to(self.root)).rglob(f"*{_SUFFIX}")
        for path in {self.root / each.relative_to(records).with_suffix("") for each in recorded} - set(kept):
            if self.is_ours(path):
                path.unlink()
            self._record(path).unlink()

    def claim_logs(self) -> None:
        """Other programs write the logs, so their folder is recorded as a whole."""
        logs = self.root / "logs"
        if not self._record(logs).is_file():
            if logs.is_file() or any(logs.glob("*")):
                raise _refusal(logs, "no run wrote it")
            write_text_whole(self._record(logs), "")

    def migrate(self, tables: Sequence[str]) -> None:
        """Record the files of release 0.1.0 or 0.2.0, which kept no records. `tables` are the results'."""
        if (self.root / _RECORDS).is_dir():
            return
        folders = [self.root / name for name in ("", "check", "suggest")]
        is_run = any(map(is_our_table, self.root.glob("stages/*.parquet")))
        paths = []
        if is_run:
            paths += [self.root / name for name in _exported_by_release(self.root)]
            paths += [path for name in _RELEASED_FOLDERS for path in (self.root / name).rglob("*")]
            write_text_whole(self._record(self.root / "logs"), "")
        for folder in folders:
            paths += filter(is_our_table, (folder / f"{name}.parquet" for name in tables))
            if is_our_table(folder / "parameters.parquet") or (is_run and folder == self.root):
                paths += [folder / "report.html", folder / "refined_update.html"]
        for path in paths:
            if path.is_file():
                write_text_whole(self._record(path), file_hash(path))

    def _record(self, path: Path) -> Path:
        return self.root / _RECORDS / f"{path.relative_to(self.root)}{_SUFFIX}"


_RELEASED_FOLDERS = ("stages", "paper", "audit")


def _exported_by_release(root: Path) -> list[str]:
    """0.2.0 listed its exports. 0.1.0 wrote the files of these names, and a solver's inputs."""
    listing = root / "stages/exported.json"
    if listing.is_file():
        return [f"updated_model/{name}" for name in json.loads(listing.read_bytes())]
    names = ("parameters.csv", "study.yaml", "frfs.uff", "matrices.yaml", "dofs.csv", "*.mtx", "solver/**/*")
    return [str(path.relative_to(root)) for name in names for path in root.glob(f"updated_model/{name}")]


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(
        f"{path.absolute()}: {reason}, and would be replaced; move or delete it, or choose another --out"
    )
