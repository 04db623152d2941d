"""Which columns to leave out."""

import re
from collections.abc import Iterator, Mapping

from halvetune.commands.init.draft import inline
from halvetune.data.preprocess import Kind

Kinds = Mapping[str, Kind]

NEVER_USEFUL = {
    Kind.IDENTIFIER: "look like identifiers",
    Kind.CONSTANT: "hold one value",
    Kind.EMPTY: "are empty",
    Kind.OTHER: "hold neither numbers nor text",
}
UNFIT_FOR_TREES = {Kind.TEXT: "are free text, which --model linear would use"}
UNFIT_FOR_PIPELINES = dict.fromkeys(
    (Kind.DATE, Kind.DURATION), "hold times, which the tree models would use"
)
MOST_NAMED = 4  # In one comment of the spec, which should stay short for a wide table too.


def of_kind(kinds: Kinds, *wanted: Kind) -> list[str]:
    return [name for name, kind in kinds.items() if kind in wanted]


def reasons_to_drop(kinds: Kinds, reasons: Mapping[Kind, str]) -> Iterator[str]:
    for kind, reason in reasons.items():
        if names := of_kind(kinds, kind):
            more = ", ..." if len(names) > MOST_NAMED else ""
            yield f"Columns that {reason}: {', '.join(map(inline, names[:MOST_NAMED]))}{more}"


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
