"""Results made up for the report alone: two resonances, seen by any number of channels."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd

from frfupdate.core.results import Results
from frfupdate.geometry.drawing import drawing_of
from frfupdate.report.about_study import AboutStudy
from frfupdate.report.page import render_report

AWKWARD = ("<b>x</b>", "=1+1", r"$\frac$", '"><script>', "{{ 7 * 7 }}")


def rendered(results, title="Rig", **about):
    return render_report(
        results, AboutStudy(title, exported=("deck", "updated_model/solver/rig.inp"), **about)
    )


def without_code(html):
    return re.sub(r"<(style|script)[^>]*>.*?</\1>", "", html, flags=re.DOTALL)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self.ids, self.links, self.tags = [], [], [], set()
        self.feed(without_code(html))
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for key, value in attributes if key == "id"]
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.texts += [data.strip()] * bool(data.strip())


def made_up(channels=4, names=("stiffness", "mass", "damping"), lines=None):
    rng = np.random.default_rng(0)
    lines = np.linspace(5, 100, 400) if lines is None else lines
    shapes = rng.normal(size=(channels, 2))

    def frfs(scale):
        poles = np.array([[30.0], [70.0]]) * scale
        return shapes @ (-(lines**2) / (poles**2 - lines**2 + 0.01j * poles * lines))

    noise = 1 + 0.03 * rng.normal(size=(channels, len(lines)))
    curves = {"channel": np.repeat(np.arange(channels), len(lines)), "frequency_hz": np.tile(lines, channels)}
    for name, values in ("measured", frfs(1) * noise), ("initial", frfs(1.1)), ("updated", frfs(1)):
        curves |= {f"{name}_real": values.real.ravel(), f"{name}_imag": values.imag.ravel()}
    values = 1.2345678 + 0.01 * np.arange(len(names))
    parameters = {"parameter": names, "initial": 1.0, "bound_low": 0.5, "bound_high": 2.0, "scale": "linear"}
    parameters |= {"updated": values, "interval_low": values - 0.002, "interval_high": values + 0.002}
    fit = {"response": [f"{n + 1}Y+" for n in range(channels)], "reference": "1Y+", "quantity": "accelerance"}
    fit |= {"role": "fitted", "rms_db_initial": 7.0, "frac_initial": 0.01, "frac": 0.99}
    named = list(zip(names, values, strict=True))
    correlation = np.corrcoef(rng.normal(size=(len(names), 60))).reshape(len(names), -1)
    return Results(
        parameters=pd.DataFrame(parameters).assign(status="identified"),
        fit=pd.DataFrame(fit).assign(rms_db=0.2 + np.arange(channels) / 100),
        modes=pd.DataFrame({"mode": [1, 2], "initial_hz": [33.0, 77.0], "updated_hz": [30.0, 70.0]}),
        findings=pd.DataFrame(columns=["code", "subject", "message", "severity"]),
        curves=pd.DataFrame(curves).assign(weight=1.0),
        starts=pd.DataFrame(
            [(n, "random", 1.0 + n, n == 0, name, value + n / 10) for n in range(2) for name, value in named],
            columns=["start", "origin", "cost", "agrees", "parameter", "value"],
        ),
        movement=pd.DataFrame(
            [("band", "5 to 37 Hz", name, 1.025 * value, name == names[-1]) for name, value in named],
            columns=["kind", "left_out", "parameter", "value", "significant"],
        ),
        sensitivities=pd.DataFrame(
            [(name, channel, 10 ** rng.uniform(-3, 0)) for name in names for channel in range(channels)],
            columns=["parameter", "channel", "db"],
        ),
        correlations=pd.DataFrame(
            [(a, b, correlation[i, j]) for i, a in enumerate(names) for j, b in enumerate(names)],
            columns=["parameter", "other", "correlation"],
        ),
        summary={
            **{
                "updated": True,
                "verdict": "supported",
                "reason": "It fits.",
            },
            "method": [("Search", "None"), ("Model computed by", "CalculiX 2.20")],
            **{"rms_db_initial": 7.0, "rms_db": 0.25, "frac_initial": 0.01, "frac": 0.99},
        },
    )


def with_mesh(results, mesh, modes=2, traces=True):
    """With the mesh, a grid of 15 test points on its top, and so many pairs of bending modes."""
    drawing = drawing_of(mesh)
    length, width, top = mesh.places.max(axis=0)
    places = np.array([(x, y, top) for x in np.linspace(0, length, 5) for y in np.linspace(0, width, 3)])
    points = pd.DataFrame(places, columns=["x", "y", "z"]).assign(point=np.arange(1, 16), gap=0.0004)
    vertices = pd.DataFrame(drawing.places, columns=["x", "y", "z"]).assign(node=drawing.nodes)
    shapes, pair_shapes = [], []
    for mode in range(1, modes + 1):
        for side, table, nodes in ("test", points, points["point"]), ("model", vertices, vertices["node"]):
            dz = np.cos(np.pi * mode * table["x"] / length) * np.cos(np.pi * (mode % 2) * table["y"] / width)
            shapes.append(pd.DataFrame({"test_mode": mode, "side": side, "node": nodes, "dz": 1e-3 * dz}))
        # The test moves too far at point 12, and most so in the last mode.
        test = shapes[-2]
        shapes.append(test.assign(side="model_at_points"))
        model = test["dz"].copy()
        test.loc[11, "dz"] += 3e-4 * mode / modes
        both = {"test_shape": test["dz"], "model_shape": model}
        both = {name: shape / np.linalg.norm(shape) for name, shape in both.items()}
        pair_shapes.append(pd.DataFrame({"test_mode": mode, "dof": test["node"].map("{}Z+".format), **both}))
    numbers = np.arange(1, modes + 1)
    pairs = {"test_mode": numbers, "test_hz": 30.0 * numbers, "test_damping": 0.005, "mode": numbers}
    pairs |= {"mode_initial": numbers, "initial_hz": 33.0 * numbers, "mac_initial": 0.9}
    joined = [(n, n + 3) for n in range(1, 13)] + [(n, n + 1) for n in range(1, 16) if n % 3]
    return replace(
        results,
        points=points,
        vertices=vertices,
        faces=pd.DataFrame(drawing.faces, columns=["a", "b", "c"]).assign(element=drawing.elements),
        traces=pd.DataFrame(joined if traces else [], columns=["start", "end"]),
        shapes=pd.concat(shapes).assign(dx=0.0, dy=0.0),
        pairs=pd.DataFrame(pairs).assign(updated_hz=30.03 * numbers, mac=1 - 0.01 * numbers / modes),
        pair_shapes=pd.concat(pair_shapes, ignore_index=True),
    )


def with_later_state(results, name="damaged"):
    """A second configuration with its own first two parameters, of which the first has lost 15 %."""
    twice = {}
    for table in "fit", "modes", "pairs", "shapes", "pair_shapes":
        rows = getattr(results, table)
        both = [rows.assign(configuration="baseline"), rows.assign(configuration=name)]
        twice[table] = pd.concat(both, ignore_index=True)
    own = results.parameters[:2].assign(configuration=name)
    first, second = own["parameter"]
    changes = pd.DataFrame(
        [
            (name, f"{second} ({name})", 1.01, 0.97, 1.05, False),
            (name, f"{first} ({name})", 0.85, 0.82, 0.88, True),
        ],
        columns=["configuration", "parameter", "ratio", "interval_low", "interval_high", "changed"],
    )
    elements = np.unique(results.faces.get("element", []))
    third = len(elements) // 3
    regions = [(first, element) for element in elements[:third]] + [
        (second, element) for element in elements[third:]
    ]
    later_curves = results.curves.assign(channel=results.curves["channel"] + len(results.fit))
    return replace(
        results,
        **twice,
        parameters=pd.concat([results.parameters.assign(configuration="baseline"), own], ignore_index=True),
        curves=pd.concat([results.curves, later_curves], ignore_index=True),
        changes=changes,
        regions=pd.DataFrame(regions, columns=["subject", "element"]),
        summary=results.summary | {"configurations": ["baseline", name]},
    )


def with_bands(results):
    """The first channel is held out, and predicted under another name. Bands reach 1.5 dB to either side."""
    curves = results.curves
    level = 20 * np.log10(np.hypot(curves["updated_real"], curves["updated_imag"])).where(
        curves["channel"] == 0
    )
    curves = curves.assign(db_low=level - 1.5, db_high=level + 1.5)
    fit = results.fit.assign(inside=np.nan)
    fit.loc[0, ["role", "inside"]] = "held_out", 0.93
    predictions = curves.loc[
        curves["channel"] == 0, ["frequency_hz", "updated_real", "updated_imag", "db_low", "db_high"]
    ]
    predictions = predictions.rename(columns={"updated_real": "real", "updated_imag": "imag"})
    predictions = predictions.assign(response="12Z+", reference="3Z+", quantity="accelerance")
    peak = {
        "mode": 1,
        "frequency_hz": 30.0,
        "hz_low": 29.7,
        "hz_high": 30.3,
        "db": 20,
        "db_low": 14,
        "db_high": 26,
    }
    peaks = predictions[["response", "reference", "quantity"]][:1].assign(**peak)
    return replace(results, curves=curves, fit=fit, predictions=predictions, peaks=peaks)


def with_suggestions(results, subject="stiffness"):
    suggestions = pd.DataFrame(
        [
            (
                1,
                "stiffness",
                subject,
                np.nan,
                np.nan,
                np.nan,
                0.62,
                -0.2,
                1,
                f"parameters.{subject}.bounds: [0.5, 2]\n",
            ),
            (2, "mass", "point 7", 0.3, 0.1, 0.01, 0.58, 0.15, 1, "model.masses[+m7]: {nodes: 7, mass: m7}"),
            (3, "support", "clamp", np.nan, np.nan, np.nan, 0.2, -0.5, 2, ""),
        ],
        columns=["rank", "kind", "subject", "x", "y", "z", "explains", "change", "group", "lines"],
    )
    return replace(results, suggestions=suggestions, summary=results.summary | {"suggested": True})
