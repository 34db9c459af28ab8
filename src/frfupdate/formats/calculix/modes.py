"""The modes of a CalculiX *FREQUENCY step, from JOB.dat or JOB.frd, in global axes."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from frfupdate.core.frf import Dof
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.formats.calculix.dat import read_dat
from frfupdate.formats.calculix.frd import read_frd
from frfupdate.formats.calculix.job_deck import job_facts
from frfupdate.formats.calculix.listing import Listing


def is_calculix_result(path: Path, start: str) -> bool:
    """Whether a file that starts so is JOB.dat or JOB.frd. A failed run leaves an empty JOB.dat."""
    is_listing = "E I G E N V A L U E" in start or "S T E P" in start or " for set " in start
    return path.suffix.lower() == ".frd" or (
        path.suffix.lower() == ".dat" and (is_listing or not start.strip())
    )


def read_calculix_modes(path: Path, needed_nodes: Collection[int] | None = None) -> ModeSet:
    """The translations of every mode, at unit modal mass.

    Nodes that are given in local axes are left out, unless they are needed: then the file is refused.
    By default all nodes are needed.
    """
    is_frd = path.suffix.lower() == ".frd"
    listing = read_frd(path) if is_frd else read_dat(path)
    _check_global_axes(path, listing, needed_nodes)
    _check_complete(path, listing)
    nodes = sorted(listing.shapes[0])
    if is_frd and needed_nodes:
        _check_not_expanded(path, nodes, needed_nodes)

    shapes = np.array([[shape[node] for node in nodes] for shape in listing.shapes])  # (mode, node, axis)
    is_plane = bool(shapes[..., 0].any() and shapes[..., 1].any() and not shapes[..., 2].any())
    facts = job_facts(path, is_plane)
    if is_frd and facts.transform and facts.local_frd_output:
        raise InputError(
            f"{facts.local_frd_output}: GLOBAL=NO writes {path.name} in the local axes of *TRANSFORM; remove "
            "it, since channels name global directions"
        )
    # A segment has its share of the mass, so at unit modal mass it moves more than the whole ring does.
    shapes /= np.sqrt(facts.segments())
    dofs = tuple(Dof(node, direction) for node in nodes for direction in "XYZ")
    return ModeSet(np.array(listing.natural_hz), dofs, shapes.reshape(len(shapes), -1).T)


def _check_global_axes(path: Path, listing: Listing, needed_nodes: Collection[int] | None) -> None:
    local_nodes = listing.local_nodes
    if needed_nodes is not None and any(listing.shapes):
        local_nodes = local_nodes.intersection(needed_nodes)
    if local_nodes:
        raise InputError(
            f"{path}: gives node {min(local_nodes)} in the local axes of a *TRANSFORM; add GLOBAL=YES to "
            "*NODE PRINT, since channels name global directions"
        )


def _check_complete(path: Path, listing: Listing) -> None:
    if not listing.shapes or not listing.shapes[0]:
        raise InputError(
            f"{path}: holds no mode shapes; in the *FREQUENCY step, ask for U with *NODE PRINT (for a .dat "
            "file) or *NODE FILE (for a .frd file), and look for *ERROR in what CalculiX printed"
        )
    if listing.numbers and listing.numbers[0] > 1:
        raise InputError(
            f"{path}: starts at mode {listing.numbers[0]}, because *FREQUENCY has a lower bound; remove the "
            "bound, since every FRF needs the lowest modes, rigid-body modes included"
        )
    nodes = listing.shapes[0].keys()
    if len(listing.shapes) != len(listing.natural_hz) or any(each.keys() != nodes for each in listing.shapes):
        raise InputError(f"{path}: does not hold every mode at the same nodes, as if cut short")


def _check_not_expanded(path: Path, nodes: list[int], needed_nodes: Collection[int]) -> None:
    """CalculiX turns shells and beams into solids, whose new nodes have higher numbers than the user's."""
    lacking = set(needed_nodes).difference(nodes)
    if lacking and min(lacking) < nodes[-1]:
        raise InputError(
            f"{path}: lacks the measured node {min(lacking)}; for shells and beams, add OUTPUT=2D to "
            "*NODE FILE, and otherwise have the solver write that node or correct the channel's label"
        )
