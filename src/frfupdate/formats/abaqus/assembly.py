"""The instances of a deck with *PART and *ASSEMBLY: their keywords, their numbers and their placing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.fields import Field, is_whole, name_of, option, required
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.numbering import ASSEMBLY, offsets_of
from frfupdate.formats.common.text import shown

_MOST_LINES = 20_000_000  # of all instances together: those of the largest deck that is read


@dataclass(eq=False)
class Scope:
    """An instance, or else all that stands outside the parts and instances."""

    name: str
    keywords: list[Keyword] = field(default_factory=list)
    instance: Keyword | None = None
    offsets: Mapping[str, int] = field(default_factory=dict)  # of every scope's numbers, by its name

    @property
    def offset(self) -> int:
        """What is added to the numbers of its own nodes and elements."""
        return self.offsets[self.name]

    def set_name(self, text: str) -> str:
        """The name by which the whole deck knows one of its sets, such as PLATE-1.WELD."""
        return f"{self.name}.{name_of(text)}" if self.name else name_of(text)

    def number(self, text: str) -> int | None:
        """That of the node or element which a field names, as 12 or as PLATE-1.12.

        None for any other text.
        """
        if is_whole(text):
            return self.offset + int(text)
        *names, number = name_of(text).split(".")
        is_qualified = names and names[-1] in self.offsets and is_whole(number)
        return self.offsets[names[-1]] + int(number) if is_qualified else None

    def known_set(self, text: str, known: Mapping[str, object]) -> str | None:
        """The name among those of the set which a field names, with or without the assembly's name."""
        names = (self.set_name(text), name_of(text), name_of(text).partition(".")[2])
        return next((name for name in names if name in known), None)

    def within(self, keyword: Keyword) -> "Scope":
        """Where the members of a set lie, which its INSTANCE may say."""
        name = option(keyword, "INSTANCE")
        return Scope(name, offsets=self.offsets) if name in self.offsets and name else self

    def placed(self, places: np.ndarray) -> np.ndarray:
        """In the assembly's axes.

        *INSTANCE in the Abaqus Keywords Reference Guide: its first line translates. Its second then rotates
        by an angle in degrees, about the axis through two points.
        """
        if self.instance is None or not self.instance.data:
            return places
        first, *others = self.instance.data
        places = places + np.array([Field(first, column).value for column in range(3)])
        if not others:
            return places
        start = np.array([Field(others[0], column).value for column in range(3)])
        return start + self.turned(places - start)

    def turned(self, vectors: np.ndarray) -> np.ndarray:
        """(vector, 3) directions in the assembly's axes."""
        if self.instance is None or len(self.instance.data) < 2 or not len(vectors):
            return vectors
        *ends, degrees = (Field(self.instance.data[1], column).value for column in range(7))
        axis = np.subtract(ends[3:], ends[:3])
        if degrees and not np.linalg.norm(axis) > 0:
            raise InputError(
                f"{self.instance.place}: the two points of its axis of rotation are one; move one"
            )
        if not degrees:
            return vectors
        return Rotation.from_rotvec(degrees * axis / np.linalg.norm(axis), degrees=True).apply(vectors)


def scopes_of(keywords: Sequence[Keyword]) -> list[Scope]:
    """Each instance, with its part's keywords and then its own; and last, the rest of the deck."""
    parts: dict[str, list[Keyword]] = {}
    instances: list[Scope] = []
    rest = Scope(ASSEMBLY)
    current = rest.keywords
    for keyword in keywords:
        if keyword.name == "PART":
            current = parts.setdefault(required(keyword, "NAME"), [])
        elif keyword.name == "INSTANCE":
            instances.append(Scope(required(keyword, "NAME"), instance=keyword))
            current = instances[-1].keywords
        elif keyword.name in ("ENDPART", "ENDINSTANCE"):
            current = rest.keywords
        else:
            current.append(keyword)
    lines = 0
    for scope in instances:
        assert scope.instance is not None
        part = required(scope.instance, "PART")
        if part not in parts:
            raise InputError(
                f"{scope.instance.place}: there is no part {shown(part)}; include the file that has it"
            )
        scope.keywords[:0] = parts[part]
        lines += sum(1 + len(keyword.data) for keyword in scope.keywords)
        if lines > _MOST_LINES:
            raise InputError(f"{scope.instance.place}: the instances pass the limit of {_MOST_LINES:,} lines")
    # Results know nothing of an instance without nodes, such as an analytical surface.
    instances = [scope for scope in instances if any(keyword.name == "NODE" for keyword in scope.keywords)]
    offsets = offsets_of(scope.name for scope in instances)
    for scope in (*instances, rest):
        scope.offsets = offsets
    return [*instances, rest]
