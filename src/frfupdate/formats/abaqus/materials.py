"""The elastic constants and the density of each *MATERIAL, and the fields that hold them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.fields import Field, first_line, name_of, required
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.common.deck import Property
from frfupdate.formats.common.deck_properties import Material, Settings
from frfupdate.formats.common.text import shown

# To CalculiX, these belong to the last *MATERIAL wherever they stand.
MATERIAL_OPTIONS = (
    "CONDUCTIVITY", "CREEP", "CYCLICHARDENING", "DAMPING", "DEFORMATIONPLASTICITY", "DENSITY", "DEPVAR",
    "ELASTIC", "ELECTRICALCONDUCTIVITY", "EXPANSION", "FLUIDCONSTANTS", "HYPERELASTIC", "HYPERFOAM",
    "MAGNETICPERMEABILITY", "PLASTIC", "SPECIFICGASCONSTANT", "SPECIFICHEAT", "USERMATERIAL",
)  # fmt: skip
# These follow a material without belonging to it. To Abaqus, any other keyword there is one of its options.
_AFTER_MATERIAL = (
    "AMPLITUDE", "ASSEMBLY", "BOUNDARY", "CONTACT", "COUPLING", "DISTRIBUTI", "ELEMENT", "ELGEN", "ELSET",
    "END", "EQUATION", "INITIAL", "INSTANCE", "MASS", "MPC", "NGEN", "NFILL", "NODAL", "NODE", "NSET",
    "ORIENTATION", "PART", "PHYSICAL", "RIGID", "SECTIONCONTROLS", "SPRING", "STEP", "SURFACE", "SYSTEM",
    "TIE", "TIME", "TRANSF",
)  # fmt: skip
_CONSTANTS_PER_LINE = 8
_MODULI: tuple[Property, ...] = ("E1", "E2", "E3")
_SHEAR_MODULI: tuple[Property, ...] = ("G12", "G13", "G23")
# For each TYPE of *ELASTIC: its constants, with None for one without a name, and which are Poisson's ratios.
_LAYOUTS: dict[str, tuple[tuple[Property | None, ...], tuple[int, ...]]] = {
    "ISO": (("E", "poisson"), (1,)),
    "ENGINEERINGCONSTANTS": ((*_MODULI, None, None, None, *_SHEAR_MODULI), (3, 4, 5)),
    "LAMINA": (("E1", "E2", None, *_SHEAR_MODULI), (2,)),
    "ORTHO": ((*[None] * 6, *_SHEAR_MODULI), ()),
    "ANISO": ((None,) * 21, ()),
    "TRACTION": ((None,) * 3, ()),
}
# The rows and columns of the first six constants of TYPE=ORTHO.
_NORMAL_TERMS = ([0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2])


@dataclass
class Definition:
    """The keywords of a material or a section, and the fields that changes reach."""

    keywords: list[Keyword]
    named: dict[Property, Field] = field(default_factory=dict)
    scaled: dict[Property, list[Field]] = field(default_factory=dict)  # by each factor
    normal_stiffness: list[Field] = field(default_factory=list)  # of TYPE=ORTHO, which has no moduli
    with_modulus: list[Field] = field(default_factory=list)  # that stay in proportion to E

    def values(self) -> dict[Property, float]:
        """Those that can be set."""
        values = {name: field.value for name, field in self.named.items()}
        values = {name: value for name, value in values.items() if not np.isnan(value)}
        if self.normal_stiffness:
            values |= dict(zip(_MODULI, (1 / np.diag(self._compliance())).tolist(), strict=True))
        return values

    def changed(self, settings: Settings) -> dict[Field, float]:
        """The new numbers of the fields."""
        wanted = dict(settings)
        new = {field: wanted[name] for name, field in self.named.items() if name in wanted}
        if self.normal_stiffness and wanted.keys() & set(_MODULI):
            new |= self._with_moduli(self.values() | wanted)
        for factor, fields in self.scaled.items():
            if factor in wanted:
                new |= {field: wanted[factor] * new.get(field, field.value) for field in fields}
        if "E" in wanted:
            new |= {
                field: new.get(field, field.value) * wanted["E"] / self.named["E"].value
                for field in self.with_modulus
            }
        return {field: value for field, value in new.items() if value != field.value}

    def unscalable(self, needed: Collection[Property]) -> set[Property]:
        """The factors that are `needed` but have no fields, and those with a field that is no number."""
        unknown = {
            name for name, fields in self.scaled.items() if np.isnan([each.value for each in fields]).any()
        }
        return unknown | (set(needed) - self.scaled.keys())

    def _compliance(self) -> np.ndarray:
        upper = np.zeros((3, 3))
        upper[_NORMAL_TERMS] = [field.value for field in self.normal_stiffness]
        stiffness = upper + np.triu(upper, 1).T
        if np.linalg.eigvalsh(stiffness)[0] <= 0:
            raise InputError(f"{self.keywords[0].place}: its stiffness is not positive; correct its *ELASTIC")
        return np.linalg.inv(stiffness)

    def _with_moduli(self, values: Mapping[Property, float]) -> dict[Field, float]:
        """As with engineering constants, the ratios 12, 13 and 23 stay."""
        upper = np.triu(self._compliance())
        upper /= (np.diag(upper) * [values[name] for name in _MODULI])[:, None]
        stiffness = np.linalg.inv(upper + np.triu(upper, 1).T)
        return dict(zip(self.normal_stiffness, stiffness[_NORMAL_TERMS].tolist(), strict=True))


def read_materials(keywords: Sequence[Keyword]) -> dict[str, Material[Definition]]:
    """By their names. A connector's behaviour counts as its material."""
    definitions: dict[str, Definition] = {}
    current = None
    is_adjacent = False
    for keyword in keywords:
        if keyword.name in ("MATERIAL", "CONNECTORBEHAVIOR"):
            name = required(keyword, "NAME")
            if name in definitions:
                raise InputError(f"{keyword.place}: defines the material {shown(name)} again; remove one")
            current = definitions[name] = Definition([keyword])
            is_adjacent = True
            continue
        is_adjacent &= not keyword.name.startswith(_AFTER_MATERIAL) and "ELSET" not in keyword.parameters
        if current is None or not (is_adjacent or keyword.name in MATERIAL_OPTIONS):
            continue
        current.keywords.append(keyword)
        if keyword.name == "ELASTIC":
            _read_elastic(keyword, current)
        elif keyword.name == "DENSITY":
            read_column(keyword, current, "density", "mass_factor")
        elif keyword.name == "CONNECTORELASTICITY":
            _read_connector(keyword, current)
    return {
        name: Material(name, each, each.values(), each.unscalable(["stiffness_factor"]))
        for name, each in definitions.items()
    }


def _read_connector(keyword: Keyword, definition: Definition) -> None:
    """A component has a stiffness, or a force, at the start of each line.

    Otherwise 21 of them are coupled.
    """
    fields = [Field(line, 0) for line in keyword.data]
    if "COMPONENT" not in keyword.parameters:
        fields = [Field(line, column) for line in keyword.data for column in range(_CONSTANTS_PER_LINE)][:21]
    if "RIGID" not in keyword.parameters:
        definition.scaled.setdefault("stiffness_factor", []).extend(fields)


def read_column(
    keyword: Keyword, definition: Definition, name: Property, factor: Property, skip: int = 0
) -> None:
    """One value on each data line. Several lines are a table over temperature, which can only be scaled."""
    first_line(keyword)
    fields = [Field(line, 0) for line in keyword.data[skip:]]
    definition.scaled[factor] = fields
    if len(fields) == 1:
        definition.named[name] = fields[0]


def _read_elastic(keyword: Keyword, definition: Definition) -> None:
    kind = name_of(keyword.parameters.get("TYPE", "ISO")).removesuffix("TROPIC")
    # Field variables add columns and lines, and a distribution has a name in place of the constants.
    is_named = bool(keyword.data) and keyword.data[0].text.strip()[0].isalpha()
    if kind not in _LAYOUTS or "DEPENDENCIES" in keyword.parameters or is_named:
        return
    names, ratios = _LAYOUTS[kind]
    lines_each = -(-len(names) // _CONSTANTS_PER_LINE)
    if not keyword.data or len(keyword.data) % lines_each:
        raise InputError(f"{keyword.place}: needs {len(names)} constants, at most 8 on a line; add the rest")
    moduli = []
    for start in range(0, len(keyword.data), lines_each):
        places = [divmod(index, _CONSTANTS_PER_LINE) for index in range(len(names))]
        fields = [Field(keyword.data[start + line], column) for line, column in places]
        moduli += [field for index, field in enumerate(fields) if index not in ratios]
    definition.scaled["stiffness_factor"] = moduli
    if len(keyword.data) == lines_each:
        definition.named |= {name: field for name, field in zip(names, fields, strict=True) if name}
        definition.normal_stiffness = fields[:6] if kind == "ORTHO" else []
