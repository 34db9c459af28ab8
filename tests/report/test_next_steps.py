"""Lines that the page and `suggest` give are pasted at the end of the study's file, which is then run."""

import os
from dataclasses import replace

import pandas as pd
import pytest
import yaml
from commands import ROOT
from report.report_support import Page, made_up, rendered

from frfupdate import api
from frfupdate.errors import InputError
from frfupdate.report.parameter_units import parameter_quantities

pytestmark = pytest.mark.usefixtures("without_stills")
# As a user writes it: with comments, lists in both styles, and a chain of springs in one entry.
CHAIN = """
model:
    kind: structure  # three masses
    nodes: {1: [0, 0], 2: [1, 0], 3: [2, 0]}
    springs: [{nodes: 1, direction: X, stiffness: k.1}, {nodes: [1, 2, 3], direction: X, stiffness: k}]
    masses:
    - {nodes: [1, 2, 3], mass: m}
    damping: {modal: 0.01}
parameters:
    k.1: {initial: 1.0e+4, bounds: [5.0e+3, 1.1e+4]}
    k: &stiffness {initial: 1.0e+4, bounds: [5.0e+3, 2.0e+4]}
    m: {initial: 2, bounds: [1, 3], fixed: true}
measurements:
  - simulated:
      truth: {k.1: 1.3e+4}
      channels: [1X/1X, 2X/1X, 3X/1X, 3X/3X]
      lines: {start: 1, stop: 25, step: 0.1}
      noise: 0.01
search: {starts: 2}
"""


def pasted(path, lines):
    path.write_text(f"{path.read_text()}\n{lines}\n")
    return path


def next_step(path, results):
    return Page(api.report(path, results).partition('id="next"')[2].partition("</div>")[0]).texts[-1]


def test_the_next_steps_lead_from_a_bound_to_a_held_out_channel(tmp_path):
    path = tmp_path / "my study.yaml"
    path.write_text(CHAIN.replace("1.3e+4", "1.1e+4").replace("[5.0e+3, 1.1e+4]", "[5.0e+3, 1.2e+4]"))
    quote = "'" if os.name == "posix" else '"'
    assert next_step(path, api.check(path)) == f"frfupdate run {quote}my study.yaml{quote}"
    simulated = api.update(path)
    curves = simulated.curves.join(simulated.fit[["response", "reference", "quantity"]], on="channel")
    frfs = curves.rename(columns={"measured_real": "real", "measured_imag": "imag"})
    frfs[["frequency_hz", "response", "reference", "quantity", "real", "imag"]].to_csv(
        tmp_path / "a.csv", index=False
    )
    path.write_text(CHAIN.replace("1.1e+4]", "1.07e+4]"))
    pasted(path, "measurements[1]: {file: a.csv}\ntest: {calibration: 0, sensor_mass: 0, position: 0}")
    results = api.update(path)
    assert results.summary["verdict"] == "unsupported"
    results = api.update(pasted(path, next_step(path, results)))
    assert results.summary["verdict"] == "supported"
    assert results.values["k.1"] == pytest.approx(1.1e4, rel=0.002)
    assert api.load(pasted(path, next_step(path, results))).held_out


def test_an_undetermined_parameter_is_fixed_and_a_slip_comes_first():
    results = made_up()
    results.parameters.loc[1, "status"] = "unidentifiable"
    rows = [
        ("unidentifiable", "mass", "It is vague.", "unsupported"),
        (
            "reversed_polarity",
            "2Y+",
            "To correct it, add to the study: `relabel: [{2Y: reversed}]`",
            "caution",
        ),
    ]
    for count, lines in (1, "parameters.mass.fixed: true"), (2, "relabel: [{2Y: reversed}]"):
        findings = pd.DataFrame(rows[:count], columns=results.findings.columns)
        assert f"<pre>{lines}</pre>" in rendered(replace(results, findings=findings))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("model.springs[3].stiffness: k", r"model.springs\[3\].stiffness: there is no entry 3"),
        ("model.springs.stiffness: k", "holds no keys"),
        ("model.springs[x]: k", "write a path as in"),
        ("parameters.k.bounds: [3, 2]", "line 21: parameters.k.bounds: .* is reversed"),
        ("paramters.k.fixed: true", "line 21: paramters: unknown key; did you mean 'parameters'"),
    ],
)
def test_a_wrong_path_is_named(tmp_path, lines, message):
    (tmp_path / "study.yaml").write_text(CHAIN)
    with pytest.raises(InputError, match=message):
        api.load(pasted(tmp_path / "study.yaml", lines))


def test_a_path_changes_one_place_and_the_later_of_two_holds(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(CHAIN.replace("    m: {", "    twin: *stiffness\n    m: {"))
    spring = "model.springs[+twin]: {nodes: 3, direction: X, stiffness: twin}"
    study = api.load(pasted(path, f"{spring}\nparameters.twin.initial: 7000\nparameters.twin.initial: 8000"))
    assert [study.parameters[name].initial for name in ("k", "twin")] == [1e4, 8000]
    assert [spring.stiffness for spring in study.model.springs] == ["k.1", "k", "twin"]


def test_units_come_from_the_model():
    def units(study):
        return {name: each.unit for name, each in parameter_quantities(study.model, study.folder).items()}

    bracket = units(api.load(ROOT / "examples/bracket/study.yaml"))
    assert [bracket[name] for name in ("modulus", "plate", "weld")] == ["Pa", "m", ""]
    content = yaml.safe_load(CHAIN)
    assert units(api.load(content)) == {"k.1": "N/m", "k": "N/m", "m": "kg"}
    content["model"]["springs"] += [
        {"nodes": 1, "direction": "RZ", "stiffness": name} for name in ("k", "hinge")
    ]
    content["model"]["masses"].append({"nodes": 1, "inertia": 1.0})
    content["parameters"]["hinge"] = content["parameters"]["k"]
    assert units(api.load(content)) == {"k.1": "N/m", "hinge": "N m/rad", "m": "kg"}


@pytest.mark.parametrize(("poor", "step"), [(2, "starting with 2Y+/1Y+"), (3, "frfupdate suggest")])
def test_a_few_poor_channels_point_to_the_test_and_more_to_the_model(poor, step):
    results = made_up(channels=20)
    rows = [("poor_fit", f"{n + 1}Y+/1Y+", "It is 9 dB off.", "caution") for n in range(poor)]
    page = rendered(replace(results, findings=pd.DataFrame(rows, columns=results.findings.columns)))
    assert step in page.partition('id="next"')[2].partition("</div>")[0]
