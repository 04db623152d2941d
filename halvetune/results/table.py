"""`cv_results`: a row for each candidate and rung, with scikit-learn's columns."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halvetune.engine.jobs import Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.results.plain_json import to_json

_TYPED_COLUMNS = {bool: "boolean", int: "Int64", float: "float64", str: "string"}


@dataclass(frozen=True)
class Columns:
    scorers: list[str]
    forms: Callable[[Job], dict[str, Any]]
    has_train_scores: bool = False
    error_score: float = math.nan


def cv_results(ladder: Ladder, winner: Entry | None, columns: Columns) -> pd.DataFrame:
    entries = ladder.begun_entries()
    rows = [ladder.finished(*entry) for entry in entries]
    resources = [ladder.schedule.rungs[entry.rung].n_resources for entry in entries]
    forms = [columns.forms(row[0].job) for row in rows]
    errors = [next((result.error for result in row if result.error), None) for row in rows]
    ranks = _ranks(ladder, winner)
    table = {
        "iter": [entry.rung for entry in entries],
        "n_resources": resources,
        "candidate": [entry.candidate for entry in entries],
        "params": [to_json(each) for each in forms],
        **dict(_param_columns(forms)),
        **dict(_score_columns(rows, ladder.schedule.n_folds, columns)),
        "rank_test_score": [ranks[entry] for entry in entries],
        **dict(_timing_columns(rows, ladder.schedule.n_folds)),
        "n_folds": [len(row) for row in rows],
        "status": [_status(ladder, *each) for each in zip(entries, rows, strict=True)],
        "error": pd.Series(errors, dtype="string"),
        "is_best": [entry == winner for entry in entries],
    }
    return pd.DataFrame(table)


def _status(ladder: Ladder, entry: Entry, row: list[Result]) -> str:
    if any(result.error for result in row):
        return "failed"
    return "ok" if len(row) == len(ladder.entries[entry.rung][entry.candidate]) else "unfinished"


def _ranks(ladder: Ladder, winner: Entry | None) -> dict[Entry, int]:
    """The ladder's ranking; but on each rung, the rows without a score come last, by number."""
    in_order = sorted(
        ladder.ranking(winner),
        key=lambda e: (e != winner, -e.rung, -1 if ladder.is_scored(e) else e.candidate),
    )
    return {entry: rank for rank, entry in enumerate(in_order, start=1)}


def _param_columns(forms: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name in sorted({name for each in forms for name in each}):
        dtype = _dtype([each[name] for each in forms if name in each])
        # Text keeps 1, 1.0 and null apart, and gives Parquet the one type that it needs.
        cell = (lambda form: form) if dtype else _as_text
        values = [cell(each[name]) if name in each else None for each in forms]
        yield f"param_{name}", pd.Series(values, dtype=dtype or "string")


def _dtype(values: list[Any]) -> str | None:
    """One that holds all the values and keeps them apart, if there is one."""
    kinds = set(map(type, values))
    whole = {value for value in values if type(value) is int}
    if any(abs(value) > 2**53 for value in whole):
        return None
    if kinds == {int, float} and whole.isdisjoint(v for v in values if type(v) is float):
        return "float64"
    return _TYPED_COLUMNS.get(kinds.pop()) if len(kinds) == 1 else None


def _as_text(form: Any) -> str:
    is_word = isinstance(form, str) and form[:1].isalpha() and form not in ("null", "true", "false")
    return form if is_word else to_json(form)


def _score_columns(
    rows: list[list[Result]], n_folds: int, columns: Columns
) -> Iterator[tuple[str, Any]]:
    names = [(0, "score")]
    if len(columns.scorers) > 1:
        # Plain "score" is always the first scorer's, whatever a user has called another.
        names += [(n, f"score_{n}" if s == "score" else s) for n, s in enumerate(columns.scorers)]
    sides = {"test": "scores"} | ({"train": "train_scores"} if columns.has_train_scores else {})
    for place, name in names:
        for side, attribute in sides.items():

            def score(result: Result, place: int = place, attribute: str = attribute) -> float:
                return columns.error_score if result.error else getattr(result, attribute)[place]

            by_fold = _by_fold(rows, n_folds, score)
            for fold in range(n_folds):
                yield f"split{fold}_{side}_{name}", by_fold[:, fold].filled(np.nan)
            yield from _mean_and_spread(f"{side}_{name}", by_fold)


def _timing_columns(rows: list[list[Result]], n_folds: int) -> Iterator[tuple[str, Any]]:
    yield from _mean_and_spread("fit_time", _by_fold(rows, n_folds, lambda r: r.fit_seconds))
    yield from _mean_and_spread("score_time", _by_fold(rows, n_folds, lambda r: r.score_seconds))
    if any(result.rounds for row in rows for result in row):
        yield from _mean_and_spread("rounds", _by_fold(rows, n_folds, lambda r: r.rounds or np.nan))


def _by_fold(rows: list[list[Result]], n_folds: int, value: Callable[[Result], float]) -> Any:
    """Masked where a fold was not run."""
    values, is_absent = np.zeros((len(rows), n_folds)), np.ones((len(rows), n_folds), dtype=bool)
    for place, row in enumerate(rows):
        for result in row:
            values[place, result.job.fold], is_absent[place, result.job.fold] = value(result), False
    return np.ma.masked_array(values, is_absent)


def _mean_and_spread(name: str, by_fold: Any) -> Iterator[tuple[str, Any]]:
    with warnings.catch_warnings(action="ignore"):
        mean = by_fold.data.mean(axis=1, where=~by_fold.mask)
        spread = by_fold.data.std(axis=1, where=~by_fold.mask)
    yield f"mean_{name}", mean
    yield f"std_{name}", spread
