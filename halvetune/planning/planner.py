"""Makes every check that needs no fit, and gives one plan."""

from typing import Any

import numpy as np

from halvetune.data.copies import with_copies
from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold, is_forward
from halvetune.data.overlap import require_new_rows
from halvetune.data.targets import positive_label, with_checked_target
from halvetune.errors import MistakeCollector, mistake
from halvetune.fitting.candidate_params import is_scalar
from halvetune.fitting.labels import labelled
from halvetune.fitting.problem import Problem
from halvetune.fitting.scoring import needs_whole_model
from halvetune.methods.base import method_named
from halvetune.models.conditions import LabelView, Stopping
from halvetune.models.pipelines import last_step
from halvetune.models.walking import complete, places_in, seed_unseeded
from halvetune.planning.abilities import Demands, check_abilities
from halvetune.planning.columns import plan_columns
from halvetune.planning.examples import examples_of
from halvetune.planning.growth import growth_of
from halvetune.planning.idle import check_searched_have_effect
from halvetune.planning.labels import check_label_settings, classes_of, predicts_classes
from halvetune.planning.links import check_inner_splits
from halvetune.planning.plan import Plan
from halvetune.planning.request import Request
from halvetune.planning.row_params import with_row_params
from halvetune.planning.rows import (
    in_time_order,
    notes_on_copies,
    set_test_aside,
    splitter_and_folds,
)
from halvetune.planning.scorers import built_in_names, check_classes, suit_scorers


def make_plan(request: Request) -> Plan:
    """Raises `Mistakes`, with all that can be found together."""
    settings, space, scorers = request.settings, request.space, request.scorers
    found, seed = MistakeCollector(), settings.random_state
    seed_unseeded([request.estimator, request.cv], seed)
    examples = request.examples or examples_of(request.estimator, space, seed)
    notes = list(dict.fromkeys(note for each in examples for note in complete(each, space.names)))
    data, fit_params = with_row_params(request, examples[0])
    check_abilities(_demands(request, data, fit_params), examples, space.names)

    model, forward = last_step(examples[0]), data.time is not None or is_forward(request.cv)
    has_classes = predicts_classes(model, data.y, request.positive)
    data = with_copies(with_checked_target(in_time_order(data), model, has_classes=has_classes))
    data, test = set_test_aside(data, request.test, forward=forward, seed=seed)
    classes, kinds = classes_of(data, examples), built_in_names(scorers)
    with found.check():
        check_searched_have_effect(examples, space)
    with found.check():
        if test is not None and isinstance(request.test, Dataset):
            require_new_rows(data, test)
    with found.check():
        given = request.positive
        positive = None if given is None else positive_label(classes.labels, given)
        with found.check():
            notes += check_label_settings(examples, data, classes, positive)
        suit_scorers(scorers, kinds, data, examples, classes.labels, positive)
    with found.check():
        preprocessor, preprocessing = plan_columns(request, data.X, examples)
    with found.check():
        splitter, folds = splitter_and_folds(data, request.cv, seed)
        if classes.n_unlabelled:
            folds, test = _scoring_only_labelled(data, folds, test)
        notes += notes_on_copies(data, folds)
        notes += check_classes(kinds, data, classes.labels, folds, test)
        notes += check_inner_splits(examples, data, folds, settings)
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
        preprocessor=preprocessor,
        preprocessing=preprocessing,
        fit_params=fit_params,
        resource=settings.resource,
        stopping=Stopping(stopping.fraction, stopping.rounds, forward) if stopping else None,
        labels=LabelView.of(classes.labels, positive),
        has_unlabelled_rows=classes.n_unlabelled > 0,
        ranks_queries=any(place.adapter.is_ranker for place in places_in(examples[0])),
        seed=seed,
        scores_training_rows=settings.return_train_score,
        least_validation_rows=method.least_validation_rows,
        thin_below=schedule.rungs[-1].n_resources if method.thins else None,
        has_several_rungs=len(schedule.rungs) > 1,
        rows_are_alike=schedule.shuffled_folds,
        growth=growth_of(request, examples, needs_whole_model(scorers)),
        preloaded=tuple(each for each in candidates.possible_values() if not is_scalar(each)),
        config=request.config,
    )
    protected = None if request.earlier_winner is None else n_planned - 1
    return Plan(
        settings,
        method,
        candidates,
        schedule,
        problem,
        protected,
        n_planned,
        notes,
        request.origin,
        request.choose_winner,
    )


def _demands(request: Request, data: Dataset, fit_params: dict[str, Any]) -> Demands:
    return Demands(
        request.settings,
        {} if request.is_routed else fit_params | data.row_params,  # Routing has checked those.
        has_weights=data.weights is not None,
        has_groups=data.groups is not None,
        has_test_or_time=request.test is not None or data.time is not None,
    )


def _scoring_only_labelled(
    data: Dataset, folds: tuple[Fold, ...], test: Dataset | None
) -> tuple[tuple[Fold, ...], Dataset | None]:
    folds = tuple(Fold(train, labelled(scored, data.y)) for train, scored in folds)
    test = test and test.take(labelled(np.arange(len(test)), test.y))
    if not all(len(fold.validation) for fold in folds):
        raise mistake("cv", "a fold has no labelled row to score; remove cv, or use fewer folds")
    if test is not None and not len(test):
        raise mistake("data.test", "none of its rows has a label; choose other test rows")
    return folds, test
