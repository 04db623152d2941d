"""How a whole estimator wants its columns, from what each of its parts says."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params
from halvetune.models.walking import Place, places_in
from halvetune.models.wrapper import Wrapper


def receivers(places: list[Place]) -> list[Adapter]:
    """The estimators that get the table's own columns, and do more than hand them on."""
    return [
        place.adapter
        for place in places
        if place.keeps_columns
        and (not isinstance(place.adapter, Wrapper) or place.adapter.reads_columns_itself)
    ]


def by_last_name(fit_params: Params) -> Params:
    return {name.rpartition("__")[2]: value for name, value in fit_params.items()}


def intake_of(estimator: Any, fit_params: Params, columns: Sequence[str]) -> Intake:
    places, fit_params = places_in(estimator), by_last_name(fit_params)
    adapters, first = [place.adapter for place in places], receivers(places)
    wishes = {adapter: adapter.intake() for adapter in adapters}
    intake = _suiting_all([wishes[adapter] for adapter in first])
    pointers = [each for adapter in adapters for each in adapter.pointers(fit_params).items()]
    named = [(setting, set(names_in(value, columns))) for setting, value in pointers]
    declaring = [adapter for adapter in first if adapter.declares_categories(fit_params)]
    return replace(
        intake,
        takes_sparse=intake.takes_sparse and len(places) == 1,
        single_precision=any(each.single_precision for each in wishes.values()),
        takes_raw_table=any(a.prepares_columns or wishes[a].takes_raw_table for a in adapters),
        is_pairwise=adapters[0].has_input_tag("pairwise"),
        is_understood=all(adapter.is_understood for adapter in adapters),
        counted_by=next((setting for setting, names in named if not names), None),
        named_by=next((setting for setting, names in named if names), None),
        named=frozenset().union(*(names for _, names in named)),
        declares_categories=len(declaring) == len(first),
        categories=frozenset(
            name
            for adapter in declaring
            if wishes[adapter].whole_codes
            for name in _declared(adapter, fit_params, columns)
        ),
    )


def _suiting_all(wishes: list[Intake]) -> Intake:
    if len(wishes) == 1:
        return wishes[0]
    codes = [each.most_codes for each in wishes if each.most_codes]
    takes_codes = len(codes) == len(wishes)
    unsafe = [each.unsafe_in_names or "" for each in wishes]
    return Intake(
        most_codes=min(codes) if takes_codes else None,
        whole_codes=takes_codes and any(each.whole_codes for each in wishes),
        keeps_gaps=all(each.keeps_gaps for each in wishes),
        needs_a_value_in_each_column=any(each.needs_a_value_in_each_column for each in wishes),
        keeps_integers=all(each.keeps_integers for each in wishes),
        unsafe_in_names="".join(unsafe) if takes_codes else None,
    )


def names_in(value: Any, columns: Collection[str]) -> Iterator[str]:
    """The columns that a setting mentions by name."""
    if isinstance(value, str):
        words = value.removeprefix("name:").split(",") if value.startswith("name:") else [value]
        yield from (word for word in words if word in columns)
    elif isinstance(value, Mapping | list | tuple | set):
        for each in value:
            yield from names_in(each, columns)


def _declared(adapter: Adapter, fit_params: Params, columns: Sequence[str]) -> Iterator[str]:
    for setting in adapter.category_settings:
        for each in adapter.pointers(fit_params).get(setting, ()):
            if each in columns or each in range(len(columns)):
                yield each if isinstance(each, str) else columns[each]
