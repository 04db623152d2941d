"""The arguments of `SearchCV` and of its `fit`, as a request. Nothing in them is changed."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config

from halvetune.data.dataset import Dataset
from halvetune.digests import import_path_of
from halvetune.errors import MistakeCollector, mistake
from halvetune.fitting.scoring import own_score
from halvetune.keys.scalars import write_yaml
from halvetune.live import routing
from halvetune.live.inputs import dataset_of, splitter_of
from halvetune.live.scorers import is_several, scorers_of
from halvetune.live.settings import Arguments
from halvetune.live.space import space_of
from halvetune.methods.settings import Settings
from halvetune.models.adapter import Adapter
from halvetune.models.walking import places_in, seed_unseeded
from halvetune.planning.examples import examples_of, unfitted_copy
from halvetune.planning.request import NAMED_ROLES, Origin, Request
from halvetune.planning.row_params import for_each_row
from halvetune.planning.scorers import built_in_names
from halvetune.tables.values.profiles import precedent_of

_NOT_A_SPEC = "# The settings of a halvetune.SearchCV. Its objects and data were in memory.\n"


def request_of(
    search: Any, arguments: Arguments, settings: Settings, X: Any, y: Any, params: dict[str, Any]
) -> Request:
    found = MistakeCollector()
    with found.check():
        estimator = _estimator(arguments["estimator"])
        space = space_of(arguments, estimator, settings)
    with found.check():
        scorers = scorers_of(arguments["scoring"], arguments["refit"])
    with found.check():
        params = _all_params(arguments["fit_params"], params)
    found.raise_if_any()
    routed = routing.for_fit(search, scorers, params)
    data = dataset_of(X, y, routed.splitter.pop("groups", None))
    data, scorers = _with_score_params(data, scorers, routed.scorers)
    seed_unseeded(estimator, settings.random_state)
    examples = examples_of(estimator, space, settings.random_state)
    adapters = [place.adapter for each in examples for place in places_in(each)]
    is_column = np.shape(data.y)[1:] == (1,)  # The estimator may have a word to say on that.
    keeps_y = is_column or _has_own_code(adapters, scorers)  # Else our own form is quicker.
    return Request(
        estimator=estimator,
        space=space,
        data=data if keeps_y else data.with_y(data.y),
        scorers=scorers,
        settings=settings,
        cv=splitter_of(arguments["cv"], data, routed.splitter),
        fit_params=routed.estimator,
        positive=arguments["positive"],
        examples=examples,
        choose_winner=arguments["refit"] if callable(arguments["refit"]) else None,
        config=get_config(),
        origin=_origin(arguments, settings, data, {type(each.model) for each in adapters}),
    )


def _estimator(given: Any) -> Any:
    if isinstance(given, type):
        raise mistake("estimator", f"it is a class; pass an instance, as {given.__name__}()")
    if not (hasattr(given, "fit") and hasattr(given, "get_params")):
        raise mistake("estimator", f"got {given!r:.60}; use an object with fit and get_params")
    return unfitted_copy(given, "estimator")


def _all_params(fixed: Any, params: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(fixed, dict | None):
        raise mistake("fit_params", f"got {fixed!r:.60}; use a dict, or pass them to fit")
    params = {name: value for name, value in params.items() if value is not None}
    if twice := sorted(params.keys() & (fixed or {}).keys()):
        raise mistake(("fit_params", twice[0]), "fit is given it too; keep one of them")
    return (fixed or {}) | params


def _with_score_params(
    data: Dataset, scorers: dict[str, Any], routed: dict[str, dict[str, Any]]
) -> tuple[Dataset, dict[str, Any]]:
    by_row, scorers = {}, dict(scorers)
    for name, params in routed.items():
        for argument, value in params.items():
            if (values := for_each_row(value, data)) is not None:
                by_row[name, argument] = values
            elif argument == "sample_weight":
                raise mistake(argument, f"give a weight for each of the {len(data):,} rows")
            else:
                scorers[name] = partial(scorers[name], **{argument: value})
    return replace(data, score_params=by_row), scorers


def _has_own_code(adapters: list[Adapter], scorers: dict[str, Any]) -> bool:
    n_known = len(built_in_names(scorers)) + sum(each is own_score for each in scorers.values())
    return n_known < len(scorers) or not all(each.is_exact for each in adapters)


def _origin(arguments: Arguments, settings: Settings, data: Dataset, classes: set[type]) -> Origin:
    has_names = isinstance(data.X, pd.DataFrame | pd.Series) and arguments["out"] is not None
    columns = pd.DataFrame(data.X).items() if has_names else ()
    roles = {
        "target": None if data.y is None else getattr(data.given_y, "name", None) or "y",
        "groups": None if data.groups is None else "groups",
        "positive": arguments["positive"],
    }
    return Origin(
        source="memory",
        roles=dict.fromkeys(NAMED_ROLES) | roles,
        precedent=precedent_of({str(name): each for name, each in columns}, {}, None),
        names_scorers=is_several(arguments["scoring"]),
        import_paths=set(filter(None, map(import_path_of, classes))),
        spec_text=lambda: _NOT_A_SPEC + write_yaml(settings.model_dump(exclude_defaults=True)),
    )
