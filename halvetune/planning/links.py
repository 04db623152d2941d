"""Checks that no fit inside a model parts the rows that groups or time link."""

from dataclasses import replace
from typing import Any

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold
from halvetune.errors import MistakeCollector, Mistakes, mistake
from halvetune.fitting.inner_folds import inner_folds
from halvetune.methods.settings import Settings
from halvetune.models.adapter import Adapter
from halvetune.models.ensembles import Booster
from halvetune.models.walking import Place, places_in


def check_inner_splits(
    examples: list[Any], data: Dataset, folds: tuple[Fold, ...], settings: Settings
) -> list[str]:
    """Gives a note for each estimator whose splits cannot be known."""
    if data.groups is None and data.time is None:
        return []
    role = "data.groups" if data.time is None else "data.time"
    smallest = replace(data.keys(), y=data.y).take(min((fold.train for fold in folds), key=len))
    found, tried, notes = MistakeCollector(), set(), []
    for place in (each for example in examples for each in places_in(example)):
        adapter = place.adapter
        if type(adapter) is Adapter and _may_cut_folds(adapter):
            fix = f"give it a splitter, which can be made to respect {role}"
            notes.append(f"if {adapter.name} cuts folds by its cv, {fix}")
        with found.check():
            _check_holdout(place, len(data), role, settings)
            _check_reach(place, role, forward=data.time is not None)
            key = (adapter.name, repr(adapter.get("cv")))
            if adapter.has_inner_folds and key not in tried:
                tried.add(key)
                _try_folds(adapter, smallest, settings.random_state)
    found.raise_if_any()
    return list(dict.fromkeys(notes))


def _may_cut_folds(unknown: Adapter) -> bool:
    return "cv" in unknown.settings() and not unknown.reads_links


def _check_holdout(place: Place, n_rows: int, role: str, settings: Settings) -> None:
    adapter = place.adapter
    is_given_rows = adapter.has_own_fit and place.knows_rows
    is_given_rows |= isinstance(adapter, Booster) and settings.early_stopping is not None
    if not is_given_rows and (setting := adapter.random_holdout(n_rows)):
        problem = f"with {setting}, {adapter.name} validates on rows drawn without regard to {role}"
        raise mistake("estimator", f"{problem}; {adapter.instead_of_holdout}")


def _check_reach(place: Place, role: str, *, forward: bool) -> None:
    adapter = place.adapter
    problem = adapter.against_our_folds(forward=forward)
    if adapter.has_inner_folds and adapter.scores_inner_folds and not place.knows_rows:
        problem = "its rows are chosen by a wrapper or resampler; move it outside that"
    if problem:
        raise mistake(
            "estimator", f"the inner folds of {adapter.name} cannot respect {role}: {problem}"
        )


def _try_folds(adapter: Adapter, train: Dataset, seed: int) -> None:
    try:
        inner_folds(adapter, train, seed)
    except Mistakes as error:
        causes = "; ".join(each.message for each in error.mistakes)
        raise mistake("estimator", f"in the cv of {adapter.name}, {causes}") from error
