"""What every step of reading one file shares: the request, the notes and the wording of errors."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvetune.errors import Fix, Message, Mistakes, listed, mistake
from halvetune.tables.precedent import Precedent


@dataclass
class Reading:
    path: Path
    options: Mapping[str, Any]
    labels: Collection[str]
    quantities: Collection[str]
    used: Callable[[str], bool]
    precedent: Precedent | None
    keeps_every_row: bool
    # A spreadsheet has rows where a text file has lines.
    line_word: str = "line"
    # What the file shows: settings such as `sep` and `decimal`, and how each column is written.
    shown: dict[str, Any] = field(default_factory=dict)
    replaced_names: list[str] | None = None
    units: dict[str, str] = field(default_factory=dict)
    gaps_among_numbers: set[str] = field(default_factory=set)
    padded: set[str] = field(default_factory=set)
    _notes: dict[Message, list[str]] = field(default_factory=dict)

    def hint(self, key: str) -> Any:
        """The setting with which the training file was read."""
        return (self.precedent.shown | self.precedent.options).get(key) if self.precedent else None

    @property
    def is_saved_alike(self) -> bool:
        """Whether it has the training file's separator; if not, its locale may differ as well."""
        separators = {self.shown.get("sep"), self.hint("sep")} - {None}
        return len(separators) < 2

    @property
    def skipped_lines(self) -> Collection[int]:
        return lines_in(self.options.get("skiprows"))

    def skipping(self, lines: Iterable[int]) -> Fix:
        """The setting that skips these lines as well as those that are skipped already."""
        skipped = self.skipped_lines or lines_in(self.hint("skiprows"))
        return setting(skiprows=sorted(line - 1 for line in {*skipped, *lines}))

    def note(self, message: str | Message, column: str | None = None) -> None:
        """Announce something; columns that share a message share one note."""
        if column is None:
            self._notes.setdefault(Message(message), [])
        elif self.used(column):
            self._notes.setdefault(Message(message), []).append(column)

    def notes(self) -> tuple[Message, ...]:
        return tuple(
            Message(f"{listed(columns)}: ", message) if columns else message
            for message, columns in self._notes.items()
        )

    def unreadable(self, problem: str) -> Mistakes:
        """A fault that no setting can mend."""
        return mistake("data.path", f"{self.path}: {problem}")

    def doubt(self, *problem: str | Fix | Message, line: int | None = None) -> Mistakes:
        """A fault that a setting may settle; `problem` is the parts of a `Message`."""
        place = f", {self.line_word} {line}" if line else ""
        return mistake("data.read", Message(f"{self.path}{place}: ", *problem))

    def column_option(self, key: str, column: str) -> Any:
        """An option that is given either for all columns or by column name."""
        value = self.options.get(key)
        if isinstance(value, Mapping):
            return {str(name): each for name, each in value.items()}.get(column)
        return value


def lines_in(skiprows: int | list[int] | None) -> Collection[int]:
    """`skiprows` counts lines from 0, and all else here from 1."""
    if isinstance(skiprows, list):
        return {index + 1 for index in skiprows}
    return range(1, (skiprows or 0) + 1)


def setting(**options: object) -> Fix:
    """The fix that sets these keys of `data.read`."""
    return Fix("data.read", options)
