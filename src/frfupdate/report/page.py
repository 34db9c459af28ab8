"""A study's report: one HTML file that needs no network and no script, with the same bytes each time."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from frfupdate.core.frf import Dof
from frfupdate.core.results import Results
from frfupdate.models.structure.geometry import Geometry
from frfupdate.report import configurations, overview, parameter_tables, questions, uncertainty_tables
from frfupdate.report.about_study import AboutStudy
from frfupdate.report.ambient_spectra import spectra_of
from frfupdate.report.channels import Channel, measured_channels, predicted_channels
from frfupdate.report.charts import Chart, chart_data
from frfupdate.report.colour_scales import ZERO_TO_ONE
from frfupdate.report.fdac import fdac_figure
from frfupdate.report.findings import Kind, findings_by_kind
from frfupdate.report.first_screen import first_screen
from frfupdate.report.frf_figures import channel_figure
from frfupdate.report.mac_matrices import mac_matrices
from frfupdate.report.matrix_figures import correlation_matrix, sensitivity_matrix
from frfupdate.report.mode_tables import Pair, pairs_of
from frfupdate.report.next_step import next_step
from frfupdate.report.pair_views import pairs_view
from frfupdate.report.point_views import comac_view, roles_view
from frfupdate.report.region_views import SURFACE, Part, regions_view
from frfupdate.report.scene import Scene, scene_of
from frfupdate.report.scripts import scripts
from frfupdate.report.shape_errors import comac
from frfupdate.report.stills import Still
from frfupdate.report.structure_figure import structure_figure
from frfupdate.report.templating import report_templates

_SHOWN_FINDINGS = 5
# So many of the worst channels, and of the predicted ones, have a still picture. The others have a chart.
_STILL_CHANNELS = 6
_LEAST_ERROR_SCALE_DB = 1.0
# Each section's id and its name in the contents. A page has those whose entry in its content is not empty.
_CONTENTS = {
    "summary": "Summary",
    "suggestions": "What should I update?",
    "findings": "Findings",
    "changes": "What changed?",
    "predictions": "What will it do?",
    "pairs": "Mode pairs",
    "shapes": "Mode shapes",
    "comac": "COMAC",
    "macs": "MAC and auto-MAC",
    "spectra": "Ambient spectra",
    "frfs": "FRFs",
    "channels": "Channels",
    "parameters": "Parameters",
    "budget": "Uncertainty",
    "errors": "Errors of the test",
    "points": "Test points",
    "structure": "Structure",
    "method": "Method",
}
_UNDER_METHOD = ("frequencies", "movement", "starts")


def render_report(results: Results, study: AboutStudy) -> str:
    """The report as HTML."""
    channels = measured_channels(results)
    pairs = pairs_of(results)
    scene = scene_of(results)
    content = {
        **_about_parameters(results, channels, study),
        **_about_modes(results, pairs, scene),
        **_about_channels(results, channels),
        **_on_the_structure(results, scene),
        "structure": _structure(study.geometry, results) if study.geometry else None,
    }
    present = {name for name in (*_CONTENTS, *_UNDER_METHOD) if content.get(name)}
    present |= {"summary", "findings", "method"} | (
        {"suggestions"} if results.summary.get("suggested") else set()
    )
    rows = content["parameters"]
    findings = findings_by_kind(results, channels, pairs, {row.name: row.id for row in rows}, present)
    _add_stills(channels, content["predictions"], findings)
    return (
        report_templates()
        .get_template("report.html")
        .render(
            updated=results.updated,
            study=study,
            summary=results.summary,
            configurations=configurations.names_of(results),
            contents={name: title for name, title in _CONTENTS.items() if name in present},
            first=first_screen(results, findings, rows, pairs),
            step=next_step(results, findings, study),
            findings=findings,
            shown_findings=_SHOWN_FINDINGS,
            zero_to_one=ZERO_TO_ONE,
            scripts=scripts(),
            **content,
        )
    )


def _about_parameters(results: Results, channels: list[Channel], study: AboutStudy) -> dict[str, Any]:
    parameters = results.labelled_parameters
    known = [study.quantities.get(name) for name in results.parameters["parameter"]]
    rows = parameter_tables.parameter_rows(parameters, [each.unit if each else "" for each in known])
    names = [row.name for row in rows]
    labels = [channel["name"] for channel in sorted(channels, key=lambda channel: channel["number"])]
    errors = results.test_errors
    if "configuration" in errors:
        owners = zip(errors["subject"], errors["configuration"], strict=True)
        errors = errors.assign(subject=[configurations.label(results, *owner) for owner in owners])
    determinable = [] if results.updated else questions.determinable_rows(parameters)
    return {
        "parameters": rows,
        "determinable": {row["name"]: row for row in determinable},
        "budget": uncertainty_tables.budget_table(results.budget, parameters),
        "combinations": uncertainty_tables.combination_rows(results.combinations),
        "errors": uncertainty_tables.error_rows(errors),
        "movement": parameter_tables.movement_table(results.movement, parameters),
        "starts": parameter_tables.start_rows(results.starts, parameters),
        "sensitivities": sensitivity_matrix(results.sensitivities, names, labels),
        "correlations": correlation_matrix(results.correlations, names),
    }


def _about_modes(results: Results, pairs: list[Pair], scene: Scene | None) -> dict[str, Any]:
    """All but the shapes are by configuration."""
    tables = configurations.each(results, results.pairs)
    macs = {}
    comacs = {}
    for name, table in tables.items():
        shapes = configurations.rows_of(results.pair_shapes, name)
        if own := mac_matrices(configurations.rows_of(results.macs, name), table, shapes):
            macs[name] = own
        if len(values := comac(shapes)):
            comacs[name] = {"points": list(values.items()), "view": comac_view(scene, values)}
    modes = configurations.each(results, results.modes)
    return {
        "pairs": {name: [pair for pair in pairs if pair.configuration == name] for name in tables},
        "shapes": pairs_view(scene, results, pairs),
        "comac": comacs,
        "macs": macs,
        "frequencies": {name: rows.to_dict("records") for name, rows in modes.items()},
    }


def _about_channels(results: Results, channels: list[Channel]) -> dict[str, Any]:
    predictions = predicted_channels(results)
    drawn = [channel for channel in channels if channel["curves"]]
    overviews = {}
    fdac = {}
    for name in configurations.names_of(results):
        in_use = [each for each in drawn if each["configuration"] == name and each["role"] != "left_out"]
        if in_use:
            overviews[name] = overview.overview(in_use, configurations.rows_of(results.pairs, name))
        if len(in_use) > 1:
            curves = [channel["curves"] for channel in in_use]
            models = [model for model in ("initial", "updated") if model in curves[0].values]
            fdac[name] = {model: Still(fdac_figure, curves, model) for model in models}
    charts = {
        f"overview-{number}": Chart(each.curves, overview.UNIT, each.marks)
        for number, each in enumerate(overviews.values(), 1)
    }
    spectra = spectra_of(results)
    charts |= {f"spectra-{number}": each.chart for number, each in enumerate(spectra.values(), 1)}
    for channel in *drawn[:_STILL_CHANNELS], *predictions, *drawn[_STILL_CHANNELS:]:
        charts[channel["id"]] = Chart(channel["curves"], channel["unit"])
    lines = results.curves["frequency_hz"] if drawn else results.pairs["test_hz"]
    errors_db = [channel[key] for channel in channels for key in channel if key.startswith("rms_db")]
    return {
        "spectra": spectra,
        "frfs": overviews,
        "channels": channels,
        "predictions": predictions,
        "inside": questions.share_inside(results),
        "largest_error": max([_LEAST_ERROR_SCALE_DB, *errors_db]),
        "fdac": fdac,
        "band": (lines.min(), lines.max()),
        "charts": chart_data(charts),
    }


def _add_stills(channels: list[Channel], predictions: list[Channel], findings: Sequence[Kind]) -> None:
    """The first channels get one, and so does each that one of the first findings points to."""
    targets = {entry.target for kind in findings for entry in kind.entries if kind.severity != "note"}
    wanted = {channel["id"] for channel in channels[:_STILL_CHANNELS] + predictions[:_STILL_CHANNELS]}
    wanted |= {kind.entries[0].target for kind in findings[:_SHOWN_FINDINGS]}
    for channel in channels + predictions:
        is_drawn = channel["curves"] and channel["id"] in wanted
        channel["still"] = Still(channel_figure, channel["curves"], channel["unit"]) if is_drawn else None
        channel["has_finding"] = channel["id"] in targets


def _on_the_structure(results: Results, scene: Scene | None) -> dict[str, Any]:
    suggestions = questions.suggestion_rows(results.suggestions)
    suggested = [Part(s["rank"], s["subject"], s["colour"], s["place"]) for s in suggestions if s["colour"]]
    changes = {}
    for name, rows in configurations.each(results, results.changes).items():
        table = questions.change_table(rows, name)
        changed = [Part(row["number"], row["name"], row["colour"]) for row in table["rows"] if row["colour"]]
        changes[name] = table | {"view": regions_view(scene, results.regions, changed)}
    return {
        "scene": scene.for_script() | {"surface": SURFACE} if scene else None,
        "points": roles_view(scene, results) if scene else None,
        "suggestions": suggestions,
        "suggestions_view": regions_view(scene, results.regions, suggested),
        "changes": changes,
    }


def _structure(geometry: Geometry, results: Results) -> Still:
    """With the baseline's sensors and forces, unless they are on the test's own points and in its axes."""
    fit: pd.DataFrame = configurations.rows_of(results.fit, configurations.names_of(results)[0])
    fit = fit[:0] if len(results.points) else fit
    dofs = ([*map(Dof.parse, fit[end].unique())] for end in ("response", "reference"))
    return Still(structure_figure, geometry, *dofs)
