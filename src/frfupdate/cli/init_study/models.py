"""The lines of a new study that describe its model: a deck, a solver's results, or a model for ANSYS."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.cli.init_study.parameters import Possible, modulus_parameter, possible_parameters
from frfupdate.cli.init_study.test import TestLines
from frfupdate.core.mesh import Mesh
from frfupdate.core.units import unit_system
from frfupdate.diagnostics.candidates.lines import inline, quoted
from frfupdate.errors import InputError
from frfupdate.formats.ansys.modal_job import modal_template
from frfupdate.formats.common.deck import Deck
from frfupdate.formats.common.solver_modes import Isotropic
from frfupdate.formats.deck_files import dialect_of, read_deck
from frfupdate.formats.result_files import beside, result_format
from frfupdate.solvers.deck.checks import left_out_of, likeliest_units, materials_of
from frfupdate.solvers.deck.parametrized import unit_of
from frfupdate.solvers.deck.section import solver_name

Named = Callable[[Path], str]  # a file's name as the study writes it
TEMPLATE = "modal.apdl"


class ModelLines(NamedTuple):
    """With what `init` says of them."""

    lines: list[str]
    found: str
    template: str = ""  # the content of `TEMPLATE`, if the study names it


def units_for(materials: np.ndarray, mesh: Mesh | None, test: TestLines) -> str:
    """The likeliest, by rows of a modulus and a density, and by the size of the test's geometry."""
    size = float(np.linalg.norm(np.ptp(mesh.places, axis=0))) if mesh else 0.0
    return likeliest_units(np.reshape(materials, (-1, 2)), test.size / size if test.size and size else None)


def describe_deck(path: Path, solver: str | None, test: TestLines, named: Named) -> ModelLines:
    """`solver` is the user's choice, if any."""
    deck, solver, why = (
        (read_deck(path, solver_name([solver])), solver, "") if solver else _choose_solver(path)
    )
    units = units_for(materials_of(deck), deck.mesh, test)
    possible = list(possible_parameters(deck, units))
    results = beside(path, deck.result_suffixes)
    results = results if results and result_format(results) not in (None, "calculix") else None
    lines = ["model:", "  kind: deck", f"  file: {named(path)}"]
    if solver:
        words = "manual" if solver == "manual" else f"[{quoted(solver)}]"
        lines.append(f"  solver: {words}  # the program that the deck is meant for, or manual")
    else:
        lines.append(f"  # solver: [{deck.owner.lower()}]  # or manual; without it, a free solver stands in")
    if results:
        lines.append(
            f"  {'# ' if solver else ''}results: {named(results)}  # the solver here must agree with these"
        )
    lines += [
        f"  units: {units}  # of the deck, judged by its materials; check this",
        test.damping,
        "  # To update a property, take the # off its line here and off its line under `parameters`.",
        *_listed("  properties:", [f"- {inline(each.entry)}" for each in possible], possible),
        *_listed("parameters:", [f"{each.name}: {inline(each.parameter)}" for each in possible], possible),
    ]
    found = f"Materials: {len(deck.materials)}. Sets: {len(deck.sets)}. The units seem to be {units}."
    if deck.left_out:
        found += f" Left out of the pictures: {left_out_of(deck)}."
    return ModelLines(lines, f"{found}\n{why}".strip())


def _choose_solver(path: Path) -> tuple[Deck, str | None, str]:
    """The owner's program if it is here; else a stand-in if every card is allowed; else `manual`."""
    free, owners = dialect_of(path)
    owner = owners.owner
    if shutil.which(owner.lower()):
        return (
            read_deck(path, owner.lower()),
            owner.lower(),
            f"Solver: {owner.lower()}, since it is on the PATH.",
        )
    try:
        deck = read_deck(path)
    except InputError as refusal:
        deck = read_deck(path, "manual")
        reasons = [
            line.strip(" -").partition(" (")[0]
            for line in str(refusal).splitlines()
            if line.startswith("  - ")
        ]
        reason = f" for {', '.join(reasons):.300}" if reasons else f": {refusal}"
        why = (
            f"Solver: manual, since {owner.lower()} is not on the PATH, and {free.program} cannot stand "
            f"in{reason}. You will be given decks to solve with {owner}. For a program on this machine, "
            "give init its --solver."
        )
        return deck, "manual", why
    why = f"Solver: {free.program}, since {owner.lower()} is not on the PATH, and every card allows it."
    return deck, None, why + ("" if shutil.which(free.program) else f" First {free.how_to_install}.")


def _listed(key: str, lines: Sequence[str], possible: Sequence[Possible]) -> list[str]:
    """The key and its lines. Those that are not chosen are comments, and so is the key if all are."""
    indent = key[: -len(key.lstrip())]
    listed = [
        f"{indent}  {'' if each.is_chosen else '# '}{line}"
        for line, each in zip(lines, possible, strict=True)
    ]
    return [key if any(each.is_chosen for each in possible) else f"{indent}# {key.lstrip()}", *listed]


def describe_results(
    path: Path, mesh: Path | None, case: int | None, units: str, test: TestLines, named: Named
) -> list[str]:
    """For `kind: modes`. `mesh` is the deck, where the results lack the mesh."""
    return [
        "model:",
        "  kind: modes  # for `frfupdate check`; an update needs the deck",
        f"  file: {named(path)}",
        *([f"  mesh: {named(mesh)}"] if mesh else []),
        *([] if case is None else [f"  case: {case}"]),
        f"  units: {units}  # of the results, judged by the materials and the size; check this",
        test.damping,
    ]


def describe_ansys(
    archive: Path, mesh: Path, materials: Mapping[int, Isotropic], units: str, test: TestLines, named: Named
) -> ModelLines:
    """For `kind: command`.

    `archive` is the .cdb file, and `mesh` is that or an .rst file of the same model.
    """
    unit = unit_of("E", unit_system(units))
    names = {number: f"material_{number}_E" for number in materials}
    program = next(filter(shutil.which, ("mapdl", "ansys")), None)
    lines = [
        "model:",
        "  kind: command",
        f"  templates: [{TEMPLATE}]  # put further parameters into it, as ${{name}}",
        f"  files: [{{file: {named(archive)}, name: model.cdb}}]  # written by CDWRITE,DB",
        "  # The program may be ansys242 or the like, or a full path.",
        f"  run: [{program or 'mapdl'}, -b, -np, 1, -j, file, -i, {TEMPLATE}, -o, modal.out]",
        f"  output: {{modes: file.rst, units: {units}}}  # judged by the materials; check this",
        f"  mesh: {named(mesh)}",
        test.damping,
        "parameters:" if names else "# parameters:",
        *(
            f"  {names[number]}: {inline(modulus_parameter(each.modulus * unit))}"
            for number, each in materials.items()
        ),
    ]
    found = "Solver: ANSYS, as a command" + (
        f", since {program} is on the PATH." if program else ". Name your program in `run`."
    )
    return ModelLines(lines, found, modal_template(names, unit))
