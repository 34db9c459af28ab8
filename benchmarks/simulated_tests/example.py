"""Writes the simulated tests of examples/three_questions, as `python -m simulated_tests.example`."""

from dataclasses import replace
from pathlib import Path

from .cases import generator
from .rigs import Rig

FOLDER = Path(__file__).parents[2] / "examples" / "three_questions"
BRACKET = ((0.2, 0.55), 0.03)  # a mass on the roof, which the first model lacks
LOSS = 0.15  # of the floor's stiffness, between the two tests
FLOOR = 1  # its region


def main():
    rig = Rig("frame", generator(0, "example"))
    rig.sound = replace(rig.sound, masses=(BRACKET,))
    rig.write_test(FOLDER / "before.parquet", rig.sound)
    rig.write_test(FOLDER / "after.parquet", rig.weakened(rig.structure.truth.regions == FLOOR, 1 - LOSS))
    print(f"modulus {rig.modulus:.4g}, density {rig.sound.density:.4g}")
    print(
        *(f"{rig.label(point)} at {point[0]}" for point in rig.structure.sensors + rig.structure.forces),
        sep="\n",
    )


if __name__ == "__main__":
    main()
