"""The docstrings that follow the attributes of a class, which Python itself does not keep."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def attribute_docstrings(owner: type) -> dict[str, str]:
    """By name, and each on one line. Those of our base classes are included."""
    found: dict[str, str] = {}
    for each in reversed(owner.__mro__):
        if each.__module__.startswith("frfupdate."):
            found |= _of_classes(each.__module__).get(each.__name__, {})
    return found


@cache
def _of_classes(module: str) -> dict[str, dict[str, str]]:
    statements = ast.parse(inspect.getsource(sys.modules[module])).body
    return {each.name: _in_class(each) for each in statements if isinstance(each, ast.ClassDef)}


def _in_class(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found
