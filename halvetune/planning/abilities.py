"""Checks that an estimator can do what a search asks of it. None of them needs the rows."""

from dataclasses import dataclass
from typing import Any

from sklearn.utils import get_tags

from halvetune.errors import MistakeCollector, did_you_mean, mistake
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.methods.settings import Settings
from halvetune.models.adapter import Adapter, arguments_of, takes_argument
from halvetune.models.ensembles import Booster
from halvetune.models.parameters import Parameter
from halvetune.models.pipelines import last_step, last_step_prefix
from halvetune.models.registry import adapt
from halvetune.models.walking import places_in, resamples
from halvetune.models.wrapper import Wrapper


@dataclass(frozen=True)
class Demands:
    """Known before any rows are read, so that mistakes here and in the data are told together."""

    settings: Settings
    fit_params: dict[str, Any]
    has_weights: bool
    has_groups: bool
    has_test_or_time: bool

    @property
    def fit_method(self) -> str:
        return "partial_fit" if self.settings.resource == EPOCHS else "fit"


def check_abilities(demands: Demands, examples: list[Any], searched: list[str]) -> None:
    found = MistakeCollector()
    for estimator in examples:
        for check in (_tags, _settings, _weights, _resource, _early_stopping, _fit_params):
            with found.check():
                check(demands, estimator)
    if demands.settings.resource == EPOCHS:
        prefix, model = last_step_prefix(examples[0]), adapt(last_step(examples[0]))
        for name in {prefix + leaf for leaf in model.ignored_by_epochs}.intersection(searched):
            found.add("resource", f"partial_fit ignores {name}; remove it from the search")
    found.raise_if_any()


def _tags(demands: Demands, estimator: Any) -> None:
    try:
        is_pairwise = get_tags(estimator).input_tags.pairwise
    except AttributeError as error:
        fix = "let its class inherit from sklearn.base.BaseEstimator"
        raise mistake("estimator", f"{type(estimator).__name__} has no tags; {fix}") from error
    if is_pairwise and demands.has_test_or_time:
        raise mistake("data", "a precomputed kernel takes neither test nor time; remove them")


def _settings(demands: Demands, estimator: Any) -> None:
    for place in places_in(estimator):
        adapter = place.adapter
        if refusal := adapter.refusal():
            raise mistake("estimator", refusal)
        if adapter.is_ranker and not demands.has_groups:
            raise mistake("data.groups", f"missing; {adapter.name} needs the column of queries")
        if adapter.is_ranker and not place.knows_rows:
            raise mistake("estimator", f"no query reaches {adapter.name} there; use it alone")


def _weights(demands: Demands, estimator: Any) -> None:
    if not demands.has_weights:
        return
    if resamples(estimator):
        raise mistake("data.weights", "resampled rows have no weights; keep one of the two")
    if refuser := _first_to_refuse_weights(adapt(last_step(estimator)), demands.fit_method):
        raise mistake("data.weights", f"{refuser} cannot weigh rows; remove the weights")


def _first_to_refuse_weights(adapter: Adapter, method: str) -> str | None:
    parts = [part for part in adapter.parts() if part.predicts]
    is_open = method == "fit" and all(part.knows_rows for part in parts)
    if not (isinstance(adapter, Wrapper) and adapter.is_exact and is_open):
        return None if adapter.takes_weights(method) else adapter.name
    if not adapter.can_weigh_own_scores:
        return f"the scoring of {adapter.name}"
    refusers = (_first_to_refuse_weights(adapt(part.model), method) for part in parts)
    return next(filter(None, refusers), None)


def _resource(demands: Demands, estimator: Any) -> None:
    model, resource = adapt(last_step(estimator)), demands.settings.resource
    if resource == EPOCHS:
        if not hasattr(model.model, "partial_fit"):
            problem = f"epochs are calls of partial_fit, which {model.name} lacks here"
            raise mistake("resource", f"{problem}; use n_samples or a parameter")
        if against := model.against_epochs():
            raise mistake("resource", against)
    elif resource != ROWS:
        path, _, leaf = resource.rpartition("__")
        owner = estimator.get_params()[path] if path else estimator
        if not (parameter := Parameter(type(owner), leaf)).accepts(2):
            problem = f"rungs set it to whole numbers, but {parameter.requirement()}"
            raise mistake("resource", problem)


def _early_stopping(demands: Demands, estimator: Any) -> None:
    if demands.settings.early_stopping is None:
        return
    model = last_step(estimator)
    places = [each for each in places_in(model) if each.predicts]
    boosters = [(each, each.adapter) for each in places if isinstance(each.adapter, Booster)]
    if not boosters:
        problem = f"it is for boosters that can stop on given rows, not {places[-1].adapter.name}"
        raise mistake("early_stopping", f"{problem}; remove it")
    # Only for a pipeline's own last step are the rows set aside before any is resampled.
    is_after_resampling = model is not estimator and not adapt(estimator).parts()[-1].knows_rows
    for place, booster in boosters:
        if not place.knows_rows or (is_after_resampling and booster.model is not model):
            problem = f"{booster.name} cannot be given rows to stop on where it stands"
            raise mistake("early_stopping", f"{problem}; remove it, or use the booster alone")
        if not booster.can_stop:
            problem = f"with these settings, {booster.name} cannot go back to its best round"
            raise mistake("early_stopping", f"{problem}; remove it, or use plain boosting")
        for name in demands.fit_params:
            if name.rpartition("__")[2] in booster.stopping_arguments:
                raise mistake(("fit_params", name), "early_stopping sets it; keep one of the two")


def _fit_params(demands: Demands, estimator: Any) -> None:
    for name in demands.fit_params:
        if problem := _refused_argument(adapt(estimator), name, last_step(estimator), demands):
            raise mistake(("fit_params", name), problem)
    if demands.has_weights and f"{last_step_prefix(estimator)}sample_weight" in demands.fit_params:
        raise mistake("fit_params", "data.weights gives sample_weight too; keep one of the two")


def _refused_argument(adapter: Adapter, name: str, model: Any, demands: Demands) -> str | None:
    if isinstance(adapter, Wrapper) and adapter.is_exact:
        onward = [(part, own) for part in adapter.parts() if (own := adapter.name_for(part, name))]
        problems = (_refused_argument(adapt(p.model), own, model, demands) for p, own in onward)
        return next(filter(None, problems), None) if onward else adapter.why_unreached(name)
    fit = getattr(adapter.model, demands.fit_method if adapter.model is model else "fit", None)
    if fit is None or takes_argument(fit, name):
        return None
    return f"{adapter.name}.fit takes no {name!r}{did_you_mean(name, arguments_of(fit))}"
