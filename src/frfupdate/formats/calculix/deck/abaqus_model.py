"""Accepted cards that CalculiX gets wrong in combination, or on some meshes."""

from collections.abc import Iterator, Sequence

import numpy as np

from frfupdate.formats.abaqus.elements import element_kind
from frfupdate.formats.abaqus.fields import cells, field_count, name_of, option
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.model import Model
from frfupdate.formats.abaqus.steps import Outline, held_nodes
from frfupdate.formats.calculix.deck.locking import locking_obstacles
from frfupdate.formats.calculix.deck.refusals import unusable
from frfupdate.formats.calculix.deck.surfaces import SHELL_FACES, SOLID_FACES, Surfaces, members
from frfupdate.formats.common.deck_obstacles import Obstacle
from frfupdate.formats.common.deck_properties import Material, Section

# Above this, a fully integrated linear solid locks in volume. Abaqus's do not, having one pressure each.
_MOST_POISSON = 0.45
# CalculiX shears all plies alike, so that a sandwich is too stiff: by 8 % in a second mode at a ratio of 70.
_MOST_SHEAR_RATIO = 10
RIGID_SETS = ("NSET", "PINNSET", "TIENSET")


def model_obstacles(kept: Outline, model: Model) -> Iterator[Obstacle]:
    """Of a deck that means what it means to Abaqus."""
    surfaces = Surfaces(kept.keywords, model)
    yield from _of_elements(kept.keywords, model)
    yield from locking_obstacles(model)
    orientations = {option(each, "NAME"): each for each in kept.model if each.name == "ORIENTATION"}
    for section in model.properties.sections:
        yield from _of_section(section, model, orientations)
    yield from _of_rigid_links(kept, model, surfaces)
    for keyword in kept.keywords:
        if keyword.name == "TIE" and not unusable(keyword):
            yield from _of_tie(keyword, model, surfaces)
        elif keyword.name == "EQUATION":
            names = [text for line in keyword.data if field_count(line) > 1 for text in cells(line)[::3]]
            if any(len(members(text, model.node_sets)) != 1 for text in names):
                yield _found(keyword, "*EQUATION on a set of nodes", "write one equation for each node")


def _found(keyword: Keyword, what: str, remedy: str) -> Obstacle:
    return Obstacle(what, remedy, keyword.place, needs_native=True)


def _nodes_of(model: Model, *families: str) -> np.ndarray:
    rows = [block.nodes.ravel() for block in model.mesh.blocks if block.family in families]
    return model.mesh.nodes[np.unique(np.concatenate([np.empty(0, int), *rows]))]


def _transformed(keywords: Sequence[Keyword], model: Model) -> np.ndarray:
    names = {option(each, "NSET") for each in keywords if each.name == "TRANSFORM"}
    return np.concatenate([np.empty(0, int), *(members(name, model.node_sets) for name in names)])


def _of_elements(keywords: Sequence[Keyword], model: Model) -> Iterator[Obstacle]:
    continuum = _nodes_of(model, "shell", "solid")
    transformed = _transformed(keywords, model)
    for keyword, table in model.tables:
        kind = option(keyword, "TYPE")
        if sum(map(field_count, keyword.data)) > table.size:
            remedy = "CalculiX ignores them; give a beam's direction in its section, and remove them"
            yield _found(keyword, f"{kind} elements with further nodes", remedy)
        if "beam" in (element_kind(keyword) or ()) and np.isin(table[:, 1:], continuum).any():
            remedy = "CalculiX makes such joints too stiff; model the beams as shells or solids"
            yield _found(keyword, "beams that share nodes with shells or solids", remedy)
        if kind in ("SPRING1", "SPRING2") and np.isin(table[:, 1:], transformed).any():
            remedy = "the programs differ in the spring's direction; remove the *TRANSFORM, or use SPRINGA"
            yield _found(keyword, f"{kind} at a node with *TRANSFORM", remedy)
        if (
            kind in ("C3D4", "C3D6", "C3D8")
            and (model.properties.values("poisson", table[:, 0]) > _MOST_POISSON).any()
        ):
            remedy = "it locks; use C3D8I or C3D20R"
            yield _found(keyword, f"{kind} with a Poisson's ratio above {_MOST_POISSON}", remedy)


def _elastic_type(material: Material) -> str:
    types = [option(each, "TYPE") for each in material.source.keywords if each.name == "ELASTIC"]
    return "".join(types[-1:]).removesuffix("TROPIC") or "ISO"


def _of_section(section: Section, model: Model, orientations: dict[str, Keyword]) -> Iterator[Obstacle]:
    keyword = section.source.keywords[0]
    types = {_elastic_type(material) for material in section.materials}
    is_composite = "COMPOSITE" in keyword.parameters
    if keyword.name == "SOLIDSECTION" and "LAMINA" in types:
        yield _found(keyword, "a solid of TYPE=LAMINA", "give all nine ENGINEERING CONSTANTS")
    axes = orientations.get(option(keyword, "ORIENTATION"))
    if keyword.name == "SPRING" and axes and option(axes, "SYSTEM") == "CYLINDRICAL":
        yield _found(keyword, "*SPRING in cylindrical axes", "use rectangular ones, or SPRINGA")
    if keyword.name == "BEAMSECTION" and types != {"ISO"}:
        yield _found(keyword, "an anisotropic beam", "CalculiX is not known to get it right; use solids")
    if (
        keyword.name == "BEAMSECTION"
        and option(keyword, "SECTION") in ("CIRC", "PIPE")
        and "B31" in _types_in(section, model)
    ):
        yield Obstacle("a round section on B31", "CalculiX needs three nodes; use B32", keyword.place)
    if is_composite and _types_in(section, model) - {"S6", "S8R"}:
        yield Obstacle("a composite section on other shells than S6 and S8R", "use those", keyword.place)
    shear = [modulus for material in section.materials for modulus in _shear_moduli(material)]
    if len(section.materials) > 1 and shear and max(shear) > _MOST_SHEAR_RATIO * min(shear):
        remedy = "CalculiX shears all plies alike, which is too stiff; model the soft ones as solids"
        yield _found(keyword, f"plies that differ over {_MOST_SHEAR_RATIO} times in shear modulus", remedy)
    if keyword.name == "SHELLSECTION" and types != {"ISO"}:
        names = {
            option(keyword, "ORIENTATION"),
            *(name_of(text) for line in keyword.data for text in cells(line)[3:4]),
        }
        for axes in (orientations[name] for name in sorted(names & orientations.keys())):
            normal = [cells(line)[0] for line in axes.data[1:]]
            if option(axes, "SYSTEM") == "CYLINDRICAL" or normal not in ([], ["3"]):
                remedy = (
                    "CalculiX always projects axis 1 onto a shell; use rectangular axes, with 3 as the normal"
                )
                yield _found(
                    axes, "*ORIENTATION of a shell that is cylindrical, or about axis 1 or 2", remedy
                )


def _types_in(section: Section, model: Model) -> set[str]:
    return {
        option(each, "TYPE") for each, table in model.tables if np.isin(table[:, 0], section.elements).any()
    }


def _shear_moduli(material: Material) -> list[float]:
    values = material.values
    if "E" in values:
        return [values["E"] / (2 + 2 * max(values["poisson"], 0))]
    return [values[name] for name in ("G13", "G23") if name in values]


def _of_tie(tie: Keyword, model: Model, surfaces: Surfaces) -> Iterator[Obstacle]:
    has_tolerance = "POSITIONTOLERANCE" in tie.parameters
    if has_tolerance and option(tie, "ADJUST") == "NO":
        remedy = "CalculiX leaves out the lever arm across a gap; use ADJUST=YES"
        yield _found(tie, "*TIE with a POSITION TOLERANCE and ADJUST=NO", remedy)
    with_rotations = _nodes_of(model, "shell", "beam")
    solids = _nodes_of(model, "solid")
    for line in tie.data:
        for position, name in enumerate(map(name_of, cells(line)[:2])):
            labels = surfaces.labels(name)
            nodes = surfaces.nodes(name)
            if labels is None:
                is_sound = (
                    position == 0
                    and np.isin(nodes, solids).all()
                    and not np.isin(nodes, with_rotations).any()
                )
            else:
                is_sound = labels <= SHELL_FACES or (labels <= SOLID_FACES and np.isin(nodes, solids).all())
            if not is_sound:
                remedy = (
                    "CalculiX ties only faces: S1 to S6 of solids, and SPOS or SNEG of shells. The first "
                    "surface may be nodes of solids; name the faces, or merge the nodes"
                )
                yield _found(tie, "*TIE of edges, nodes or unnamed faces", remedy)
            elif position == 0 and has_tolerance and labels and labels <= SHELL_FACES:
                remedy = (
                    "CalculiX would change the shell's thickness to close the gap; make the faces meet, with "
                    "OFFSET if need be, and remove the tolerance"
                )
                yield _found(tie, "*TIE of a shell with a POSITION TOLERANCE", remedy)


def _of_rigid_links(kept: Outline, model: Model, surfaces: Surfaces) -> Iterator[Obstacle]:
    """CalculiX keeps the rotations of a reference node at a node of its own, which nothing else reaches."""
    links = [each for each in kept.keywords if each.name in ("COUPLING", "RIGIDBODY")]
    if not links:
        return
    with_rotations = _nodes_of(model, "shell", "beam")
    held_in_rotation = held_nodes(kept, model.scopes[-1], model.node_sets, (4, 5, 6), [])
    transformed = _transformed(kept.keywords, model)
    references = [members(option(link, "REFNODE"), model.node_sets) for link in links]
    followers = [
        np.setdiff1d(_followers(link, model, surfaces), reference)
        for link, reference in zip(links, references, strict=True)
    ]
    numbers, uses = np.unique(np.concatenate([*references, *followers]), return_counts=True)
    for link, reference, nodes in zip(links, references, followers, strict=True):
        what = "*COUPLING" if link.name == "COUPLING" else "*RIGID BODY"
        if len(reference) != 1 and "REFNODE" in link.parameters:
            yield Obstacle(f"{what} without one reference node", "give its number as REF NODE", link.place)
        if len(link.parameters.keys() & {"ELSET", *RIGID_SETS}) > 1:
            yield Obstacle(f"{what} of several sets", "CalculiX reads one; join them", link.place)
        if (surfaces.labels(option(link, "SURFACE")) or set()) - SOLID_FACES - SHELL_FACES:
            yield Obstacle(f"{what} of edges or unnamed faces", "name faces S1 to S6, or nodes", link.place)
        if np.isin(np.concatenate([reference, nodes]), with_rotations).any():
            remedy = (
                "CalculiX does not join their rotations; support or merge the nodes, or use stiff elements"
            )
            yield _found(link, f"{what} at nodes of shells or beams", remedy)
        if np.isin(reference, numbers[uses > 1]).any():
            remedy = "CalculiX does not hand on its rotations; make one coupling of all the nodes"
            yield _found(link, f"{what} whose reference node is in another", remedy)
        if np.isin(reference, transformed).any():
            remedy = "CalculiX does not turn its rotations; remove the *TRANSFORM"
            yield _found(link, f"{what} whose reference node has a *TRANSFORM", remedy)
        if link.name == "RIGIDBODY" and np.isin(reference, held_in_rotation).any():
            remedy = "in CalculiX the body still turns; use *COUPLING with *KINEMATIC, or hold its nodes"
            yield _found(link, "*RIGID BODY whose reference node is held in rotation", remedy)


def _followers(link: Keyword, model: Model, surfaces: Surfaces) -> np.ndarray:
    if link.name == "COUPLING":
        return surfaces.nodes(option(link, "SURFACE"))
    elements = members(option(link, "ELSET"), model.element_sets)
    nodes = [members(option(link, name), model.node_sets) for name in RIGID_SETS]
    return np.concatenate([*nodes, *(table.ravel() for table in surfaces.connectivity(elements))])
