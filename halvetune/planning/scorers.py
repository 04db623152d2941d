"""Suits scorers to the estimator and the labels."""

from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer

from halvetune.compat import Metric, metric_of
from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold
from halvetune.errors import MistakeCollector, listed, mistake
from halvetune.fitting.candidate_params import is_scalar
from halvetune.fitting.scoring import likelihood_ratio, own_score, scorer_for
from halvetune.models.adapter import arguments_of, takes_argument
from halvetune.models.libraries.sklearn.general import ABOUT_THE_POSITIVE_CLASS, LIKELIHOOD_RATIOS
from halvetune.models.pipelines import last_step
from halvetune.models.registry import adapt
from halvetune.planning.direction import check_direction
from halvetune.planning.labels import require_positive

# These are undefined on rows that lack a class.
_NEED_EVERY_CLASS = ("roc_auc", "d2_log_loss", "d2_brier", "top_k", *LIKELIHOOD_RATIOS)


def built_in_names(scorers: dict[str, Any]) -> dict[str, str]:
    """For each that is one of scikit-learn's, its name there. A user may call it anything."""
    found = ((name, _built_in_name(name, scorer)) for name, scorer in scorers.items())
    return {name: kind for name, kind in found if kind}


def _built_in_name(name: str, scorer: Any) -> str | None:
    if (metric := metric_of(scorer)) is None or not all(map(is_scalar, metric.arguments.values())):
        return None
    kinds = sorted(get_scorer_names(), key=lambda kind: kind != name)
    return next((kind for kind in kinds if metric_of(get_scorer(kind)) == metric), None)


def suit_scorers(
    scorers: dict[str, Any],
    kinds: dict[str, str],
    data: Dataset,
    examples: list[Any],
    labels: Any,
    positive: Any,
) -> None:
    """Tell the scorers the positive label, or say why they cannot score these estimators."""
    found = MistakeCollector()
    for place, (name, scorer) in enumerate(list(scorers.items())):
        with found.check():
            _require_response(name, scorer, examples, data)
            metric = metric_of(scorer)
            if metric and name in kinds and labels is not None:
                scorers[name] = _for_labels(kinds[name], metric, labels, positive) or scorer
            elif metric and positive is not None and "pos_label" in arguments_of(metric.function):
                metric.arguments.setdefault("pos_label", positive)
            if place == 0 and scorer is not own_score and name not in kinds:
                check_direction(name, scorer, data, labels)
            if data.weights is not None and not _takes_weights(scorers[name], examples[0]):
                fix = "choose a scorer that takes sample_weight, or remove data.weights"
                raise mistake("scoring", f"{name} cannot weigh rows; {fix}")
    found.raise_if_any()


def check_classes(
    kinds: dict[str, str],
    data: Dataset,
    labels: Any,
    folds: tuple[Fold, ...],
    test: Dataset | None,
) -> list[str]:
    """Refuse scored rows that lack a class which a scorer needs; else give a note about them."""
    if labels is None:
        return []
    parts = [
        ("cv", f"the {side} rows of fold {number}", data.y[rows], side == "validation")
        for number, fold in enumerate(folds)
        for side, rows in zip(("training", "validation"), fold, strict=True)
    ] + ([("data.test", "the test rows", test.y, True)] if test else [])
    notes = []
    for key, part, y, is_scored in parts:
        if len(absent := np.setdiff1d(labels, y)):
            problem = f"{part} have no {listed(absent)}"
            for name in kinds.values():
                if _needs_every_class(name, is_scored):
                    fix = "use fewer folds" if key == "cv" else "set more rows aside"
                    fix += ", or score predicted labels, as balanced_accuracy does"
                    raise mistake(key, f"{problem}, so {name} cannot be computed; {fix}")
            notes.append(problem)
    return (
        notes
        if len(notes) < 2
        else [notes[0], f"{len(notes) - 1:,} more sets of rows lack a class"]
    )


def _needs_every_class(kind: str, is_scored: bool) -> bool:
    if is_scored:
        return kind.startswith(_NEED_EVERY_CLASS)
    metric = metric_of(get_scorer(kind))
    return bool(metric and "predict" not in metric.response_methods)


def _require_response(name: str, scorer: Any, examples: list[Any], data: Dataset) -> None:
    model = type(last_step(examples[0])).__name__
    if scorer is own_score and not any(map(_has_own_score, examples)):
        raise mistake("scoring", f"missing; {model} has no score of its own, so name a scorer")
    if (metric := metric_of(scorer)) is None:
        return
    if data.y is None:
        raise mistake("scoring", f"{name} needs true values; give data.target")
    module, methods = getattr(metric.function, "__module__", ""), metric.response_methods
    if module.endswith(("._classification", "._ranking")) and all(map(is_regressor, examples)):
        raise mistake("scoring", f"{name} scores classes, but {model} is a regressor; try r2")
    if module.endswith("._regression") and data.strata is not None and data.y.dtype.kind in "UO":
        raise mistake("scoring", f"{name} scores numbers, but the labels are text; try accuracy")
    if not any(hasattr(each, method) for each in examples for method in methods):
        problem = f"{name} needs {' or '.join(methods)}, which {model} lacks with these parameters"
        raise mistake("scoring", f"{problem}; choose another scorer")


def _has_own_score(estimator: Any) -> bool:
    return hasattr(estimator, "score") or scorer_for(own_score, estimator) is not own_score


def _for_labels(name: str, metric: Metric, labels: Any, positive: Any) -> Any:
    """Tells the scorer the labels. Gives another one if it cannot be told."""
    if name == "neg_log_loss":  # So that it can score a fold that lacks a class.
        metric.arguments["labels"] = labels
    elif len(labels) > 2:
        if "brier" in name:
            metric.arguments["labels"] = labels
        if others := [n for n in (f"{name}_macro", f"{name}_ovr") if n in get_scorer_names()]:
            problem = f"{name} is for two classes, and there are {len(labels)}"
            raise mistake("scoring", f"{problem}; use {others[0]}")
    elif "brier" in name:  # The same for either class, but it insists on being told one.
        metric.arguments["pos_label"] = labels.tolist()[-1]
    elif name in LIKELIHOOD_RATIOS:
        require_positive(name, labels, positive)
        return make_scorer(
            likelihood_ratio,
            greater_is_better=metric.greater_is_better,
            labels=sorted(labels.tolist(), key=lambda each: each == positive),
            place=LIKELIHOOD_RATIOS.index(name),
        )
    elif name in ABOUT_THE_POSITIVE_CLASS:
        require_positive(name, labels, positive)
        if positive is not None:
            metric.arguments["pos_label"] = positive
    return None


def _takes_weights(scorer: Any, estimator: Any) -> bool:
    if (scorer := scorer_for(scorer, estimator)) is own_score:
        return adapt(last_step(estimator)).takes_weights("score")
    metric = metric_of(scorer)
    return takes_argument(metric.function if metric else scorer, "sample_weight")
