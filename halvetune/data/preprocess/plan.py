"""Put the blocks together into one unfitted transformer."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from halvetune.data.preprocess import parts
from halvetune.data.preprocess.blocks import MOST_ONE_HOT, Block, blocks_for
from halvetune.data.preprocess.checks import LEFT_OUT, check_columns, check_names
from halvetune.data.preprocess.intake import Intake
from halvetune.data.preprocess.kinds import Kind, has_identifier_name, is_named_identifier, kind_of
from halvetune.errors import mistake

# Up to this many one-hot columns, dense input is cheap, and no solver refuses it.
_WIDEST_DENSE = 512
_NO_LIMIT = 2**30


@dataclass(frozen=True, eq=False)
class Preprocessing:
    """Unfitted transformers, what the estimator must be told of their output, and a summary."""

    for_folds: Any
    for_saving: Any  # It may give the same values as a table with names, which is slower.
    treatments: dict[str, str]
    categories: tuple[int, ...] = ()  # The places of the outputs that are codes.
    left_out: tuple[str, ...] = ()


class Preprocessor:
    """Plans once for each way in which a table's candidates want it."""

    def __init__(self, X: pd.DataFrame, padded: Collection[str] = ()) -> None:
        """The `padded` columns have spaces around their values in the file, though not in `X`."""
        self.columns = [str(name) for name in X.columns]
        self.only_leaves_out = False  # For a pipeline that can take the other columns as they are.
        self._given = X
        self._padded = padded
        self._plans: dict[Intake, Preprocessing] = {}

    def plan(self, intake: Intake) -> Preprocessing:
        """Raises `Mistakes` for all columns that have no sound treatment."""
        if intake.is_pairwise:  # Each fold has other columns.
            intake = Intake(is_pairwise=True)
        elif intake.takes_raw_table or self.only_leaves_out:
            intake = replace(intake, most_codes=None)
        elif (intake.most_codes or 0) > self._most_values + 3:  # With spare codes, none differ.
            intake = replace(intake, most_codes=_NO_LIMIT)
        if intake not in self._plans:
            self._plans[intake] = self._new_plan(intake)
        return self._plans[intake]

    @property
    def _has_text_names(self) -> bool:
        return all(type(name) is str for name in self._given.columns)

    @property
    def _table(self) -> pd.DataFrame:
        return self._given if self._has_text_names else self._given.rename(columns=str)

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        return {str(name): kind_of(column) for name, column in self._table.items()}

    @cached_property
    def _most_values(self) -> int:
        categories = {name for name, kind in self._kinds.items() if kind is Kind.CATEGORY}
        columns = (column for name, column in self._table.items() if name in categories)
        return max((column.nunique() for column in columns), default=0)

    def identifiers(self, intake: Intake) -> list[str]:
        """In a file that is sorted by its target, an identifier gives it away."""

        def is_identifier(name: str, column: pd.Series) -> bool:
            if column.dtype.kind != "O":
                return is_named_identifier(name, column)
            # An estimator that encodes columns itself may want names or addresses.
            may_be = not intake.takes_raw_table or has_identifier_name(name)
            return may_be and self._kinds[name] is Kind.IDENTIFIER

        columns = ((str(name), column) for name, column in self._given.items())
        return [
            name for name, each in columns if name not in intake.named and is_identifier(name, each)
        ]

    def _new_plan(self, intake: Intake) -> Preprocessing:
        if intake.is_pairwise:
            as_array = parts.calling(np.asarray)
            return Preprocessing(as_array, as_array, {})
        if intake.takes_raw_table or self.only_leaves_out:
            return self._as_it_is(intake)
        check_names(self._given)
        kinds = self._kinds | dict.fromkeys(self.identifiers(intake), Kind.IDENTIFIER)
        check_columns(self._table, kinds, intake.counted_by)
        kinds |= {name: Kind.CATEGORY for name in intake.categories if kinds[name] is Kind.NUMBER}
        first = []
        if not self._has_text_names:  # A ColumnTransformer would take integer names for places.
            in_order = itemgetter(list(self._given.columns))
            renamed = parts.in_turn(in_order, methodcaller("rename", columns=str))
            first.append(parts.making(self.columns, renamed))
        if padded := [n for n in kinds if n in self._padded and self._kinds[n] is Kind.CATEGORY]:
            first.append(parts.trim(padded, [n for n in kinds if kinds[n] not in LEFT_OUT]))
        return _encoding(self._table, kinds, intake, first)

    def _as_it_is(self, intake: Intake) -> Preprocessing:
        may_drop = intake.is_understood and not intake.counted_by and len(self.columns) > 1
        left_out = self.identifiers(intake) if may_drop else []
        treatments = dict.fromkeys(self.columns, "as it is, for the estimator's pipeline")
        treatments |= dict.fromkeys(left_out, f"{Kind.IDENTIFIER}, left out")
        pick = parts.pick([name for name in self._given.columns if name not in left_out])
        return Preprocessing(pick, pick, treatments, left_out=tuple(left_out))


def _encoding(
    X: pd.DataFrame, kinds: Mapping[str, Kind], intake: Intake, first: list[parts.Transformer]
) -> Preprocessing:
    blocks = blocks_for(X, kinds, intake)
    categories = [name for name in kinds if kinds[name] is Kind.CATEGORY]
    if categories and not intake.most_codes:
        steps, naming, codes = [_one_hot(X[categories], blocks, intake)], [], []
    else:
        steps, outputs = _in_table_order(X, blocks, intake)
        codes = [place for place, (_, source) in enumerate(outputs) if source in categories]
        naming = _naming([name for name, _ in outputs], codes, intake)
    if intake.single_precision:
        steps.append(parts.calling(np.asarray, dtype=np.float32))
    needs_names = intake.named_by or (intake.whole_codes and codes)
    phrases = {name: phrase for block in blocks for name, phrase in block.treatments.items()}
    return Preprocessing(
        for_folds=parts.chain(*first, *steps, *(naming if needs_names else [])),
        for_saving=parts.chain(*first, *steps, *naming),
        treatments={name: phrases.get(name, f"{kind}, left out") for name, kind in kinds.items()},
        categories=tuple(codes),
        left_out=tuple(name for name in kinds if kinds[name] in LEFT_OUT),
    )


def _one_hot(categories: pd.DataFrame, blocks: list[Block], intake: Intake) -> parts.Transformer:
    if setting := intake.counted_by or intake.named_by:
        raise mistake(
            "data",
            f"{setting} points at columns, but one-hot encoding {categories.columns[0]!r} would "
            "move them; encode the categories in a pipeline of your own, or leave them out with "
            "`data.drop`",
        )
    width = categories.nunique().clip(upper=MOST_ONE_HOT).sum()
    return _side_by_side(blocks, sparse=width > _WIDEST_DENSE and intake.takes_sparse)


def _side_by_side(blocks: list[Block], *, sparse: bool) -> parts.Transformer:
    entries = [(f"block{i}", block.transformer, block.columns) for i, block in enumerate(blocks)]
    return ColumnTransformer(
        entries, sparse_threshold=float(sparse), verbose_feature_names_out="{feature_name}"
    )


def _in_table_order(
    X: pd.DataFrame, blocks: list[Block], intake: Intake
) -> tuple[list[parts.Transformer], list[tuple[str, str]]]:
    """The steps and their outputs. Constraints count columns as the user's table does."""
    outputs = [output for block in blocks for output in block.outputs]
    sources = [source for _, source in outputs]
    order = np.argsort(X.columns.get_indexer(pd.Index(sources)), kind="stable").tolist()
    outputs, steps = [outputs[place] for place in order], [_side_by_side(blocks, sparse=False)]
    if order != sorted(order):
        steps.append(parts.making([name for name, _ in outputs], np.take, indices=order, axis=1))
    if intake.needs_a_value_in_each_column and X[list(set(sources))].isna().any(axis=None):
        steps.append(parts.fill_empty_columns([name for name, _ in outputs]))
    return steps, outputs


def _naming(names: list[str], codes: list[int], intake: Intake) -> list[parts.Transformer]:
    if intake.unsafe_in_names is None and not intake.named_by:
        return []
    names = _safe(names, intake.unsafe_in_names or "")
    steps = [parts.to_table(names)]
    if intake.whole_codes and codes:
        steps.append(parts.calling(methodcaller("astype", {names[each]: int for each in codes})))
    return steps


def _safe(names: list[str], unsafe: str) -> list[str]:
    """Without those characters, and different even to a library that reads a space as `_`."""
    safe, taken = [], set()
    for name in names:
        name = name.translate(dict.fromkeys(map(ord, unsafe), "_")) or "_"
        while (key := re.sub(r"\s", "_", name)) in taken:
            name += "_"
        taken.add(key)
        safe.append(name)
    return safe
