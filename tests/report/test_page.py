import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.meshes import grid
from report.report_support import AWKWARD, Page, made_up, rendered, with_mesh, without_code

from frfupdate.core.results import Results
from frfupdate.models.structure.geometry import Geometry
from frfupdate.report.parameter_units import Quantity
from frfupdate.report.stills import Image, Still

PLATE = grid("quad4", (4, 2, 0), (0.6, 0.3, 0))
GEOMETRY = Geometry(
    None,
    {1: (0, 0, 0), 2: (1, 0, 0), 3: (1, 1, 1)},
    [(1, 2, AWKWARD[2]), (2, 3, AWKWARD[0])],
    [(3, None, "Z"), (1, 2, "RX")],
    [(2, 3, "axial")],
    [3],
    {1: ["X"]},
)


def page(results, **about):
    return Page(rendered(results, **about))


def with_findings(results, rows, verdict="caution"):
    findings = pd.DataFrame(rows, columns=results.findings.columns)
    return replace(results, findings=findings, summary=results.summary | {"verdict": verdict})


def unfolded(html):
    while "<details" in html:
        html = re.sub(r"<details((?!<details).)*?</details>", "", html, flags=re.DOTALL)
    return Page(html)


def everything():
    results = with_mesh(made_up(2, names=("a", "b")), PLATE, modes=1)
    return rendered(replace(results, fit=results.fit[:1], sensitivities=pd.DataFrame()), geometry=GEOMETRY)


def test_the_first_screen_answers_and_the_page_needs_nothing_else(without_stills):
    results = with_findings(with_mesh(made_up(), PLATE), [("poor_fit", "2Y+/1Y+", "It misses.", "caution")])
    html = rendered(results, quantities={"stiffness": Quantity("N/m")}, geometry=GEOMETRY)
    first = Page(re.search('<section id="summary">.*?</section>', html, re.DOTALL)[0]).text.replace(
        "\xa0", " "
    )
    for text in (
        "Use with caution. The data determine every parameter, but:",
        "The model misses some measured FRFs : 2Y+/1Y+.",
        "pairs all 2 measured modes, within 0.10 % in frequency and with a lowest MAC of 0.990",
        "stiffness N/m 1 1.2346 1.2326 to 1.2366",
        "2 60.00 +10.0 % +0.10 % 0.900 0.990",
        "mode 2, worst at point 12",
        "updated_model/solver/rig.inp",
        "Model computed by: CalculiX 2.20",
        "frfupdate suggest study.yaml",
    ):
        assert text in first
    shown = Page(html)
    assert [name for name in shown.ids if "-" not in name] == [
        *("summary", "verdict", "exported", "next", "findings", "pairs", "shapes", "comac", "macs", "frfs"),
        *("channels", "parameters", "points", "structure", "method", "steps"),
        *("frequencies", "fdac", "movement", "starts", "sensitivities", "correlations", "inputs"),
    ]
    assert len(set(shown.ids)) == len(shown.ids)
    assert all(link.startswith("data:") or link[1:] in shown.ids for link in shown.links)
    assert {"+23.5\xa0%", "+2.5\xa0%", "−9.1\xa0%"} <= set(shown.texts)


def test_the_bytes_depend_on_the_results_alone(tmp_path):
    (tmp_path / "matplotlibrc").write_text("lines.linewidth: 9\nfont.size: 30\n")
    code = "import sys; from report.test_page import *; sys.stdout.buffer.write(everything().encode())"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, check=True)
    assert done.stdout == everything().encode()


def test_five_findings_show_at_first_and_each_leads_to_its_place(without_stills):
    rows = [
        ("poor_fit", "9Y+/1Y+ (in the model, 2Y+/1Y+)", "First.", "caution"),
        ("poor_fit", "sensor 3Y+", "Worse.", "caution"),
        ("poor_pair", "test mode 2 at 60 Hz", "Second.", "caution"),
        ("at_bound", "mass", "Third.", "note"),
        ("starts_disagree", "all parameters", "Fourth.", "note"),
        ("sensor_mass", "sensors", "Fifth.", "note"),
        ("a_new_code", "a.uff", "Sixth.", "note"),
    ]
    html = rendered(with_findings(with_mesh(made_up(), PLATE), rows))
    links = dict(re.findall(r'(\w+)\. <a href="#([\w-]+)">Show', html))
    assert list(links.items()) == [
        *(("Worse", "channel-2"), ("First", "channel-1"), ("Second", "pair-2"), ("Third", "parameter-2")),
        *(("Fourth", "starts"), ("Fifth", "frfs"), ("Sixth", "method")),
    ]
    assert unfolded(html).texts.count("Show") == 5
    assert html.count('class="finding caution"') == 2 and html.count('class="finding note"') == 4


def test_a_pair_has_one_mac_and_one_updated_frequency(without_stills):
    results = with_mesh(made_up(), PLATE)
    pairs = results.pairs.assign(mode_exported=[1, 2], exported_hz=[31.111, 62.222], mac_exported=0.582)
    modes = results.modes.assign(updated_hz=pairs["exported_hz"])
    text = page(replace(results, pairs=pairs, modes=modes)).text
    assert "0.582" not in text and "2 60.060 +0.10\xa0% 0.990 2 62.222" in text
    assert "Initial (Hz) As exported (Hz) Change 1 33.000 31.111" in text


def test_a_start_that_fits_as_well_elsewhere_is_not_said_to_be_at_the_answer(without_stills):
    results = made_up()
    text = page(replace(results, starts=results.starts.assign(agrees=True))).text
    assert "2 of 2 fit as well as the best, and 1 of those ended with every value inside" in text
    assert re.search(r"as good outside \w+, by \+8", text)


def test_a_test_s_own_point_numbers_are_not_taken_for_the_structure_s_nodes(without_stills, monkeypatch):
    drawn = {}

    def note(still):
        drawn[still.draw.func.__name__] = still.draw.args
        return Image("", 1, 1)

    monkeypatch.setattr(Still, "image", note)
    points = pd.DataFrame({"point": [1, 2, 3, 4], "x": [1, 0.7, 0.4, 0.1], "y": 0.0, "z": 0.0, "gap": 0.0})
    for results, sensors in (made_up(), 4), (replace(made_up(), points=points), 0):
        rendered(results, geometry=GEOMETRY)
        assert len(drawn["structure_figure"][1]) == sensors


def test_names_stay_text(without_stills):
    results = with_findings(made_up(names=AWKWARD), [(name, name, name, "caution") for name in AWKWARD])
    shown = Page(rendered(results, AWKWARD[3], file=AWKWARD[0]))
    assert "x" not in shown.texts
    assert all(shown.texts.count(name) >= 4 for name in AWKWARD)


def test_an_unidentifiable_parameter_shows_no_value(without_stills):
    results = made_up()
    assert "1.23" in page(results).text
    results.parameters.loc[0, "status"] = "unidentifiable"
    shown = page(results)
    assert "1.23" not in shown.text and "+23.5" not in shown.text
    assert "not determined by this data" in shown.texts and "1.2446" in shown.texts


def test_a_parameter_at_its_bound_shows_its_interval_and_its_status(without_stills):
    results = made_up()
    results.parameters.loc[0, "status"] = "at_bound"
    shown = page(results)
    assert "at bound" in shown.texts and "1.2326" in shown.text


def test_a_check_shows_nothing_updated(without_stills):
    full = made_up()
    summary = {key: value for key, value in full.summary.items() if key not in ("rms_db", "frac")}
    check = Results(
        full.parameters[["parameter", "initial", "bound_low", "bound_high", "scale"]],
        full.fit.drop(columns=["rms_db", "frac"]),
        full.modes.drop(columns="updated_hz"),
        full.findings,
        full.curves.drop(columns=["updated_real", "updated_imag"]),
        summary=summary | {"updated": False},
    )
    shown = page(check)
    assert "Ready to update." in shown.texts and "channel-3" in shown.ids
    assert "updated" not in shown.text.lower() and "starts" not in shown.ids


def test_two_hundred_channels_stay_small_with_the_worst_first(without_stills):
    results = made_up(200, [f"bar_{n}" for n in range(49)], np.linspace(5, 100, 300))
    findings = [("poor_fit", f"{n}Y+/1Y+", "It misses.", "caution") for n in range(1, 101)]
    html = rendered(with_findings(results, [*findings, ("at_bound", "bar_3", "Widen.", "caution")]))
    # Those with a finding fit better than the others here. The one that the finding shows is drawn too.
    assert re.findall(r"name channel[^>]*>(?:<a[^>]*>)?(\d+)", html) == [str(n) for n in range(200, 0, -1)]
    assert re.findall(r'<figure id="channel-(\d+)', html) == [*map(str, range(199, 193, -1)), "99"]
    assert html.count('data-chart="channel') == 207
    shown = unfolded(without_code(html))
    assert shown.text.count("It misses.") == 1 and "Widen." in shown.text
    assert len(without_code(html).encode()) < 0.3e6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("channels", "lines"), [(1, [10.0]), (3, [10.0, 10.0, 20.0]), (3, [1.0, 2, 3, 50, 51, 52])]
)
def test_scant_and_dead_data_never_reads_nan(channels, lines):
    results = made_up(channels, ["only"], np.array(lines))
    results.curves.loc[results.curves["channel"] == 0, ["measured_real", "measured_imag"]] = 0.0
    results.fit.loc[0, ["rms_db", "frac"]] = np.nan
    results.parameters.loc[0, ["interval_low", "interval_high"]] = np.nan
    results.sensitivities["db"] = 0.0
    html = rendered(replace(results, modes=results.modes[:0]))
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'base64,[^"]+', "", without_code(html)), re.IGNORECASE)
