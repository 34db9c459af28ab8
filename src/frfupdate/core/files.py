"""Files that appear whole or not at all, their hashes, and locks on them."""

import errno
import hashlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from frfupdate.errors import InputError, StudyError

# What flock answers on Lustre without its `flock` option, and on NFS without a lock service.
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION: Windows renames no file that is open, nor its folder.
_IN_USE = (5, 32)
_PATIENCE_SECONDS = 2.0  # for a virus scanner, or another job, to finish reading


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def written_together(targets: Iterable[Path], scratch: Path | None = None) -> Iterator[dict[Path, Path]]:
    """Give a draft path for each target, and put the drafts in place only when all have been written.

    The drafts lie in `scratch`, which must exist, or else beside the first target.
    """
    targets = list(targets)
    try:
        for target in targets:
            target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=scratch or targets[0].parent, prefix=".draft-") as folder:
            drafts = {target: Path(folder, f"{index}-{target.name}") for index, target in enumerate(targets)}
            yield drafts
            require_closed(targets)
            for target, draft in drafts.items():
                rename(draft, target)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise StudyError(
            f"{targets[0].parent}: cannot be written ({error.strerror}); make room and try again"
        ) from None


def write_text_whole(path: Path, text: str) -> None:
    """Write a text file that no reader can see half written."""
    with written_together([path]) as drafts:
        write_text(drafts[path], text)


def write_text(path: Path, text: str) -> None:
    """With the same bytes on every system."""
    path.write_text(text, encoding="utf-8", newline="\n")


def rename(source: Path, target: Path) -> None:
    """Move a file or a folder, in place of any file that is there."""
    _when_closed(partial(source.replace, target), target if target.exists() else source)


def require_closed(paths: Iterable[Path]) -> None:
    """Refuse if another program keeps one of these files from being replaced, as Excel does on Windows."""
    for path in filter(Path.is_file, paths):
        _when_closed(partial(path.rename, path), path)  # which changes nothing, but needs the same rights


def _when_closed(action: Callable[[], object], path: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            action()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        if time.monotonic() > deadline:
            raise StudyError(
                f"{path.absolute()}: is open in another program, or is read-only; close it and try again"
            )
        time.sleep(_PATIENCE_SECONDS / 40)


def lock(stream: IO[bytes], wait: bool) -> bool:
    """Lock an open file until it is closed, or its process ends in any way. False if another holds it."""
    from filelock import lock_descriptor  # slow to import, and most jobs lock nothing

    try:
        return lock_descriptor(stream.fileno(), blocking=wait)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        raise InputError(
            f"{Path(stream.name).absolute().parent}: this file system has no file locks (flock), which keep "
            "two runs apart; choose an --out on one that has, or have it mounted with locks "
            "(Lustre: the option flock; NFS: its lock service running)"
        ) from None
