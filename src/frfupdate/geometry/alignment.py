"""Decides how a test's axes lie in the model's, or says why that cannot be decided."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.errors import InputError
from frfupdate.formats.common.text import some
from frfupdate.geometry import requests
from frfupdate.geometry.field import Field
from frfupdate.geometry.fit import NEAR, Fit
from frfupdate.geometry.poses import IDENTITY, best_fit, spread_out, widest_triangle
from frfupdate.geometry.search import Found, allowed_play, best_by, refined, search
from frfupdate.geometry.triangles import length
from frfupdate.geometry.unit_errors import UNIT_ERRORS

LOOSE_ALIGNMENT = Code("loose_alignment", Severity.CAUTION)
UNCONFIRMED_AXES = Code("unconfirmed_axes", Severity.NOTE)

_FAR_SHARE = 0.2  # of the points may lie off the model in a pose that is still believed
_TINY_SPAN = 0.05  # of the model's size: points so close together fit anywhere, and suggest a wrong unit
_USUAL_SPANS = (0.25, 1.1)
_LOOSE = 0.6  # of the play at which a pose is refused
_TELLING_POINTS = 4  # fewer fit most bodies in some pose
_TELLING_MAC = 0.8  # the least at which modes are usually taken as correlated
_MIRROR = np.array([1.0, 1.0, -1.0])


class Alignment(NamedTuple):
    """The pose, and how it was found."""

    pose: np.ndarray
    method: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, eq=False)
class Aligner:
    """The points in use, by their numbers and as a fit, and the name of their file."""

    fit: Fit
    numbers: list[int]
    source: str
    mean_mac: Callable[[np.ndarray], float] | None = None  # in a pose, where the model's modes are known

    def align(self) -> Alignment:
        """Take the points as they stand, or by their anchors, or by a search. Raises InputError."""
        fit = self.fit
        anchors = fit.anchors
        near = NEAR * fit.scatter
        if len(anchors.numbers) < 2 and self._span < _TINY_SPAN * fit.body.size:
            self._refuse_wrong_unit()
            if 0 < self._span < near and len(self.numbers) >= _TELLING_POINTS:
                raise requests.wrong_unit(self.source, self._span, fit.body.size, None)
        anchors_stand = fit.meets_anchors(IDENTITY)
        far = fit.far(IDENTITY)
        if len(anchors.numbers) > 2 and widest_triangle(anchors.test)[1] > near:
            return self._by_anchors()
        if anchors_stand and not far:
            return self._as_it_stands()

        found = self._found
        # A point or so may be mistyped. Only a pose that explains more than that overrules the test's axes.
        if anchors_stand and self._believable(far) and found.far >= far - 1:
            is_other = fit.apart(found.pose, IDENTITY) > allowed_play(fit)
            if found.far < far and is_other and self._is_unique(found):
                raise self._request([IDENTITY, found.pose], "as they stand but for one, and all if moved")
            return self._as_it_stands()
        if found.far > 1:
            self._refuse_mirrored(found.far)
        if not self._believable(found.far):
            self._refuse_wrong_unit()
            raise requests.no_fit(self.source, fit, self.numbers, found.pose, self._span)
        if not self._is_unique(found):
            if self.mean_mac and (by_modes := best_by(fit, found, self.mean_mac))[1] >= _TELLING_MAC:
                return self._by_modes(*by_modes)
            how = "in several poses" if len(found.rivals) else "but can slide or turn on it"
            raise self._request([found.pose, *found.rivals[:1]], how)
        return self._searched(found)

    @cached_property
    def _field(self) -> Field:
        return Field(self.fit.body)

    @cached_property
    def _found(self) -> Found:
        return search(self.fit, self._field)

    @cached_property
    def _span(self) -> float:
        """About the longest distance between two points, neither of which is very far from the rest."""
        distances = length(self.fit.places - self.fit.centre)
        usual = self.fit.places[distances <= 10 * np.quantile(distances, 1 - _FAR_SHARE, method="lower")]
        return float(length(np.ptp(usual[spread_out(usual, 2)], axis=0)))

    def _believable(self, far: int) -> bool:
        return far <= _FAR_SHARE * len(self.numbers)

    def _is_unique(self, found: Found) -> bool:
        return not len(found.rivals) and found.play <= allowed_play(self.fit)

    def _request(self, poses: list[np.ndarray], how: str) -> InputError:
        return requests.for_anchors(self.source, self.fit, self.numbers, poses, how)

    def _as_it_stands(self) -> Alignment:
        method = "The test's points were taken as they stand, in the model's axes."
        if self.fit.anchors.numbers or not self._fits_otherwise():
            return Alignment(IDENTITY, method)
        message = (
            "The points lie on the model as they stand, but would also if turned or "
            "shifted; if the test's axes are not the model's, give three points under `test.align`."
        )
        return Alignment(IDENTITY, method, (Finding(UNCONFIRMED_AXES, self.source, message),))

    def _fits_otherwise(self) -> bool:
        return not self._is_unique(self._found) and self._found.far <= self.fit.far(IDENTITY)

    def _by_anchors(self) -> Alignment:
        fit = self.fit
        pose = best_fit(fit.anchors.test, fit.anchors.model)
        better = refined(fit, pose)
        far = fit.far(better)
        mirrored = self._changed(_MIRROR)
        mirrored_pose = refined(mirrored, best_fit(mirrored.anchors.test, fit.anchors.model))
        meets = fit.meets_anchors(pose)
        mirror_is_better = not meets or self._fits_better(mirrored.far(mirrored_pose), far)
        if mirror_is_better and mirrored.meets_anchors(mirrored_pose):
            raise requests.mirrored(self.source)
        if not meets:
            raise requests.unmet_anchors(self.source, self._anchor_names)
        method = f"The test's points were aligned by points {self._anchor_names}"
        if self._believable(far):
            return Alignment(better, f"{method} and settled on the model's surface.")
        return Alignment(pose, f"{method}.")

    def _by_modes(self, pose: np.ndarray, mac: float) -> Alignment:
        message = (
            "The points fit the model's surface in several poses. The one in which the shapes agree best was "
            f"taken, with a mean MAC of {mac:.2f}; to be sure of it, give three points under `test.align`."
        )
        method = "The test's points were aligned by a search, and by the MAC among the poses that fit."
        return Alignment(pose, method, (Finding(UNCONFIRMED_AXES, self.source, message),))

    def _searched(self, found: Found) -> Alignment:
        degrees = np.degrees(Rotation.from_matrix(found.pose[:, :3]).magnitude())
        method = f"The test's points were aligned by a search, which turned them by {degrees:.0f}°"
        if self.fit.anchors.numbers:
            method += f", held them at point {self._anchor_names}"
        method += f" and fixed them within {1000 * found.play:.1f} mm."
        if found.play <= _LOOSE * allowed_play(self.fit):
            return Alignment(found.pose, method)
        message = (
            f"The model fixes the points only within {1000 * found.play:.1f} mm, and "
            "they were put in the middle of that play; give three of them under `test.align`."
        )
        return Alignment(found.pose, method, (Finding(LOOSE_ALIGNMENT, self.source, message),))

    @property
    def _anchor_names(self) -> str:
        return some([str(number) for number in self.fit.anchors.numbers])

    def _changed(self, factor: np.ndarray | float) -> Fit:
        """The fit with the test's coordinates multiplied."""
        anchors = self.fit.anchors._replace(test=factor * self.fit.anchors.test)
        return replace(self.fit, places=factor * self.fit.places, anchors=anchors)

    def _fits_better(self, far: int, than: int) -> bool:
        """Better by more than the one point that a slip of the pen explains."""
        return self._believable(far) and 2 * far + 1 < than

    def _refuse_mirrored(self, far: int) -> None:
        if self._fits_better(search(self._changed(_MIRROR), self._field).far, far):
            raise requests.mirrored(self.source)

    def _refuse_wrong_unit(self) -> None:
        size = self.fit.body.size
        least, most = _USUAL_SPANS
        if least * size <= self._span <= most * size:
            return
        errors = [error for error in UNIT_ERRORS if least * size <= error.factor * self._span <= most * size]
        # Points that shrink fit a flat face all too easily, so the widest span is tried first.
        errors.sort(key=lambda error: -error.factor)
        for error in errors:
            scaled = self._changed(error.factor)
            fits = self._believable(scaled.far(IDENTITY))
            if not fits and (len(self.numbers) >= _TELLING_POINTS or self._span > size):
                fits = self._believable(search(scaled, self._field).far)
            if fits:
                raise requests.wrong_unit(self.source, self._span, size, error)
