"""Columns that look like groups or time, across which shuffled folds would leak."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from halvetune.commands.init.columns import MOST_NAMED, NEVER_USEFUL, Kinds, words_in
from halvetune.commands.init.draft import Draft, inline
from halvetune.data.preprocess import Kind
from halvetune.spec import DataSpec

_FEWEST_VALUES = 7  # For five folds and a test split.
# If a larger share of its values is distinct, a column identifies rows, and not groups of them.
_MOST_DIFFERENT = 0.9
_BEING = "(subject|patient|participant|person|speaker|student|user|customer|client)"
_THING = "(session|device|account|household)"
_NUMBER = "(id|no|nr|nbr|num|number|key|code)"
# The whole name counts: `patient_age` and `age_group` are features.
_GROUP = re.compile(f"id|{_BEING}|(.* )?{_BEING} ?{_NUMBER}|group ?id|(.* )?{_THING} ?id")
_MAYBE_GROUP = re.compile(f"group|{_THING}( ?{_NUMBER})?|.* id")
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "year", "period"}
_UNITS = {"month", "week", "day", "hour"}
_BIRTH = re.compile(r"birth|\b(born|dob)\b")
_EFFECTS = {
    "groups": "Rows with the same value stay in one fold, as if the model will meet new ones.",
    "time": "Folds and the test rows run forward in time, as if the model will predict later rows.",
}
_OFFERS = {
    "groups": "If the model will meet new values of one of these, keep each in one fold",
    "time": "If the model will predict later rows, shuffled folds flatter it. Then set",
}


class RoleGuess(NamedTuple):
    """A column that may be `data.groups` or `data.time`."""

    role: str
    name: str
    is_likely: bool


def set_groups_or_time(
    draft: Draft, X: pd.DataFrame, kinds: Kinds, data: DataSpec
) -> RoleGuess | None:
    """Set groups or time to the likeliest column, and offer the others in comments.

    A wrong guess loses one feature, while a missed one gives scores that are too good.
    """
    guesses = [each for each in _guesses(X, kinds) if each.role not in data.model_fields_set]
    features = {name for name, kind in kinds.items() if kind not in NEVER_USEFUL}
    is_open = not (data.groups or data.time or data.features or "cv" in draft.keys)
    likely = (each for each in guesses if each.is_likely and features - {each.name})
    # Only one role is set: groups that overlap in time cannot be both kept whole and cut by time.
    chosen = next(likely, None) if is_open else None
    if chosen:
        undo = f"To use it as a feature instead, run init with --set data.{chosen.role}=null"
        draft.put(f"data.{chosen.role}", chosen.name, _EFFECTS[chosen.role], undo)
        if n_gaps := X[chosen.name].isna().sum():
            dropna = [*draft.keys["data"].get("dropna", ()), chosen.name]
            why = f"{inline(chosen.name)} is missing in {n_gaps:,} of the rows."
            draft.put("data.dropna", dropna, why)
    taken = {role for role in _OFFERS if draft.keys["data"].get(role)}
    for role, offer in _OFFERS.items():
        if names := [each.name for each in guesses if each.role == role and each != chosen]:
            instead = "".join(f", in place of {other}" for other in taken - {role})
            settings = (f"{role}: {inline(name)}" for name in names[:MOST_NAMED])
            draft.comments["data", "test"] += [f"{offer}{instead}:", *settings]
    return chosen


def _guesses(X: pd.DataFrame, kinds: Kinds) -> Iterator[RoleGuess]:
    """Groups first, and then the times by which the file is ordered."""
    words = {name: " ".join(words_in(name)) for name in kinds}
    for name, kind in kinds.items():
        is_named, column = bool(_GROUP.fullmatch(words[name])), X[name]
        if (is_named or _MAYBE_GROUP.fullmatch(words[name])) and _has_groups(column, kind):
            is_one_of_many = any(map(str.isdigit, name))  # Such as id_02.
            repeats = column.nunique() <= _MOST_DIFFERENT * column.count()
            is_likely = is_named and repeats and not is_one_of_many and _is_mostly_filled(column)
            yield RoleGuess("groups", name, is_likely)
    times = [name for name, kind in kinds.items() if _is_time(X[name], kind, words[name])]
    ordered = [name for name in times if _is_ordered(X[name])]
    for name in dict.fromkeys(ordered + times):
        # `signup_date` describes a row; only a plain name says when the row itself happened.
        is_stamp = kinds[name] == Kind.DATE and set(words[name].split()) <= _TIME_WORDS | _UNITS
        is_stamp |= "timestamp" in words[name]
        is_likely = (is_stamp or name in ordered) and X[name].nunique() >= _FEWEST_VALUES
        yield RoleGuess("time", name, is_likely)


def _has_groups(column: pd.Series, kind: Kind) -> bool:
    is_coded = kind in (Kind.NUMBER, Kind.CATEGORY, Kind.IDENTIFIER)
    return is_coded and _FEWEST_VALUES <= column.nunique() < column.count()


def _is_time(column: pd.Series, kind: Kind, words: str) -> bool:
    is_numbered = column.dtype.kind in "iuf" and not _TIME_WORDS.isdisjoint(words.split())
    is_varied = kind == Kind.DATE or (is_numbered and kind != Kind.CONSTANT)
    return is_varied and _is_mostly_filled(column) and not _BIRTH.search(words)


def _is_ordered(column: pd.Series) -> bool:
    values = column.dropna()
    return values.is_monotonic_increasing or values.is_monotonic_decreasing


def _is_mostly_filled(column: pd.Series) -> bool:
    return 2 * column.count() >= len(column)
