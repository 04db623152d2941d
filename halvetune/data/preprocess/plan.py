"""Put the blocks together into one unfitted transformer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from halvetune.data.preprocess import estimators, parts
from halvetune.data.preprocess.blocks import MOST_ONE_HOT, Block, Style, blocks_for
from halvetune.data.preprocess.checks import LEFT_OUT, check_columns, check_names
from halvetune.data.preprocess.estimators import Booster
from halvetune.data.preprocess.kinds import Kind, is_named_identifier, kind_of
from halvetune.errors import mistake

# Up to this many one-hot columns, dense input is cheap, and no solver refuses it.
_WIDEST_DENSE = 512


@dataclass(frozen=True)
class Preprocessing:
    """An unfitted transformer, what the estimator must be told of its output, and a summary."""

    transformer: Any
    estimator_params: dict[str, Any]
    fit_params: dict[str, Any]
    treatments: dict[str, str]
    # How many categories each native column has at most, by its position in the output.
    n_categories: dict[int, int] = field(default_factory=dict)

    left_out: tuple[str, ...] = ()

    def params_for(self, candidate: Any) -> dict[str, Any]:
        """To set last: categories that this candidate cannot take natively reach it as codes."""
        return estimators.codes_settings(candidate, self.n_categories) if self.n_categories else {}


def plan_preprocessing(
    X: pd.DataFrame, estimator: Any, padded: Collection[str] = ()
) -> Preprocessing:
    """Choose each column's treatment, or raise `Mistakes` for all columns that have none.

    The `padded` columns have spaces around their values in the file, though not in `X`.
    """
    if estimators.is_pairwise(estimator):  # Each fold has other columns.
        return Preprocessing(parts.calling(np.asarray), {}, {}, {})
    if estimators.prepares_columns_itself(estimator):
        treatments = dict.fromkeys(map(str, X.columns), "as it is, for the estimator's pipeline")
        return Preprocessing(parts.pick(list(X.columns)), {}, {}, treatments)
    check_names(X)
    if not all(type(name) is str for name in X.columns):
        return _with_text_names(X, estimator)
    kinds = {name: kind_of(X[name]) for name in X.columns}
    pinned_by = estimators.column_param(estimator)
    if not pinned_by:  # In a file that is sorted by its target, an identifier gives it away.
        kinds |= {name: Kind.IDENTIFIER for name in kinds if is_named_identifier(name, X[name])}
    check_columns(X, kinds, pinned_by)
    booster = estimators.booster_of(estimator)
    if booster:
        plan = _for_booster(X, kinds, estimator, booster)
    else:
        plan = _for_any_estimator(X, kinds, estimator)
    if to_trim := [name for name in kinds if name in padded and kinds[name] is Kind.CATEGORY]:
        plan = replace(plan, transformer=parts.chain(parts.trim(to_trim), plan.transformer))
    return replace(plan, left_out=tuple(name for name in kinds if kinds[name] in LEFT_OUT))


def _with_text_names(X: pd.DataFrame, estimator: Any) -> Preprocessing:
    """A ColumnTransformer would take integer names for positions."""
    rename = methodcaller("rename", columns=str)
    plan = plan_preprocessing(rename(X), estimator)
    return replace(plan, transformer=parts.chain(parts.calling(rename), plan.transformer))


def _for_any_estimator(X: pd.DataFrame, kinds: Mapping[str, Kind], estimator: Any) -> Preprocessing:
    style = Style(keeps_integers=not estimators.is_from_boosting_library(estimator))
    blocks = blocks_for(X, kinds, style)
    categories = [name for name in kinds if kinds[name] is Kind.CATEGORY]
    if categories and (param := estimators.column_param(estimator)):
        raise mistake(
            "data",
            f"{param} points at columns, but one-hot encoding {categories[0]!r} would move them; "
            "encode the categories in a pipeline of your own, or leave them out with `data.drop`",
        )
    width = sum(min(X[name].nunique(), MOST_ONE_HOT) for name in categories)
    sparse = width > _WIDEST_DENSE and estimators.takes_sparse(estimator)
    steps = [_side_by_side(blocks, sparse=sparse)]
    if not categories:
        steps += _in_table_order(blocks, kinds)[1] + _named_if_needed(kinds, estimator)
    return Preprocessing(parts.chain(*steps), {}, {}, _treatments(blocks, kinds))


def _for_booster(
    X: pd.DataFrame, kinds: Mapping[str, Kind], estimator: Any, booster: Booster
) -> Preprocessing:
    native = not estimators.declares_categories(estimator)
    most = estimators.most_categories(estimator, booster)
    blocks = blocks_for(X, kinds, Style(most, native))
    sources, reordering = _in_table_order(blocks, kinds)
    steps = [_side_by_side(blocks, sparse=False), *reordering]
    if booster is Booster.HISTOGRAM and X[list(set(sources))].isna().any(axis=None):
        # It cannot bin a column without values, which a small subset may well have.
        steps.append(parts.fill_empty_columns(len(sources)))
    steps += _named_if_needed(kinds, estimator)
    categories = [i for i, name in enumerate(sources) if kinds[name] is Kind.CATEGORY]
    params, fit_params = (
        estimators.category_settings(booster, categories, len(sources))
        if categories and native
        else ({}, {})
    )
    sizes = {i: min(X[sources[i]].nunique(), most) for i in categories if native}
    return Preprocessing(parts.chain(*steps), params, fit_params, _treatments(blocks, kinds), sizes)


def _side_by_side(blocks: list[Block], *, sparse: bool) -> parts.Transformer:
    entries = [(f"block{i}", block.transformer, block.columns) for i, block in enumerate(blocks)]
    return ColumnTransformer(entries, sparse_threshold=float(sparse))


def _in_table_order(
    blocks: list[Block], kinds: Mapping[str, Kind]
) -> tuple[list[str], list[parts.Transformer]]:
    """The column behind each output, and the step that puts the outputs in that order.

    Parameters such as `monotonic_cst` count columns as the user's table does.
    """
    sources = [name for block in blocks for name in block.sources]
    order = np.argsort(pd.Index(list(kinds)).get_indexer(pd.Index(sources)), kind="stable").tolist()
    steps = [] if order == sorted(order) else [parts.calling(np.take, indices=order, axis=1)]
    return [sources[i] for i in order], steps


def _named_if_needed(kinds: Mapping[str, Kind], estimator: Any) -> list[parts.Transformer]:
    """Arrays are faster, and spare the estimator names that it may refuse."""
    if estimators.names_columns(estimator, kinds):
        return [parts.calling(pd.DataFrame, columns=list(kinds))]
    return []


def _treatments(blocks: list[Block], kinds: Mapping[str, Kind]) -> dict[str, str]:
    phrases = {name: phrase for block in blocks for name, phrase in block.treatments.items()}
    return {
        name: f"{kind}, left out" if kind in LEFT_OUT else phrases[name]
        for name, kind in kinds.items()
    }
