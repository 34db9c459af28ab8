"""The stage `reduce`: a model quick enough to search on. A small system stays as it is."""

from frfupdate.models.reduction import basis
from frfupdate.models.reduction.basis import Reduction
from frfupdate.models.reduction.full import Scope
from frfupdate.models.system import System
from frfupdate.parameters import ParameterSpace
from frfupdate.remarks import Progress, silent
from frfupdate.sensors import Sensor
from frfupdate.settings import Section


class ReduceSettings(Section):
    """The parameters, DOFs and band for which the reduced model must hold."""

    space: ParameterSpace
    scope: Scope
    sensors: tuple[Sensor, ...]
    binding: dict[str, float | str]

    def applied(self, system: System) -> System:
        """The system as this test knows it: read by its sensors, with its own and the fixed parameters."""
        return system.with_sensors(self.sensors).bound(self.binding)


def reduce(settings: ReduceSettings, system: System, progress: Progress = silent) -> Reduction:
    """Reduce the system to one that gives its response at the test's sensors."""
    if system.logarithmic:
        return Reduction(settings.applied(system))
    return basis.reduce(settings.applied(system), settings.space, settings.scope, progress)
