"""A case computed with plain scikit-learn, on labels whose positive one is 1."""

from functools import cache
from pkgutil import resolve_name

import numpy as np
import pandas as pd
from sklearn import config_context, metrics, model_selection
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from threadpoolctl import threadpool_limits

from tests.oracle.case import N_FOLDS, SEED
from tests.oracle.tables import coded_table


def treatments(case):
    """How the columns may reach the estimator: `as_is`, `native` or `one_hot` with gaps filled."""
    if case.wrapper == "encoding_pipeline":
        return ["as_is"]
    if "pipeline" in case.wrapper:
        # A pipeline that takes gaps need not be helped, but it may be.
        may_keep_gaps = case.columns == "gaps" and case.entry.takes_gaps
        return ["as_is"] * may_keep_gaps + ["one_hot"]
    return ["native" if case.is_booster and case.wrapper != "stack" else "one_hot"]


def fold_scores(case, value, treatment):
    table = _ordered_table(case)
    return [
        score(case, fit(case, value, treatment, table.iloc[train]), table.iloc[scored])
        for train, scored in _splits(case, table, N_FOLDS)
    ]


def refit_score(case, value, treatment):
    table = _ordered_table(case)
    return score(case, fit(case, value, treatment, table), table)


def score(case, predict, rows):
    """`predict` takes a method's name and the rows, and answers in codes."""
    weights = {"sample_weight": rows.cost if case.has("weights") else None}
    if case.scoring == "r2":
        return metrics.r2_score(rows.y, predict("predict", rows), **weights)
    if case.scoring == "f1":
        return metrics.f1_score(rows.y, predict("predict", rows), **weights)
    chances = predict("predict_proba", rows)
    if case.scoring == "average_precision":
        return metrics.average_precision_score(rows.y, chances[:, 1], **weights)
    return -metrics.log_loss(rows.y, chances, **weights)


def fit(case, value, treatment, train):
    model = case.model_form()
    model["params"][case.setting()[0]] = value
    with config_context(enable_metadata_routing=case.has("weights")), threadpool_limits(1):
        estimator = _build(case.wrapped(model), case, treatment, train)
        weights = {"sample_weight": train.cost.to_numpy()} if case.has("weights") else {}
        estimator.fit(_prepared(case, treatment, train, train), train.y.to_numpy(), **weights)

    def predict(method, rows):
        with threadpool_limits(1):
            return getattr(estimator, method)(_prepared(case, treatment, train, rows))

    return predict


def _ordered_table(case):
    table = coded_table(case)
    return table.sort_values("day") if case.has("time") else table


def _splits(case, rows, n):
    if case.has("time"):
        return list(model_selection.TimeSeriesSplit(n).split(rows))
    name = "Stratified" * (case.task == "classifier") + "Group" * case.has("groups") + "KFold"
    groups = rows.site if case.has("groups") else None
    return list(getattr(model_selection, name)(n).split(rows, rows.y, groups))


def _prepared(case, treatment, train, rows):
    X = rows[case.features]
    if treatment == "as_is":
        return X
    if "kind" in X:
        X = X.astype({"kind": pd.CategoricalDtype(sorted(set(train.kind)))})
    if treatment == "native":
        return X
    return pd.get_dummies(X.fillna({"v": train.v.median()})).to_numpy(float)


def _build(form, case, treatment, train):
    def build(each):
        return _build(each, case, treatment, train)

    match form:
        case {"steps": steps}:
            return Pipeline([(name, build(step)) for name, step in steps.items()])
        case {"function": path}:
            return resolve_name(path)
        case {"class": path, "params": params}:
            params = {name: build(each) for name, each in params.items()}
            return _estimator(path, params, case, treatment, train)
        case [str(), dict(), *_]:
            return tuple(map(build, form))
        case list():
            return list(map(build, form))
    return form


def _estimator(path, params, case, treatment, train):
    maker, has_categories = resolve_name(path), treatment == "native" and "kind" in case.features
    if path == case.path and case.entry.seed:
        params[case.entry.seed] = SEED
    if any(word in path for word in ("Calibrated", "Tuned", "Stacking")):
        params["cv"] = _splits(case, train, params.get("cv", 5))
    if "Tuned" in path and case.has("weights"):
        f1 = metrics.make_scorer(metrics.f1_score)
        params["scoring"] = f1.set_score_request(sample_weight=True)
    if path.startswith("xgboost"):
        params["enable_categorical"] = has_categories
    if path.startswith("skorch"):
        resolve_name("torch.manual_seed")(SEED)
    if path.startswith("catboost"):
        params |= {"thread_count": 1, "allow_writing_files": False}
        params |= {"cat_features": ("kind",)} if has_categories else {}
        return _asking_for_weights(maker)(**params)
    estimator = maker(**params)
    if case.has("weights") and hasattr(estimator, "set_fit_request"):
        estimator.set_fit_request(sample_weight=not hasattr(estimator, "inverse_transform"))
    return estimator


@cache
def _asking_for_weights(catboost_class):
    """CatBoost has no `set_fit_request`."""

    class Asking(catboost_class):
        def get_metadata_routing(self):
            request = MetadataRequest(owner=catboost_class.__name__)
            request.fit.add_request(param="sample_weight", alias=True)
            return request

    return Asking


def answering_in_codes(case, model):
    """A saved model, as `score` takes it."""

    def predict(method, rows):
        answer = getattr(model, method)(rows[case.features])
        if method == "predict_proba":
            return answer[:, [list(model.classes_).index(each) for each in case.labels]]
        return np.array([case.labels.index(each) for each in answer]) if case.labels else answer

    return predict
