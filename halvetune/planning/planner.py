"""Makes every check that needs no fit, and gives one plan."""

from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from halvetune.data.copies import with_copies
from halvetune.data.dataset import Dataset
from halvetune.data.folds import is_forward
from halvetune.data.overlap import require_new_rows
from halvetune.data.preprocess import Preprocessing, plan_preprocessing, require_usable
from halvetune.data.targets import positive_label, with_checked_target
from halvetune.errors import MistakeCollector
from halvetune.fitting.candidate_params import is_scalar
from halvetune.fitting.pipelines import last_step
from halvetune.fitting.problem import Problem, Stopping
from halvetune.fitting.scoring import needs_whole_model
from halvetune.methods.base import method_named
from halvetune.planning.abilities import Demands, check_abilities
from halvetune.planning.examples import examples_of
from halvetune.planning.growth import growth_of
from halvetune.planning.plan import Plan
from halvetune.planning.request import Request
from halvetune.planning.rows import (
    in_time_order,
    notes_on_copies,
    set_test_aside,
    splitter_and_folds,
)
from halvetune.planning.scorers import check_classes, suit_scorers
from halvetune.planning.seeding import seed_unseeded


def make_plan(request: Request) -> Plan:
    """Raises `Mistakes`, with all that can be found together."""
    settings, space, scorers = request.settings, request.space, request.scorers
    found, seed = MistakeCollector(), settings.random_state
    seed_unseeded([request.estimator, request.cv], seed)
    examples = request.examples or examples_of(request.estimator, space, seed)
    check_abilities(_demands(request), examples, space.names)

    forward = request.data.time is not None or is_forward(request.cv)
    data = with_copies(with_checked_target(in_time_order(request.data), last_step(examples[0])))
    data, test = set_test_aside(data, request.test, forward=forward, seed=seed)
    with found.check():
        if test is not None and isinstance(request.test, Dataset):
            require_new_rows(data, test)
    with found.check():
        positive = None if request.positive is None else positive_label(data, request.positive)
        suit_scorers(scorers, data, examples, positive)
    with found.check():
        preprocessing = _preprocessing(request, data, examples)
    with found.check():
        splitter, folds = splitter_and_folds(data, request.cv, seed)
        notes = notes_on_copies(data, folds) + check_classes(scorers, data, folds, test)
        method_class = method_named(settings.method)
        method = method_class(settings, space.is_grid, data, splitter, folds, examples[0])
        candidates = method.candidates(space)
        if request.earlier_winner is not None:
            candidates = candidates.with_extra(request.earlier_winner)
        n_planned, schedule = len(candidates), method.schedule(len(candidates))
        candidates = method.for_budget(candidates)
    found.raise_if_any()

    stopping = settings.early_stopping
    problem = Problem(
        data=data,
        test=test,
        folds=folds,
        estimator=request.estimator,
        scorers=scorers,
        preprocessing=preprocessing,
        fit_params=request.fit_params,
        resource=settings.resource,
        stopping=Stopping(stopping.fraction, stopping.rounds, forward) if stopping else None,
        positive=positive,
        seed=seed,
        scores_training_rows=settings.return_train_score,
        least_validation_rows=method.least_validation_rows,
        thin_below=schedule.rungs[-1].n_resources if method.thins else None,
        has_several_rungs=len(schedule.rungs) > 1,
        growth=growth_of(request, examples, needs_whole_model(scorers)),
        preloaded=tuple(each for each in candidates.possible_values() if not is_scalar(each)),
    )
    protected = None if request.earlier_winner is None else n_planned - 1
    return Plan(
        settings, method, candidates, schedule, problem, protected, n_planned, notes, request.origin
    )


def _demands(request: Request) -> Demands:
    return Demands(
        request.settings,
        list(request.fit_params),
        has_weights=request.data.weights is not None,
        has_test_or_time=request.test is not None or request.data.time is not None,
    )


def _preprocessing(request: Request, data: Dataset, examples: list[Any]) -> Preprocessing | None:
    is_bare = not isinstance(request.estimator, Pipeline)
    is_wanted = (
        request.settings.preprocess == "auto" and is_bare and isinstance(data.X, pd.DataFrame)
    )
    planned = plan_preprocessing(data.X, request.estimator, request.padded) if is_wanted else None
    if planned is None:
        require_usable(data.X, examples)
    return planned
