"""What keeps a solver from getting a deck's modes right. All of it is reported in one message."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from frfupdate.errors import InputError

_MOST_LISTED = 40


class Obstacle(NamedTuple):
    """A card, element type or option that cannot be run."""

    what: str  # such as "*CONTACT PAIR" or "PBARL of type HAT"
    remedy: str  # why, and what to do
    place: str  # the file and line of the first
    occurrences: int = 1
    needs_native: bool = False  # the solver runs it, but is not known to read it as the other program does


def refuse(obstacles: Iterable[Obstacle], deck: Path, program: str, owner: str) -> None:
    """Raise an InputError with a line for each kind of obstacle, if there is any."""
    kinds: dict[str, Obstacle] = {}
    for obstacle in obstacles:
        first = kinds.get(obstacle.what, obstacle._replace(occurrences=0))
        kinds[obstacle.what] = first._replace(occurrences=first.occurrences + obstacle.occurrences)
    if not kinds:
        return
    lines = [f"{deck}: {program} cannot be relied on for this deck's modes:"]
    for each in list(kinds.values())[:_MOST_LISTED]:
        where = "at" if each.occurrences == 1 else f"{each.occurrences:,} times, first at"
        lines.append(f"  - {each.what:.300} ({where} {each.place}): {each.remedy}")
    if len(kinds) > _MOST_LISTED:
        lines.append(f"  - and {len(kinds) - _MOST_LISTED} more kinds")
    if all(each.needs_native for each in kinds.values()):
        lines.append(
            f"If the deck was written for {program} itself, say so with `solver: [{program}]` under `model`, "
            f"or `--solver {program}` for init. That program's reading of it then holds."
        )
    lines.append(
        f"To solve it with {owner} instead, say `solver: [{owner.lower()}]` under "
        "`model`, or `solver: manual` if that is on another machine."
    )
    raise InputError("\n".join(lines))
