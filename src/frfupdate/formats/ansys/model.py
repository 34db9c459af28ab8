"""The modes in an ANSYS .rst file, and the mesh in that or in a .cdb file. `model_extract` reads them."""

import re
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from frfupdate.core.frf import ROTATIONS, TRANSLATIONS
from frfupdate.core.mesh import ElementBlock, Family, Mesh, Shape
from frfupdate.errors import InputError
from frfupdate.formats.common.extras import require, run_apart
from frfupdate.formats.common.solver_modes import Isotropic, SolverModes, choose_case, scale_to_unit_mass
from frfupdate.formats.common.text import read_blocks, read_start

# Named, not imported: its library can crash on damaged bytes, so it runs in a process of its own.
_EXTRACTOR = "frfupdate.formats.ansys.model_extract"
_REMEDY = "copy it again, or solve again after /FCOMP,RST,0"
# Every binary file starts with a record of 100 words, whose first item is the file's number.
_RST_START = np.array([100, 0, 12], "<u4")
# MP,EX,1,2E11 as people write it, or MPDATA,R5.0,COUNT,EX,1,1,2E11 as CDWRITE does.
_MATERIAL_VALUE = re.compile(
    r"^ *(?:MP|MPDATA,\w+\.?\d*, *(\d+)), *([A-Z]+) *, *(\d{1,9}) *,(?(1) *\d+,)"
    r" *(\d+\.?\d*(?:E[-+]?\d+)?) *(?:,|!|$)",
    re.MULTILINE,
)
_DOFS = ("UX", "UY", "UZ", "ROTX", "ROTY", "ROTZ")
# The structural elements by their numbers, as in SOLID186. Contact and surface elements are not among them.
_FAMILIES: dict[Family, tuple[int, ...]] = {
    "solid": (45, 46, 64, 65, 92, 95, 185, 186, 187, 190, 191, 285),
    "shell": (28, 41, 43, 63, 91, 93, 99, 143, 181, 281),
    "beam": (4, 16, 18, 20, 24, 44, 59, 60, 188, 189, 288, 289, 290),
    "bar": (8, 10, 180),
    "spring": (14, 39, 40, 250),
    "mass": (21,),
}
_PYRAMID = [0, 1, 2, 3, 4, 4, 4, 4]  # as a brick whose top has collapsed
# For each type of cell in VTK: its shape and the order of its nodes.
_CELLS: dict[int, tuple[Shape, list[int]]] = {
    1: ("point", [0]), 3: ("line2", [0, 1]), 5: ("tri3", [0, 1, 2]), 9: ("quad4", [0, 1, 2, 3]),
    10: ("tet4", [0, 1, 2, 3]), 12: ("hex8", list(range(8))), 13: ("wedge6", list(range(6))),
    14: ("hex8", _PYRAMID), 21: ("line3", [0, 1, 2]), 22: ("tri6", list(range(6))),
    23: ("quad8", list(range(8))), 24: ("tet10", list(range(10))), 25: ("hex20", list(range(20))),
    26: ("wedge15", list(range(15))), 27: ("hex8", _PYRAMID),
}  # fmt: skip
# For a quadratic cell that lacks a mid-side node.
_LINEAR_CELLS = {21: 3, 22: 5, 23: 9, 24: 10, 25: 12, 26: 13}


def is_rst(start: bytes) -> bool:
    """Whether a file that starts so holds ANSYS's results."""
    return start[:4] == _RST_START[:1].tobytes() and start[8:12] == _RST_START[2:].tobytes()


def is_cdb(path: Path) -> bool:
    """Whether a file is a model that CDWRITE or a preprocessor wrote for ANSYS."""
    if b"\0" in read_start(path):
        return False
    return bool(re.search(r"^ *(NBLOCK|/PREP7)\b", next(read_blocks(path), ""), re.MULTILINE | re.IGNORECASE))


def read_cdb_mesh(path: Path) -> Mesh:
    """The mesh of its NBLOCK and EBLOCK."""
    mesh = _mesh(_extract(path, "cdb"))
    if mesh is None:
        raise InputError(f"{path}: has no structural elements in an EBLOCK; write it with CDWRITE,DB")
    return mesh


def read_cdb_materials(path: Path) -> dict[int, Isotropic]:
    """The isotropic ones that are given by numbers, and not by a table over temperature."""
    values: dict[int, dict[str, float]] = {}
    for block in read_blocks(path):
        for count, name, number, value in _MATERIAL_VALUE.findall(block.upper()):
            values.setdefault(int(number), {})[name] = float(value) if count in ("", "1") else np.nan
    return {
        number: Isotropic(each["EX"], each.get("DENS", 0.0))
        for number, each in values.items()
        if each.get("EX", 0) > 0 and not each.keys() & {"EY", "GXY"}
    }


def read_rst(path: Path, step: int | None) -> SolverModes:
    """The modes of one load step, with the mesh."""
    arrays = _extract(path, "rst")
    faults = {
        "is_part": "is one process's part of a distributed solution; give the combined file",
        "is_cyclic": "holds the modes of one sector; model the whole structure",
        "is_complex": "holds damped modes; solve with MODOPT,LANB",
    }
    for name, fault in faults.items():
        if arrays[name]:
            raise InputError(f"{path}: {fault}")
    steps = {number: arrays["steps"] == number for number in np.unique(arrays["steps"]).tolist()}
    chosen = choose_case(path, steps, step, "load step")
    dofs = arrays["dofs"].tolist()
    components = _DOFS if set(_DOFS[3:]) & set(dofs) else _DOFS[:3]
    shapes = np.zeros((np.count_nonzero(chosen), len(arrays["solved_nodes"]), len(components)))
    for component, name in enumerate(components):
        if name in dofs:
            shapes[..., component] = arrays["shapes"][chosen, :, dofs.index(name)]
    scale_to_unit_mass(path, shapes, None)
    mesh = _mesh(arrays, rotates=len(components) > 3)
    nodes = arrays["solved_nodes"].astype(np.int64)
    materials = {int(number): Isotropic(*values) for number, *values in arrays["materials"].tolist()}
    program = f"ANSYS {arrays['version']}"
    modes = SolverModes(program, arrays["natural_hz"][chosen], nodes, shapes, mesh, materials=materials)
    # A node's axes are turned about z, then about the new x, and then about the new y.
    is_turned = arrays["angles"].any(axis=1)
    if not is_turned.any():
        return modes
    axes = Rotation.from_euler("ZXY", arrays["angles"][is_turned], degrees=True).as_matrix().mT
    return modes.turned(arrays["nodes"][is_turned], axes)


def _extract(path: Path, kind: str) -> dict[str, np.ndarray]:
    require(path, "ansys.mapdl.reader", "ansys")
    return run_apart(_EXTRACTOR, path, _REMEDY if kind == "rst" else "write it with CDWRITE,DB", kind)


def _mesh(arrays: dict[str, np.ndarray], rotates: bool | None = None) -> Mesh | None:
    """Unless `rotates` says, the nodes have rotations if there is a shell or a beam."""
    if "elements" not in arrays:
        return None
    order = np.argsort(arrays["nodes"])
    row_of = np.argsort(order)
    cell_types = arrays["cell_types"].copy()
    for quadratic, linear in _LINEAR_CELLS.items():
        cell_types[(cell_types == quadratic) & arrays["lacks_a_node"]] = linear
    blocks = []
    for family, types in _FAMILIES.items():
        is_of_family = np.isin(arrays["element_types"], types)
        for cell_type, (shape, positions) in _CELLS.items():
            rows = np.flatnonzero(is_of_family & (cell_types == cell_type))
            if len(rows):
                nodes = row_of[arrays["cell_nodes"][arrays["cell_starts"][rows, None] + positions]]
                numbers = arrays["elements"][rows].astype(np.int64)
                thickness = arrays["thickness"][rows] * (family == "shell")
                blocks.append(ElementBlock(shape, family, numbers, nodes, thickness, np.zeros(len(rows))))
    if rotates is None:
        rotates = any(block.family in ("shell", "beam") for block in blocks)
    directions = (*TRANSLATIONS, *ROTATIONS) if rotates else TRANSLATIONS
    nodes = arrays["nodes"][order].astype(np.int64)
    return Mesh(nodes, arrays["places"][order], tuple(blocks), directions) if blocks else None
