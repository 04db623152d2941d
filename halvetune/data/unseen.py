"""Categories that no training row has, and for which a model can only guess."""

from collections.abc import Callable, Collection

import pandas as pd

from halvetune.errors import Message, MistakeCollector, listed, quoted
from halvetune.tables import Precedent

_FEWEST_TO_JUDGE = 3  # One or two rows may well be all new.


def count_unseen(
    X: pd.DataFrame,
    precedent: Precedent,
    fix: Callable[[str], str | Message],
    allowed: Collection[str] = (),
) -> list[str]:
    """Gives notes, but refuses a column that is mostly unseen: it is likely spelt otherwise."""
    notes, found = [], MistakeCollector()
    for name, column in X.items():
        known = precedent.columns.get(name := str(name))
        if known is None or not known.categories:
            continue
        unseen = column[column.notna() & ~column.isin(known.categories)].astype(object)
        if unseen.empty:
            continue
        count = f"{len(unseen):,} of {column.count():,} values are in no training row"
        count += f", such as {listed(unseen.unique()[:3].tolist())}"
        spellings = dict(zip(map(_normalized, known.categories), known.categories, strict=True))
        respelt = unseen.map(
            lambda value, spellings=spellings: spellings.get(_normalized(value))
        ).dropna()
        is_new = not known.is_open and len(unseen) >= _FEWEST_TO_JUDGE
        if name not in allowed and 2 * len(unseen if is_new else respelt) > column.count():
            examples = respelt.unique().tolist() or known.categories
            training = f"training has {quoted(str(examples[0]))}"
            problem = f"column {name!r}: {count}; {training}"
            found.add("data", Message(f"{problem}. Write them alike, or ", fix(name)))
        elif not known.is_open or len(respelt):
            notes.append(f"{name!r}: {count}")
    found.raise_if_any()
    return notes


def _normalized(value: object) -> str:
    """Without case, punctuation and leading zeros, in which spellings of one value differ."""
    return "".join(filter(str.isalnum, str(value).casefold())).lstrip("0")
