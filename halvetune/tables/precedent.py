"""What the training table was like, so that a test file or new rows are read to mean the same."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

Holds = Literal["numbers", "text", "dates", "other"]

# A later file may be saved in another way, so the training file's values for these options are
# used only where the later file does not show its own.
_HINTS = ("sep", "encoding", "dayfirst", "skiprows")
_MARKS, _USUAL_MARKS = ("decimal", "thousands"), (".", ",", " ", "'")


class Profile(NamedTuple):
    """One column of the training table. None stands for what is not known."""

    holds: Holds
    dtype: str | None = None  # A type that text does not give: a category, a time or a duration.
    unit: str | None = None  # Such as "%", "kg", or "" for none; for dates, their kind of zone.
    span: tuple[float, float] | None = None  # The sizes of the numbers but 0, or the years.
    categories: list[Any] | None = None
    is_open: bool = False  # So many values occur once that new ones are to be expected.


@dataclass(frozen=True)
class Precedent:
    options: dict[str, Any]  # The spec's `data.read`.
    shown: dict[str, Any] = field(default_factory=dict)  # Settings that the file itself showed.
    replaced_names: list[str] | None = None  # The header that `names` stood in for.
    columns: dict[str, Profile] = field(default_factory=dict)

    @property
    def binding_options(self) -> dict[str, Any]:
        """The options that hold for a later file whatever it shows."""
        return {
            key: value
            for key, value in self.options.items()
            if (key not in _HINTS and not (key in _MARKS and value in _USUAL_MARKS))
            or (key == "encoding" and "16" in str(value))  # UTF-16 can pass for UTF-8.
        }

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"columns": {n: each._asdict() for n, each in self.columns.items()}}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        columns = {name: Profile(**each) for name, each in saved["columns"].items()}
        return cls(saved["options"], saved["shown"], saved["replaced_names"], columns)
