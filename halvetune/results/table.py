"""`cv_results`: a row for each candidate and rung, with scikit-learn's columns."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halvetune.engine.jobs import Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.results.plain_json import to_json

_TYPED_COLUMNS = {bool: "boolean", int: "Int64", float: "float64", str: "string"}
_NUMPY_TYPES = {"boolean": bool, "Int64": np.int64, "float64": float}


@dataclass(frozen=True)
class Columns:
    scorers: list[str]
    forms: Callable[[Job], dict[str, Any]]
    has_train_scores: bool = False
    error_score: float = math.nan
    names_scorers: bool = False  # Even if there is only one.


def cv_results(ladder: Ladder, winner: Entry | None, columns: Columns) -> pd.DataFrame:
    entries = ladder.begun_entries()
    forms = [columns.forms(ladder.jobs(*entry, [0])[0]) for entry in entries]
    params = {"params": [to_json(each) for each in forms], **dict(_param_columns(forms))}
    table = _table(ladder, winner, columns, entries, params)
    return pd.DataFrame(table | {"error": pd.Series(table["error"], dtype="string")})


def live_results(
    ladder: Ladder,
    winner: Entry | None,
    columns: Columns,
    given: Callable[[Job], dict[str, Any]],
    entries: list[Entry],
) -> dict[str, Any]:
    """As scikit-learn's `cv_results_`: arrays, with the user's own objects."""
    rungs = ladder.schedule.rungs
    params = [given(Job(each.candidate, rungs[each.rung].n_resources, 0)) for each in entries]
    return _table(ladder, winner, columns, entries, {"params": params, **dict(_masked(params))})


def _table(
    ladder: Ladder,
    winner: Entry | None,
    columns: Columns,
    entries: list[Entry],
    params: dict[str, Any],
) -> dict[str, Any]:
    rows = [ladder.finished(*entry) for entry in entries]
    errors = [next((result.error for result in row if result.error), None) for row in rows]
    ranks, names = _ranks(ladder, winner), score_names(ladder, columns)
    table = {
        "iter": _whole(entry.rung for entry in entries),
        "n_resources": _whole(row[0].job.resource for row in rows),
        "candidate": _whole(entry.candidate for entry in entries),
        **params,
        **dict(_score_columns(rows, ladder.schedule.n_folds, columns, names)),
        "rank_test_score": np.array([ranks[entry] for entry in entries], np.int32),
        **dict(_timing_columns(rows, ladder.schedule.n_folds)),
        "n_folds": _whole(map(len, rows)),
        "status": np.array([_status(ladder, *e) for e in zip(entries, rows, strict=True)], object),
        "error": np.array(errors, object),
        "is_best": np.array([entry == winner for entry in entries], bool),
    }
    return table | dict(_further_ranks(table, list(names.values())))


def score_names(ladder: Ladder, columns: Columns) -> dict[str, str]:
    """For each score that has columns of its own, what their names end in."""
    given = dict.fromkeys(name for result in ladder.results.values() for name in result.names)
    names = given or (columns.scorers if columns.names_scorers or columns.scorers[1:] else ())
    # Plain "score" is always the first scorer's, whatever a user has called another.
    return {name: f"score_{n}" if name == "score" else name for n, name in enumerate(names)}


def _whole(numbers: Iterable[int]) -> Any:
    return np.fromiter(numbers, np.int64)


def _further_ranks(table: dict[str, Any], names: list[str]) -> Iterator[tuple[str, Any]]:
    for place, name in enumerate(names):
        keys = (-table[f"mean_test_{name}"], -table["n_folds"], table["status"] != "ok")
        ranks = np.argsort(np.lexsort((*keys, -table["iter"]))).astype(np.int32) + 1
        yield f"rank_test_{name}", ranks if place else table["rank_test_score"]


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


def _masked(params: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name in sorted({name for each in params for name in each}):
        values = {row: each[name] for row, each in enumerate(params) if name in each}
        plain = [each.item() if isinstance(each, np.generic) else each for each in values.values()]
        cells = np.zeros(len(params), _NUMPY_TYPES.get(_dtype(plain) or "", object))
        for row, value in values.items():
            cells[row] = value
        yield f"param_{name}", np.ma.masked_array(cells, [name not in each for each in params])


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
    rows: list[list[Result]], n_folds: int, columns: Columns, names: dict[str, str]
) -> Iterator[tuple[str, Any]]:
    sides = {"test": "scores"} | ({"train": "train_scores"} if columns.has_train_scores else {})
    for scorer, name in [(None, "score"), *names.items()]:
        for side, attribute in sides.items():

            def score(result: Result, scorer: Any = scorer, attribute: str = attribute) -> float:
                if result.error:
                    return columns.error_score
                scores = getattr(result, attribute)
                by_name = dict(zip(result.names or columns.scorers, scores, strict=True))
                return float(by_name.get(scorer, math.nan) if scorer else scores[0])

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
