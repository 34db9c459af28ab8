"""Rewrites the lists in the docs that come from the code. Usage: python docs/generate.py

Each stands between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from frfupdate.core.docstrings import attribute_docstrings
from frfupdate.core.results import Results
from frfupdate.formats.calculix.deck import accepted as abaqus
from frfupdate.formats.mystran import accepted as nastran
from frfupdate.formats.mystran.refusals import field_of
from frfupdate.report.findings import KINDS
from frfupdate.study.study import Study

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# The keys and the kinds of model that are listed before the others.
FIRST = (
    "parameters",
    "measurements",
    "test",
    "model",
    "identification",
    "ModesModel",
    "DeckModel",
    "StructureModel",
)


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def one_line(text):
    return " ".join(text.split())


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def alternatives(schema):
    """A key's schema, and those of its alternatives, its items and its values."""
    yield schema
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for each in [*schema.get("anyOf", []), *schema.get("oneOf", []), *inner]:
        if isinstance(each, dict):
            yield from alternatives(each)


def _rank(name):
    return FIRST.index(name) if name in FIRST else len(FIRST)


def sections(schema):
    """Each section of a study once, with the first path that leads to it."""
    seen = set()

    def walk(section, path):
        section = next(each for each in alternatives(section) if "properties" in each)
        yield path, section
        for key, value in sorted(section["properties"].items(), key=lambda item: _rank(item[0])):
            names = [each["$ref"].rpartition("/")[2] for each in alternatives(value) if "$ref" in each]
            names.sort(key=_rank)
            is_named = isinstance(value.get("additionalProperties"), dict)
            for name in names:
                if name not in seen:
                    seen.add(name)
                    inner = schema["$defs"][name]
                    step = key + (".NAME" if is_named else "")
                    if len(set(names)) > 1:  # a model is told by its kind, a measurement by its file's key
                        kind = inner["properties"].get("kind", {}).get("const")
                        step += f"[{kind or inner['required'][0]}]"
                    yield from walk(inner, f"{path}.{step}".lstrip("."))

    return walk(schema, "")


def key_row(key, value, is_required):
    """The key with its default, and its meaning."""
    choices = [
        choice for each in alternatives(value) for choice in each.get("enum", []) if str(choice) == choice
    ]
    meaning = one_line(value.get("description", ""))
    if len(choices) > 1:
        meaning += f" `{'|'.join(dict.fromkeys(choices))}`"
    default = value.get("default")
    is_shown = not isinstance(default, dict) and default not in (None, [])
    shown = ": " + json.dumps(default).replace('"', "") if is_shown else ""
    return f"**`{key}`**" if is_required else f"`{key}{shown}`", meaning.strip()


def keys():
    """A key that means the same as in an earlier section is only named."""
    parts, explained = [], set()
    for path, section in sections(Study.model_json_schema()):
        rows, plain, repeated = [], [], []
        for key, value in section["properties"].items():
            row = name, meaning = key_row(key, value, key in section.get("required", []))
            if key == "kind":
                continue
            if not meaning:
                plain.append(name)
            elif row in explained:
                repeated.append(name)
            else:
                rows.append(f"- {name}. {meaning}")
            explained.add(row)
        lines = [
            f"{'###' if '.' in path.removesuffix('.NAME') else '##'} `{path}`"
            if path
            else "## The top level",
            one_line(section.get("description", "")),
            "\n".join(rows),
            " ".join(
                f"{label} {', '.join(names)}."
                for label, names in (("Also" if rows else "Keys:", plain), ("As above:", repeated))
                if names
            ),
        ]
        parts.append("\n\n".join(filter(None, lines)))
    return "\n\n".join(parts)


def severities():
    """For each finding's code, how the source spells the severities that it is made with."""
    found = defaultdict(set)
    for path in (ROOT / "src").rglob("*.py"):
        for name, severity in re.findall(r'\bCode\("(\w+)", ([\w.]+)\)', path.read_text(encoding="utf-8")):
            found[name].add(severity)
    return found


def findings():
    words = {"Severity.UNSUPPORTED": "Not supported", "Severity.CAUTION": "Caution", "Severity.NOTE": "Notes"}
    made = severities()
    groups = {heading: [] for heading in (*words.values(), "By the case")}
    for name, (title, _) in KINDS.items():
        heading = words.get(next(iter(made[name]))) if len(made[name]) == 1 else None
        groups[heading or "By the case"].append(f"- `{name}`: {title}.")
    return "\n\n".join(f"## {heading}\n\n" + "\n".join(lines) for heading, lines in groups.items())


def tables():
    rows = [(f"`{name}`", text) for name, text in attribute_docstrings(Results).items() if name != "summary"]
    return table(["Table", "Rows and columns"], rows)


def abaqus_table(cards):
    def shown(items):
        return code(item.replace("=|", " or =").replace("|", "/") for item in items if item)

    rows = [
        (
            shown(["*" + card.heading]),
            shown(card.parameters.split(", ")),
            ", ".join(map(str, card.fields)) + (", …" if card.repeats else ""),
            ". ".join(filter(None, [card.note, card.caution and f"`*{card.name}` {card.caution}"])),
        )
        for card in cards
    ]
    return table(["Card", "Parameters", "Fields on each line", "Notes"], rows)


def abaqus_groups(groups):
    return table(["Kind", "Cards"], [(kind, f"`{names}`") for kind, names in groups.items()])


def abaqus_cards():
    return "\n\n".join(
        [
            abaqus_table(abaqus.CARDS),
            "A deck with a preload may also hold these:",
            abaqus_table(abaqus.PRELOAD_CARDS),
            "These have no effect, in any form. Nor has any step after the first frequency step.",
            abaqus_groups(abaqus.NO_EFFECT),
            "Without a preload, the same holds for these:",
            abaqus_groups(abaqus.NO_EFFECT_WITHOUT_PRELOAD),
        ]
    )


def nastran_cards():
    def names(fields):
        text = " ".join(each.name + ("=" + "/".join(each.choices) if each.choices else "") for each in fields)
        return text and f"`{text}`"

    rows = []
    for name, lines in nastran.CARDS.items():
        fields = [field_of(name, position) for position in range(len(" ".join(lines).split()))]
        fields = [each for each in fields if each.name != "-"]
        accepted = names(each for each in fields if each.is_accepted and each.has_effect)
        without_effect = names(each for each in fields if not each.has_effect)
        rows.append((name, accepted, without_effect, names(each for each in fields if not each.is_accepted)))
    parameters = [
        name + ("=" + "/".join(values) if values else "") for name, values in nastran.PARAMETERS.items()
    ]
    refused = [[text[0].upper() + text[1:] for text in row] for row in nastran.COMBINATIONS.items()]
    passed_over = {
        f"{kind}: cards that start with": each for kind, each in nastran.CARDS_WITHOUT_EFFECT.items()
    }
    passed_over |= {
        "Parameters": nastran.PARAMETERS_WITHOUT_EFFECT,
        "Case control": nastran.COMMANDS_WITHOUT_EFFECT,
    }
    return "\n\n".join(
        [
            table(["Card", "Accepted fields", "Without effect", "Must be blank or zero"], rows),
            f"Parameters: `{' '.join(parameters)}`. Case control: `{' '.join(nastran.COMMANDS)}`.",
            table(["Refused", "Why, and what to do"], refused),
            table(["Passed over", "Names"], [(kind, f"`{each}`") for kind, each in passed_over.items()]),
        ]
    )


LISTS = {each.__name__: each for each in (keys, findings, tables, abaqus_cards, nastran_cards)}


def pages():
    return [ROOT / "README.md", ROOT / "results/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def regenerated(text):
    return BLOCK.sub(lambda block: f"{block[1]}\n{LISTS[block[2]]()}\n\n{block[3]}", text)


if __name__ == "__main__":
    for page in pages():
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
