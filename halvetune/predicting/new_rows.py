"""New rows, read and shaped as the training rows were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from halvetune.data.files import read_table
from halvetune.data.preprocess.parts import DATE_PARSING
from halvetune.data.roles import Roles
from halvetune.errors import HalvetuneError, did_you_mean, listed
from halvetune.predicting.saved_run import SavedRun
from halvetune.results.folder import SPEC
from halvetune.spec import load_spec


@dataclass(frozen=True)
class NewRows:
    X: Any
    kept: pd.DataFrame
    notes: tuple[str, ...]
    used: pd.DataFrame  # The columns that `X` was made from.


def read_rows(run: SavedRun, path: Path, keep: Sequence[str], overrides: Sequence[str]) -> NewRows:
    data = run.data
    features = data["features"]
    names = [] if features is None else [str(each) for each in _as_list(features)]
    needed = [name for name in names if not data["treatments"].get(name, "").endswith("left out")]
    options = _options(run, [*names, *keep], overrides)
    copied = [name for name in keep if name not in needed]
    table = read_table(
        path,
        options,
        labels=copied,  # So that an identifier such as NA is no gap, and a date keeps its form.
        text_columns=[*data["text_columns"], *copied],
        used=lambda name: name not in keep if features is None else name in needed,
    )
    frame = kept = table.frame
    _require_columns(path, frame, [*needed, *keep])
    if len(copied) < len(keep):  # The model wants its features typed, and the user as written.
        kept = read_table(path, options, labels=keep, text_columns=keep, used=lambda _: False).frame
    if features is None:
        used = frame.drop(columns=list(keep))
        X = _array(path, used, data)
    else:
        _require_columns(path, frame, [name for name in names if name in frame])
        used = _with_text(frame[[name for name in names if name in frame]], data["text_columns"])
        X = _named(used.reindex(columns=names), features)
    return NewRows(X, kept[list(keep)], table.notes, used)


def likely_fix(rows: NewRows, data: dict[str, Any]) -> str:
    """For rows that the model has refused."""
    texts = rows.used.loc[:, rows.used.apply(pd.api.types.infer_dtype) == "string"]
    dates = [name for name in texts if data["treatments"].get(name, "").startswith("date")]
    for name in dates:
        values = texts[name].dropna()
        if len(bad := values[pd.to_datetime(values, errors="coerce", **DATE_PARSING).isna()]):
            return f"{name!r} holds {bad.iloc[0]!r}; write its dates as 2024-01-31"
    if new := [name for name in texts if name not in [*data["text_columns"], *dates]]:
        return f"look at {listed(new)}, which held no text in training"
    return "give it values like those that it was trained on"


def _as_list(features: Any) -> list[Any]:
    return features if isinstance(features, list) else [features]


def _options(run: SavedRun, names: list[str], overrides: Sequence[str]) -> dict[str, Any]:
    for override in overrides:
        if not override.startswith("data.read"):
            raise HalvetuneError(f"--set {override}: predict can change only data.read")
    given = load_spec(run.path / SPEC, overrides).spec.data.read.model_dump(exclude_unset=True)
    options: dict[str, Any] = run.data["read_as"] | given
    if isinstance(types := options.get("dtype"), Mapping) and names:
        options["dtype"] = {name: each for name, each in types.items() if name in names}
    # A row of nothing but gaps is owed a prediction too, or all after it would slip.
    return options | {"skip_blank_lines": False}


def _require_columns(path: Path, frame: pd.DataFrame, names: list[str]) -> None:
    others = [str(name) for name in frame.columns if name not in names]
    if missing := [name for name in dict.fromkeys(names) if name not in frame]:
        fix = did_you_mean(missing[0], others) or "; add what is missing, even if it is left empty"
        raise HalvetuneError(f"{path} has no column {listed(missing)}{fix}")
    if repeated := [name for name in frame.columns[frame.columns.duplicated()] if name in names]:
        raise HalvetuneError(f"{path} has several columns named {listed(repeated)}; keep one")


def _with_text(frame: pd.DataFrame, text_columns: list[str]) -> pd.DataFrame:
    """Parquet keeps its own types, and the category "7" is not the number 7.0."""
    frame = frame.copy(deep=False)
    for name in set(text_columns) & set(frame.select_dtypes("number")):
        words = frame[name].convert_dtypes().astype("string")
        frame[name] = words.astype(object).where(words.notna(), float("nan"))
    return frame


def _named(frame: pd.DataFrame, features: Any) -> Any:
    if isinstance(features, list):
        return frame.set_axis(features, axis=1)  # A loader's names may be numbers.
    return Roles(features=str(features)).assign(frame).X


def _array(path: Path, frame: pd.DataFrame, data: dict[str, Any]) -> Any:
    if frame.shape[1] != data["n_features"]:
        raise HalvetuneError(
            f"{path} has {frame.shape[1]:,} columns, and the model takes {data['n_features']:,}, "
            "by position; remove the others, or name them with --keep"
        )
    if not data["row_shape"]:
        return Roles(features=frame.columns[0]).assign(frame).X.to_numpy()
    values = frame.to_numpy().reshape(len(frame), *data["row_shape"])
    # XGBoost reads the zeros that a sparse matrix leaves out as gaps.
    is_numbers = values.dtype.kind in "biuf"
    return sparse.csr_matrix(values) if data["is_sparse"] and is_numbers else values
