"""Writes the modes in an Abaqus output database as the table mode,frequency_hz,dof,value.

    abaqus python odb_modes.py JOB.odb [STEP]

It runs in Abaqus's own Python, which before 2024 is Python 2.7, so it imports nothing of frfupdate.
The table is JOB.csv. Its shapes are in global axes, at unit modal mass, and in the model's units.
"""

import math
import os
import sys

STRIDE = 10000000  # between the node numbers of two instances, as in `numbering.py`


def modal_step(odb, name):
    """The step of that name, or else the one frequency step."""
    names = [name] if name else [key for key, step in odb.steps.items() if step.procedure == "*FREQUENCY"]
    if len(names) != 1 or names[0] not in odb.steps.keys():
        sys.exit("Name one frequency step after the file. It has: " + ", ".join(odb.steps.keys()))
    return odb.steps[names[0]]


def generalized_masses(step):
    """By the mode's number, from the history output that every frequency step writes."""
    for region in step.historyRegions.values():
        if "GM" in region.historyOutputs.keys():
            return {int(mode): mass for mode, mass in region.historyOutputs["GM"].data}
    sys.exit("The step has no generalized masses; solve again with *OUTPUT, HISTORY, VARIABLE=PRESELECT")


def write_modes(odb, step, table):
    """One row for each mode and DOF."""
    assembly = odb.rootAssembly
    names = sorted(name.replace(" ", "").upper() for name, each in assembly.instances.items() if each.nodes)
    names = [name for name in names if name != "ASSEMBLY"]
    masses = generalized_masses(step)
    table.write("mode,frequency_hz,dof,value\n")
    for frame in list(step.frames)[1:]:  # the first is the base state
        scale = 1 / math.sqrt(masses[frame.mode])
        for field, prefix in ("U", ""), ("UR", "R"):
            # An output database holds nodal values in global axes, whatever *TRANSFORM says.
            for value in frame.fieldOutputs[field].values if field in frame.fieldOutputs.keys() else ():
                name = value.instance.name.replace(" ", "").upper() if value.instance else ""
                node = value.nodeLabel + STRIDE * (names.index(name) if name in names else len(names))
                data = value.dataDouble if str(value.precision) == "DOUBLE_PRECISION" else value.data
                for axis, component in zip("XYZ", data if hasattr(data, "__len__") else (0, 0, data)):
                    row = (frame.mode, frame.frequency, node, prefix, axis, scale * component)
                    table.write("%d,%.9g,%d%s%s+,%.9g\n" % row)


if __name__ == "__main__":
    from odbAccess import openOdb

    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    target = os.path.splitext(sys.argv[1])[0] + ".csv"
    if os.path.exists(target):
        sys.exit(target + " exists already; move it first")
    database = openOdb(sys.argv[1], readOnly=True)
    chosen = modal_step(database, "".join(sys.argv[2:]))
    with open(target + ".part", "w") as stream:
        write_modes(database, chosen, stream)
    os.rename(target + ".part", target)
    print("Wrote " + target)
