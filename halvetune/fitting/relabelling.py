"""Keeps each setting about the labels true to the user's labels, wherever its model stands.

Labels are coded as far inside as can be reached, so that all around still sees the user's own.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_outlier_detector

from halvetune.data.dataset import Dataset
from halvetune.data.targets import labels_named
from halvetune.fitting.labels import CodedLabels, LabelledAnomalies
from halvetune.models.adapter import Adapter
from halvetune.models.conditions import Conditions, Labels, LabelView
from halvetune.models.walking import Place, places_fitted_with


def relabelled(
    model: Any, train: Dataset, conditions: Conditions
) -> tuple[CodedLabels | None, Dataset, Conditions]:
    """Suit the model's settings to the labels that it will see.

    If those are codes, gives the wrapper that decodes them, and the rows and conditions in codes.
    """
    view, places = conditions.labels, places_fitted_with(model)
    if view and view.positive is not None and is_outlier_detector(model):
        detector = LabelledAnomalies(model, view.seen_positive)
        return detector.learn_codes(list(view.seen.values())), train, conditions
    if np.ndim(train.y) != 1 or not any(cares_for_labels(each.adapter) for each in places):
        return None, train, conditions
    labels, coded = np.unique(train.y), None
    if view:  # A fold may lack a class, and unlabelled rows have none.
        labels = labels[np.isin(labels, list(view.seen.values()))]
        for place in places if view.positive is not None else ():
            place.adapter.tell_positive(view.positive)
    if needs_codes(places, labels, view and view.seen_positive):
        coded = CodedLabels(model, view and view.seen_positive).learn_codes(labels)
        held = conditions.rows_to_stop_on
        held = held and held.with_y(coded.coded(held.y))
        view = view and view.renamed(labels, coded.coded(labels))
        train = train.with_y(coded.coded(train.y))
        conditions = replace(conditions, labels=view, rows_to_stop_on=held)
    for place in places:
        if seen := view and view.behind(place.labels, train.y):
            _translate(place.adapter, seen)
    return coded, train, conditions


def cares_for_labels(adapter: Adapter) -> bool:
    is_choosy = adapter.is_lopsided or adapter.needs_numbered_labels or adapter.takes_positive
    has_lists = any(isinstance(adapter.get(name), list | tuple) for name in adapter.label_settings)
    has_labels = any(adapter.get(name) is not None for name in adapter.single_label_settings)
    return bool(
        is_choosy
        or has_lists
        or has_labels
        or adapter.about_last_label()
        or any(_mappings(adapter))
    )


def needs_codes(places: list[Place], labels: Any, positive: Any) -> bool:
    is_positive_first = len(labels) == 2 and labels.tolist()[0] == positive
    if is_positive_first and any(
        each.adapter.is_lopsided or about_positive(each) for each in places
    ):
        return True
    if labels.dtype.kind != "b" and labels.tolist() == list(range(len(labels))):
        return False
    # scikit-learn looks a class weight up under the label's number, if that can be read as one.
    has_digits = labels.dtype.kind in "UO" and any(str(each).isdigit() for each in labels)
    return any(
        each.adapter.needs_numbered_labels
        or (has_digits and isinstance(each.adapter.get("class_weight"), dict))
        for each in places
        if each.labels is Labels.SAME
    )


def about_positive(place: Place) -> list[str]:
    names = place.adapter.about_last_label()
    return names if names and is_classifier(place.adapter.model) else []


def meant_labels(keys: list[Any], adapter: Adapter, view: LabelView) -> list[Any] | None:
    """The user's label that each key stands for; None if some stand for none."""
    named = [labels_named(key, view.labels) for key in keys]
    if all(len(each) == 1 for each in named):
        return [each[0] for each in named]
    # In scikit-learn alone, a model behind a stack has to be told the labels' numbers.
    sees_numbers = view.is_numbered or adapter.may_weigh_codes
    if sees_numbers and all(key in range(len(view.labels)) for key in keys):
        return [view.labels.tolist()[int(key)] for key in keys]
    return None


def _mappings(adapter: Adapter) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Any that does not point at columns may be keyed by labels, whatever it is called."""
    others = (*adapter.per_column_settings, *adapter.column_settings)
    for name, value in adapter.settings().items():
        if isinstance(value, dict) and value and name not in others:
            yield name, value


def _translate(adapter: Adapter, view: LabelView) -> None:
    seen = view.seen
    for name, mapping in list(_mappings(adapter)):
        # Of a setting that is not known, only our own coding is undone.
        is_due = name in adapter.label_settings or view.is_coded
        if is_due and (meant := meant_labels(list(mapping), adapter, view)):
            pairs = zip(meant, mapping.values(), strict=True)
            adapter.put({name: {seen[label]: each for label, each in pairs if label in seen}})
    for name in adapter.label_settings:
        if isinstance(value := adapter.get(name), list | tuple) and len(value) == len(seen):
            adapter.put({name: [value[each] for each in np.argsort(list(seen.values()))]})
    for name in adapter.single_label_settings:
        value = adapter.get(name)
        if value is not None and (meant := meant_labels([value], adapter, view)):
            adapter.put({name: seen.get(meant[0], value)})
    if view.positive is not None:
        adapter.tell_scorers(view.seen_positive)
