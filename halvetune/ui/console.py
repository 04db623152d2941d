"""Consoles that never read users' text as markup."""

from typing import Any, TextIO

from rich.console import Console


def console_on(stream: TextIO, **options: Any) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False, **options)
