"""Keeps each setting about the labels true to the user's labels, wherever its model stands."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_outlier_detector

from halvetune.data.targets import labels_named
from halvetune.fitting.labels import CodedLabels, LabelledAnomalies
from halvetune.models.adapter import Labels
from halvetune.models.walking import Place, places_in


def relabelled(model: Any, y: Any, all_labels: Any, positive: Any) -> CodedLabels | None:
    """Suit the model's settings to the labels that each part will see.

    Gives the wrapper to train it in, if it cannot take `y` as it is.
    """
    if all_labels is None:
        return None
    if positive is not None and is_outlier_detector(model):
        return LabelledAnomalies(model, positive).learn_codes(all_labels)
    places = places_in(model)
    for place in places if positive is not None else ():
        place.adapter.tell_positive(positive)
    if not any(map(_cares_for_labels, places)):
        return None
    labels = np.intersect1d(all_labels, y)  # A fold may lack a class.
    is_coded = needs_codes(places, labels, positive)
    coded = CodedLabels(model, positive).learn_codes(labels) if is_coded else None
    for place in places:
        seen = coded.coded(labels) if coded else labels
        if place.labels is not Labels.SAME:
            seen = np.argsort(np.argsort(seen))
        if sees_each_label(place, labels):
            _translate(place, dict(zip(labels.tolist(), seen.tolist(), strict=True)), all_labels)
    return coded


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
        each.adapter.needs_numbered_labels or (has_digits and dict(mappings_by_label(each)))
        for each in places
        if each.labels is Labels.SAME
    )


def about_positive(place: Place) -> list[str]:
    names = place.adapter.about_last_label()
    return names if names and is_classifier(place.adapter.model) else []


def sees_each_label(place: Place, labels: Any) -> bool:
    """Behind one-vs-rest, 0 and 1 stand for other classes in each fit."""
    return place.labels is not Labels.BINARY or len(labels) == 2


def mappings_by_label(place: Place) -> Iterator[tuple[str, dict[Any, Any]]]:
    settings = ((name, place.adapter.get(name)) for name in place.adapter.label_settings)
    return ((name, value) for name, value in settings if isinstance(value, dict))


def meant_labels(keys: list[Any], place: Place, all_labels: Any) -> list[Any] | None:
    """The label that each key stands for; None if some stand for none."""
    named = [labels_named(key, all_labels) for key in keys]
    if all(len(each) == 1 for each in named):
        return [each[0] for each in named]
    # In scikit-learn alone, a model behind a stack has to be told the labels' numbers.
    sees_numbers = place.labels is not Labels.SAME or place.adapter.may_weigh_codes
    if sees_numbers and all(key in range(len(all_labels)) for key in keys):
        return [all_labels.tolist()[int(key)] for key in keys]
    return None


def _cares_for_labels(place: Place) -> bool:
    adapter = place.adapter
    names_labels = any(
        isinstance(adapter.get(n), dict | list | tuple) for n in adapter.label_settings
    )
    names_labels |= any(adapter.get(name) is not None for name in adapter.single_label_settings)
    is_choosy = adapter.is_lopsided or adapter.needs_numbered_labels
    return bool(names_labels or is_choosy or adapter.about_last_label())


def _translate(place: Place, seen: dict[Any, Any], all_labels: Any) -> None:
    adapter = place.adapter
    for name in adapter.label_settings:
        value = adapter.get(name)
        if isinstance(value, dict) and (meant := meant_labels(list(value), place, all_labels)):
            pairs = zip(meant, value.values(), strict=True)
            adapter.set(**{name: {seen[label]: each for label, each in pairs if label in seen}})
        elif isinstance(value, list | tuple) and len(value) == len(seen):
            adapter.set(**{name: [value[each] for each in np.argsort(list(seen.values()))]})
    for name in adapter.single_label_settings:
        value = adapter.get(name)
        if value is not None and (meant := meant_labels([value], place, all_labels)):
            adapter.set(**{name: seen.get(meant[0], value)})
