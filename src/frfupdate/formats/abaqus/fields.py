"""The fields of a data line, read and written as Abaqus and CalculiX do."""

import math
from typing import NamedTuple

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.common.text import shown

_MAX_DIGITS = 9
_LARGEST_REAL = 1e50  # so that products of several lengths do not overflow
_NUMBERS_PER_LINE = 8


class Field(NamedTuple):
    """One place of a data line, from 0."""

    line: DataLine
    column: int

    @property
    def value(self) -> float:
        """The number that stands there. A blank is 0."""
        texts = cells(self.line)
        return real(texts[self.column], self.line) if self.column < len(texts) else 0.0


def place(line: DataLine) -> str:
    """The file and line, for a message."""
    return f"{line.path}, line {line.line}"


def cells(line: DataLine) -> list[str]:
    """The fields without their blanks, and without the empty ones at the end."""
    return "".join(line.text.split()).rstrip(",").split(",")


def field_count(line: DataLine) -> int:
    """How many `cells` it has. This is quicker, for the lines of a mesh."""
    return line.text.rstrip(", \t").count(",") + 1


def name_of(text: str) -> str:
    """The name of a set or a material, in which neither case nor blanks count."""
    return "".join(text.split()).replace('"', "").upper()


def option(keyword: Keyword, parameter: str) -> str:
    """A parameter's value in capitals; empty if it has none or is missing."""
    return name_of(keyword.parameters.get(parameter, ""))


def required(keyword: Keyword, parameter: str) -> str:
    """The name that a parameter gives."""
    if not keyword.parameters.get(parameter):
        raise InputError(f"{keyword.place}: lacks {parameter}=; add it to this line")
    return name_of(keyword.parameters[parameter])


def first_line(keyword: Keyword) -> DataLine:
    """The data line that a keyword must have."""
    if not keyword.data:
        raise InputError(f"{keyword.place}: has no data line; add its values below it")
    return keyword.data[0]


def real(text: str, line: DataLine) -> float:
    """A number. NaN stands for a name of *PARAMETER whose value is not known."""
    if text.startswith("<"):
        return math.nan
    try:
        value = fortran_float(text or "0")
    except ValueError:
        value = math.nan
    if not abs(value) <= _LARGEST_REAL:
        raise InputError(f"{place(line)}: expected a number, not {shown(text)}; correct it")
    return value


def is_whole(text: str) -> bool:
    """Whether a field could number a node or an element."""
    return text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS


def whole(text: str, line: DataLine) -> int:
    """The number of a node, an element or a DOF."""
    if not is_whole(text):
        raise InputError(
            f"{place(line)}: expected a whole number of up to {_MAX_DIGITS} digits, not {shown(text)}; "
            "correct it"
        )
    return int(text)


def written(value: float) -> str:
    """A number of at most 20 characters, which is all that is read of one.

    It has a point, by which *SPRING tells a stiffness from a DOF."""
    mantissa, letter, exponent = f"{value:.13g}".partition("e")
    return mantissa + ("" if "." in mantissa else ".") + letter + exponent


def with_field(text: str, column: int, new: str) -> str:
    """A line with one field replaced. The blanks around it stay."""
    fields = text.split(",")
    fields += [""] * (column + 1 - len(fields))
    old = fields[column].strip()
    fields[column] = fields[column].replace(old, new, 1) if old else fields[column] + new
    return ",".join(fields)


def with_parameter(text: str, parameter: str, new: str) -> str:
    """A keyword line with another value for one of its parameters."""
    items = text.split(",")
    for index, item in enumerate(items):
        key, equals, _ = item.partition("=")
        if equals and name_of(key) == parameter:
            items[index] = f"{key}={new}"
    return ",".join(items)


def number_lines(numbers: list[int]) -> list[str]:
    """The data lines of a set."""
    starts = range(0, len(numbers), _NUMBERS_PER_LINE)
    return [", ".join(map(str, numbers[start : start + _NUMBERS_PER_LINE])) for start in starts]
