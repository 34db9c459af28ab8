"""Users' files as bytes or text. A byte-order mark names the encoding, which is otherwise UTF-8."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import webencodings

from frfupdate.errors import InputError

MAX_WHOLE_FILE_BYTES = 2 * 1024**3
_START_BYTES = 65536
_MAX_SHOWN = 60
_MAX_LINE = 1_000_000
_BLOCK_BYTES = 2 * 1024**2


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """A file opened for reading bytes. Any failure of the system becomes an InputError."""
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None


def read_bytes(path: Path) -> bytes:
    """The whole file, unless it is over the size limit."""
    with opened(path) as stream:
        if path.stat().st_size > MAX_WHOLE_FILE_BYTES:
            raise InputError(f"{path}: is larger than the limit of 2 GiB; split it into several files")
        return stream.read()


def read_start(path: Path) -> bytes:
    """Enough of a file's first bytes to tell its format."""
    with opened(path) as stream:
        return stream.read(_START_BYTES)


def decode(data: bytes) -> str:
    """Bytes as text. What is not valid in the encoding becomes the replacement character."""
    return webencodings.decode(data, "utf-8", errors="replace")[0]


def decode_lines(data: bytes) -> str:
    """The same, with every line ending in a line feed alone."""
    return io.IncrementalNewlineDecoder(None, translate=True).decode(decode(data), final=True)


def read_text(path: Path) -> str:
    """The whole file, as such lines."""
    return decode_lines(read_bytes(path))


def read_blocks(path: Path) -> Iterator[str]:
    """The same text in pieces of whole lines, for files of any size."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    with opened(path) as stream:
        blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
        pieces, _encoding = webencodings.iter_decode(blocks, "utf-8", "replace")
        for piece in pieces:
            text = rest + newlines.decode(piece)
            end = text.rfind("\n") + 1
            rest = text[end:]
            if len(rest) > _MAX_LINE:
                raise InputError(f"{path}: has a line of over a million characters; export it again as text")
            if end:
                yield text[:end]
    rest += newlines.decode("", final=True)
    if rest:
        yield rest


def shown(text: str) -> str:
    """A piece of a file, short and printable enough for a message."""
    text = text.strip()
    if len(text) > _MAX_SHOWN:
        text = text[: _MAX_SHOWN - 3] + "..."
    return repr(text)


def some(names: list[str], most: int = 12) -> str:
    """A list of names for a message, which counts those past the first few."""
    listed = ", ".join(names[:most])
    if len(names) > most:
        listed += f" and {len(names) - most} more"
    return listed
