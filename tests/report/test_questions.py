"""The sections on the mesh, the configurations and the engineer's questions, as they read without scripts."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.meshes import grid
from report.report_support import (
    Page,
    made_up,
    rendered,
    with_bands,
    with_later_state,
    with_mesh,
    with_suggestions,
)

from frfupdate.report.region_views import Part, regions_view
from frfupdate.report.scene import scene_of
from frfupdate.report.summary import summarize

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.usefixtures("without_stills")]
PLATE = grid("quad4", (12, 6, 0), (0.6, 0.3, 0))


def shown(results):
    return Page(rendered(results))


def test_points_far_off_are_listed_and_each_pair_is_pictured():
    results = with_mesh(made_up(), PLATE)
    assert "is point 1, at 0.40 mm" in shown(results).text
    results.points.loc[6, "gap"] = 0.023
    html = rendered(results)
    page = Page(html)
    assert "Point Gap (mm) 7 23 Method" in page.text
    assert "Test mode 2 60.00 Hz, +0.10\xa0%, MAC 0.990 Worst points: 12 (" in page.text
    assert html.count('alt="The test&#39;s mode on the model&#39;s"') == 2
    assert all(link.startswith("data:") or link[1:] in page.ids for link in page.links)


@pytest.mark.parametrize(
    ("empty", "sections"),
    [
        (["traces"], ["points", "shapes"]),
        (["points"], ["points", "shapes"]),
        (["shapes"], ["points"]),
        (["vertices", "faces"], ["points"]),
        (["vertices", "faces", "points"], []),
    ],
)
def test_any_table_of_the_geometry_may_be_empty(empty, sections):
    results = replace(with_mesh(made_up(), PLATE), **dict.fromkeys(empty, pd.DataFrame()))
    assert [name for name in shown(results).ids if name in ("points", "shapes")] == sections[::-1]


def test_a_change_is_tabled():
    results = with_later_state(with_mesh(made_up(), PLATE))
    html = rendered(results)
    text = Page(html).text
    assert "stiffness 0.850 0.820 to 0.880 −15.0\xa0% changed mass 1.010" in text
    assert "Changed in “damaged”: stiffness by −15.0\xa0%." in text
    assert "stiffness (damaged)" in text and "Test mode 2 (damaged)" in text
    assert re.search(
        r"baseline to damaged:\n.*\nstiffness +0.850 +0.820 to 0.880 +changed", summarize(results)
    )


def test_a_finding_leads_to_the_channel_of_its_own_configuration():
    results = with_later_state(made_up())
    for subject, first in ("2Y+/1Y+ (damaged)", "channel-5"), ("2Y+/1Y+", "channel-1"):
        findings = pd.DataFrame(
            [("poor_fit", subject, "It misses.", "caution")], columns=results.findings.columns
        )
        html = rendered(replace(results, findings=findings))
        assert f'It misses. <a href="#{first}">' in html
    assert "2Y+/1Y+ (damaged)" in Page(html).texts


def test_predicted_peaks_and_the_share_inside_the_bands_are_told():
    results = with_bands(made_up())
    html = rendered(results)
    assert "93\xa0% of their measured lines" in Page(html).text
    assert "inside their 95 % bands: 93 %" in summarize(results)
    assert "1 30.00 29.70 to 30.30 10 5.0 to 20" in Page(html).text


def test_suggestions_lead_the_page_or_nothing_stands_out():
    results = with_suggestions(made_up())
    page = shown(results)
    assert page.ids.index("suggestions") == page.ids.index("next") + 1 == page.ids.index("findings") - 1
    assert (
        "62\xa0% −20.0\xa0% 2 parameters.stiffness.bounds: [0.5, 2]" in page.text and "+0.15 kg" in page.texts
    )
    assert "number 2.\nparameters.stiffness.bounds: [0.5, 2]\n" in summarize(results)
    nothing = replace(results, suggestions=pd.DataFrame())
    assert "Nothing stands out" in shown(nothing).text and "Nothing stands out" in summarize(nothing)
    assert "Nothing stands out" not in shown(made_up()).text + summarize(made_up())


def test_a_check_says_what_the_test_can_determine():
    full = made_up()
    parameters = full.parameters.drop(columns=["updated", "interval_low", "interval_high"]).assign(
        expected_std=[0.012, np.inf, np.nan], determinable=[True, False, False], status=[None, None, "fixed"]
    )
    empty = dict.fromkeys(("starts", "movement", "correlations"), pd.DataFrame())
    check = replace(full, parameters=parameters, summary=full.summary | {"updated": False}, **empty)
    assert "stiffness 1 1.2 % can determine it 0.5 2 mass 1 ∞ cannot determine it" in shown(check).text
    assert re.search(
        r"stiffness +1.2 % +can determine it\nmass +inf +cannot determine it\n\n", summarize(check)
    )


def test_a_fixed_parameter_is_in_the_table_of_parameters_alone():
    results = made_up(names=("stiffness", "mass"))
    fixed = {
        "parameter": "length",
        "updated": 1.0,
        "interval_low": 1.0,
        "interval_high": 1.0,
        "status": "fixed",
    }
    parameters = pd.concat([results.parameters, results.parameters[:1].assign(**fixed)])
    budget = pd.DataFrame({"parameter": ["stiffness", "mass"], "source": "noise", "std": 0.001})
    page = shown(replace(results, parameters=parameters, budget=budget))
    assert page.texts.count("length") == 1


def test_a_badge_never_hides_that_of_a_better_suggestion():
    places = [(0.3, 0.1, 0), (0.32, 0.1, 0), (0.3, 0.1, 0), (0.5, 0.1, 0)]
    parts = [Part(number, "mass", "#ff0000", place) for number, place in enumerate(places, start=1)]
    view = regions_view(scene_of(with_mesh(made_up(), PLATE)), pd.DataFrame(), parts)
    assert view["script"]["labels"] == ["1, 3", "4"]
