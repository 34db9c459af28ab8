"""The page's scripts. Its Content-Security-Policy lets these run, by their hashes, and no other."""

import base64
import hashlib
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

# Read as a file: importing plotly's Python modules would take longer than the whole report does.
_PLOTLY = "plotly/package_data/plotly.min.js"
_OURS = ("traces.js", "views.js", "charts.js", "page.js")


class Script(NamedTuple):
    """An inline script, and how a Content-Security-Policy names it."""

    source: Markup
    digest: str


@cache
def scripts() -> tuple[Script, ...]:
    """plotly.js from the installed package, and then our own as one."""
    plotly = Path(str(distribution("plotly").locate_file(_PLOTLY))).read_text(encoding="utf-8")
    folder = files("frfupdate.report") / "templates"
    ours = "\n".join((folder / name).read_text(encoding="utf-8") for name in _OURS)
    return _script(plotly), _script(ours)


def _script(source: str) -> Script:
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    return Script(Markup(source), f"sha256-{digest}")
