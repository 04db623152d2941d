"""Suits scorers to the estimator and the labels."""

from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.metrics import get_scorer_names
from sklearn.metrics._scorer import _Scorer

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold
from halvetune.errors import MistakeCollector, listed, mistake
from halvetune.fitting.pipelines import last_step
from halvetune.fitting.scoring import own_score

_ABOUT_THE_POSITIVE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")
_LIKELIHOOD_RATIOS = ("positive_likelihood_ratio", "neg_negative_likelihood_ratio")
# These are undefined on rows that lack a class.
_NEED_EVERY_CLASS = ("roc_auc", "d2_log_loss", "d2_brier", "top_k", *_LIKELIHOOD_RATIOS)
_PLAIN_LABELS = ([0, 1], [-1, 1])  # False and True equal the first.


def suit_scorers(
    scorers: dict[str, Any], data: Dataset, examples: list[Any], positive: Any
) -> None:
    """Tell the scorers the positive label, or say why they cannot score these estimators."""
    found = MistakeCollector()
    with found.check():
        _require_positive_to_weigh(examples, data, positive)
    for name, scorer in scorers.items():
        with found.check():
            _require_response(name, scorer, examples, data)
            if data.strata is not None and _is_built_in(name, scorer):
                _suit_labels(name, scorer, np.unique(data.y), positive)
            elif positive is not None and _takes_positive(scorer):
                scorer._kwargs.setdefault("pos_label", positive)
            if data.weights is not None and not _takes_weights(scorer, examples[0]):
                fix = "choose a scorer that takes sample_weight, or remove data.weights"
                raise mistake("scoring", f"{name} cannot weigh rows; {fix}")
    found.raise_if_any()


def check_classes(
    scorers: dict[str, Any], data: Dataset, folds: tuple[Fold, ...], test: Dataset | None
) -> list[str]:
    """Refuse scored rows that lack a class which a scorer needs; else give a note about them."""
    if data.strata is None:
        return []
    labels = np.unique(data.y)
    parts = [
        ("cv", f"the {side} rows of fold {number}", data.y[rows], side == "validation")
        for number, fold in enumerate(folds)
        for side, rows in zip(("training", "validation"), fold, strict=True)
    ] + ([("data.test", "the test rows", test.y, True)] if test else [])
    notes = []
    for key, part, y, is_scored in parts:
        if len(absent := np.setdiff1d(labels, y)):
            problem = f"{part} have no {listed(absent)}"
            for name, scorer in scorers.items():
                if _is_built_in(name, scorer) and _needs_every_class(name, scorer, is_scored):
                    fix = "use fewer folds" if key == "cv" else "set more rows aside"
                    fix += ", or score predicted labels, as balanced_accuracy does"
                    raise mistake(key, f"{problem}, so {name} cannot be computed; {fix}")
            notes.append(problem)
    return notes[:1] + [f"{len(notes) - 1:,} more sets of rows lack a class"] * (len(notes) > 1)


def _needs_every_class(name: str, scorer: Any, is_scored: bool) -> bool:
    return name.startswith(_NEED_EVERY_CLASS) if is_scored else scorer._response_method != "predict"


def _is_built_in(name: str, scorer: Any) -> bool:
    return type(scorer) is _Scorer and name in get_scorer_names()


def _require_positive_to_weigh(examples: list[Any], data: Dataset, positive: Any) -> None:
    weights = (getattr(last_step(each), "scale_pos_weight", None) for each in examples)
    if data.strata is not None and any(weight not in (None, 1) for weight in weights):
        _require_positive("scale_pos_weight", np.unique(data.y), positive)


def _require_positive(asker: str, labels: Any, positive: Any) -> None:
    if positive is None and len(labels) == 2 and labels.tolist() not in _PLAIN_LABELS:
        problem = f"{asker} needs to know which of {listed(labels)} is the positive label"
        raise mistake("data.positive", f"missing; {problem}")


def _require_response(name: str, scorer: Any, examples: list[Any], data: Dataset) -> None:
    model = type(last_step(examples[0])).__name__
    if scorer is own_score and not any(hasattr(each, "score") for each in examples):
        raise mistake("scoring", f"missing; {model} has no score of its own, so name a scorer")
    if type(scorer) is not _Scorer:
        return
    if data.y is None:
        raise mistake("scoring", f"{name} needs true values; give data.target")
    is_for_classes = scorer._score_func.__module__.endswith(("._classification", "._ranking"))
    if is_for_classes and all(map(is_regressor, examples)):
        raise mistake("scoring", f"{name} scores classes, but {model} is a regressor; try r2")
    is_for_numbers = scorer._score_func.__module__.endswith("._regression")
    if is_for_numbers and data.strata is not None and data.y.dtype.kind in "UO":
        raise mistake("scoring", f"{name} scores numbers, but the labels are text; try accuracy")
    methods = np.atleast_1d(scorer._response_method).tolist()
    if not any(hasattr(each, method) for each in examples for method in methods):
        problem = f"{name} needs {' or '.join(methods)}, which {model} lacks with these parameters"
        raise mistake("scoring", f"{problem}; choose another scorer")


def _suit_labels(name: str, scorer: Any, labels: Any, positive: Any) -> None:
    if name == "neg_log_loss":  # So that it can score a fold that lacks a class.
        scorer._kwargs["labels"] = labels
    elif len(labels) > 2:
        if "brier" in name:
            scorer._kwargs["labels"] = labels
        if others := [n for n in (f"{name}_macro", f"{name}_ovr") if n in get_scorer_names()]:
            problem = f"{name} is for two classes, and there are {len(labels)}"
            raise mistake("scoring", f"{problem}; use {others[0]}")
    elif "brier" in name:  # The same for either class, but it insists on being told one.
        scorer._kwargs["pos_label"] = labels.tolist()[-1]
    elif name in _ABOUT_THE_POSITIVE_CLASS + _LIKELIHOOD_RATIOS:
        _require_positive(name, labels, positive)
        if positive is not None and name in _LIKELIHOOD_RATIOS:
            scorer._kwargs["labels"] = sorted(labels.tolist(), key=lambda each: each == positive)
        elif positive is not None:
            scorer._kwargs["pos_label"] = positive


def _takes_positive(scorer: Any) -> bool:
    return type(scorer) is _Scorer and "pos_label" in arguments_of(scorer._score_func)


def _takes_weights(scorer: Any, estimator: Any) -> bool:
    if scorer is own_score:
        scorer = last_step(estimator).score
    return takes_weights(getattr(scorer, "_score_func", scorer))


def takes_weights(function: Any) -> bool:
    arguments = arguments_of(function)
    return "sample_weight" in arguments or any(p.kind is p.VAR_KEYWORD for p in arguments.values())


def arguments_of(function: Any) -> dict[str, Parameter]:
    try:
        return dict(signature(function).parameters)
    except ValueError:  # Compiled functions need not say.
        return {}
