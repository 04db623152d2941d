"""Makes every check that needs no fit, and gives one plan."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from halvetune.data.copies import with_copies
from halvetune.data.dataset import Dataset
from halvetune.data.folds import (
    Fold,
    cut_folds,
    cut_folds_around_copies,
    default_splitter,
    is_forward,
    parts_copies,
)
from halvetune.data.overlap import require_new_rows
from halvetune.data.preprocess import Preprocessing, plan_preprocessing, require_usable
from halvetune.data.targets import positive_label, require_rows_of_each_class, with_checked_target
from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import DUMMY, UNTUNED
from halvetune.engine.policy import Field
from halvetune.engine.schedule import Schedule
from halvetune.engine.search import Search
from halvetune.errors import HalvetuneError, MistakeCollector, Mistakes, mistake
from halvetune.fitting.pipelines import last_step
from halvetune.fitting.problem import Problem, Stopping
from halvetune.fitting.scoring import needs_whole_model
from halvetune.methods.base import Method, method_named
from halvetune.planning.abilities import check_abilities
from halvetune.planning.placement import growth_of, placement_for
from halvetune.planning.scorers import build_scorers, check_classes, suit_scorers
from halvetune.space.candidates import Candidates
from halvetune.space.samplers import draw
from halvetune.space.space import Space
from halvetune.spec import LoadedSpec, Spec
from halvetune.spec.building.inputs import Inputs
from halvetune.spec.building.objects import build, seed_unseeded
from halvetune.spec.building.spec_space import spec_space

_N_EXAMPLES = 16


@dataclass(frozen=True)
class Plan:
    loaded: LoadedSpec
    inputs: Inputs
    method: Method
    candidates: Candidates
    schedule: Schedule
    problem: Problem
    protected: int | None  # The candidate that an earlier run's winner became.
    n_planned: int  # The candidates that take part without a time budget; the rest follow them.

    @property
    def spec(self) -> Spec:
        return self.loaded.spec

    @property
    def n_in_field(self) -> int:
        return len(self.candidates) if self.schedule.open_ended else self.n_planned

    def including(self, candidate: int) -> "Plan":
        candidates = self.method.including(self.candidates, candidate)
        problem = replace(self.problem, candidates=candidates)
        return replace(self, candidates=candidates, problem=problem)

    def new_search(self, earlier: Earlier | None = None) -> Search:
        has_dummy = is_classifier(self.problem.estimator) or is_regressor(self.problem.estimator)
        baselines = (UNTUNED, DUMMY)[: 1 + has_dummy] if self.spec.baseline else ()
        guide = self.method.guide(self.candidates)
        field = Field(range(self.n_in_field), self.protected, baselines, guide)
        placement = placement_for(self.problem, self.schedule)
        twins = self.candidates.twins()
        search = Search(self.schedule, self.method.policy, field, twins, placement, earlier)
        # A guess that failed would end the run, and only with several workers.
        search.may_guess = self.spec.error_score != "raise"
        return search


def make_plan(loaded: LoadedSpec, earlier_winner: dict[str, Any] | None = None) -> Plan:
    """Call it, and use the plan, within `importable(loaded.folder)`."""
    with loaded.locating():
        return _plan(loaded, loaded.spec, earlier_winner)


def _plan(loaded: LoadedSpec, spec: Spec, earlier_winner: dict[str, Any] | None) -> Plan:
    found, inputs = MistakeCollector(), Inputs(spec.data, loaded.folder, spec.random_state)
    with found.check():
        estimator = build(spec.estimator, ("estimator",), "estimator")
        seed_unseeded(estimator, spec.random_state)
        space = spec_space(spec, estimator)
        examples = _examples(space)
        inputs.has_classes = get_tags(examples[0]).estimator_type not in ("regressor", None)
        check_abilities(spec, examples, space.names)
    with found.check():
        scorers = build_scorers(spec.scoring)
    with found.check():
        splitter = None if isinstance(spec.cv, int | None) else build(spec.cv, ("cv",), "splitter")
        seed_unseeded(splitter, spec.random_state)
    with found.check():
        fit_params = build(spec.fit_params, ("fit_params",))
    with found.check():
        data = inputs.load()
    found.raise_if_any()

    forward = data.time is not None or is_forward(splitter)
    data = with_copies(with_checked_target(data, last_step(examples[0])))
    data, test = inputs.split(data, forward=forward)
    with found.check():
        if test is not None and isinstance(spec.data.test, str):
            require_new_rows(data, test)
    with found.check():
        positive = None if spec.data.positive is None else positive_label(data, spec.data.positive)
        suit_scorers(scorers, data, examples, positive)
    with found.check():
        preprocessing = _preprocessing(inputs, spec, data, estimator)
        if preprocessing is None:
            require_usable(data.X, examples)
    with found.check():
        splitter, folds = _folds(spec, data, splitter)
        inputs.notes += _notes_on_copies(data, folds) + check_classes(scorers, data, folds, test)
        method = method_named(spec.method)(
            spec, spec.param_grid is not None, data, splitter, folds, examples[0]
        )
        candidates = method.candidates(space)
        if earlier_winner is not None:
            candidates = _with_earlier_winner(candidates, earlier_winner, spec.resource)
        n_planned, schedule = len(candidates), method.schedule(len(candidates))
        candidates = method.for_budget(candidates)
    found.raise_if_any()

    stopping = spec.early_stopping
    problem = Problem(
        data=data,
        test=test,
        folds=folds,
        estimator=estimator,
        candidates=candidates,
        scorers=scorers,
        preprocessing=preprocessing,
        fit_params=fit_params,
        resource=spec.resource,
        stopping=Stopping(stopping.fraction, stopping.rounds, forward) if stopping else None,
        positive=positive,
        seed=spec.random_state,
        scores_training_rows=spec.return_train_score,
        least_validation_rows=method.least_validation_rows,
        thin_below=schedule.rungs[-1].n_resources if method.thins else None,
        has_several_rungs=len(schedule.rungs) > 1,
        growth=growth_of(spec, space, examples, needs_whole_model(scorers)),
    )
    protected = None if earlier_winner is None else n_planned - 1
    return Plan(loaded, inputs, method, candidates, schedule, problem, protected, n_planned)


def _examples(space: Space) -> list[Any]:
    """A few candidates' estimators: the search may swap steps, or switch methods on and off."""
    drawn = draw(space, "sobol", _N_EXAMPLES, space.seed)
    try:
        copies = [deepcopy(space.estimator) for _ in range(len(drawn))]
    except TypeError as error:
        fix = "create locks, files and connections in fit"
        raise mistake("estimator", f"it cannot be copied: {error}; {fix}") from error
    return [copy.set_params(**drawn.params(n)) for n, copy in enumerate(copies)]


def _with_earlier_winner(
    candidates: Candidates, forms: dict[str, Any], resource: str
) -> Candidates:
    try:
        return candidates.with_extra(
            {name: form for name, form in forms.items() if name != resource}
        )
    except Mistakes as error:
        cause = "; ".join(each.message for each in error.mistakes)
        raise HalvetuneError(
            f"--from: that run's winner does not fit this spec: {cause}"
        ) from error


def _preprocessing(
    inputs: Inputs, spec: Spec, data: Dataset, estimator: Any
) -> Preprocessing | None:
    is_bare = not isinstance(estimator, Pipeline)
    wanted = spec.preprocess == "auto" and is_bare and isinstance(data.X, pd.DataFrame)
    return plan_preprocessing(data.X, estimator, inputs.padded) if wanted else None


def _folds(spec: Spec, data: Dataset, splitter: Any) -> tuple[Any, tuple[Fold, ...]]:
    if splitter is not None:
        return splitter, cut_folds(data, splitter)
    n_folds = spec.cv if isinstance(spec.cv, int) else None
    splitter = default_splitter(data, n_folds, spec.random_state)
    if data.strata is not None and not is_forward(splitter):
        require_rows_of_each_class(data, splitter.n_splits)
    return splitter, cut_folds_around_copies(data, splitter)


def _notes_on_copies(data: Dataset, folds: tuple[Fold, ...]) -> list[str]:
    if data.copies is None:
        return []
    n_copies = len(data) - len(data.distinct_rows())
    found = f"{n_copies:,} of {len(data):,} rows are copies of others, as after oversampling"
    if parts_copies(data, folds):
        return [f"{found}; cv parts them, which rewards memorizing: remove it, or give a number"]
    return [f"{found}; each stays on the same side of every split as its original"]
