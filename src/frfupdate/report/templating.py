"""How every page is filled in: users' text stays text, and a missing value is an error."""

import math
from functools import cache

import jinja2
import numpy as np

from frfupdate.report import numbers


def templates(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


@cache
def report_templates() -> jinja2.Environment:
    """This package's own, with what their shared parts need."""
    environment = templates("frfupdate.report")
    environment.filters |= {"figure": numbers.figure, "fixed": numbers.fixed, "change": numbers.change}
    environment.filters |= {"percent": _percent, "per_cent": numbers.per_cent}
    environment.tests["finite"] = math.isfinite
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _percent(share: float) -> str:
    return f"{100 * np.clip(np.nan_to_num(share), 0, 1):.1f}%"
