"""Fits a model in the same way wherever it stands.

A wrapper hands its parts only features and labels. So, for one fit, a part that needs more is
replaced by a `StandIn`, which knows the rows' weights, groups and times, and fits the part here.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, Self

import numpy as np
from sklearn import config_context, get_config
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_is_fitted

from halvetune.data.dataset import Dataset, Rows
from halvetune.fitting.inner_folds import inner_folds
from halvetune.fitting.relabelling import cares_for_labels, relabelled
from halvetune.models.adapter import Adapter, Params, Part
from halvetune.models.conditions import Conditions
from halvetune.models.registry import adapt
from halvetune.models.threads import set_threads
from halvetune.models.walking import complete, places_in
from halvetune.models.wrapper import Wrapper

FIT, FIT_TRANSFORM = "fit", "fit_transform"


def fit_in_place(
    model: Any, train: Dataset, params: Params, conditions: Conditions, method: str = FIT
) -> Any:
    """Gives what `fit_transform` does, if that is the method."""
    adapter = adapt(model)
    # What the user routes goes where they have asked, which no stand-in could see to.
    routed = params | train.row_params if conditions.is_routed else {}
    folds = None if "groups" in routed else inner_folds(adapter, train, conditions.seed)
    if "sample_weight" in train.row_params and not isinstance(adapter, Wrapper):
        others = dict(train.row_params)
        weights = np.asarray(others.pop("sample_weight"))
        train = replace(train, weights=weights, row_params=others)
    with adapter.changed(**{"cv": folds} if folds else {}):
        wrapper = adapter if isinstance(adapter, Wrapper) and not routed else None
        if wrapper and (parts := _parts_in_need(wrapper, train, params)):
            return _fit_wrapper(wrapper, parts, train, params, conditions, method)
        if method == FIT:
            return adapter.fit(train, params, conditions)
        return model.fit_transform(train.X, train.target, **params | train.fit_arguments())


def holds_stand_ins(model: Any) -> bool:
    return any(isinstance(place.adapter.model, StandIn) for place in places_in(model))


def _parts_in_need(wrapper: Wrapper, train: Dataset, params: Params) -> list[Part]:
    def has_needs(adapter: Adapter) -> bool:
        is_search = isinstance(adapter, Wrapper) and adapter.sets_parameters
        return is_search or adapter.has_own_fit or (train.has_links and adapter.reads_links)

    def is_in_need(part: Part) -> bool:
        if wrapper.sets_parameters or (part.predicts and train.weights is not None):
            return True
        return bool(wrapper.params_for(part, params | train.row_params)) or any(
            cares_for_labels(place.adapter) or (place.knows_rows and has_needs(place.adapter))
            for place in places_in(part.model)
        )

    parts = [part for part in wrapper.parts() if part.knows_rows]
    in_need = [part for part in parts if is_in_need(part)]
    # A stack hands the numbers of the rows to its final estimator, whether that asks or not.
    return parts if in_need and wrapper.cuts_rows else in_need


def _fit_wrapper(
    wrapper: Wrapper,
    parts: list[Part],
    train: Dataset,
    params: Params,
    conditions: Conditions,
    method: str,
) -> Any:
    wrapper.set(**{p.name: _stand_in(wrapper, p, train, params, conditions) for p in parts})
    own = {
        name: value
        for name, value in (params | train.row_params).items()
        if not any(wrapper.name_for(part, name) for part in parts)
    }
    fit = partial(getattr(wrapper.model, method), train.X, train.target, **own)
    if not wrapper.cuts_rows:
        return fit()
    with config_context(enable_metadata_routing=True):
        weighing = wrapper.weighing_settings() if train.weights is not None else {}
        if weighing or (wrapper.weighs_rows_itself and train.weights is not None):
            fit = partial(fit, sample_weight=train.weights)
        with wrapper.changed(**weighing):
            return fit(rows=np.arange(len(train)))


def _stand_in(
    wrapper: Wrapper, part: Part, train: Dataset, params: Params, conditions: Conditions
) -> "StandIn":
    known = replace(
        train.keys(),
        weights=train.weights if part.predicts else None,
        row_params=wrapper.params_for(part, train.row_params),
    )
    conditions = replace(
        conditions,
        labels=conditions.labels and conditions.labels.behind(part.labels, train.y),
        categories=conditions.categories if part.keeps_columns else (),
        stopping=conditions.stopping if part.predicts else None,
        fixed_rounds=conditions.fixed_rounds if part.predicts else None,
        is_routed=False,
    )
    fit = partial(_fit_part, known, wrapper.params_for(part, params), conditions)
    return StandIn(part.model, fit, get_config()["enable_metadata_routing"])


def _fit_part(
    known: Dataset,
    params: Params,
    conditions: Conditions,
    model: Any,
    method: str,
    X: Any,
    y: Any,
    rows: Rows | None,
) -> tuple[Any, Any]:
    """Gives the fitted model, and what `fit_transform` does if that is the method."""
    train = replace(known if rows is None else known.take(rows), X=X, y=y)
    coded, train, conditions = relabelled(model, train, conditions)
    output = fit_in_place(model, train, params, conditions, method)
    if coded is None or not hasattr(model, "predict"):
        return model, output
    coded.estimator_ = model
    return coded, output


class StandIn:
    """Answers as its model does, and is pickled as that model, so that no saved model holds one."""

    def __init__(self, model: Any, fit: Callable[..., Any], user_routes: bool) -> None:
        self.model = model
        self._fit = fit
        self._user_routes = user_routes  # The model must not notice that we route metadata.

    def fit(self, X: Any, y: Any = None, rows: Rows | None = None, **unasked: Any) -> Self:
        self.model, _ = self._call(self._fit, self.model, FIT, X, y, rows)
        return self

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        if name == FIT_TRANSFORM:
            return lambda X, y=None: self._call(self._fit, self.model, name, X, y, None)[1]
        return partial(self._call, found) if name == "score" else found

    def set_params(self, **params: Any) -> Self:
        """A search inside the estimator makes candidates of its own."""
        complete(self.model.set_params(**params), params)
        set_threads(self.model, 1)
        return self

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="rows", alias=True)
        request.fit.add_request(param="sample_weight", alias=False)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def __sklearn_is_fitted__(self) -> bool:
        try:
            check_is_fitted(self.model)
        except NotFittedError:
            return False
        return True

    def __sklearn_clone__(self) -> Self:
        # The model is unfitted, and not every library's survives `clone`.
        return type(self)(deepcopy(self.model), self._fit, self._user_routes)

    def __deepcopy__(self, memo: Any) -> Self:
        return self.__sklearn_clone__()

    def __reduce__(self) -> tuple[Any, ...]:
        return itemgetter(0), ((self.model,),)

    def _call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        with config_context(enable_metadata_routing=self._user_routes):
            return function(*args, **kwargs)
