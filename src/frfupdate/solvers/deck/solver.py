"""A deck's modes and matrices at any values of the parameters, in SI units."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from scipy import sparse

from frfupdate.core.findings import Finding
from frfupdate.core.frf import ROTATIONS, Dof
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import COMPUTED_BY, Notes
from frfupdate.core.sensors import Sensor
from frfupdate.errors import InputError, StudyError
from frfupdate.formats.common.deck import Change, Export, FreeSolverDeck, SolverJob
from frfupdate.models.rigid_modes import count_rigid, round_off_hz
from frfupdate.models.system import Damping, System
from frfupdate.solvers.attempt import Failure
from frfupdate.solvers.cache import RunFolder, any_work_folder, run_folder
from frfupdate.solvers.deck import manual
from frfupdate.solvers.deck.outputs import (
    Arrays,
    TooManyModesError,
    arrays_of_export,
    arrays_of_modes,
    export_of,
    kept,
    modes_of,
    read_job_modes,
    solver_error,
)
from frfupdate.solvers.deck.parametrized import SCALE_STIFFNESS, ParametrizedDeck
from frfupdate.solvers.dependencies import Dependency, find_dependencies
from frfupdate.solvers.programs import plain_name
from frfupdate.solvers.request import Request, key_of
from frfupdate.solvers.runner import run_batch
from frfupdate.solvers.runs import SOLVER_WARNING, modal_system
from frfupdate.solvers.workspace import Workspace

MOST_MODES = 300
_SPARE_MODES = 1.15  # times the estimate of how many are needed, so that one more run is enough
_FEWER_MODES = 0.7
_RIGID_MOTIONS = 6

Values = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class DeckSolver:
    """The deck, and what a test asks of it."""

    model: ParametrizedDeck
    program: tuple[str, ...]  # the words that start the solver; none if the user does
    program_hashes: tuple[str, ...]
    timeout: float  # s
    where: Workspace
    dofs: tuple[Dof, ...]  # that the sensors read
    nodes: np.ndarray  # at which modes are written: those of the `dofs`, and a sample of the others
    band_hz: tuple[float, float]
    damping: Damping
    has_results: bool  # of its own solver, with which a run of the deck as it is will be compared
    used: set[str] = field(default_factory=set)  # the keys of the runs so far, cached ones included
    _warnings: list[str] = field(default_factory=list)  # about the model, from the first run that has any
    _programs: dict[str, None] = field(default_factory=dict)  # that the results name
    _keys_as_it_is: dict[int, str] = field(default_factory=dict)  # portable ones, by the number of modes

    @property
    def top_hz(self) -> float:
        """The test's highest line."""
        return self.band_hz[1]

    @property
    def notes(self) -> Notes:
        """On the runs so far: which program made them, and its warnings about the model."""
        deck = self.model.deck
        given = Path(self.program[0]).name if self.program else deck.owner
        named = deck.solver_title if isinstance(deck, FreeSolverDeck) else given
        programs = " and ".join(self._programs) or named
        if isinstance(deck, FreeSolverDeck) and not deck.is_native:
            programs += f", in place of {deck.owner}"
        findings = [Finding(SOLVER_WARNING, "model", text) for text in self._warnings]
        return Notes(findings, [(COMPUTED_BY, programs)])

    def modes(
        self, at: Sequence[Values | None], count: int, likely: Sequence[Values | None] = ()
    ) -> list[ModeSet]:
        """So many of the lowest modes at each set of values, with the rigid ones at exactly 0 Hz.

        None stands for the deck as it is. A user who solves by hand gets the decks that are `likely` to be
        needed next in the same batch.
        """
        deck = self.model.deck

        def requests(at: Sequence[Values | None]) -> list[Request]:
            changes = [[] if values is None else self.model.changes(values) for values in at]
            return [self._modal_request(each, count) for each in changes]

        def modes_in(work: Path) -> Arrays:
            program, modes = read_job_modes(deck, work, self.nodes)
            return arrays_of_modes(modes) | {"program": np.array(program)}

        needed = requests(at)
        read = partial(self._read, "modes", modes_in)
        if not self.program:
            manual.collect(deck, needed, partial(requests, likely), read, self.where)
        return [self._in_si(modes_of(arrays)) for arrays in self._run(needed, read)]

    def has_modes(self, values: Values, count: int) -> bool:
        """Whether the cache holds the run for so many modes at those values."""
        request = self._modal_request(self.model.changes(values), count)
        return run_folder(self.where.cache, request).marker.exists()

    def modes_up_to(
        self, values: Values | None, reach: float, count: int, likely: Sequence[Values | None] = ()
    ) -> tuple[ModeSet, int]:
        """At least so many modes, and those up to that multiple of the highest line, if they can be had.

        The number that was asked for in the end comes with them.
        """
        most = MOST_MODES
        while True:
            try:
                (modes,) = self.modes([values], count, likely)
            except TooManyModesError:
                if count == 1:
                    raise
                count = most = int(_FEWER_MODES * count)
                continue
            highest_hz = modes.natural_hz[-1]
            if highest_hz >= reach * self.top_hz or len(modes.natural_hz) < count or count == most:
                return modes, count
            # The number of a plate's modes grows in proportion to frequency.
            count = int(min(_SPARE_MODES * count * reach * self.top_hz / highest_hz, most))

    def exports(self, base: Sequence[Change], additions: Sequence[Sequence[Change]]) -> Iterator[Export]:
        """The matrices with the `base` changes, and then what each list of further ones adds to them.

        They come one at a time, since they are large.
        """
        deck = self.model.deck
        assert isinstance(deck, FreeSolverDeck)
        first, *others = (
            self._request(deck.matrix_job([*base, *each], self.dofs)) for each in ([], *additions)
        )
        # What a run adds is kept under the key of the first, which is another if it came from another system.
        name = key_of(run_folder(self.where.cache, first).path.name[: len(first.key)], self.dofs)
        whole: Export | None = None
        adds_mass = any(change.property not in SCALE_STIFFNESS for each in additions for change in each)

        def matrices_in(work: Path) -> Arrays:
            if whole is None:
                return arrays_of_export(deck.read_matrices(work, self.dofs))
            export = deck.read_matrices(work, self.dofs, adds_mass)
            mass = export.mass - whole.mass if adds_mass else sparse.csr_array(whole.mass.shape)
            return arrays_of_export(export._replace(stiffness=export.stiffness - whole.stiffness, mass=mass))

        for arrays in self._run([first, *others], partial(self._read, f"matrices-{name}", matrices_in)):
            export = export_of(arrays)
            whole = whole or export
            # The equations keep the deck's units. Only the energies, and what is read off them, become SI.
            energy = self.model.units.force * self.model.units.length
            yield Export(
                energy * export.stiffness,
                energy * self.model.units.time**2 * export.mass,
                export.labels,
                sparse.diags_array(self._lengths(self.dofs)) @ export.observation,
            )

    def system_of(self, modes: ModeSet) -> System:
        """A run's own response, in modal coordinates."""
        return modal_system(modes.at([Sensor.on(dof) for dof in self.dofs]), self.damping)

    def _run(self, requests: Sequence[Request], read: Callable[[RunFolder], Arrays]) -> Iterator[Arrays]:
        """Each run has one thread, since more would change the last digits. Any failure stops the study."""
        self.used.update(request.key for request in requests)
        for outcome in run_batch(requests, read, self.where):
            if isinstance(outcome, Failure):
                raise self._error(outcome)
            if not self._warnings:
                self._warnings.extend(outcome["warnings"].tolist())
            if "program" in outcome:
                self._programs[str(outcome["program"])] = None
            yield outcome

    def _read(self, name: str, output_in: Callable[[Path], Arrays], folder: RunFolder) -> Arrays:
        deck = self.model.deck

        def read_unless_refused() -> Arrays:
            log = folder.log.read_text(errors="replace") if folder.log.is_file() else ""
            if complaint := deck.complaint(folder.work, log):  # a solver can still end with status 0
                raise InputError(complaint)
            return output_in(folder.work) | {"warnings": np.array(deck.warnings(folder.work, log), str)}

        return kept(folder, name, read_unless_refused)

    def _modal_request(self, changes: Sequence[Change], count: int) -> Request:
        job = partial(self.model.deck.modal_job, count=count, nodes=self.nodes)
        request = self._request(job(changes))
        if count not in self._keys_as_it_is:
            self._keys_as_it_is[count] = (self._request(job([])) if changes else request).portable_key
        changed = [hashlib.sha256(each.elements.astype(np.int64).tobytes()).hexdigest() for each in changes]
        values = {f"{each.property} {number}": each.value for number, each in enumerate(changes, 1)}
        key = key_of(self._keys_as_it_is[count], changed)
        return replace(request, portable_key=key, values=values, proportional=True)

    def _request(self, job: SolverJob) -> Request:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in job.files.items()}
        # The words after the first may be files in the study's folder, which count by their content.
        words = [plain_name(word) if Path(word).is_absolute() else word for word in self.program]
        return Request(
            "deck-" + key_of(files, self.program, self.program_hashes, job.arguments),
            (*self.program, *job.arguments) if self.program else (),
            (),
            self.timeout,
            dict(job.files),
            dependencies=self._dependencies,
            portable_key=key_of(files, words, self.program_hashes[1:], job.arguments),
        )

    def _error(self, failure: Failure) -> StudyError:
        """In the solver's own words, if it has any."""
        deck = self.model.deck
        folder = RunFolder(Path(failure.log).parent)
        complaint = deck.complaint(folder.work, folder.log.read_text(errors="replace"))
        if complaint is None:
            return failure.error(f"on {deck.files[0]}")
        name = Path(self.program[0]).name
        return solver_error(
            deck, complaint, f"{deck.files[0]}: {name} cannot solve it: {complaint} (see {failure.log})"
        )

    @cached_property
    def _dependencies(self) -> tuple[Dependency, ...]:
        """What the program's words name. The deck's includes are among a run's inputs."""
        work = any_work_folder(self.where.cache)
        return tuple(find_dependencies({}, self.program, work)) if self.program else ()

    @cached_property
    def _round_off_hz(self) -> float:
        return round_off_hz(self.model.mesh, is_held=len(self.model.deck.held_nodes) > 0)

    def _lengths(self, dofs: Sequence[Dof]) -> np.ndarray:
        return np.array([1.0 if dof.direction in ROTATIONS else self.model.units.length for dof in dofs])

    def _in_si(self, modes: ModeSet) -> ModeSet:
        """With the rigid-body modes at exactly 0 Hz."""
        modes = modes.by_magnitude().in_si(self.model.units)
        # Reduced integration leaves some motions a negative mass, and so negative eigenvalues beyond the
        # band.
        modes = modes.where(modes.natural_hz > -self.top_hz)
        natural_hz = modes.natural_hz
        natural_hz[: count_rigid(natural_hz, self._round_off_hz)] = 0.0
        if not natural_hz.any() and len(natural_hz) > _RIGID_MOTIONS:
            raise TooManyModesError(f"{self.model.deck.files[0]}: the solver finds no elastic mode of it")
        if not np.isfinite(modes.shapes).all() or not natural_hz.any() or natural_hz.min() < 0:
            raise InputError(
                f"{self.model.deck.files[0]}: it has a negative eigenvalue, or no elastic mode; connect its "
                "loose parts, and lower any preload that buckles it"
            )
        return modes
