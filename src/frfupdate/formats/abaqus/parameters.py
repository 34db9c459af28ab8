"""*PARAMETER: names that stand for numbers, as in <thickness>. Their definitions are Python's arithmetic."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from frfupdate.formats.abaqus.keywords import Keyword

_USE = re.compile(r"<\s*(\w+)\s*>")
_LONGEST_DEFINITION = 1000
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod,
    ast.Pow: math.pow, ast.FloorDiv: operator.floordiv, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(math, name)
        for name in ("sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "log", "pow")
    },
    **{"abs": abs, "int": int, "float": float, "min": min, "max": max},
}
_LARGEST = 1e50


def with_parameters(keywords: Sequence[Keyword]) -> list[Keyword]:
    """With each name's number in its place. A name whose value cannot be worked out here stays."""
    values: dict[str, float] = {"pi": math.pi}
    for line in (line for keyword in keywords if keyword.name == "PARAMETER" for line in keyword.data):
        name, _, formula = (text.strip() for text in line.text.partition("="))
        values.pop(name, None)
        with suppress(SyntaxError, ValueError, KeyError, TypeError, ArithmeticError, RecursionError):
            values[name] = _value(ast.parse(formula[:_LONGEST_DEFINITION], mode="eval").body, values)
    if len(values) == 1:
        return list(keywords)

    def filled(text: str) -> str:
        return _USE.sub(lambda use: repr(values[use[1]]) if use[1] in values else use[0], text)

    return [
        replace(
            keyword,
            parameters={name: filled(value) for name, value in keyword.parameters.items()},
            data=[
                line._replace(text=filled(line.text)) if "<" in line.text else line for line in keyword.data
            ],
        )
        for keyword in keywords
    ]


def _value(node: ast.expr, values: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            value = number
        case ast.Name(id=name):
            value = values[name]
        case ast.BinOp(left, ast.Div(), right):
            top, bottom = _value(left, values), _value(right, values)
            value = top / bottom
            if isinstance(top, int) and isinstance(bottom, int):
                if top % bottom:
                    raise ValueError("Abaqus's versions divide whole numbers in different ways")
                value = top // bottom
        case ast.BinOp(left, operation, right):
            value = _OPERATORS[type(operation)](_value(left, values), _value(right, values))
        case ast.UnaryOp(sign, operand):
            value = _OPERATORS[type(sign)](_value(operand, values))
        case ast.Call(ast.Name(id=name), arguments, []):
            value = _FUNCTIONS[name](*(_value(each, values) for each in arguments))
        case _:
            raise ValueError("it is no arithmetic")
    if not abs(value) < _LARGEST:
        raise OverflowError
    return value
