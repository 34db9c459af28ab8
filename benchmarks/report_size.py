"""The size of the report, and the time to render it, for a large mesh and a large test. Both are made up.

Run it with the tests' folder on the path: PYTHONPATH=tests python benchmarks/report_size.py
"""

import time

import numpy as np
from report.meshes import grid
from report.report_support import made_up, with_mesh

from frfupdate.report.about_study import AboutStudy
from frfupdate.report.page import render_report

MESH = grid("hex8", (200, 100, 8), (1.0, 0.5, 0.02))
PAIRS = 30


def main() -> None:
    """Print one line for each size of test."""
    for channels, lines in (4, 400), (100, 4096), (1000, 4096):
        results = with_mesh(made_up(channels, lines=np.linspace(5, 100, lines)), MESH, PAIRS)
        start = time.process_time()
        page = render_report(results, AboutStudy("Plate"))
        zoomable = page.count('"packed":')
        print(
            f"{3 * len(MESH.nodes)} DOFs, {PAIRS} pairs, {channels} channels of {lines} lines: "
            f"{len(page.encode()) / 1e6:.1f} MB in {time.process_time() - start:.1f} s; "
            f"{zoomable} channels can be zoomed"
        )


if __name__ == "__main__":
    main()
