"""A roving-hammer test as a universal file, with its geometry, as an analyser would save it."""

import numpy as np

GLOBAL = 1
SLANTED = 2


def write_test(path, places, normals, slanted, chains, sensors, lines, frfs):
    """Points count from 1. Those off the axes have the `slanted` ones. `frfs` is (sensor, point, line)."""
    is_slanted = np.abs(normals).max(axis=1) < 0.999
    axes = np.abs(normals).argmax(axis=1)
    directions = np.where(is_slanted, 3, (axes + 1) * np.sign(normals[range(len(axes)), axes])).astype(int)

    systems = [f"{1:10d}", "Simulated test"]
    for number, rows in (GLOBAL, np.eye(3)), (SLANTED, slanted):
        systems += [integers(number, 0, 8), f"System {number}", *map(doubles, [*rows, np.zeros(3)])]
    nodes = []
    for number, (place, turned) in enumerate(zip(places, is_slanted, strict=True), 1):
        nodes += [integers(number, GLOBAL, SLANTED if turned else GLOBAL, 8), doubles(place)]
    sets = [dataset(2420, systems), dataset(2411, nodes)]
    for number, chain in enumerate(chains, 1):
        rows = [integers(*chain[start : start + 8]) for start in range(0, len(chain), 8)]
        sets.append(dataset(82, [integers(number, len(chain), 8), "Outline", *rows]))
    for sensor, of_sensor in zip(sensors, frfs, strict=True):
        for point, values in enumerate(of_sensor, 1):
            ends = "".join(f" {'NONE':10}{node:10d}{directions[node - 1]:4d}" for node in (sensor, point))
            sets.append(function(ends, lines, values))
    path.write_bytes(b"".join(sets))


def integers(*numbers):
    return "".join(f"{number:10d}" for number in numbers)


def doubles(numbers):
    return "".join(f"{number:25.16E}" for number in numbers)


def dataset(number, lines):
    return "\n".join(["    -1", f"{number:6d}", *lines, "    -1", ""]).encode()


def function(ends, lines, values):
    """Dataset 58b, in single precision."""
    data = values.astype("<c8").tobytes()
    quantities = [
        (18, 0, 0, "Frequency", "Hz"),
        (12, 1, 0, "Acceleration", "m/s^2"),
        (13, 0, 1, "Force", "N"),
        (0, 0, 0, "NONE", "NONE"),
    ]
    header = [
        "    -1",
        f"    58b{1:6d}{2:6d}{11:12d}{len(data):12d}{0:6d}{0:6d}{0:12d}{0:12d}",
        "Simulated FRF",
        *["NONE"] * 4,
        f"{4:5d}{0:10d}{0:5d}{0:10d}{ends}",
        integers(5, len(lines), 1) + f"{lines[0]:13.5E}{lines[1] - lines[0]:13.5E}{0:13.5E}",
        *(
            f"{kind:10d}{length:5d}{force:5d}{0:5d} {name:20} {unit:20}"
            for kind, length, force, name, unit in quantities
        ),
    ]
    return "\n".join(header).encode() + b"\n" + data + b"    -1\n"
