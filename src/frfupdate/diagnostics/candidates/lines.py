"""Lines of YAML for a study. Names that come from users' files are quoted where they must be."""

import io
import json
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import SafeRepresenter

_LONG_NUMBER = 1e6
_NO_WRAPPING = 1_000_000
_ROOM = 1.5  # the ratio between a first estimate and a bound
FACTOR: dict[str, Any] = {"initial": 1.0, "bounds": [0.2, 2.0]}
NEW = "name_of_the_new_parameter"


class _Representer(SafeRepresenter):
    """Writes a modulus as 2.1e+11, and not with all its zeros."""

    def represent_short(self, value: float) -> ScalarNode:
        if abs(value) < _LONG_NUMBER:
            return self.represent_float(value)
        return self.represent_scalar("tag:yaml.org,2002:float", np.format_float_scientific(value, trim="0"))


_Representer.add_representer(float, _Representer.represent_short)


def inline(value: Any) -> str:
    """A list or a mapping on one line."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.default_flow_style = True
    yaml.width = _NO_WRAPPING
    yaml.representer.ignore_aliases = lambda data: True
    yaml.representer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    yaml.dump(value, text)
    return text.getvalue().strip()


def quoted(name: str) -> str:
    """As a key."""
    return inline([name])[1:-1]


def setting(path: str, value: Any) -> str:
    """A line that sets the key at that path, wherever it stands in a study."""
    key = path if re.fullmatch(r"\w[\w.+ \[\]-]*[\w\]]", path) else json.dumps(path, ensure_ascii=False)
    return f"{key}: {inline([value])[1:-1]}"


def parameter_name(*words: object) -> str:
    """A plain name of those words."""
    name = re.sub(r"\W+", "_", " ".join(map(str, words)).lower()).strip("_")
    return name if name[:1].isalpha() else f"p_{name}"


class Edit(NamedTuple):
    """A new parameter, and the changes of the model that use it. `NEW` stands for its name in those."""

    name: str = ""  # empty if there is none
    parameter: Mapping[str, Any] = {}
    in_model: Mapping[str, Any] = {}  # values, by their paths within the model
    by_hand: str = ""  # what the user must do first, outside the study
    freed: Sequence[str] = ()  # present parameters that do the same, if they are not fixed

    def lines(self, model_keys: Sequence[str], taken: Collection[str], fixed: Collection[str]) -> str:
        """To paste at the end of a study that has its model at those paths, and those parameters."""
        name = next(
            each for n in count(1) if (each := f"{self.name}_{n}" if n > 1 else self.name) not in taken
        )
        settings = {f"{key}.{path}": value for key in model_keys for path, value in self.in_model.items()}
        settings |= {f"parameters.{each}.fixed": False for each in self.freed if each in fixed}
        if self.name:
            settings[f"parameters.{NEW}"] = dict(self.parameter)
        lines = [setting(path, value) for path, value in settings.items()]
        if self.by_hand:
            ending = ". Then remove the # from these lines." if lines else "."
            lines = [f"# {line}" for line in (self.by_hand + ending, *lines)]
        return "\n".join(lines).replace(NEW, name)

    def holding(self, factor: float) -> "Edit":
        """With bounds that leave room around that multiple of the initial value."""
        if not self.name:
            return self
        low, high = self.parameter["bounds"]
        estimate = factor * self.parameter["initial"]
        bounds = [min(low, float(f"{estimate / _ROOM:.2g}")), max(high, float(f"{estimate * _ROOM:.2g}"))]
        return self._replace(parameter={**self.parameter, "bounds": bounds})


def factor_from(initial: float) -> dict[str, Any]:
    """The parameter for a factor that now has that value."""
    return {"initial": initial, "bounds": [float(f"{initial * bound:.3g}") for bound in FACTOR["bounds"]]}
