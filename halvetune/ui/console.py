"""Consoles that never read users' text as markup."""

from typing import TextIO

from rich.console import Console


def console_on(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)
