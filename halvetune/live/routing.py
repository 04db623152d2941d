"""Where each further argument of `fit` goes: to the estimator, the scorers or the splitter."""

from numbers import Integral
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from halvetune.errors import mistake
from halvetune.fitting.scoring import own_score
from halvetune.models.pipelines import last_step_prefix

Params = dict[str, Any]


class Routed(NamedTuple):
    estimator: Params
    splitter: Params
    scorers: dict[str, Params]


def is_routing_on() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def router_of(owner: Any, scorers: dict[str, Any]) -> Any:
    cv = GroupKFold() if isinstance(owner.cv, Integral | None) else owner.cv  # Ours take groups.
    router = MetadataRouter(owner=type(owner).__name__)
    router.add(estimator=owner.estimator, method_mapping=_calling("fit", "fit"))
    router.add(splitter=cv, method_mapping=_calling("split", "fit"))
    for name, scorer in scorers.items():
        if scorer is own_score and hasattr(owner.estimator, "score"):
            scorer = check_scoring(owner.estimator)
        router.add(**{f"scorer {name}": scorer}, method_mapping=_calling("score", "fit", "score"))
    return router


def for_fit(owner: Any, scorers: dict[str, Any], params: Params) -> Routed:
    if params and is_routing_on():
        routed = process_routing(owner, "fit", **params)
        by_scorer = {name: dict(routed[f"scorer {name}"].score) for name in scorers}
        return Routed(dict(routed.estimator.fit), dict(routed.splitter.split), by_scorer)
    # Weights are for the model, wherever it stands, and planning gives them to the scorers too.
    model = last_step_prefix(owner.estimator)
    names = {name: name for name in params if name != "groups"}
    if "sample_weight" in names:
        names["sample_weight"] = f"{model}sample_weight"
    if len(set(names.values())) < len(names):
        raise mistake("sample_weight", f"{model}sample_weight is given too; keep one of them")
    groups = {name: params[name] for name in params.keys() & {"groups"}}
    return Routed({new: params[name] for name, new in names.items()}, groups, {})


def for_score(owner: Any, scorer: str, params: Params) -> Params:
    if params and is_routing_on():
        return dict(process_routing(owner, "score", **params)[f"scorer {scorer}"].score)
    return params


def _calling(callee: str, *callers: str) -> Any:
    mapping = MethodMapping()
    for caller in callers:
        mapping.add(caller=caller, callee=callee)
    return mapping
