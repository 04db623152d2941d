"""What every step of reading one file shares: the request, the notes and the wording of errors."""

import csv
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvetune.errors import Mistakes, as_yaml, listed, mistake


@dataclass
class Reading:
    path: Path
    options: Mapping[str, Any]
    labels: Collection[str]
    text_columns: Collection[str]
    used: Callable[[str], bool]
    # A spreadsheet has rows where a text file has lines.
    line_word: str = "line"
    # The decimal mark that the options or the values show, and the one to assume without it.
    shown_decimal: str | None = None
    usual_decimal: str | None = "."
    _learnt: dict[str, set[object]] = field(default_factory=dict)
    _notes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def decimal(self) -> str | None:
        return self.shown_decimal or self.usual_decimal

    @property
    def keeps_rows_of_gaps(self) -> bool:
        return not self.options.get("skip_blank_lines", True)

    @property
    def skipped_lines(self) -> Collection[int]:
        """The lines that `skiprows` leaves out, counted from 0."""
        skiprows = self.options.get("skiprows") or 0
        return range(skiprows) if isinstance(skiprows, int) else set(skiprows)

    @property
    def has_quoting(self) -> bool:
        return self.options.get("quoting") != csv.QUOTE_NONE

    def skipping(self, lines: Iterable[int]) -> str:
        """The setting that skips these lines as well as those that are skipped already."""
        return setting(skiprows=sorted({*self.skipped_lines, *(line - 1 for line in lines)}))

    def learn(self, key: str, value: object, column: str) -> None:
        """Remember a setting that a column has shown, for later files too short to show it."""
        if self.used(column):
            self._learnt.setdefault(key, set()).add(value)

    def learnt(self) -> dict[str, Any]:
        """The settings on which all columns agree."""
        return {key: next(iter(seen)) for key, seen in self._learnt.items() if len(seen) == 1}

    def note(self, message: str, column: str | None = None) -> None:
        """Announce something; columns that share a message share one note."""
        if column is None:
            self._notes.setdefault(message, [])
        elif self.used(column):
            self._notes.setdefault(message, []).append(column)

    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{listed(columns)}: {message}" if columns else message
            for message, columns in self._notes.items()
        )

    def unreadable(self, problem: str) -> Mistakes:
        """A fault that no setting can mend."""
        return mistake("data.path", f"{self.path}: {problem}")

    def doubt(self, problem: str, line: int | None = None) -> Mistakes:
        """A fault that a setting settles; `problem` ends with that setting."""
        place = f", {self.line_word} {line}" if line else ""
        return mistake("data.read", f"{self.path}{place}: {problem}")

    def column_option(self, key: str, column: str) -> Any:
        """An option that is given either for all columns or by column name."""
        value = self.options.get(key)
        if isinstance(value, Mapping):
            return {str(name): each for name, each in value.items()}.get(column)
        return value


def setting(**options: object) -> str:
    """The spec's line for these options."""
    pairs = (f"{key}: {as_yaml(value)}" for key, value in options.items())
    return f"`data.read: {{{', '.join(pairs)}}}`"
