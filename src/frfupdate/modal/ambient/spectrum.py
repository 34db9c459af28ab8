"""The discrete Fourier transform of a whole record, from which all else is estimated."""

from dataclasses import dataclass

import numpy as np

SHOWN_VALUES = 3
_SHOWN_STEP = 0.003  # between the frequencies of the singular values, relative


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Line k lies at k / `seconds` Hz. There is no window, since a window would move the poles."""

    values: np.ndarray  # (channel, line), scaled so that the square is a one-sided spectral density
    seconds: float
    missing: np.ndarray  # for equal steps of time through the record: whether samples were filled in

    @property
    def lines(self) -> int:
        return self.values.shape[1]

    def missing_share(self, steps: int) -> np.ndarray:
        """The share of filled-in samples in each of so many equal steps of time."""
        if not self.missing.any():
            return np.zeros(steps)
        so_far = np.concatenate([[0], np.cumsum(self.missing)])
        edges = np.linspace(0, len(self.missing), steps + 1)
        return np.diff(np.interp(edges, np.arange(len(so_far)), so_far)) / edges[1]


def channel_scales(values: np.ndarray) -> np.ndarray:
    """Each channel's median size on some (channel, line) values, which makes their units alike."""
    sample = values[:, :: values.shape[1] // 1000 + 1]
    return np.median(np.abs(sample), axis=1, keepdims=True).astype(float) + 1e-300


def direction_covariance(values: np.ndarray) -> np.ndarray:
    """The channels' covariance if every line had unit length, so that weak modes count like strong ones."""
    directions = values / (np.linalg.norm(values, axis=0) + np.float32(1e-30))
    return directions @ directions.conj().T / values.shape[1]


def singular_values(spectrum: Spectrum, band: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the (3, frequency) largest singular values of the spectral density matrix.

    The matrix is the mean of neighbouring lines. Values that the channels are too few for are NaN.
    """
    first, last = (
        max(1, int(band[0] * spectrum.seconds)),
        min(spectrum.lines, int(band[1] * spectrum.seconds)),
    )
    edges = [first]
    while edges[-1] < last or len(edges) < 4:
        edges.append(edges[-1] + max(SHOWN_VALUES - 1, int(_SHOWN_STEP * edges[-1])))
    spans = list(zip(edges, edges[2:], strict=False))  # which overlap by half
    values = np.full((SHOWN_VALUES, len(spans)), np.nan)
    for column, (start, end) in enumerate(spans):
        lines = spectrum.values[:, start:end].astype(complex)
        gram = lines @ lines.conj().T if len(lines) < lines.shape[1] else lines.conj().T @ lines
        largest = np.linalg.eigvalsh(gram)[::-1][:SHOWN_VALUES]
        values[: len(largest), column] = np.abs(largest) / lines.shape[1]
    return np.array([(start + end - 1) / 2 / spectrum.seconds for start, end in spans]), values
