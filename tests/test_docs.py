"""The manual: its lists are those of the code, its links lead somewhere, and its commands run."""

import os
import re
import shlex
import shutil
import subprocess

import generate
import pytest
from commands import ROOT, frfupdate
from deck_formats import needs_ccx

from frfupdate.core.results import Results
from frfupdate.report.findings import KINDS

PAGES = [*generate.pages(), ROOT / "CHANGELOG.md", *sorted(ROOT.glob("examples/*/README.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
NUMBER = re.compile(r"[-+]?\d[\d.]*(?:e[-+]\d+)?")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def test_the_lists_are_those_of_the_code():
    for page in generate.pages():
        assert generate.regenerated(text_of(page)) == text_of(page), "run: python docs/generate.py"


def test_every_finding_is_listed():
    assert {name for name in generate.severities() if not name.startswith("inferred_")} <= KINDS.keys()


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", FENCED.sub("", text_of(page))):
            target = page.parent / name if name else page
            headings = (
                re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE) if target.is_file() and anchor else []
            )
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def commands(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def assert_printed(line, printed):
    """The same words, and numbers that differ by no more than another solver's version would make them."""

    def is_like(other):
        if NUMBER.sub("0", line).split() != NUMBER.sub("0", other).split():
            return False
        shown, seen = ([float(number) for number in NUMBER.findall(each)] for each in (line, other))
        return seen == pytest.approx(shown, rel=0.01, abs=0.05 if "%" in line else 0)

    assert any(map(is_like, printed.splitlines())), f"{line}\nis not in:\n{printed}"


def follow(page, folder, edit=lambda study: study):
    """Do as a page says: run its commands, paste its YAML into the study, and compare what is printed.

    `edit` is what its prose asks for in the study that `init` has written.
    """
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("results", "data"))
    study, printed = None, ""
    for language, block in FENCED.findall(text_of(page)):
        if language == "yaml":
            study.write_text(study.read_text(encoding="utf-8") + block, encoding="utf-8")
        elif language == "text" and printed and ":" not in block:
            for line in filter(None, block.splitlines()):
                assert_printed(line, printed)
        elif language == "sh":
            for program, *arguments in commands(block):
                if program == "frfupdate":
                    printed = frfupdate(*arguments, cwd=folder).stdout
                    if arguments[0] == "init":
                        study = folder / arguments[1] / "study.yaml"
                        study.write_text(edit(study.read_text(encoding="utf-8")), encoding="utf-8")
                elif program == "cd":
                    folder = folder / arguments[0]
                elif program not in ("make", "pip"):  # those have a test of their own
                    subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True)


def test_the_readme(tmp_path):
    follow("README.md", tmp_path)
    assert Results.open(tmp_path / "first/results").summary["verdict"] == "supported"


@pytest.mark.long
def test_the_readme_installs_and_reproduces_in_a_clone(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path], check=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{tmp_path / '.venv/bin'}{os.pathsep}{variables['PATH']}"
    for _, block in FENCED.findall(text_of("README.md")):
        for command in commands(block):
            if command != ["make", "test"]:
                subprocess.run(command, cwd=tmp_path, env=variables, check=True)
    assert (tmp_path / "results/paper/report.html").is_file()
    assert (tmp_path / "first/results/report.html").is_file()


@needs_ccx
@pytest.mark.long
def test_correlate(tmp_path):
    follow("docs/correlate.md", tmp_path)
    pairs = Results.open(tmp_path / "bracket/modal/results/check").pairs
    assert len(pairs) == 9 and pairs["mode_initial"].isna().tolist() == [False] * 8 + [True]


@needs_ccx
@pytest.mark.long
def test_the_tutorial(tmp_path):
    def choose_parameters(study):
        return re.sub(r"# (?=.*(plate_thickness|bracket_thickness|weld_factor))", "", study)

    follow("docs/tutorial.md", tmp_path, choose_parameters)
    fit = Results.open(tmp_path / "mine/results").fit
    assert fit.loc[fit["role"] == "held_out", "inside"].mean() > 0.9
    assert (tmp_path / "updated/bracket.frd").is_file()


@pytest.mark.long
def test_find_what_is_wrong(tmp_path):
    follow("docs/diagnose.md", tmp_path)
    assert Results.open(tmp_path / "frame/first/suggest").suggestions["kind"][0] == "mass"


@pytest.mark.long
def test_detect_a_change(tmp_path):
    follow("docs/changes.md", tmp_path)
    changes = Results.open(tmp_path / "damage/results").changes
    assert changes.loc[changes["changed"], "parameter"].tolist() == ["floor"]
