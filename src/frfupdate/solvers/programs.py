"""Which files are programs, and which one a name stands for."""

import os
import shutil
import sys
from pathlib import Path, PureWindowsPath

BATCH_SUFFIXES = (".bat", ".cmd")
_WINDOWS_SUFFIXES = (".com", ".exe", *BATCH_SUFFIXES)  # in the order in which cmd.exe tries them


def is_program(path: Path) -> bool:
    """Windows lets every file be executed, and tells programs by their suffix."""
    if sys.platform == "win32":
        return path.suffix.lower() in _WINDOWS_SUFFIXES
    return os.access(path, os.X_OK)


def has_folder(name: str) -> bool:
    """Whether it is a path, and not a bare name."""
    return "/" in name or os.sep in name


def find_executable(name: str, folder: Path) -> Path | None:
    """A bare name is looked up on the PATH, and a path starts from `folder`. It needs no .exe or .bat."""
    if not has_folder(name):
        found = shutil.which(name)
        return Path(found) if found else None
    suffixes = ("", *_WINDOWS_SUFFIXES) if sys.platform == "win32" else ("",)
    paths = (folder / (name + suffix) for suffix in suffixes)
    # Unlike Path.is_file, os.path.isfile is false for a text that is too long to be a path.
    return next((path for path in paths if os.path.isfile(path) and is_program(path)), None)  # noqa: PTH113


def plain_name(program: str) -> str:
    """What both systems call it: `ccx` for /usr/bin/ccx and for C:\\CalculiX\\ccx.exe."""
    path = PureWindowsPath(program.lower())
    return path.stem if path.suffix in (*_WINDOWS_SUFFIXES, ".sh") else path.name
