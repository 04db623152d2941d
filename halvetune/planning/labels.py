"""What the labels mean to the estimator: which is positive, an anomaly, or no label at all."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_outlier_detector

from halvetune.data.dataset import Dataset
from halvetune.errors import MistakeCollector, listed, mistake
from halvetune.fitting.labels import UNLABELLED
from halvetune.fitting.relabelling import about_positive, meant_labels, needs_codes
from halvetune.models.conditions import LabelView
from halvetune.models.pipelines import last_step
from halvetune.models.walking import Place, places_in

_PLAIN_LABELS = ([0, 1], [-1, 1])  # False and True equal the first.


@dataclass(frozen=True)
class Classes:
    labels: Any  # Sorted; None unless the target is one column of classes.
    n_unlabelled: int = 0


def predicts_classes(estimator: Any, y: Any, given_positive: Any) -> bool:
    """An outlier detector does once it is told which label marks an anomaly."""
    if y is None or not is_outlier_detector(estimator):
        return bool(is_classifier(estimator))
    labels, counts = np.unique(y, return_counts=True)
    is_usual = labels.tolist() == [1] or (labels.tolist() == [-1, 1] and counts[0] <= counts[1])
    if given_positive is None and not is_usual:
        problem = f"{type(estimator).__name__} needs to know which label marks an anomaly"
        fix = f"name one of {listed(labels)}" if len(labels) == 2 else "use two labels, and name it"
        raise mistake("data.positive", f"missing; {problem}: {fix}")
    return given_positive is not None


def classes_of(data: Dataset, examples: list[Any]) -> Classes:
    if data.strata is None:
        return Classes(None)
    labels = np.unique(data.y)
    takers = [
        (example, place.adapter)
        for example in examples
        for place in places_in(example)
        if place.adapter.takes_unlabelled_rows
    ]
    if not takers:
        return Classes(labels)
    for example, adapter in takers if UNLABELLED in labels.tolist() else ():
        if adapter.model is not (wrapper := last_step(example)):
            problem = f"{type(wrapper).__name__} would take the rows labelled -1 for a class"
            raise mistake("estimator", f"{problem}; use {adapter.name} on the outside")
    if str(UNLABELLED) in labels.tolist():
        fix = "number the classes from 0"
        raise mistake("data.target", f"-1 marks unlabelled rows only among numbers; {fix}")
    if len(known := labels[labels != UNLABELLED]) < 2:
        problem = f"-1 marks unlabelled rows, which leaves only the class {listed(known)}"
        raise mistake("data.target", f"{problem}; number the classes from 0")
    return Classes(known, int(np.sum(data.y == UNLABELLED)))


def check_label_settings(
    examples: list[Any], data: Dataset, classes: Classes, positive: Any
) -> list[str]:
    """Gives the notes that say how the settings and labels are understood."""
    if (labels := classes.labels) is None:
        return []
    found, notes = MistakeCollector(), []
    if classes.n_unlabelled:
        notes.append(f"{classes.n_unlabelled:,} rows labelled -1 are unlabelled, and never scored")
    if is_outlier_detector(last_step(examples[0])):
        return [_note_on_anomalies(data, positive)]
    for example in examples:
        for place in places_in(example):
            with found.check():
                _check_mappings(place, labels)
                notes += _notes_on_positive(place, labels, positive)
    found.raise_if_any()
    if any(needs_codes(places_in(each), labels, positive) for each in examples):
        notes.append("the model is trained on coded labels, so it may need halvetune to load")
    return list(dict.fromkeys(notes))


def require_positive(asker: str, labels: Any, positive: Any) -> None:
    if positive is None and len(labels) == 2 and labels.tolist() not in _PLAIN_LABELS:
        problem = f"{asker} needs to know which of {listed(labels)} is the positive label"
        raise mistake("data.positive", f"missing; {problem}")


def _note_on_anomalies(data: Dataset, positive: Any) -> str:
    if (share := np.mean(data.y == positive)) > 0.5:
        problem = f"for an outlier detector it names the anomalies, but {share:.0%} of rows have it"
        raise mistake("data.positive", f"{problem}; name the other label")
    return f"{listed([positive])} marks an anomaly; the saved model needs halvetune to load"


def _check_mappings(place: Place, labels: Any) -> None:
    view, adapter = LabelView.of(labels, None), place.adapter
    view = view and view.behind(place.labels, labels)
    for name in adapter.label_settings:
        if not isinstance(mapping := adapter.get(name), dict):
            continue
        if view and meant_labels(list(mapping), adapter, view) is None:
            problem = f"{name} names {listed(mapping)}, but the labels are {listed(labels)}"
            raise mistake("estimator", f"{problem}; use those")
        if not view and not {*mapping} <= {-1, 0, 1}:
            problem = f"{adapter.name} is asked only yes or no, so {name} cannot name labels"
            raise mistake("estimator", f"{problem}; use balanced, or data.weights")


def _notes_on_positive(place: Place, labels: Any, positive: Any) -> list[str]:
    if len(labels) != 2:
        return []
    names = about_positive(place)
    if place.adapter.takes_positive:
        names = [*names, place.adapter.name]
    for name in names:
        require_positive(name, labels, positive)
    label = labels.tolist()[-1] if positive is None else positive
    return [f"{name} is about the positive label, {listed([label])}" for name in names]
