"""Rows of numbers for the page's script, in few bytes. `unpack` in traces.js reads them."""

import base64
import zlib

import numpy as np

NO_VALUE = -(2**20)
_QUICK_COMPRESSION = 2


def packed(rows: np.ndarray) -> str:
    """The rows, rounded to whole numbers. The differences between neighbours are small, and compress well."""
    whole = np.where(np.isfinite(rows), np.rint(rows), NO_VALUE).astype(np.int32)
    differences = np.diff(whole, prepend=0).astype("<i4")
    return base64.b64encode(zlib.compress(differences.tobytes(), _QUICK_COMPRESSION)).decode()
