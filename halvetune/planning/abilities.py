"""Checks that an estimator can do what a search asks of it."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from halvetune.errors import MistakeCollector, did_you_mean, mistake
from halvetune.fitting.ensembles import LIGHTGBM, family_of, lightgbm_settings, only_adds_trees
from halvetune.fitting.pipelines import is_plain_pipeline, is_skipped, last_step, last_step_prefix
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.methods.settings import Settings
from halvetune.models.parameters import Parameter
from halvetune.planning.scorers import takes_weights

# What `fit` alone reads, so that a search by epochs would silently tune nothing.
_UNUSED_BY_PARTIAL_FIT = ("max_iter", "tol", "n_iter_no_change", "validation_fraction")
_SET_BY_EARLY_STOPPING = ("callbacks", "eval_set", "eval_X", "eval_y", "X_val", "y_val")


@dataclass(frozen=True)
class Demands:
    """Known before any rows are read, so that mistakes here and in the data are told together."""

    settings: Settings
    fit_params: list[str]
    has_weights: bool
    has_test_or_time: bool


def check_abilities(demands: Demands, examples: list[Any], searched: list[str]) -> None:
    found = MistakeCollector()
    for estimator in examples:
        for check in (_tags, _weights, _resource, _early_stopping, _fit_params):
            with found.check():
                check(demands, estimator)
    if demands.settings.resource == EPOCHS:
        prefix = last_step_prefix(examples[0])
        for name in {prefix + leaf for leaf in _UNUSED_BY_PARTIAL_FIT}.intersection(searched):
            found.add("resource", f"partial_fit ignores {name}; remove it from the search")
    found.raise_if_any()


def _tags(demands: Demands, estimator: Any) -> None:
    try:
        is_pairwise = get_tags(estimator).input_tags.pairwise
    except AttributeError as error:
        fix = "let its class inherit from sklearn.base.BaseEstimator"
        raise mistake("estimator", f"{_name(estimator)} has no tags; {fix}") from error
    if is_pairwise and demands.has_test_or_time:
        raise mistake("data", "a precomputed kernel takes neither test nor time; remove them")


def _weights(demands: Demands, estimator: Any) -> None:
    if not demands.has_weights:
        return
    model = last_step(estimator)
    if isinstance(model, Pipeline) or not takes_weights(_trainer(demands, model)):
        raise mistake("data.weights", f"{_name(model)} cannot weigh rows; remove the weights")
    if any(hasattr(step, "fit_resample") for _, step in getattr(estimator, "steps", ())):
        raise mistake("data.weights", "resampled rows have no weights; keep one of the two")


def _resource(demands: Demands, estimator: Any) -> None:
    model = last_step(estimator)
    if demands.settings.resource == EPOCHS:
        if not hasattr(model, "partial_fit"):
            problem = f"epochs are calls of partial_fit, which {_name(model)} lacks here"
            raise mistake("resource", f"{problem}; use n_samples or a parameter")
        params = model.get_params(deep=False)
        for name, value in (("early_stopping", True), ("class_weight", "balanced")):
            if params.get(name) == value:
                raise mistake(
                    "resource", f"partial_fit cannot work with {name}: {value}; remove it"
                )
    elif demands.settings.resource != ROWS:
        path, _, leaf = demands.settings.resource.rpartition("__")
        parameter = Parameter(type(estimator.get_params()[path] if path else estimator), leaf)
        if not parameter.accepts(2):
            raise mistake(
                "resource", f"rungs set it to whole numbers, but {parameter.requirement()}"
            )


def _early_stopping(demands: Demands, estimator: Any) -> None:
    model = last_step(estimator)
    family = family_of(model)
    if family is LIGHTGBM:
        own = lightgbm_settings(model, "early_stopping_round")
    else:
        own = {"early_stopping_rounds": getattr(model, "early_stopping_rounds", None)}
    # Other estimators with such a parameter may cut their own rows to stop on.
    if family and (name := next(filter(own.get, own), None)):
        fix = "remove it, and set early_stopping: {rounds: ...} at the top of the spec"
        raise mistake("estimator", f"{name} needs rows to stop on; {fix}")
    if demands.settings.early_stopping is None:
        return
    if family is None or family.stop_early is None:
        problem = f"it is for LightGBM, XGBoost and HistGradientBoosting, not {_name(model)}"
        raise mistake("early_stopping", f"{problem}; remove it")
    if not only_adds_trees(model):
        problem = "dart, rf and gblinear cannot go back to their best round"
        raise mistake("early_stopping", f"{problem}; remove it, or use the default booster")
    for name in demands.fit_params:
        if name.removeprefix(last_step_prefix(estimator)) in _SET_BY_EARLY_STOPPING:
            raise mistake(("fit_params", name), "early_stopping sets it; keep one of the two")


def _fit_params(demands: Demands, estimator: Any) -> None:
    for name in demands.fit_params:
        key, owner, leaf = ("fit_params", name), estimator, name
        if is_plain_pipeline(estimator):
            step, _, leaf = name.partition("__")
            if step not in estimator.named_steps:
                fix = f"begin with the step's name, as in {estimator.steps[-1][0]}__{name}"
                raise mistake(key, f"the pipeline has no step {step!r}; {fix}")
            owner = estimator.named_steps[step]
        if leaf == "sample_weight":
            raise mistake(key, "weights must follow their rows; name a column in data.weights")
        if is_skipped(owner):
            continue
        trainer = _trainer(demands, owner) if owner is last_step(estimator) else owner.fit
        known = signature(trainer).parameters
        if leaf not in known and not any(p.kind is p.VAR_KEYWORD for p in known.values()):
            raise mistake(key, f"{_name(owner)}.fit takes no {leaf!r}{did_you_mean(leaf, known)}")


def _trainer(demands: Demands, model: Any) -> Any:
    return (
        getattr(model, "partial_fit", model.fit)
        if demands.settings.resource == EPOCHS
        else model.fit
    )


def _name(estimator: Any) -> str:
    return type(estimator).__name__
