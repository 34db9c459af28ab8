"""Redraws the figures of the docs.

Usage: python docs/figures/draw.py [--beam RESULTS] [--frame RESULTS] [--audit RESULTS] [--rules]
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from frfupdate.core.results import Results
from frfupdate.paper import audit_figures
from frfupdate.report import style

FOLDER = Path(__file__).resolve().parent
# The rules of the paper's six stages, which the graph colours and numbers.
STAGES = {
    "1. LHS design": ["lhs_design"],
    "2. FE FRFs": ["fe_frfs"],
    "3. Training": ["train_surrogate", "score_surrogate"],
    "4. Optimizer comparison": ["compare_optimizers"],
    "5. Updating": ["update_with_noise", "update_without_noise", "check_updates"],
    "6. Rendering": ["render_diagrams", "render_figures", "render_tables", "render_paper_report"],
}
CURVES = {
    "measured": {"color": style.MEASURED, "linewidth": 2.0},
    "initial": {"color": style.INITIAL, "linewidth": 0.9, "linestyle": "--"},
    "updated": {"color": style.SKY, "linewidth": 1.0},
}


def overlay(results, channels, titles, limits):
    figure = Figure((style.PAGE, 2.3))
    for axes, channel, title in zip(figure.subplots(1, 3, sharey=True), channels.index, titles, strict=True):
        curve = results.curves[results.curves["channel"] == channel]
        for name, look in CURVES.items():
            magnitude = np.hypot(curve[f"{name}_real"], curve[f"{name}_imag"])
            axes.semilogy(curve["frequency_hz"], magnitude, label=name.capitalize(), **look)
        axes.set(title=title, xlabel="Frequency (Hz)", ylim=limits)
    figure.axes[0].set_ylabel("Accelerance, (m/s²)/N")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def frame(results):
    channels = results.fit[results.fit["reference"] == "1X+"]
    return overlay(results, channels, [f"Floor {each[0]}" for each in channels["response"]], (1e-3, 50))


def beam(results):
    return overlay(results, results.fit, [f"Hammer point {number}" for number in (1, 2, 3)], (1e-2, 1e4))


def audit(results):
    spreads = pd.read_parquet(results / "paper/audit_spreads.parquet")
    settings = pd.read_parquet(results / "paper/audit_settings_spreads.parquet")
    return {
        "audit_accuracy": audit_figures.accuracy(spreads),
        "audit_updating": audit_figures.updating(spreads, "lwoa"),
        "audit_settings": audit_figures.settings(settings),
    }


def rule_graph():
    """Snakemake's rule graph of the default run as a PNG, without `all` and the edges that others imply."""
    command = [sys.executable, "-m", "snakemake", "-s", FOLDER.parents[1] / "Snakefile", "--rulegraph"]
    with tempfile.TemporaryDirectory() as scratch:
        graph = subprocess.check_output(command, cwd=scratch, text=True)
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = sorted((names[start], names[end]) for start, end in re.findall(r"(\d+) -> (\d+)", graph))
    lines = [
        "graph [dpi=100, nodesep=0.15, ranksep=0.3]",
        'node [shape=box, style="rounded,filled", fillcolor=white, fontname=sans, fontsize=11, height=0.3]',
        f'edge [color="{style.GREY}", arrowsize=0.7]',
    ]
    for (stage, rules), colour in zip(STAGES.items(), style.COLOURS, strict=False):
        lines += [f'{rule} [label=<<b>{stage}</b><br/>{rule}>, fillcolor="{colour}44"]' for rule in rules]
    lines += [f"{start} -> {end}" for start, end in edges if end != "all"]
    reduced = subprocess.check_output(["tred"], input="\n".join(["digraph {", *lines, "}"]).encode())
    return subprocess.check_output(["dot", "-Tpng"], input=reduced)


def main():
    parser = argparse.ArgumentParser(description="Redraws the figures of the docs.")
    parser.add_argument("--beam", type=Path, help="the results of examples/free_free_beam")
    parser.add_argument("--frame", type=Path, help="the results of examples/three_storey_frame")
    parser.add_argument("--audit", type=Path, help="the results of the audit")
    parser.add_argument("--rules", action="store_true", help="the rule graph, which needs Graphviz")
    arguments = parser.parse_args()
    figures = {}
    with style.styled():
        if arguments.frame:
            figures["frame"] = frame(Results.open(arguments.frame))
        if arguments.beam:
            figures["beam"] = beam(Results.open(arguments.beam))
        if arguments.audit:
            figures |= audit(arguments.audit)
    for name, figure in figures.items():
        style.save(figure, FOLDER / f"{name}.png")
    if arguments.rules:
        (FOLDER / "rules.png").write_bytes(rule_graph())


if __name__ == "__main__":
    main()
