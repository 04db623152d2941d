"""Decides how the table reaches the estimator, and refuses it where every fit is sure to fail."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from halvetune.data.preprocess import Preprocessing, Preprocessor
from halvetune.data.preprocess.intake import Intake
from halvetune.errors import Fix, Message, did_you_mean, listed, mistake
from halvetune.models.adapter import Adapter
from halvetune.models.columns import by_last_name, intake_of, receivers
from halvetune.models.pipelines import is_plain_pipeline
from halvetune.models.registry import adapt
from halvetune.models.walking import places_in
from halvetune.models.wrapper import Wrapper
from halvetune.planning.request import Request

_FIX = "`preprocess: auto` gets that done, or a step in a pipeline; or use `data.drop`"


def plan_columns(
    request: Request, X: Any, examples: list[Any]
) -> tuple[Preprocessor | None, Preprocessing | None]:
    """The preprocessor, if any, and what it does for the first example."""
    if isinstance(X, pd.DataFrame):
        for example in examples:
            _check_pointers(example, X, request.fit_params)
        if request.settings.preprocess == "auto" and (planned := _auto(request, X, examples)):
            return planned
    _require_usable(X, examples)
    return None, None


def _auto(
    request: Request, X: pd.DataFrame, examples: list[Any]
) -> tuple[Preprocessor, Preprocessing] | None:
    preprocessor = Preprocessor(X, request.padded)
    intakes = [intake_of(each, request.fit_params, preprocessor.columns) for each in examples]
    if isinstance(request.estimator, Pipeline):
        if not all(map(is_plain_pipeline, examples)) or intakes[0].is_pairwise:
            return None
        rest = X.drop(columns=preprocessor.identifiers(intakes[0]), errors="ignore")
        preprocessor.only_leaves_out = not any(
            not intake.takes_raw_table and _needs_preparing(rest, example, intake)
            for example, intake in zip(examples, intakes, strict=True)
        )
    plans = [preprocessor.plan(intake) for intake in intakes]
    if preprocessor.only_leaves_out:
        _require_usable(X.drop(columns=list(plans[0].left_out)), examples)
        if not plans[0].left_out:
            return None
    return preprocessor, plans[0]


def _needs_preparing(X: pd.DataFrame, pipeline: Any, intake: Intake) -> bool:
    has_unsafe_names = any(_is_unsafe(str(name), intake) for name in X.columns)
    return bool(intake.single_precision or has_unsafe_names or _unfit_values(X, pipeline))


def _is_unsafe(name: str, intake: Intake) -> bool:
    return not set(name).isdisjoint(intake.unsafe_in_names or "")


def _require_usable(X: Any, examples: list[Any]) -> None:
    """One candidate that may take the table is enough."""
    problem = _problem(X, examples[0])
    if problem and all(_problem(X, each) for each in examples[1:]):
        raise mistake("data", problem)


def _check_pointers(estimator: Any, X: pd.DataFrame, fit_params: dict[str, Any]) -> None:
    columns = [str(name) for name in X.columns]
    for adapter in receivers(places_in(estimator)):
        for setting, value in adapter.pointers(by_last_name(fit_params)).items():
            is_listed = isinstance(value, list | tuple)
            if is_listed and setting in adapter.per_column_settings:
                if len(value) != len(columns):
                    problem = f"{setting} has {len(value)} values for {len(columns)} columns"
                    fix = f"give one for each of {listed(columns)}, or use `data.drop`"
                    raise mistake("estimator", f"{problem}; {fix}")
            elif is_listed or isinstance(value, Mapping):
                for name in (each for each in value if isinstance(each, str)):
                    if name not in columns:
                        hint = did_you_mean(name, columns) or f"; use one of {listed(columns)}"
                        raise mistake("estimator", f"{setting} names no feature {name!r}{hint}")
                    if _is_unsafe(name, adapter.intake()):
                        problem = f"{adapter.name} takes no column named {name!r}"
                        raise mistake("estimator", f"{problem}; in {setting}, count the columns")


def _problem(X: Any, estimator: Any) -> str | Message | None:
    for adapter in receivers(places_in(estimator)):
        if problem := _wrong_shape(X, adapter):
            return Message(f"{adapter.name} takes ", problem)
    return _unfit_values(X, estimator) if isinstance(X, pd.DataFrame) else None


def _unfit_values(X: pd.DataFrame, estimator: Any) -> str | None:
    for adapter in _reached(adapt(estimator), lambda step: step.hands_on_words):
        if adapter.needs_numbers and (words := _with_words(X, adapter)):
            return f"{adapter.name} needs {listed(words)} encoded as numbers; {_FIX}"
    for adapter in _reached(adapt(estimator), _hands_on_gaps):
        refuses = adapter.needs_numbers and not adapter.has_input_tag("allow_nan")
        if refuses and (gaps := list(X.columns[X.isna().any()])):
            return f"{adapter.name} needs the gaps in {listed(gaps)} filled; {_FIX}"
    return None


def _hands_on_gaps(step: Adapter) -> bool:
    return (step.needs_numbers or step.hands_on_words) and not step.fills_gaps


def _reached(adapter: Adapter, hands_on: Callable[[Adapter], bool]) -> Iterator[Adapter]:
    """The estimators that the table's words or gaps are known to reach."""
    yield adapter
    is_handed_on = False  # By the step before.
    for part in adapter.parts() if isinstance(adapter, Wrapper) else ():
        if is_reached := part.keeps_columns or is_handed_on:
            yield from _reached(adapt(part.model), hands_on)
        is_step = isinstance(adapter.model, Pipeline)
        is_handed_on = is_reached and is_step and hands_on(adapt(part.model))


def _wrong_shape(X: Any, adapter: Adapter) -> Message | None:
    shape: Any = getattr(X, "shape", ())
    if len(shape) == 2 and shape[0] != shape[1] and adapter.has_input_tag("pairwise"):
        return Message(f"a square matrix of precomputed values, not {shape[0]:,} x {shape[1]:,}")
    if adapter.takes_one_column and isinstance(X, pd.DataFrame):
        name = next((n for n, column in X.items() if column.dtype.kind == "O"), X.columns[0])
        return Message(
            "one column, not a table; name it without a list: ", Fix("data.features", name)
        )
    if adapter.needs_numbers and isinstance(X, pd.Series):
        return Message(
            "a table, not one column; name it in a list: ", Fix("data.features", [X.name])
        )
    return None


def _with_words(X: pd.DataFrame, adapter: Adapter) -> list[Any]:
    return [name for name, column in X.items() if _holds_words(column, adapter)]


def _holds_words(column: "pd.Series[Any]", adapter: Adapter) -> bool:
    if column.dtype.kind != "O" or adapter.takes_words(column):
        return False
    sample = column.dropna().head(100).astype(object)
    return bool(pd.to_numeric(sample, errors="coerce").isna().any())
