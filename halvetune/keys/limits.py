"""How large a spec may be: far above real use, yet refused at once."""

from halvetune.errors import HalvetuneError

# Each bounds the time and memory that a wrong file, or a runaway alias, can take.
MAX_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_VALUES = 100_000
MAX_CANDIDATES = 1_000_000


class Allowance:
    """Counts values as they are met, so that aliases and cycles cannot expand without end."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._values = 0
        self._characters = 0

    def spend(self, depth: int, characters: int = 0, values: int = 1) -> None:
        self._values += values
        self._characters += characters
        if depth > MAX_DEPTH:
            raise self._refusal(f"is nested more than {MAX_DEPTH} levels deep; flatten it")
        if self._values > MAX_VALUES:
            raise self._refusal(
                f"holds more than {MAX_VALUES:,} values, aliases expanded; "
                "use a distribution in place of a long list"
            )
        if self._characters > MAX_BYTES:
            raise self._refusal(f"holds more than {MAX_BYTES:,} characters, aliases expanded")

    def _refusal(self, reason: str) -> HalvetuneError:
        return HalvetuneError(f"{self._source}: the spec {reason}")
