"""Arithmetic on parameters, recorded so that it can be stored and differentiated exactly.

Element formulas are written once, for `Scalar`s. Given plain numbers they return plain numbers.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import numpy as np

Scalar: TypeAlias = "float | Expression"
# What some parameters stand for: a number, or another parameter by its name.
Binding: TypeAlias = Mapping[str, float | str]

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "*": operator.mul, "^": operator.pow}
_KNOWN: WeakValueDictionary[tuple, "Expression"] = WeakValueDictionary()
_COMPLEX_STEP = 1e-30  # of a value: so small that its square is lost in round-off


class Expression:
    """A function of the parameters. Equal formulas are one object, so equal factors share one matrix."""

    __slots__ = ("__weakref__", "operands", "operation")

    def __init__(self, operation: str, operands: tuple) -> None:
        self.operation = operation
        self.operands = operands

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if isinstance(other, Expression):
            return _expression("+", self, other)
        return self if other == 0 else _expression("+", self, float(other))

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, np.ndarray):
            return NotImplemented
        constant, core = split(self)
        other_constant, other_core = split(other)
        constant *= other_constant
        if constant == 0:
            return 0.0
        if isinstance(other_core, Expression):
            core = _expression("*", core, other_core)
        return core if constant == 1 else _expression("*", constant, core)

    def __pow__(self, exponent: float) -> Scalar:
        if exponent in (0, 1):
            return self if exponent else 1.0
        constant, core = split(self)
        if constant < 0:
            # A negative constant has no real power of its own, so it stays inside.
            return _expression("^", self, float(exponent))
        return _expression("^", core, float(exponent)) * constant**exponent

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return self * -1.0

    def __sub__(self, other: Scalar) -> Scalar:
        return 0.0 if other is self else self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * other**-1.0

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return self**-1.0 * other


def _expression(operation: str, *operands: object) -> Expression:
    return _KNOWN.setdefault((operation, operands), Expression(operation, operands))


def scalar(value: float | str) -> Scalar:
    """A number, or a parameter by its name."""
    return _expression("parameter", value) if isinstance(value, str) else float(value)


def bound(value: Scalar, binding: Binding) -> Scalar:
    """The formula with those parameters replaced."""
    steps, (output,) = flatten([value])
    built: list[Scalar] = []
    for operation, *operands in steps:
        if operation == "number":
            built.append(operands[0])
        elif operation == "parameter":
            built.append(scalar(binding.get(operands[0], operands[0])))
        else:
            built.append(_OPERATIONS[operation](*(built[position] for position in operands)))
    return built[output]


def split(value: Scalar) -> tuple[float, Scalar]:
    """A value as a constant times a formula. The formula of a plain number is 1.0."""
    if not isinstance(value, Expression):
        return float(value), 1.0
    if value.operation == "*" and not isinstance(value.operands[0], Expression):
        return value.operands[0], value.operands[1]
    return 1.0, value


def flatten(scalars: Sequence[Scalar]) -> tuple[list[list], list[int]]:
    """The scalars as a list of steps, and the position of the step that gives each. Both are plain JSON.

    A step is an operation and its operands, which are the positions of earlier steps.
    """
    steps: list[list] = []
    positions: dict[Scalar, int] = {}

    def visit(value: Scalar) -> int:
        if value not in positions:
            if not isinstance(value, Expression):
                steps.append(["number", float(value)])
            elif value.operation == "parameter":
                steps.append(["parameter", *value.operands])
            else:
                steps.append([value.operation, *map(visit, value.operands)])
            positions[value] = len(steps) - 1
        return positions[value]

    return steps, [visit(value) for value in scalars]


def restore(steps: Sequence[list], outputs: Sequence[int]) -> list[Scalar]:
    """The inverse of `flatten`."""
    built: list[Scalar] = []
    for operation, *operands in steps:
        if operation in _OPERATIONS:
            built.append(_expression(operation, *(built[position] for position in operands)))
        else:
            built.append(scalar(operands[0]))
    return [built[position] for position in outputs]


class Formulas:
    """Several scalars as one function of a vector of parameter values, ordered as `names`."""

    def __init__(self, scalars: Sequence[Scalar], names: Sequence[str]) -> None:
        self._steps, self._outputs = flatten(scalars)
        self._columns = {name: column for column, name in enumerate(names)}

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.array(self._run(np.asarray(values, dtype=float)), dtype=float)

    def gradient(self, values: np.ndarray) -> np.ndarray:
        """(scalar, parameter): the derivatives, by the complex step, which subtracts nothing and so is exact.

        See Squire and Trapp, "Using complex variables to estimate derivatives of real functions" (1998).
        """
        step = _COMPLEX_STEP * np.where(values == 0, 1.0, np.abs(values))
        gradient = np.zeros((len(self._outputs), len(values)))
        for row, result in zip(gradient, self._run(values[:, None] + 1j * np.diag(step)), strict=True):
            row[:] = result.imag
        return gradient / step

    def _run(self, values: np.ndarray) -> list:
        results: list = []
        for operation, *operands in self._steps:
            if operation == "number":
                results.append(operands[0])
            elif operation == "parameter":
                results.append(values[self._columns[operands[0]]])
            else:
                left, right = operands
                results.append(_OPERATIONS[operation](results[left], results[right]))
        return [results[position] for position in self._outputs]
