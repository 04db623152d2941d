"""The spec's `data`: the rows to search on, and the test rows that are set aside first."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halvetune.data.dataset import Dataset
from halvetune.data.files import read_table
from halvetune.data.folds import hold_out, leak
from halvetune.data.roles import Roles
from halvetune.errors import Mistakes, mistake
from halvetune.planning.loaders import call_loader
from halvetune.spec import DataSpec


@dataclass
class Inputs:
    """Loads the data, and remembers what was read and what is worth saying about it."""

    spec: DataSpec
    folder: Path
    seed: int
    notes: list[str] = field(default_factory=list)
    sources: dict[str, Path | Dataset] = field(default_factory=dict)

    @property
    def roles(self) -> Roles:
        return Roles(**{role.name: getattr(self.spec, role.name) for role in fields(Roles)})

    def load(self) -> Dataset:
        if self.spec.path is not None:
            data = self.roles.assign(self._read("data.path", self.spec.path))
        else:
            data = self._from_loader(self.spec.loader or "")
        return data if data.time is None else data.take(np.argsort(data.time, kind="stable"))

    def split(self, data: Dataset, *, forward: bool) -> tuple[Dataset, Dataset | None]:
        if self.spec.test is None:
            return data, None
        if isinstance(self.spec.test, str):
            test = self._test_file(self.spec.test, data)
        else:
            rows = hold_out(data, self.spec.test, forward=forward, seed=self.seed)
            if not all(map(len, rows)):
                raise mistake(
                    "data.test", f"{self.spec.test} of {len(data)} rows leaves one side empty"
                )
            data, test = data.take(rows.train), data.take(rows.validation)
        if problem := leak(data, test):
            fix = "choose other test rows, or keep one of data.groups and data.time"
            raise mistake("data.test", f"the test rows leak: {problem}; {fix}")
        return data, test

    def _read(self, key: str, name: str, as_text: Collection[str] = ()) -> pd.DataFrame:
        path = self.sources[key] = self.folder / Path(name).expanduser()
        table = read_table(
            path,
            self.spec.read.model_dump(exclude_unset=True),
            labels=self.roles.named("target"),
            text_columns=as_text,
            used=self.roles.is_used,
        )
        self.notes += [f"{path.name}: {note}" for note in table.notes]
        return table.frame

    def _from_loader(self, loader: str) -> Dataset:
        data = call_loader(loader, self.spec.params, self.folder, self.seed)
        self.sources["data.loader"] = data
        if isinstance(data.X, pd.DataFrame):
            by_roles = self.roles.assign(data.X)
            return by_roles if self.spec.target else replace(by_roles, y=data.y)
        for role in vars(self.roles):
            if self.roles.named(role):
                raise mistake(("data", role), f"{loader} gives no table with named columns")
        return data

    def _test_file(self, name: str, data: Dataset) -> Dataset:
        if not isinstance(data.X, pd.DataFrame | pd.Series) or (
            self.spec.target is None and data.y is not None
        ):
            raise mistake("data.test", "a file needs named columns and data.target; use a fraction")
        as_text = text_columns(data.X)
        as_text += self.roles.named("target") if np.asarray(data.y).dtype.kind == "U" else []
        try:
            frame = self._read("data.test", name, as_text)
            return replace(self.roles, features=feature_names(data.X), drop=()).assign(frame)
        except Mistakes as error:
            raise mistake("data.test", "; ".join(m.message for m in error.mistakes)) from error


def feature_names(X: Any) -> Any:
    """A list of names, one name for a single column, or None for an array."""
    if isinstance(X, pd.DataFrame):
        return list(X.columns)
    return X.name if isinstance(X, pd.Series) else None


def text_columns(X: Any) -> list[str]:
    """Any later file must have these read as text too, even where they hold only digits."""
    if not isinstance(X, pd.DataFrame | pd.Series):
        return []
    frame = pd.DataFrame(X)
    kinds = {name: pd.api.types.infer_dtype(_values(frame[name])) for name in frame}
    return [str(name) for name, kind in kinds.items() if kind == "string"]


def _values(column: "pd.Series[Any]") -> Any:
    return column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
