"""Which columns to leave out, and which may be groups or time."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from halvetune.data.preprocess import Kind
from halvetune.spec import DataSpec
from halvetune.starter.draft import inline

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
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "year", "period"}
_GROUP_WORDS = {"id", "group", "subject", "patient", "user", "customer", "session", "device"}
_FEWEST_GROUPS = 7  # For five folds and a test split.
_MOST_NAMED = 4


def of_kind(kinds: Kinds, *wanted: Kind) -> list[str]:
    return [name for name, kind in kinds.items() if kind in wanted]


def reasons_to_drop(kinds: Kinds, reasons: Mapping[Kind, str]) -> Iterator[str]:
    for kind, reason in reasons.items():
        if names := of_kind(kinds, kind):
            more = ", ..." * (len(names) > _MOST_NAMED)
            yield f"Columns that {reason}: {', '.join(map(inline, names[:_MOST_NAMED]))}{more}"


def role_hints(X: pd.DataFrame, kinds: Kinds, data: DataSpec) -> Iterator[str]:
    """Only the user knows whether the model will meet later times or new groups."""
    numbered = [name for name in of_kind(kinds, Kind.NUMBER) if _words(name) & _TIME_WORDS]
    times = [name for name in of_kind(kinds, Kind.DATE) + numbered if not X[name].hasnans]
    if times and data.time is None:
        yield "If the model will predict later rows, shuffled folds flatter it. Then set:"
        yield from (f"time: {inline(name)}" for name in times[:_MOST_NAMED])
    groups = [
        name
        for name in of_kind(kinds, Kind.NUMBER, Kind.CATEGORY)
        if _words(name) & _GROUP_WORDS and _FEWEST_GROUPS <= X[name].nunique() < 0.9 * len(X)
    ]
    if groups and data.groups is None:
        yield "Rows share these values. If the model will meet new ones, keep each in one fold:"
        yield from (f"groups: {inline(name)}" for name in groups[:_MOST_NAMED])


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
