"""The reproduction's report.html: one file that needs no network."""

import base64
from collections.abc import Mapping
from typing import Any

import pandas as pd

from frfupdate.paper import tables
from frfupdate.paper.headline import headline
from frfupdate.paper.names import ABBREVIATIONS, FIGURE_CAPTIONS, RULES
from frfupdate.report.templating import templates


def render_page(
    claims: pd.DataFrame,
    readings: pd.DataFrame,
    checks: pd.DataFrame,
    numbered: Mapping[int, pd.DataFrame],
    figures: Mapping[int, bytes],
    assumptions: Mapping[str, Any],
) -> str:
    """The report as HTML. `numbered` holds the tables, and `figures` the content of SVG files."""
    environment = templates("frfupdate.paper")
    on_model = checks.groupby("case").rms_db
    return environment.get_template("paper.html").render(
        claims=claims.to_dict("records"),
        headline=headline(claims),
        readings={claim: rows.to_dict("records") for claim, rows in readings.groupby("claim", sort=False)},
        rules=RULES,
        abbreviations=ABBREVIATIONS,
        tables={n: (tables.CAPTIONS[n], tables.rounded(table)) for n, table in numbered.items()},
        figures={n: (FIGURE_CAPTIONS[n], base64.b64encode(svg).decode()) for n, svg in figures.items()},
        checks=on_model.agg(["size", "median", "max"]).to_dict("index"),
        **assumptions,
    )
