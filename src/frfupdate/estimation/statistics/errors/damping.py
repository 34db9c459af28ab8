"""Errors in the modes' damping."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from frfupdate.estimation.statistics.errors.error import Amounts, Error, Observations
from frfupdate.estimation.statistics.errors.model_form import ACCOUNT, form_size
from frfupdate.estimation.statistics.mixed_model.equations import Size, Term
from frfupdate.estimation.statistics.observations.identified_pairs import IdentifiedPairs, line_spacing
from frfupdate.estimation.statistics.observations.magnitudes import Magnitudes
from frfupdate.estimation.statistics.observations.paired_modes import PairedModes
from frfupdate.experiment.errors import MeasurementErrors
from frfupdate.experiment.vibration_test import VibrationTest

WINDOW = "window"
DAMPING = "damping"

# A window's decay times the record's length. Analysers stop well short of the strongest, where the record
# ends at 6e-6.
_USUAL_WINDOW = 3.0
_STRONGEST_WINDOW = 12.0
# Over the strongest decay that is possible. So wide a spread leaves room both for none and for a strong one.
_WINDOW = Size(usual=0.15, spread=2.5)
_LEAKAGE = Size(usual=0.1, spread=1.2)  # of a line's spacing: what is added to a peak as narrow as a line
_UNEVEN = Size(usual=0.03, spread=1.8)  # relative


class Window(Error):
    """An exponential window that is not stated, of the decay rate σ in 1/s, with Δζ = σ / ω.

    The structure's own damping may fall with frequency in the same way, and no data tell the two apart.
    """

    def on_modes(self, pairs: PairedModes) -> Iterator[Term]:
        if pairs.assumed.window_decay is not None or not isinstance(pairs, IdentifiedPairs):
            return
        effects = _of_decay(pairs)
        # Only where damping is fitted can a window be told from a ratio that was set too low.
        if pairs.jacobian[effects[:, 0] != 0].any():
            most = _strongest_window(pairs.test, pairs.measured_damping * pairs.measured_hz)
            yield Term(WINDOW, "window", effects, _WINDOW.times(most), (0,), (0.0, most))

    def on_magnitudes(self, magnitudes: Magnitudes) -> Iterator[Term]:
        if magnitudes.test.lends_damping:
            return
        stated = magnitudes.assumed.window_decay
        decay = _USUAL_WINDOW * line_spacing(magnitudes.test) if stated is None else 0.0
        if magnitudes.trial.responses[0].normal_modes(()) is None:
            decay = stated or decay  # such a model cannot be given the window
        absorbed = magnitudes.of_decay()
        yield Term("unknown_window", "window", absorbed[:, :0], Size(decay), absorbed=absorbed)

    def in_model(self, observed: Observations) -> np.ndarray | float:
        if isinstance(observed, Magnitudes):
            return 0.0
        # The damping in a table of modes is taken to be the structure's own.
        stated = observed.assumed.window_decay if isinstance(observed, IdentifiedPairs) else 0.0
        return (observed.test.errors.window_decay - (stated or 0.0)) * _of_decay(observed)[:, 0]

    def estimated(
        self, errors: MeasurementErrors, observed: Observations, amounts: Amounts
    ) -> MeasurementErrors:
        if isinstance(observed, IdentifiedPairs) and observed.assumed.window_decay is None:
            return replace(errors, window_decay=amounts.get(WINDOW, {}).get(0, 0.0))
        return errors


def hidden_windows(test: VibrationTest, count: int, random: np.random.Generator) -> np.ndarray:
    """Draws of a window's decay rate, in 1/s, for a model that takes the measured damping.

    Such a model has any window that is not stated in its damping, and the fit cannot estimate it. So every
    rate that is possible is taken to be as likely.
    """
    is_unstated = test.assumptions is not None and test.assumptions.window_decay is None
    if not (is_unstated and test.lends_damping and test.identified and len(test.identified.modes.natural_hz)):
        return np.zeros(count)
    modes = test.identified.modes
    assert modes.damping is not None
    return random.uniform(0, _strongest_window(test, modes.damping * modes.natural_hz), count)


def _strongest_window(test: VibrationTest, half_widths: np.ndarray) -> float:
    """No measured mode decays more slowly than the window. The half-widths are in Hz."""
    return float(min(2 * np.pi * np.min(half_widths), _STRONGEST_WINDOW * line_spacing(test)))


class Leakage(Error):
    """Leakage, or the bias of H1, widens a peak that few lines resolve."""

    def on_modes(self, pairs: PairedModes) -> Iterator[Term]:
        if not isinstance(pairs, IdentifiedPairs) or pairs.assumed.leave_only_noise:
            return
        half_width = pairs.measured_damping * pairs.measured_hz
        # A peak that came out far narrower than a line cannot have been widened by much.
        widening = np.minimum(line_spacing(pairs.test) ** 2 / half_width, half_width)
        # A wider peak is lower too, which leaves its constant within a quarter of that share.
        constants = pairs.each_pair_apart((pairs.constants * widening / half_width / 4)[:, :, None])
        effects = np.hstack([pairs.rows(damping=np.diag(widening / pairs.measured_hz)), constants])
        keys = tuple((pairs.number, column) for column in range(effects.shape[1]))
        yield Term("leakage", "noise", effects, _LEAKAGE, keys)


class UnevenDamping(Error):
    """Each mode's damping departs from the model's."""

    def on_modes(self, pairs: PairedModes) -> Iterator[Term]:
        assert pairs.partners.damping is not None
        # The larger of the two, so that one ratio that came out far too low does not rule the fit.
        damping = np.maximum(pairs.measured_damping, pairs.partners.damping)
        yield Term(DAMPING, ACCOUNT, pairs.rows(damping=np.diag(damping)), form_size(pairs, _UNEVEN))


def _of_decay(pairs: PairedModes) -> np.ndarray:
    return pairs.rows(damping=1 / (2 * np.pi * pairs.partners.natural_hz[:, None]))
