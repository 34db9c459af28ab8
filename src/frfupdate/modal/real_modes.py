"""Real mode shapes from complex ones."""

import numpy as np


def nearest_real(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The real (DOF, mode) shapes of the highest MAC with these, and the share of each that is lost: 1 - MAC.

    Each shape is rotated in the complex plane until its real part is largest. A real one stays as it is.
    """
    unit = shapes / np.abs(shapes).max(axis=0)  # so that the squares of any scaling stay in range
    rotation = np.exp(-0.5j * np.angle(np.sum(unit**2, axis=0)))
    lost = np.sum((unit * rotation).imag ** 2, axis=0) / np.sum(np.abs(unit) ** 2, axis=0)
    return (shapes * rotation).real, lost
