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
from halvetune.data.likeness import require_alike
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
    read_as: dict[str, Any] = field(default_factory=dict)  # What the first file showed.
    sources: dict[str, Path | Dataset] = field(default_factory=dict)

    @property
    def roles(self) -> Roles:
        return Roles(**{role.name: getattr(self.spec, role.name) for role in fields(Roles)})

    def load(self) -> Dataset:
        if self.spec.path is not None:
            data = self._assign(self._read("data.path", self.spec.path), self.spec.path)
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
                cause = f"{self.spec.test} of {len(data):,} rows leaves one side empty"
                raise mistake("data.test", f"{cause}, keeping times and groups whole; change it")
            data, test = data.take(rows.train), data.take(rows.validation)
        if problem := leak(data, test):
            fix = "choose other test rows, or keep one of data.groups and data.time"
            raise mistake("data.test", f"the test rows leak: {problem}; {fix}")
        return data, test

    def _path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()

    def _read(self, key: str, name: str, as_text: Collection[str] = ()) -> pd.DataFrame:
        path = self.sources[key] = self._path(name)
        table = read_table(
            path,
            self.read_as | self.spec.read.model_dump(exclude_unset=True),
            labels=self.roles.named("target") + self.roles.named("groups"),
            text_columns=as_text,
            used=self.roles.is_used,
        )
        self.notes += [f"{path.name}: {note}" for note in table.notes]
        self.read_as = table.read_as | self.read_as
        return table.frame

    def _from_loader(self, loader: str) -> Dataset:
        data = call_loader(loader, self.spec.params, self.folder, self.seed)
        self.sources["data.loader"] = data
        named = [role for role in vars(self.roles) if self.roles.named(role)]
        if not named:
            return data
        if not isinstance(data.X, pd.DataFrame):
            raise mistake(("data", named[0]), f"{loader} gives no table with named columns")
        frame = data.X.rename(columns=str)
        by_roles = self._assign(frame, loader)
        if self.spec.target or data.y is None:
            return by_roles
        return replace(by_roles, y=data.y[self.roles.complete_rows(frame)])

    def _assign(self, frame: pd.DataFrame, source: str, roles: Roles | None = None) -> Dataset:
        data = (roles or self.roles).assign(frame)
        if n_dropped := len(frame) - len(data):
            left_out = f"left out {n_dropped:,} of {len(frame):,} rows"
            self.notes.append(f"{Path(source).name}: {left_out} for their gaps (data.dropna)")
        return data

    def _test_file(self, name: str, data: Dataset) -> Dataset:
        if not isinstance(data.X, pd.DataFrame | pd.Series) or (
            self.spec.target is None and data.y is not None
        ):
            raise mistake("data.test", "a file needs named columns and data.target; use a fraction")
        if self.spec.path and self._path(self.spec.path).resolve() == self._path(name).resolve():
            raise mistake("data.test", "it is the training file; name another, or use a fraction")
        as_text = text_columns(data.X)
        for role, values in (("target", data.y), ("groups", data.groups)):
            as_text += self.roles.named(role) if np.asarray(values).dtype.kind == "U" else []
        roles = replace(self.roles, features=feature_names(data.X), drop=())
        try:
            test = self._assign(self._read("data.test", name, as_text), name, roles)
        except Mistakes as error:
            raise mistake("data.test", "; ".join(m.message for m in error.mistakes)) from error
        if self.spec.read.skiprows:
            self.notes.append(f"{Path(name).name}: data.read.skiprows skips its lines too")
        require_alike(data, test)
        return test if data.strata is None else replace(test, y=test.y.ravel())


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
