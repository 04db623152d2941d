"""Where candidates lie, by their values alone, so it is the same however a space is written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from halvetune.methods.race.promotion import Layout
from halvetune.space.candidates import Candidates
from halvetune.space.dimensions import Array, identity
from halvetune.space.distributions import is_number

_ABSENT = 0.5  # The middle of a scale.
_APART = 0.5**0.5  # Two words are then as far apart as the ends of a scale.
# With more values or sub-spaces than this, each is a candidate rather than a kind of them.
_MOST_KINDS = 12


def layout_of(candidates: Candidates, numbers: Sequence[int]) -> Layout:
    forms = [candidates.forms(each) for each in numbers]
    columns: list[Array] = []
    families = _kinds(tuple(each) for each in forms)
    if len(candidates.space.subspaces) <= _MOST_KINDS:
        families += [rows for rows in _kinds(candidates.homes[list(numbers)]) if len(rows) > 1]
    choices: list[Array] = []
    for name in sorted({name for each in forms for name in each}):
        if any(is_number(each.get(name)) for each in forms):
            columns.append(_ranks([each.get(name) for each in forms]))
        has_word = [name in each and not is_number(each[name]) for each in forms]
        if not any(has_word):
            continue
        words = [identity(f[name]) if has else None for f, has in zip(forms, has_word, strict=True)]
        choices += (kinds := _kinds(words))
        columns += [np.bincount(rows, minlength=len(forms)) * _APART for rows in kinds]
        values = (candidates.params(each).get(name) for each in numbers)
        families += _kinds(type(value) if hasattr(value, "fit") else None for value in values)
    return Layout(np.reshape(columns, (-1, len(forms))).T, families, choices)


def _ranks(values: list[Any]) -> Array:
    """Ranks suit any distribution, on whatever scale."""
    places = [place for place, value in enumerate(values) if is_number(value)]
    levels, ranks = np.unique([float(values[place]) for place in places], return_inverse=True)
    column = np.full(len(values), _ABSENT)
    if len(levels) > 1:
        column[places] = ranks / (len(levels) - 1)
    return column


def _kinds(labels: Iterable[Any]) -> list[Array]:
    rows = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    is_telling = 1 < len(rows) <= _MOST_KINDS
    return [np.array(each) for label, each in rows.items() if is_telling and label is not None]
