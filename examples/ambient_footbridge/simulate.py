"""Simulates the ambient records in data/, without frfupdate: `python simulate.py [FOLDER [SEED]]`.

The bridge has bearings that give and an uneven deck, which the study's model lacks.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import fft, linalg

RATE, SECONDS = 64, 1200
STEP = 1.0  # m, of the elements; the study's nodes lie 4 m apart
ELEMENTS, BEARINGS = 56, (0, 24, 56)
BENDING, SHEAR, MASS, BEARING = 210e9 * 0.011, 81e9 * 0.03, 1200.0, 4e9  # N m², N, kg/m, N/m
SETUPS = {1: [3, 12, 2, 4, 5, 6, 8], 2: [3, 12, 9, 10, 11, 13, 14]}  # the first two nodes are the references
PUMP_HZ = 12.3
# The factor on the modulus of the whole bridge, and that on the fifth segment, from 32 to 40 m.
STATES = {"baseline": (1.0, 1.0), "cold": (1.02, 1.0), "damaged": (1.0, 0.9)}


def modes(factors, masses):
    """The lowest frequencies of Timoshenko elements, and their deflections at each metre."""
    size = 2 * ELEMENTS + 2
    stiffness, mass = np.zeros((2, size, size))
    shear = 12 * BENDING / (SHEAR * STEP**2)
    bending = np.array(
        [[12, 6, -12, 6], [6, 4 + shear, -6, 2 - shear], [-12, -6, 12, -6], [6, 2 - shear, -6, 4 + shear]]
    )
    inertia = np.array([[156, 22, 54, -13], [22, 4, 13, -3], [54, 13, 156, -22], [-13, -3, -22, 4]])
    for element in range(ELEMENTS):
        dofs = slice(2 * element, 2 * element + 4)
        stiffness[dofs, dofs] += factors[element] * BENDING / (1 + shear) / STEP**3 * bending
        mass[dofs, dofs] += masses[element] * STEP / 420 * inertia
    for place in BEARINGS:
        stiffness[2 * place, 2 * place] += BEARING
    squares, shapes = linalg.eigh(stiffness, mass, subset_by_index=(0, 8))
    return np.sqrt(squares) / (2 * np.pi), shapes[::2]


def record(rng, natural_hz, shapes, damping, nodes):
    """Accelerations in m/s², under gusty forces along the deck and a pump nearby, with the sensors' noise."""
    count = RATE * (SECONDS + 100)
    hz = fft.rfftfreq(count, 1 / RATE)
    time = np.arange(count) / RATE
    loaded = np.arange(2, ELEMENTS, 5)
    gusts = np.exp(0.3 * np.interp(time, np.linspace(0, time[-1], 40), rng.normal(size=40)))
    forces = 40 * gusts * rng.normal(size=(len(loaded), count))
    forces[3] += 15 * np.sin(2 * np.pi * PUMP_HZ * time)
    colour = (1 + (hz / 4) ** 2) ** -0.25 / np.sqrt(1 + (hz / 28) ** 24)  # with the anti-aliasing filter
    ratio = hz / natural_hz[:, None]
    accelerance = -(ratio**2) / (1 - ratio**2 + 2j * damping[:, None] * ratio)
    modal = fft.irfft(accelerance * colour * fft.rfft(shapes[loaded].T @ forces))[:, -RATE * SECONDS :]
    accelerations = shapes[4 * (np.array(nodes) - 1)] @ modal
    return accelerations + 0.05 * accelerations.std() * rng.normal(size=accelerations.shape)


def write_records(folder, seed=0):
    rng = np.random.default_rng(seed)
    built = np.repeat(rng.normal(1, 0.03, ELEMENTS // 8), 8)  # each segment's stiffness
    masses = MASS * np.repeat(rng.normal(1, 0.01, ELEMENTS // 4), 4)
    damping = rng.uniform(0.005, 0.015, 9)
    gains = rng.normal(1, 0.01, (7, 1))
    folder.mkdir(parents=True, exist_ok=True)
    for state, (modulus, segment) in STATES.items():
        for number, nodes in SETUPS.items():
            factors = built * modulus * rng.normal(1, 0.001)  # the temperature drifts between the setups
            factors[32:40] *= segment
            accelerations = gains * record(rng, *modes(factors, masses), damping, nodes)
            np.save(folder / f"{state}_{number}.npy", accelerations.T.astype(np.float32))


if __name__ == "__main__":
    write_records(
        Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "data", *map(int, sys.argv[2:])
    )
