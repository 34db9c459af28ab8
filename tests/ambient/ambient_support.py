"""A shear building of four storeys under random forces, integrated in time, and studies of its records."""

import numpy as np
import yaml
from scipy import signal

from frfupdate.experiment.ambient.modes import identify_test
from frfupdate.study.loading import load_any_study

RATE = 40
DAMPING = 0.01
MASS, STIFFNESS = 1000.0, 1.0e6
FLOORS = ["1X", "2X", "3X", "4X"]
# The closed form for equal storeys.
_ANGLES = np.pi * np.array([1, 3, 5, 7]) / 9
HZ = np.sqrt(STIFFNESS / MASS) * np.sin(_ANGLES / 2) / np.pi
SHAPES = np.sin(np.arange(1, 5)[:, None] * _ANGLES)


def responses(
    seed=0, seconds=300, hz=HZ, damping=DAMPING, shapes=SHAPES, strengths=1.0, noise=0.03, rate=RATE
):
    """(sample, channel) accelerations."""
    rng = np.random.default_rng(seed)
    count, settling = seconds * rate, 60 * rate
    poles = np.exp(2 * np.pi * np.asarray(hz) * (-damping + 1j * np.sqrt(1 - damping**2)) / rate)
    modal = np.array(
        [
            signal.lfilter([1, -1], np.poly([pole, pole.conj()]).real, rng.normal(size=count + settling))
            for pole in poles
        ]
    )
    values = (modal[:, settling:].T * strengths) @ shapes.T
    return values + noise * values.std() * rng.normal(size=values.shape)


def entry(folder, values, columns=FLOORS, name="a.npy", **keys):
    np.save(folder / name, values)
    return {"ambient": name, "rate": RATE, "columns": columns, **keys}


def write_study(folder, *entries, **keys):
    (folder / "study.yaml").write_text(
        yaml.safe_dump({"measurements": list(entries), **keys}, sort_keys=False)
    )
    return folder / "study.yaml"


def identified(folder, *entries, **keys):
    """The modes, and each finding's message by its code."""
    measurements, fit = load_any_study(write_study(folder, *entries, **keys)).first_test
    found, notes = identify_test(measurements, fit, folder, False)
    messages = {}
    for finding in notes.findings:
        messages[finding.code.name] = messages.get(finding.code.name, "") + finding.message
    return found, messages


def errors_of(shapes, true=SHAPES):
    """Of each entry, with each shape scaled to the true one."""
    known = np.nan_to_num(shapes)
    return shapes * np.sum(known * true, axis=0) / np.sum(known**2, axis=0) - true


def assert_is_the_building(found, floors=slice(None)):
    np.testing.assert_allclose(found.modes.natural_hz, HZ, rtol=0.006)
    np.testing.assert_allclose(found.modes.damping, DAMPING, rtol=0.5)
    assert np.abs(errors_of(found.modes.shapes, SHAPES[floors])).max() < 0.05
