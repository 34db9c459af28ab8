"""Whether the model is adequate. A cause of misfit is named only where the data tell it from others."""

from collections.abc import Iterator

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.diagnostics.checks.errors_of_test import NOTABLE_SHIFT, largest_excess
from frfupdate.diagnostics.checks.poor_fit import is_near
from frfupdate.diagnostics.evidence import Evidence
from frfupdate.estimation.search import noise
from frfupdate.estimation.statistics.adequacy import is_adequate, is_gross, suspects
from frfupdate.estimation.statistics.errors import damping, masses, model_form, placing, supports
from frfupdate.estimation.statistics.joint_estimate import LEVEL, JointEstimate

UNEVEN_DAMPING = Code("uneven_damping", Severity.NOTE)

_VISIBLE = 0.3  # of a tolerable size: clearly above what is allowed for in any case
_CANDIDATE = 0.1  # the probability from which a cause is listed
_SYSTEMATIC = 0.5  # the correlation of neighbouring lines' errors
_NOTABLE_DB = 1.0
_UNEVEN = 0.2  # the scatter of the modes' damping about the model's

# These are reported by their amounts, in findings of their own.
_OWN_FINDINGS = (masses.SENSOR_MASS, supports.CLAMPS, supports.PINS, supports.UNEQUAL)
_SUPPORTS = "supports that give"
_PLACES = "points that lie off their places"
_CAUSES = {
    model_form.FREQUENCIES: "single frequencies that the model has wrong",
    model_form.TREND: "an error that grows with frequency, as from neglected shear or rotary inertia",
    model_form.STIFFNESS: "stiffness that is spread otherwise than in the model",
    model_form.MASS: "mass that is spread otherwise than in the model",
    model_form.SHAPES: "shapes that are wrong at single points",
    model_form.CONSTANTS: "single channels that disagree with the others",
    model_form.BETWEEN_TESTS: "a change between the tests that no parameter stands for",
    masses.SENSOR_MASS: "heavy sensors",
    placing.PLACES: _PLACES,
    placing.ALIGNMENT: _PLACES,
    placing.REMOUNTING: _PLACES,
    placing.CROSS_AXIS: "sensors or forces that point askew",
    supports.CLAMPS: _SUPPORTS,
    supports.PINS: _SUPPORTS,
    supports.UNEQUAL: _SUPPORTS,
    supports.UNKNOWN: "a suspension or supports that the model lacks",
}


def check(evidence: Evidence) -> Iterator[Finding]:
    found = evidence.joint_estimate
    if found is None or evidence.latest.problem.tests[0].assumptions is None:
        return
    on_fit = (_goodness_of_fit(found) if found.all_pairs else None) or _systematic_misfit(evidence)
    if on_fit:
        yield on_fit
    scatter = found.best.sizes.get(damping.DAMPING, 0.0)
    if scatter > _UNEVEN:
        message = (
            f"The modes' damping differs from the model's by about {100 * scatter:.0f} %, so one value means "
            "little. Use `damping: measured`, or a ratio for each mode."
        )
        yield Finding(UNEVEN_DAMPING, "model", message)
    if is_near(evidence):
        yield from _supports(evidence, found)


def _goodness_of_fit(found: JointEstimate) -> Finding | None:
    chances = suspects(found, _VISIBLE)
    if is_gross(found):
        severity = Severity.UNSUPPORTED
        effect = "That is too much to allow for. Check the units, the labels and the supports."
    elif not is_adequate(found):
        severity = Severity.CAUTION
        effect = "That is more than an adequate model leaves. The intervals are widened by what it could do."
    elif any(chance > LEVEL for name, chance in chances.items() if name not in _OWN_FINDINGS):
        severity = Severity.NOTE
        effect = "The intervals allow for that."
    else:
        return None
    missed = np.concatenate([np.log(each.partners.natural_hz / each.measured_hz) for each in found.all_pairs])
    frequencies, shapes = np.sqrt(np.mean(missed**2)), model_form.shape_misfit(found.best.sizes)
    message = (
        f"As tested, the model misses the frequencies by {100 * frequencies:.1f} % rms, and the shapes by "
        f"about {100 * shapes:.1f} %. {_causes(chances)} {effect}"
    )
    return Finding(Code("model_form", severity), "model", message)


def _causes(chances: dict[str, float]) -> str:
    shown = dict.fromkeys(_CAUSES[name] for name, chance in chances.items() if chance > LEVEL)
    possible = dict.fromkeys(_CAUSES[name] for name, chance in chances.items() if chance > _CANDIDATE)
    others = [cause for cause in possible if cause not in shown]
    sentences = [f"The data show {'; and '.join(shown)}."] if shown else []
    if others:
        sentences.append(f"There may {'also ' if shown else ''}be {'; or '.join(others)}.")
    return " ".join(sentences)


def _systematic_misfit(evidence: Evidence) -> Finding | None:
    updated = evidence.latest
    if (
        not updated.problem.blocks
        or noise.lag_one(updated) <= _SYSTEMATIC
        or noise.rms_db(updated) <= _NOTABLE_DB
    ):
        return None
    message = (
        f"The curves still differ by {noise.rms_db(updated):.1f} dB rms, in a way that noise does not. The "
        "intervals allow for the usual faults of a model, but see in the plots where it misses."
    )
    return Finding(Code("model_form", Severity.NOTE), "model", message)


def _supports(evidence: Evidence, found: JointEstimate) -> Iterator[Finding]:
    """Flexible supports, which the plotted FRFs include but the exported model does not."""
    flexibilities = dict(evidence.latest.problem.tests[0].errors.support_flexibilities)
    own = evidence.latest.responses[0]
    if not flexibilities:
        return
    excess = largest_excess(own, own.with_giving_supports(flexibilities), evidence.latest)
    if excess <= NOTABLE_SHIFT:
        return
    posterior = found.posterior
    drawn = [
        posterior.effects(name).sum(axis=-1)
        for name in (supports.CLAMPS, supports.PINS)
        if found.equations.term(name)
    ]
    held = (
        "The values and the curves allow for that, but the updated model itself is held rigidly, so its "
        f"frequencies are up to {100 * excess:.1f} % above those as tested."
    )
    severity = Severity.CAUTION if excess > supports.TOLERABLE else Severity.NOTE
    subject = ", ".join(map(str, flexibilities))
    if drawn and posterior.probability(np.sum(drawn, axis=0) > excess / 3) > LEVEL:
        yield Finding(
            Code("soft_support", severity), subject, f"These supports give. {held} Model them as springs."
        )
    else:
        message = (
            "These supports may give, though the sensors' mass, the model's form or the parameters could "
            f"explain the data too. {held}"
        )
        yield Finding(Code("model_form", severity), subject, message)
