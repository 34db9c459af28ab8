"""A user's input files: their names through links, and whether they stayed the same while they were read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from frfupdate.core.files import file_hash
from frfupdate.errors import StudyError


def name_from(folder: Path, path: Path) -> str:
    """A name by which `folder` finds the file. It keeps the file's links, since a user may move them."""
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    # `..` after a link leads to the parent of the link's target, so the shortest name may be wrong.
    names = (relative_name(path, start) for start in (folder, folder.resolve()))
    return next(
        (name for name in names if (folder / name).resolve() == path.resolve()), path.absolute().as_posix()
    )


def relative_name(path: Path, start: Path) -> str:
    """With forward slashes, which both systems read. On another drive, a file has only its full path."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return path.absolute().as_posix()


def changed(path: Path | str) -> StudyError:
    """The error for an input that is no longer the one that the study began with."""
    return StudyError(f"{path}: changed while the study was running; run it again")


class Hashed(NamedTuple):
    """A file's content, and its stamp just before that was read."""

    digest: str
    stamp: list[int] | None

    @classmethod
    def of(cls, path: Path) -> "Hashed":
        stamp = _stamp(path)
        return cls(file_hash(path), stamp)

    def require_same(self, path: Path) -> None:
        """Fail if its content is another now. The file is read only if its stamp leaves a doubt."""
        if os.name == "posix" and _stamp(path) == self.stamp:
            return
        if not path.is_file() or file_hash(path) != self.digest:
            raise changed(path)


@contextmanager
def unchanged(paths: Iterable[Path]) -> Iterator[None]:
    """Fail if any of these files is written during the block, even if its content is then put back."""
    before = {path: _stamp(path) for path in paths}
    try:
        yield
    finally:
        # Also after an error, which the change may have caused.
        for path, stamp in before.items():
            if _stamp(path) != stamp:
                raise changed(path)


def _stamp(path: Path) -> list[int] | None:
    """No program can set the time of the last change back. Windows gives only that of modification."""
    if not path.is_file():
        return None
    status = path.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
