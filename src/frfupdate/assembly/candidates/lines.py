"""Lines of YAML for a study. Names that come from users' files are quoted where they must be."""

import io
import re
from typing import Any

from ruamel.yaml import YAML

_NO_WRAPPING = 1_000_000
FACTOR: dict[str, Any] = {"initial": 1.0, "bounds": [0.2, 2.0]}


def inline(value: Any) -> str:
    """A list or a mapping on one line."""
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = True
    yaml.width = _NO_WRAPPING
    yaml.representer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    yaml.dump(value, text)
    return text.getvalue().strip()


def quoted(name: str) -> str:
    """As a key."""
    return inline([name])[1:-1]


def parameter_name(*words: object) -> str:
    """A plain name of those words."""
    name = re.sub(r"\W+", "_", " ".join(map(str, words)).lower()).strip("_")
    return name if name[:1].isalpha() else f"p_{name}"


def snippet(in_model: list[str], name: str, parameter: dict[str, Any]) -> str:
    """Those lines under `model`, and the parameter that they name."""
    return "\n".join(
        ["model:", *(f"  {line}" for line in in_model), "parameters:", f"  {name}: {inline(parameter)}"]
    )
