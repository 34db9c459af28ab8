"""The mesh in an OP2 file, whose blocks GEOM1, GEOM2, EPT and MPT hold the bulk data.

Each record holds all cards of one kind, after three words that name the kind.
"""

from collections.abc import Iterator

import numpy as np

from frfupdate.core.frf import ROTATIONS, TRANSLATIONS
from frfupdate.core.mesh import ElementBlock, Mesh
from frfupdate.formats.common.solver_modes import Isotropic, cut_short
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.elements import ELEMENTS, shapes_of
from frfupdate.formats.nastran.deck.grids import Grids, GridTable
from frfupdate.formats.nastran.deck.sections import bar_width, shape_width
from frfupdate.formats.nastran.op2_records import Op2File

_KEY_WORDS = 3
_REAL_AS_WHOLE = 2 * 10**8  # more than any number of a system; the bits of a real one are mostly more still
_GRID = (4501, 45)
_SYSTEMS = {
    (1801, 18): "CORD1R", (1701, 17): "CORD1C", (1901, 19): "CORD1S",
    (2101, 21): "CORD2R", (2001, 20): "CORD2C", (2201, 22): "CORD2S",
}  # fmt: skip
# With the words of each card, which versions differ in. Their grids stand where they do in the deck.
_ELEMENTS = {
    (2958, 51): ("CQUAD4", (14, 15)), (8009, 80): ("CQUADR", (14, 15)), (4701, 47): ("CQUAD8", (16, 17, 18)),
    (5959, 59): ("CTRIA3", (13, 14)), (9200, 92): ("CTRIAR", (13, 14)), (4801, 48): ("CTRIA6", (13, 14, 15)),
    (5508, 55): ("CTETRA", (12,)), (4108, 41): ("CPENTA", (17,)), (7308, 73): ("CHEXA", (22,)),
    (17200, 172): ("CPYRAM", (16, 15)), (3101, 31): ("CSHEAR", (6,)), (2408, 24): ("CBAR", (16,)),
    (5408, 54): ("CBEAM", (18,)), (3001, 30): ("CROD", (4,)), (3701, 37): ("CTUBE", (4,)),
    (1601, 16): ("CONROD", (8,)), (2608, 26): ("CBUSH", (14,)), (1501, 15): ("CONM2", (13,)),
}  # fmt: skip
_PSHELL, _PCOMP, _PBAR, _PBEAM = (2302, 23), (2706, 27), (52, 20), (5402, 54)
_MAT1 = (103, 1)
_PBARL, _PBEAML = (9102, 91), (9202, 92)


def _records(file: Op2File, block_name: str) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """The kind and the words of each record, from the blocks of that name. Each superelement has its own."""
    blocks = [block for block in file.blocks if block.name in (block_name, block_name + "S")]
    for record in (record for block in blocks for record in block.records):
        words = file.words(record)
        if len(words) > _KEY_WORDS:
            yield (int(words[0]), int(words[1])), words[_KEY_WORDS:]


def read_grids(file: Op2File) -> Grids | None:
    """None if the file has no bulk data."""
    tables = []
    systems = []
    for kind, words in _records(file, "GEOM1"):
        if kind == _GRID:
            whole, places = _with_reals(file, words, before=2, reals=3, after=3)
            tables.append((whole[:, 0], whole[:, 1], places, whole[:, 2]))
        elif _SYSTEMS.get(kind, "").startswith("CORD2"):
            whole, points = _with_reals(file, words, before=4, reals=9, after=0)
            rows = [
                [*numbers, *each]
                for numbers, each in zip(whole[:, [0, 3]].tolist(), points.tolist(), strict=True)
            ]
            systems += [Card(_SYSTEMS[kind], file.path, list(map(str, row)), [0]) for row in rows]
        elif kind in _SYSTEMS and len(words) % 6 == 0:
            rows = words.reshape(-1, 6)[:, [0, 3, 4, 5]].tolist()
            systems += [Card(_SYSTEMS[kind], file.path, list(map(str, row)), [0]) for row in rows]
    if not tables:
        return None
    table = GridTable(*map(np.concatenate, zip(*tables, strict=True)))
    return Grids(table, systems, lambda grid: f"{file.path}, grid {grid}")


def _with_reals(
    file: Op2File, words: np.ndarray, before: int, reals: int, after: int
) -> tuple[np.ndarray, np.ndarray]:
    """The whole and the real numbers of cards whose reals take one word each, or two in later versions."""
    for words_each in (1, 2) if file.word.itemsize == 4 else (1,):
        end = before + words_each * reals
        if len(words) % (end + after):
            continue
        table = words.reshape(-1, end + after)
        whole = np.hstack([table[:, :before], table[:, end:]]).astype(np.int64)
        if whole[:, 0].min() > 0 and whole.min() >= -1 and whole[:, 1:].max() < _REAL_AS_WHOLE:
            real = file.real if words_each == 1 else np.dtype(file.real.str[0] + "f8")
            return whole, np.ascontiguousarray(table[:, before:end]).view(real).astype(float)
    raise cut_short(file.path)


def read_mesh(file: Op2File, grids: Grids) -> Mesh | None:
    """None if the file has none of the elements that are known here."""
    widths = dict(_property_widths(file))
    blocks: list[ElementBlock] = []
    for kind, words in _records(file, "GEOM2"):
        name, counts = _ELEMENTS.get(kind, ("", ()))
        tables = (words.reshape(-1, count) for count in counts if len(words) % count == 0)
        table = next((each for each in tables if _names_grids(name, each, grids)), None)
        if table is None:
            continue
        table = table[
            ~np.isin(table[:, 0], np.concatenate([table[:0, 0], *(each.numbers for each in blocks)]))
        ]
        element = ELEMENTS[name]
        properties, property_of = np.unique(table[:, 1], return_inverse=True)
        has_width = element.family in ("shell", "beam")
        thickness = np.array([has_width * widths.get(each, 0.0) for each in properties.tolist()])[property_of]
        for shape, rows, nodes in shapes_of(element, table[:, element.fields].astype(np.int64)):
            numbers = table[rows, 0].astype(np.int64)
            nodes = np.searchsorted(grids.numbers, nodes.T).T  # a column ascends, which makes it quicker
            offset = np.zeros(len(numbers))
            blocks.append(ElementBlock(shape, element.family, numbers, nodes, thickness[rows], offset))
    return Mesh(grids.numbers, grids.places, tuple(blocks), (*TRANSLATIONS, *ROTATIONS)) if blocks else None


def _names_grids(name: str, table: np.ndarray, grids: Grids) -> bool:
    """Whether the cards were cut at the right width. A zero is a grid that is left blank."""
    named = table[:, ELEMENTS[name].fields]
    return bool(table[:, 0].min() > 0 and np.isin(named[named != 0], grids.numbers).all())


def read_materials(file: Op2File) -> dict[int, Isotropic]:
    """Each MAT1, whose twelve words start with its number, E, G, NU and RHO."""
    materials = {}
    for kind, words in _records(file, "MPT"):
        for card in words.reshape(-1, 12) if kind == _MAT1 and len(words) % 12 == 0 else ():
            materials[int(card[0])] = Isotropic(*card.view(file.real)[[1, 4]].tolist())
    return materials


def _property_widths(file: Op2File) -> Iterator[tuple[int, float]]:
    """Each shell's thickness and each beam's width, by the number of its property."""
    for kind, words in _records(file, "EPT"):
        reals = words.view(file.real)
        if kind == _PSHELL and len(words) % 11 == 0:
            yield from zip(words[::11].tolist(), reals[2::11].tolist(), strict=True)
        elif kind in (_PBAR, _PBEAM):
            count, area = (19, 2) if kind == _PBAR else (197, 7)
            for start in range(0, len(words), count) if len(words) % count == 0 else ():
                yield int(words[start]), bar_width(*reals[start + area : start + area + 3].tolist())
        elif kind in (_PBARL, _PBEAML):
            # The property, its material, two words each for the group and the type, the dimensions, and -1.
            # PBEAML puts two more words before those of each station.
            first = 6 if kind == _PBARL else 8
            for card in np.split(words, np.flatnonzero(words == -1) + 1):
                shape = card[4:6].tobytes().decode("ascii", "replace").replace(" ", "")
                if len(card) > first:
                    yield int(card[0]), shape_width(shape, card.view(file.real)[first:-1].tolist())
        elif kind == _PCOMP:
            yield from _laminate_widths(words, reals)


def _laminate_widths(words: np.ndarray, reals: np.ndarray) -> Iterator[tuple[int, float]]:
    """Eight words, and then four for each ply. The count of the plies is negative if they are mirrored."""
    start = 0
    while start + 8 < len(words):
        plies = int(words[start + 1])
        end = start + 8 + 4 * abs(plies)
        yield int(words[start]), float(reals[start + 9 : end : 4].sum()) * (2 if plies < 0 else 1)
        start = end
