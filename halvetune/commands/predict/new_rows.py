"""New rows, read and shaped as the training rows were."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Any

import pandas as pd
from scipy import sparse

from halvetune.commands.fixes_as_options import as_options
from halvetune.data.roles import Roles
from halvetune.data.unseen import count_unseen
from halvetune.errors import HalvetuneError, did_you_mean, listed
from halvetune.spec import load_spec
from halvetune.tables import Precedent, read_table


@dataclass(frozen=True)
class Request:
    path: Path
    keep: Sequence[str]
    overrides: Sequence[str]
    allow_unseen: Collection[str]


@dataclass(frozen=True)
class NewRows:
    X: Any
    kept: pd.DataFrame
    notes: list[str]


def read_rows(request: Request, data: dict[str, Any], precedent: Precedent) -> NewRows:
    """`data` is the plan's description of the training data."""
    path, keep, features = request.path, list(dict.fromkeys(request.keep)), data["features"]
    table = read_table(
        path,
        _changed_options(precedent, request.overrides),
        used=lambda name: name not in keep if features is None else name in precedent.columns,
        precedent=precedent,
        # Even a row of gaps gets a prediction, so that the output lines up with the input.
        keeps_every_row=True,
        copy=keep,
    )
    frame, notes = table.frame, [note.spelt(as_options) for note in table.reading.notes()]
    _require_columns(path, frame, [*precedent.columns, *keep])
    if features is None:
        return NewRows(_array(path, frame.drop(columns=keep), data), table.copied, notes)
    used = frame[list(precedent.columns)]
    notes += count_unseen(
        used,
        precedent,
        lambda name: f"add `--allow-unseen {quote(name)}` if they are new",
        request.allow_unseen,
    )
    return NewRows(_named(used, features), table.copied, notes)


def _changed_options(precedent: Precedent, overrides: Sequence[str]) -> dict[str, Any]:
    for override in overrides:
        if not override.startswith("data.read"):
            raise HalvetuneError(f"--set {override}: predict can change only data.read")
    data = {"path": "new rows", "read": precedent.options}
    spec = load_spec({"data": data, "estimator": "the.winner", "param_grid": {"a": [0]}}, overrides)
    options = spec.spec.data.read.model_dump(exclude_unset=True)
    paths = [override.partition("=")[0].strip().split(".") for override in overrides]
    if ["data", "read"] in paths:  # All of them were replaced.
        return options
    changed = {path[2] for path in paths}
    return {key: value for key, value in options.items() if key in changed}


def _require_columns(path: Path, frame: pd.DataFrame, names: list[str]) -> None:
    others = [str(name) for name in frame.columns if name not in names]
    if missing := [name for name in dict.fromkeys(names) if name not in frame]:
        fix = did_you_mean(missing[0], others) or "; add what is missing, even if it is left empty"
        raise HalvetuneError(f"{path} has no column {listed(missing)}{fix}")


def _named(frame: pd.DataFrame, features: Any) -> Any:
    if isinstance(features, list):  # A loader's names may be numbers.
        return frame.reindex(columns=list(map(str, features))).set_axis(features, axis=1)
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
    # A booster may read the zeros that a sparse matrix leaves out as gaps.
    is_numbers = values.dtype.kind in "biuf"
    return sparse.csr_matrix(values) if data["is_sparse"] and is_numbers else values
