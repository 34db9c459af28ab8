"""A study file as people type it, and as they get it wrong."""

import re

import jsonschema
import pytest
import yaml
from frames import write_study

from frfupdate import api
from frfupdate.errors import InputError
from frfupdate.study.study import Study

MISTAKES = [
    ("bounds:", "bound:", r"line \d+: parameters.k1.bound: unknown key; did you mean 'bounds'"),
    ("  dofs:", "  dof:", r"model.dof: unknown key; did you mean 'dofs'"),
    ("  quantity:", "  quantty:", r"measurements\[1\].quantty: unknown key; did you mean 'quantity'"),
    ("measurements:", "bnad: [1, 2]\nmeasurements:", "bnad: unknown key; did you mean 'band'"),
    ("- 0.5\n    - 1.5", "- 1.5\n    - 0.5", r"parameters.k1.bounds: \[1.5, 0.5\] is reversed"),
    ("initial: 1.0", "initial: 2.0", r"initial \(2\) lies outside"),
    ("initial: 1.0", "initial: .nan", "parameters.k1.initial: should be a finite number"),
    ("initial: 1.0", "initial: 1,0", "parameters.k1.initial: should be a valid number"),
    ("test.csv", "tets.csv", "there is no file .*tets.csv"),
    ("factor: k1", "factor: k11", "'k11' is neither a number nor a parameter; did you mean 'k1'"),
    ("factor: k1", "factor: 1", "parameters.k1: nothing uses it"),
    ("  k2:", "  k1:", "'k1' is given twice, also on line"),
    (
        "kind: matrices",
        "kind: matrix",
        "'matrix' is no kind of model.*'matrices', 'structure', 'deck', 'command'",
    ),
    ("  kind:", "\tkind:", "not valid YAML .* not tabs"),
    ("model:\n  kind", "model:\n\xa0\xa0kind", "no-break spaces"),
    ("model:", "```yaml\nmodel:", "backticks"),
    ("measurements:", "held_out: [*/1X]\nmeasurements:", "in quotes"),
    ("modal: 0.02", "modal: -0.02", "damping.*negative"),
    ("modal: 0.02", "modal: 2", "0.02 for 2 %"),
    ("measurements:", "title: " + "[" * 10**5 + "\nmeasurements:", "nest"),
    ("measurements:", "title: " + "[" * 50 + "]" * 50 + "\nmeasurements:", "nested deeper"),
    ("measurements:", "title: &a [*a]\nmeasurements:", "contain themselves"),
]


@pytest.mark.parametrize(("old", "new", "message"), MISTAKES, ids=[row[2][:30] for row in MISTAKES])
def test_a_mistake_is_named(tmp_path, old, new, message):
    path = write_study(tmp_path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=f"study.yaml.*{message}"):
        api.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_text_and_plain_exponents_are_read(tmp_path, encoding):
    path = write_study(tmp_path)
    clean = api.load(path)
    path.write_text(path.read_text().replace("0.5", "5e-1").replace("0.02", "2e-2"), encoding, newline="\r\n")
    assert api.load(path).model_dump() == clean.model_dump()


def test_aliases_cannot_blow_up(tmp_path):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    (tmp_path / "study.yaml").write_text("\n".join(["a0: &a0 [1]", *levels]))
    with pytest.raises(InputError, match="aliases repeat"):
        api.load(tmp_path / "study.yaml")


class EditorLoader(yaml.SafeLoader):
    """Editors follow YAML 1.2, where 210e9 is a number."""


EditorLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[\d.]+e[-+]?\d+$"), "0123456789")


def test_the_schema_accepts_the_examples_and_refuses_a_typo(request):
    validator = jsonschema.Draft202012Validator(Study.model_json_schema())
    root = request.config.rootpath
    for path in [
        root / "config.yaml",
        *root.glob("examples/*/*.yaml"),
        root / "src/frfupdate/cli/templates/study.yaml",
    ]:
        content = yaml.load(path.read_text(encoding="utf-8"), EditorLoader)
        assert [error.message[-200:] for error in validator.iter_errors(content)] == [], path
    assert not validator.is_valid(content | {"bnad": [1, 2]})
