"""The data blocks of Nastran's OP2 file, each as a sequence of records.

The file consists of Fortran records, each between two copies of its length in bytes. Those of one word are
markers: a positive one gives the words of the piece that follows, a negative one ends a record, and a zero
ends the block. A word has 4 bytes, or 8 from a solver with 64-bit integers.
"""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from frfupdate.formats.common.solver_modes import cut_short

_LENGTH_BYTES = 4
_FIRST_MARKERS = (2, 3, 4)  # the words of a block's name, or of the date in the header of PARAM,POST,-1
_TAPE_ID = b"NASTRANFORTTAPE"


class Record(NamedTuple):
    """Where a record lies, since most are never read."""

    pieces: list[tuple[int, int]]  # each one's position and length in bytes

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(length for _, length in self.pieces)


class Block(NamedTuple):
    """A data block, without its name, its trailer and its header."""

    name: str
    records: list[Record]


def word_type(start: bytes) -> np.dtype | None:
    """The type of the whole numbers in a file that starts so. None if it is no OP2 file."""
    for order, size in ("<", 4), (">", 4), ("<", 8), (">", 8):
        length = struct.pack(f"{order}i", size)
        word = np.dtype(f"{order}i{size}")
        is_framed = start[:_LENGTH_BYTES] == length == start[_LENGTH_BYTES + size : 2 * _LENGTH_BYTES + size]
        if is_framed and np.frombuffer(start, word, 1, _LENGTH_BYTES)[0] in _FIRST_MARKERS:
            return word
    return None


class Op2File:
    """An open file. `label` names the program, where the file has a header that does."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        word = word_type(stream.read(16))
        assert word is not None
        stream.seek(0)
        self.path = path
        self.word = word
        self.real = np.dtype(word.str.replace("i", "f"))
        self.label = ""
        self._stream = stream
        self._length = struct.Struct(word.str[0] + "i")
        self._size = os.fstat(stream.fileno()).st_size
        self.blocks = list(self._blocks())

    def data(self, record: Record) -> bytearray:
        """A record's bytes."""
        data = bytearray(record.size)
        self.read_into(record, memoryview(data))
        return data

    def read_into(self, record: Record, unfilled: memoryview) -> None:
        """Fill so many bytes."""
        for position, length in record.pieces:
            self._stream.seek(position)
            self._stream.readinto(unfilled[:length])  # type: ignore[attr-defined]
            unfilled = unfilled[length:]

    def words(self, record: Record) -> np.ndarray:
        """A record as whole numbers. `view(self.real)` gives the real ones."""
        return np.frombuffer(self.data(record), self.word, record.size // self.word.itemsize)

    def _blocks(self) -> Iterator[Block]:
        while self._stream.tell() < self._size:
            pieces, marker = self._pieces()
            if not pieces:
                continue  # the zero that ends the file; several files may have been joined
            position = self._stream.tell()
            texts = [bytes(self.data(Record([piece]))).replace(b" ", b"") for piece in pieces]
            self._stream.seek(position)
            if any(_TAPE_ID in text for text in texts):
                self.label = texts[-1].decode("ascii", "replace")
                continue
            records = []
            while marker:
                # A negative marker is followed by a 1 and the record's type, except before the trailer.
                if marker < -1:
                    self._marker()
                    self._marker()
                pieces, marker = self._pieces()
                records.append(Record(pieces))
            yield Block(texts[0].decode("ascii", "replace"), [each for each in records[2:] if each.pieces])

    def _pieces(self) -> tuple[list[tuple[int, int]], int]:
        """Those of one record, and the marker that ends it."""
        pieces = []
        while (marker := self._marker()) > 0:
            pieces.append(self._skip())
        return pieces, marker

    def _marker(self) -> int:
        size = self.word.itemsize
        framed = self._stream.read(size + 2 * _LENGTH_BYTES)
        if len(framed) < size + 2 * _LENGTH_BYTES or self._length.unpack_from(framed)[0] != size:
            raise cut_short(self.path)
        order = "little" if self.word.str[0] == "<" else "big"
        return int.from_bytes(framed[_LENGTH_BYTES:-_LENGTH_BYTES], order, signed=True)  # type: ignore[arg-type]

    def _skip(self) -> tuple[int, int]:
        before = self._stream.read(_LENGTH_BYTES)
        position = self._stream.tell()
        length = self._length.unpack(before)[0] if len(before) == _LENGTH_BYTES else -1
        self._stream.seek(max(length, 0), os.SEEK_CUR)
        if length < 0 or self._stream.read(_LENGTH_BYTES) != before:
            raise cut_short(self.path)
        return position, length
