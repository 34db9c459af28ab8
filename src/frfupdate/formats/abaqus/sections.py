"""The sections of a deck, with the springs, the point masses and the connectors."""

from collections.abc import Mapping, Sequence

import numpy as np

from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import Field, cells, first_line, name_of, option, real, required
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.abaqus.materials import Definition, read_column
from frfupdate.formats.common.deck import Property
from frfupdate.formats.common.deck_blocks import Unread
from frfupdate.formats.common.deck_properties import FACTORS, Material, Section
from frfupdate.formats.common.text import shown

_SHELLS = ("SHELLSECTION", "MEMBRANESECTION", "SHELLGENERALSECTION")
_BEAMS = ("BEAMSECTION", "BEAMGENERALSECTION")
_OTHER_SECTIONS = ("SPRING", "MASS", "ROTARYINERTIA", "DASHPOT", "GAP", "JOINT")
# These stand below a section and belong to it, so a copy of it has them too.
_OPTIONS = ("CENTROID", "HOURGLASSSTIFFNESS", "REBARLAYER", "SECTIONPOINTS", "SHEARCENTER", "TRANSVERSESHEAR")
MATERIAL_PARAMETERS = ("MATERIAL", "BEHAVIOR")
# A ply's line has its thickness, a field that is not used, and its material.
PLY_MATERIAL = 2
NAMED_OFFSETS = {"SPOS": "0.5", "SNEG": "-0.5"}
_ROTATIONS = {"4", "5", "6"}


def is_section(keyword: Keyword) -> bool:
    """Whether it gives a set of elements their properties."""
    return (
        keyword.name.endswith("SECTION") and "ELSET" in keyword.parameters
    ) or keyword.name in _OTHER_SECTIONS


def read_sections(
    scopes: Sequence[Scope],
    sets: Mapping[str, np.ndarray],
    materials: Mapping[str, Material],
    has_diameters: bool,
    unread: Unread,
) -> list[Section[Definition]]:
    """One serves every instance of its part. An element that is given several has the last."""
    sections: dict[int, Section[Definition]] = {}
    for scope in scopes:
        for index, keyword in enumerate(scope.keywords):
            # The *SPRING of a joint has no set of its own.
            if not is_section(keyword) or (
                keyword.name in ("SPRING", "DASHPOT") and "ELSET" not in keyword.parameters
            ):
                continue
            name = scope.known_set(required(keyword, "ELSET"), sets)
            if name is None:
                set_name = shown(option(keyword, "ELSET"))
                unread.faults.append(f"{keyword.place}: there is no element set {set_name}; correct the name")
                continue
            if id(keyword) not in sections:
                definition = Definition([keyword, *_options(scope.keywords, index)])
                sections[id(keyword)] = _section(definition, materials, has_diameters, unread)
            sections[id(keyword)].elements = np.union1d(sections[id(keyword)].elements, sets[name])
    taken: set[int] = set()
    for section in reversed(sections.values()):
        numbers = section.elements.tolist()
        section.elements = np.array([number for number in numbers if number not in taken], np.int64)
        taken.update(numbers)
    return list(sections.values())


def _options(keywords: Sequence[Keyword], index: int) -> Sequence[Keyword]:
    end = index + 1
    while end < len(keywords) and keywords[end].name.startswith(_OPTIONS):
        end += 1
    return keywords[index + 1 : end]


def _section(
    definition: Definition, materials: Mapping[str, Material], has_diameters: bool, unread: Unread
) -> Section:
    keyword = definition.keywords[0]
    section = Section(keyword.place, definition, card_name=f"*{keyword.spelling}")
    names = _material_names(keyword)
    section.materials = tuple(materials[name] for name in names if name in materials)
    # A material holds both the stiffness and the mass. Without one, the section must.
    needed: Sequence[Property] = () if names and len(section.materials) == len(names) else FACTORS
    for name in set(names) - materials.keys():
        unread.faults.append(f"{keyword.place}: there is no material {shown(name)}; correct the name")
    if keyword.name in _SHELLS:
        _read_shell(keyword, section)
    elif keyword.name in _BEAMS:
        section.width = _beam_width(keyword, has_diameters)
        if not names:
            _read_beam_moduli(keyword, definition)
    elif keyword.name == "SPRING":
        _read_spring(keyword, definition)
    elif keyword.name == "MASS" and option(keyword, "TYPE") != "ANISOTROPIC":
        read_column(keyword, definition, "mass", "mass_factor")
    elif keyword.name in ("MASS", "ROTARYINERTIA"):
        definition.scaled["mass_factor"] = [Field(first_line(keyword), column) for column in range(6)]
    if keyword.name in _OTHER_SECTIONS:
        needed = ["stiffness_factor"] if keyword.name in ("GAP", "JOINT") else []
    elif keyword.name == "CONNECTORSECTION" and not names:
        needed = []
    section.values = definition.values()
    section.unscalable = definition.unscalable(needed)
    section.width, section.offset = np.nan_to_num([section.width, section.offset]).tolist()
    return section


def _material_names(keyword: Keyword) -> list[str]:
    if "COMPOSITE" not in keyword.parameters:
        return list(filter(None, (option(keyword, parameter) for parameter in MATERIAL_PARAMETERS)))
    return list(dict.fromkeys(ply_material(line) for line in keyword.data))


def ply_material(line: DataLine) -> str:
    """The name of the material of one layer of a composite section."""
    return name_of([*cells(line), "", ""][PLY_MATERIAL])


def shell_offset(keyword: Keyword) -> float:
    """How far the middle surface is from the nodes, in thicknesses. OFFSET measures the other way."""
    offset = NAMED_OFFSETS.get(option(keyword, "OFFSET"), option(keyword, "OFFSET"))
    return 0.0 if offset[:1].isalpha() else -real(offset, DataLine(keyword.path, keyword.line, ""))


def _read_shell(keyword: Keyword, section: Section[Definition]) -> None:
    """A thickness may come from the nodes or from a distribution, and a general section may have none."""
    lacks_thickness = keyword.parameters.keys() & {"NODALTHICKNESS", "SHELLTHICKNESS", "MEMBRANETHICKNESS"}
    if lacks_thickness or not _material_names(keyword) or first_line(keyword).text.strip()[0].isalpha():
        return
    thickness = Field(first_line(keyword), 0)
    if "COMPOSITE" in keyword.parameters:
        section.width = sum(Field(line, 0).value for line in keyword.data)
        section.width *= 2 if "SYMMETRIC" in keyword.parameters else 1
    else:
        section.width = thickness.value
        section.source.named["thickness"] = thickness
    section.offset = shell_offset(keyword) * section.width


def _beam_width(keyword: Keyword, has_diameters: bool) -> float:
    """The largest of its first dimensions.

    Of a general section, that of a rectangle with its area and inertia.
    """
    shape = option(keyword, "SECTION") or "GENERAL"
    if shape in ("ARBITRARY", "MESHED") or not keyword.data:
        return 0.0
    first, second, third, fourth = (Field(keyword.data[0], column).value for column in range(4))
    if shape.endswith("GENERAL"):
        return (12 * max(second, fourth, 0) / first) ** 0.5 if first > 0 else 0.0
    if shape.endswith("PIPE") or shape in ("HEX", "ELBOW") or (shape == "CIRC" and not has_diameters):
        return 2 * first
    return max(second, third, fourth) if shape == "I" else max(first, second)


def _read_beam_moduli(keyword: Keyword, definition: Definition) -> None:
    """*BEAM GENERAL SECTION has E and G on its third line. The second, its direction, may be blank."""
    if option(keyword, "SECTION") in ("ARBITRARY", "MESHED", "NONLINEARGENERAL") or len(keyword.data) < 2:
        return
    lines = keyword.data[1:] if len(keyword.data) == 2 else keyword.data[2:]
    definition.scaled["stiffness_factor"] = [Field(line, column) for line in lines for column in (0, 1)]
    if len(lines) == 1:
        definition.named["E"], *definition.with_modulus = definition.scaled["stiffness_factor"]


def spring_dofs(keyword: Keyword) -> list[str]:
    """Those that a *SPRING names. CalculiX tells them from a stiffness by the lack of a decimal point."""
    texts = cells(keyword.data[0]) if keyword.data else []
    return texts[:2] if texts and "." not in texts[0] else []


def is_rotational_spring(keyword: Keyword) -> bool:
    """Whether a section is a *SPRING on a rotation."""
    return (
        keyword.name == "SPRING" and len(keyword.data) > 1 and not _ROTATIONS.isdisjoint(spring_dofs(keyword))
    )


def _read_spring(keyword: Keyword, definition: Definition) -> None:
    has_dofs = bool(spring_dofs(keyword)) and len(keyword.data) > 1
    read_column(keyword, definition, "stiffness", "stiffness_factor", skip=int(has_dofs))
    if "NONLINEAR" in keyword.parameters:
        definition.named.clear()
