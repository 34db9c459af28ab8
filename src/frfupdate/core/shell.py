"""Command lines for the system's shell: sh, or cmd.exe on Windows."""

import re
import shlex
import sys
from pathlib import Path

_PLAIN_ON_WINDOWS = re.compile(r"[\w+\-./:\\]+")


def command_line(*words: str | Path) -> str:
    """The words, quoted where they need it. On Windows none may hold a double quote, as no path does."""
    texts = map(str, words)
    return " ".join(map(_quoted_for_windows, texts)) if sys.platform == "win32" else shlex.join(texts)


def _quoted_for_windows(word: str) -> str:
    """Between double quotes, cmd.exe takes & | < > ^ ( ) , ; = and spaces as text."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # A program would take a backslash before the closing quote as its escape, unless it is doubled.
    trailing = len(word) - len(word.rstrip("\\"))
    return '"' + word + "\\" * trailing + '"'
