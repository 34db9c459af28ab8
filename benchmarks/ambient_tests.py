"""Simulated ambient tests with known modes. Nothing here uses frfupdate.

A few random forces of coloured spectrum and varying strength drive 4 to 12 modes, so the modal forces are
correlated. In every fourth test they come in bursts. Each record is cut from the middle of a longer one.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft, optimize

FORCES = 6
CLEAR_RATIO = 10.0  # of a mode's peak over all else, in the best combination of channels
CLEAR_DECAYS = 5.0  # the record's length, in the mode's time constants
MATCHING_MAC = 0.8


class AmbientTest(NamedTuple):
    rate: float
    band: tuple[float, float]
    records: list[np.ndarray]  # each setup's (sample, channel), with the references first
    sensors: list[np.ndarray]  # each setup's rows of `shapes`
    references: int
    hz: np.ndarray  # the mean over the setups
    damping: np.ndarray  # likewise
    shapes: np.ndarray
    clear: np.ndarray  # in half of the setups or more
    harmonics: np.ndarray


def _slow(rng: np.random.Generator, samples: int, knots: int) -> np.ndarray:
    """A random curve of unit variance."""
    return np.interp(np.linspace(0, knots, samples), np.arange(knots + 1), rng.normal(size=knots + 1))


def _frequencies(rng: np.random.Generator, top: float) -> np.ndarray:
    """Over a decade or less. Most tests have one or two pairs that lie 1 to 4 % apart."""
    count = rng.integers(4, 11)
    steps = np.cumsum(rng.uniform(0.4, 1.6, count))
    hz = top * rng.uniform(5, 12) ** (steps / steps[-1] - 1)
    twins = rng.choice(hz, rng.integers(0, 3), replace=False)
    return np.sort(np.concatenate([hz, twins * (1 - rng.uniform(0.01, 0.04, len(twins)))]))


def simulate(seed: int) -> AmbientTest:
    rng = np.random.default_rng(seed)
    rate = float(rng.choice([32, 50, 64, 100]))
    samples = int(rng.choice([16_000, 24_000, 40_000]))
    hz = _frequencies(rng, rate * rng.uniform(0.2, 0.33))
    damping = np.exp(rng.uniform(np.log(0.003), np.log(0.05), len(hz)))
    setups, references, roving = rng.integers(1, 6), int(rng.integers(2, 5)), rng.integers(2, 7)
    shapes = rng.normal(size=(references + setups * roving, len(hz)))
    loads = rng.normal(size=(len(hz), FORCES)) * np.exp(rng.normal(0, 0.6, (len(hz), 1)))
    noise = np.exp(rng.uniform(np.log(0.02), np.log(0.5)))  # of the responses' rms
    harmonics = np.empty(0)
    if rng.random() < 0.5:
        harmonics = rng.uniform(hz[0], hz[-1] / 2) * np.arange(1, rng.integers(2, 5))
    wander = rng.choice([0.0, 0.001])  # of the machine's speed
    drift = rng.uniform(0, 0.005) * (rng.normal(size=(setups, 1)) + 0.3 * rng.normal(size=(setups, len(hz))))

    dampings = damping * np.exp(rng.normal(0, 0.1, drift.shape))
    damping = np.exp(np.log(dampings).mean(axis=0))

    whole = 2 * samples
    lines = fft.rfftfreq(whole, 1 / rate)
    lines[0] = lines[1]
    # A slope, a broad hump, and the anti-aliasing filter.
    colour = (1 + (lines / hz[0]) ** 2) ** rng.uniform(-0.5, 0.1)
    colour *= 1 + rng.uniform(0, 2) * np.exp(-0.5 * (np.log(lines / rng.uniform(hz[0], hz[-1])) / 0.3) ** 2)
    colour /= np.sqrt(1 + (lines / (0.42 * rate)) ** 24)
    kept = slice(samples // 2, samples // 2 + samples)
    records, sensors, ratios = [], [], []
    for setup in range(setups):
        rows = np.r_[:references, references + setup * roving + np.arange(roving)]
        own_hz = hz * (1 + drift[setup])
        own_loads = loads * np.exp(rng.normal(0, 0.3, loads.shape))
        if setup and rng.random() < 0.3:
            own_loads[rng.integers(len(hz))] *= 0.01  # this setup misses a mode
        ratio = lines / own_hz[:, None]
        accelerance = -(ratio**2) / (1 - ratio**2 + 2j * dampings[setup, :, None] * ratio)
        strength = np.exp(rng.uniform(0, 0.5) * _slow(rng, whole, 40))
        if seed % 4 == 3:  # traffic: five times the force during a seventh of the time
            strength *= np.where(np.repeat(rng.random(200) < 1 / 7, whole // 200), 5, 1)
        forces = fft.rfft(rng.normal(size=(FORCES, whole)) * strength / np.sqrt(np.mean(strength[kept] ** 2)))
        record = shapes[rows] @ fft.irfft(accelerance * (own_loads @ forces) * colour)[:, kept]
        level = record.std()

        noise_density = noise * level * np.exp(rng.normal(0, 0.3, (len(rows), 1)))
        noise_density = noise_density * np.sqrt(1 + (0.5 * hz[0] / lines) ** 2)
        record += fft.irfft(fft.rfft(rng.normal(size=(len(rows), whole))) * noise_density)[:, kept]
        turns = np.cumsum(1 + rng.normal(0, 0.001) + wander * _slow(rng, samples, 10)) / rate
        place = rng.normal(size=len(hz))
        for tone in harmonics:
            pattern = shapes[rows] @ (accelerance[:, np.searchsorted(lines, tone)] * place)
            pattern *= level * np.exp(rng.uniform(np.log(0.05), 0)) / np.sqrt(np.mean(np.abs(pattern) ** 2))
            record += (pattern[:, None] * np.exp(2j * np.pi * tone * turns)).real
        gains = np.exp(rng.normal(0, 0.02, (len(rows), 1)))
        gains[:references] = 1
        records.append((gains * record + level * rng.normal(size=(len(rows), 1))).T)
        sensors.append(rows)

        own_ratios = []
        for mode, line in enumerate(np.searchsorted(lines, own_hz)):
            motion = accelerance[:, line, None] * own_loads * colour[line]
            others = np.delete(shapes[rows], mode, 1) @ np.delete(motion, mode, 0)
            rest = others @ others.conj().T + np.diag(noise_density[:, line] ** 2)
            shape = shapes[rows, mode]
            own_ratios.append(np.sum(np.abs(motion[mode]) ** 2) * (shape @ np.linalg.solve(rest, shape)).real)
        ratios.append(own_ratios)

    clear = np.mean(np.array(ratios) >= CLEAR_RATIO, axis=0) >= 0.5
    clear &= 2 * np.pi * hz * damping * samples / rate >= CLEAR_DECAYS
    mean_hz = hz * (1 + drift.mean(axis=0))
    band = (0.6 * hz[0], 0.4 * rate)
    return AmbientTest(rate, band, records, sensors, references, mean_hz, damping, shapes, clear, harmonics)


def matches(test: AmbientTest, hz: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the reported and the true modes that agree, one to one.

    They do within 1 % or the true half-width, and with a MAC of 0.8 at the sensors where a shape is given.
    """
    known = np.isfinite(shapes)
    given = np.where(known, shapes, 0)
    products = np.abs(given.conj().T @ test.shapes) ** 2
    mac = products / (np.sum(np.abs(given) ** 2, axis=0)[:, None] * (known.T @ test.shapes**2) + 1e-300)
    distance = np.abs(hz[:, None] / test.hz - 1) / np.maximum(0.01, test.damping)
    agree = (distance <= 1) & (mac >= MATCHING_MAC)
    reported, true = optimize.linear_sum_assignment(np.where(agree, distance + 1 - mac, 1e3))
    kept = agree[reported, true]
    return reported[kept], true[kept]
