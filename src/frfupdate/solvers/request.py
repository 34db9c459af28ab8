"""One run of an outside program as plain data: the inputs to write, and the outputs to expect."""

import hashlib
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from frfupdate.core.files import file_hash
from frfupdate.core.input_files import changed
from frfupdate.solvers.dependencies import Dependency

KEY_LENGTH = 20  # hexadecimal digits
_EXECUTE_BITS = 0o111


def key_of(*identity: object) -> str:
    """The hash of some plain data."""
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


@dataclass(frozen=True)
class Request:
    """Carrying it out needs neither the study nor the model. Names are relative to the run's folder."""

    key: str  # names the run in the cache: a hash of its inputs and its program
    arguments: tuple[str, ...]  # the program first; none for a run that the user makes
    outputs: tuple[str, ...]
    timeout: float  # s
    contents: dict[str, bytes] = field(default_factory=dict)  # of the inputs that were made for this run
    copies: dict[str, tuple[str, str]] = field(default_factory=dict)  # the others' full paths, with hashes
    executable: tuple[str, ...] = ()  # the inputs that are programs
    dependencies: tuple[Dependency, ...] = ()  # outside the run's folder
    includes: dict[str, str | None] = field(default_factory=dict)  # their hashes when the study began
    values: dict[str, float] = field(default_factory=dict)  # of the parameters, for the run's record
    portable_key: str = ""  # as `key`, without the `values` and the program's place and build
    proportional: bool = False  # a value's relative change is what counts, as of a deck's properties

    @property
    def record(self) -> dict[str, object]:
        """What the cache keeps of it."""
        return {
            "portable_key": self.portable_key,
            "values": self.values,
            "command": self.arguments or ["manual"],
        }

    def write_input(self, name: str, target: Path) -> None:
        """Write one input as the solver gets it."""
        if name in self.contents:
            target.write_bytes(self.contents[name])
        else:
            source, digest = self.copies[name]
            if not Path(source).is_file() or file_hash(shutil.copyfile(source, target)) != digest:
                raise changed(source)
        if name in self.executable:
            target.chmod(target.stat().st_mode | _EXECUTE_BITS)

    def write_inputs(self, folder: Path) -> None:
        """Leave the folder with the inputs alone, so that no earlier output can pass as new."""
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        for name in *self.copies, *self.contents:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write_input(name, folder / name)
