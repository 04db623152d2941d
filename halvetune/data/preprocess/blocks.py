"""Treat each group of like columns, for a booster or for any other estimator."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from halvetune.data.preprocess import parts
from halvetune.data.preprocess.intake import Intake
from halvetune.data.preprocess.kinds import Kind, is_numbered_identifier
from halvetune.tables.values.dates import DATE_PARSING

MOST_ONE_HOT = 64


@dataclass(frozen=True)
class Block:
    """One entry of the ColumnTransformer."""

    columns: list[str]
    transformer: parts.Transformer
    treatments: dict[str, str]
    # The name of each output and the column behind it, unless categories are one-hot.
    outputs: list[tuple[str, str]]


def blocks_for(X: pd.DataFrame, kinds: Mapping[str, Kind], intake: Intake) -> list[Block]:
    def names_of(kind: Kind) -> list[str]:
        return [name for name in kinds if kinds[name] is kind]

    categories = names_of(Kind.CATEGORY)
    numbered = [name for name in categories if _has_numbered_categories(X[name])]
    coded = [name for name in categories if name not in numbered and _has_numbered_words(X[name])]
    worded = [name for name in categories if name not in numbered and name not in coded]
    blocks = [_numbers(X[numbers], intake)] if (numbers := names_of(Kind.NUMBER)) else []
    if worded:
        blocks.append(_categories(X[worded], parts.to_words(), intake))
    if numbered:  # As text, 1 would not match the 1.0 of a file that has gaps.
        blocks.append(_categories(X[numbered], parts.to_floats(float), intake))
    if coded:  # pandas reads 007 as 7 or 7.0, and the saved model has to know it.
        blocks.append(_categories(X[coded], parts.to_numbers(), intake))
    blocks += [_date(name, X[name], intake) for name in names_of(Kind.DATE)]
    return blocks + [_duration(name, X[name], intake) for name in names_of(Kind.DURATION)]


def _has_numbered_categories(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return values.dtype.kind in "iuf"


def _has_numbered_words(column: pd.Series) -> bool:
    codes = [str(each) for each in column.dropna().unique()]
    are_numbers = all(re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", each) for each in codes)
    return are_numbers and len(set(map(float, codes))) == len(codes)


def _numbers(X: pd.DataFrame, intake: Intake) -> Block:
    treatments = {str(name): _number_phrase(str(name), each, intake) for name, each in X.items()}
    names = list(X.columns)
    return Block(names, _number_steps(X, intake), treatments, _one_each(names))


def _one_each(names: list[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def _number_steps(X: pd.DataFrame, intake: Intake) -> parts.Transformer:
    dtypes = list(X.dtypes)
    if intake.keeps_integers and all(_is_plain(dtype, "iu") for dtype in dtypes):
        # Integers have no gaps, so no fold sees these fillers. The one imputer that keeps
        # integers would find them again in each fit, at half a millisecond a column.
        return parts.fill_with(stats.mode(X.to_numpy()).mode)
    has_objects = any(pd.api.types.is_object_dtype(dtype) for dtype in dtypes)
    convert = parts.to_floats(_float_dtype(dtypes), from_objects=has_objects)
    # A complete table needs a filler only for later gaps, and the mean is the cheapest.
    return _gaps_handled(convert, intake, "median" if X.isna().any(axis=None) else "mean")


def _is_plain(dtype: Any, kinds: str) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in kinds


def _float_dtype(dtypes: list[Any]) -> Any:
    """The precision in which scikit-learn would take the frame itself."""
    if all(_is_plain(dtype, "iufb") for dtype in dtypes) and np.result_type(*dtypes) == np.float32:
        return np.float32
    return np.float64


def _number_phrase(name: str, column: pd.Series, intake: Intake) -> str:
    if is_numbered_identifier(name, column):
        return "number, different in each row"
    return "number" + _gap_phrase(column, intake)


def _gap_phrase(column: pd.Series, intake: Intake) -> str:
    if not pd.isna(column.array).any():
        return ""
    return ", gaps kept" if intake.keeps_gaps else ", gaps filled with the median"


def _gaps_handled(
    convert: parts.Transformer, intake: Intake, strategy: str = "median"
) -> parts.Transformer:
    return convert if intake.keeps_gaps else parts.chain(convert, parts.impute(strategy))


def _categories(X: pd.DataFrame, convert: parts.Transformer, intake: Intake) -> Block:
    most = (intake.most_codes or MOST_ONE_HOT) - (2 if intake.whole_codes else 0)
    sizes = {str(name): column.nunique() for name, column in X.items()}
    # With a limit the encoders count every value, which is most of their time. Gaps add one.
    limit = most if max(sizes.values()) + 1 >= most else None
    if intake.most_codes:
        phrase = "category, as codes" if intake.declares_categories else "native category"
        n_codes = min(most, max(sizes.values()))
        gap, unseen = (n_codes, n_codes + 1) if intake.whole_codes else (np.nan, np.nan)
        encoder = OrdinalEncoder(
            handle_unknown="use_encoded_value",
            unknown_value=unseen,
            encoded_missing_value=gap,
            max_categories=limit,
        )
    else:
        phrase = "category, one-hot"
        encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=limit)
    merged = f"{phrase}, all but the {most - 1} commonest merged"
    treatments = {name: merged if size > most else phrase for name, size in sizes.items()}
    names = list(X.columns)
    return Block(names, parts.chain(convert, encoder), treatments, _one_each(names))


def _date(name: str, column: pd.Series, intake: Intake) -> Block:
    dates = pd.to_datetime(column.dropna().drop_duplicates(), **DATE_PARSING)
    fields = ["year", "month", "day", "day_of_week"]
    fields += [field for field in ("hour", "minute") if getattr(dates.dt, field).any()]
    phrase = f"date, as {', '.join(fields)}{_gap_phrase(column, intake)}"
    transformer = _gaps_handled(parts.to_date_fields(name, fields), intake)
    return Block([name], transformer, {name: phrase}, [(f"{name}_{f}", name) for f in fields])


def _duration(name: str, column: pd.Series, intake: Intake) -> Block:
    phrase = f"duration, in seconds{_gap_phrase(column, intake)}"
    transformer = _gaps_handled(parts.to_seconds(name), intake)
    return Block([name], transformer, {name: phrase}, _one_each([name]))
