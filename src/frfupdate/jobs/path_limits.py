"""Results folders in which the system would fail a job, with a message that does not say why."""

import sys
from collections.abc import Sequence
from pathlib import Path

from frfupdate.errors import InputError

_MAX_PATH = 260  # on Windows, unless long paths are enabled
# Even then, no program starts in a folder whose path is longer. A solver's is runs/KEY/work.
_LONGEST_RESULTS = _MAX_PATH - 42
_DRAFT_FOLDERS = 50  # the characters by which a draft, or Snakemake's record of an output, lies deeper


def require_working_folder(results: Path) -> None:
    """On Windows, cmd.exe starts each job in the results folder."""
    if sys.platform != "win32":
        return
    if results.absolute().drive.startswith("\\\\"):
        raise InputError(
            f"{results.absolute()}: Windows starts no job in a folder that is named by its server; map the "
            "share to a drive letter, or choose another --out"
        )
    if len(str(results.absolute())) > _LONGEST_RESULTS:
        raise InputError(
            f"{results.absolute()}: Windows starts no job in a folder with so long a path; choose an --out "
            f"of at most {_LONGEST_RESULTS} characters"
        )


def require_room_for_names(state: Path, outputs: Sequence[Path]) -> None:
    """Try a path as long as the longest that these outputs need. Both are relative to the working folder."""
    # Snakemake names its record of an output in base 64.
    deepest = _DRAFT_FOLDERS + 4 * max(len(bytes(path)) for path in outputs) // 3
    needed = len(str(Path.cwd())) + deepest
    if needed < _MAX_PATH:
        return
    trial = state.absolute() / ("x" * min(deepest - len(str(state)), 255))
    try:
        trial.touch()
    except OSError:
        raise InputError(
            f"{Path.cwd()}: its files need paths of {needed} characters, which this system does not allow; "
            "choose a shorter --out or, on Windows, have long paths enabled (LongPathsEnabled)"
        ) from None
    trial.unlink()
