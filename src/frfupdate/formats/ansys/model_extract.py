"""A program that saves the mesh of an ANSYS .cdb or .rst file as plain arrays, with any modes."""

import sys
from typing import Any

import numpy as np
from ansys.mapdl.reader.archive import Archive
from ansys.mapdl.reader.rst import Result

_MODAL = 2  # the kind of analysis
_SHELL_SECTION = 2
_ELEMENT_HEADER = 10  # the numbers before an element's nodes; the fourth is its section


def extract(path: str, out: str, kind: str) -> None:
    """Save the arrays to the .npz file `out`. `kind` is cdb or rst."""
    if kind == "cdb":
        archive = Archive(path, parse_vtk=False)
        np.savez(out, **_mesh(archive, {}))
        return
    result = Result(path, parse_vtk=False)
    # The library crashes if it is asked for sections or materials that a file lacks.
    header = result._geometry_header
    sections = result.section_data if header["ptrSEC"] else {}
    thickness = {number: data[3] for number, data in sections.items() if data[0] == _SHELL_SECTION}
    materials = result.materials if header["ptrMAT"] else {}
    isotropic = [
        [number, values["EX"], values.get("DENS", 0.0)]
        for number, values in materials.items()
        if "EX" in values and not values.keys() & {"EY", "GXY"} and np.ndim(values["EX"]) == 0
    ]
    np.savez(out, **_mesh(result.mesh, thickness), **_modes(result), materials=np.reshape(isotropic, (-1, 3)))


def _mesh(mesh: Any, thickness: dict[int, float]) -> dict[str, Any]:
    """The cells are those of VTK, into which the library turns degenerate elements too."""
    grid = mesh._parse_vtk(null_unallowed=True, fix_midside=False)
    angles = mesh.node_angles if mesh.node_angles is not None else np.zeros((len(mesh.nnum), 3))
    arrays = {"nodes": mesh.nnum, "places": mesh.nodes, "angles": angles}
    if grid is None:
        return arrays
    return arrays | {
        "elements": mesh.enum,
        "element_types": grid.cell_data["ansys_elem_type_num"],
        "cell_types": grid.celltypes,
        "cell_starts": grid.offset,
        "cell_nodes": grid.cell_connectivity,
        "lacks_a_node": [not element[_ELEMENT_HEADER:].all() for element in mesh.elem],
        "thickness": [thickness.get(element[3], 0.0) for element in mesh.elem],
    }


def _modes(result: Any) -> dict[str, Any]:
    header = result._resultheader
    is_modal = header["kan"] == _MODAL
    arrays = {
        "version": header["verstring"],
        "is_cyclic": header["nSector"] > 1,
        "is_complex": bool(header.get("cpxrst")),
        "is_part": header["Glbnnod"] > header["nnod"],
        "steps": header["ls_table"][: result.nsets if is_modal else 0, 0],
    }
    if not is_modal:
        return arrays
    solutions = [result.nodal_solution(index, in_nodal_coord_sys=True) for index in range(result.nsets)]
    return arrays | {
        "natural_hz": result.time_values,
        "dofs": result.result_dof(0),
        "solved_nodes": solutions[0][0],
        "shapes": [values for _, values in solutions],
    }


if __name__ == "__main__":
    extract(*sys.argv[1:])
