"""The spec's `data`: the rows to search on, and those of a test file."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from halvetune.data.dataset import Dataset, feature_names
from halvetune.data.roles import Roles
from halvetune.data.unseen import count_unseen
from halvetune.errors import Fix, Message, Mistakes, mistake
from halvetune.spec import DataSpec
from halvetune.spec.building.loaders import call_loader
from halvetune.tables import Precedent, Table, read_table
from halvetune.tables.values.profiles import precedent_of


@dataclass
class Inputs:
    """Loads the data, and remembers what was read and what is worth saying about it."""

    spec: DataSpec
    folder: Path
    seed: int
    has_classes: bool = True  # Else the target is a quantity, however it is spelt.
    notes: list[str] = field(default_factory=list)
    # A file's digest, or a loader's data.
    sources: dict[str, str | Dataset] = field(default_factory=dict)
    precedent: Precedent = field(default_factory=lambda: Precedent({}))
    padded: set[str] = field(default_factory=set)  # Columns that had spaces around their values.

    @property
    def roles(self) -> Roles:
        return Roles(**{role.name: getattr(self.spec, role.name) for role in fields(Roles)})

    def load(self) -> Dataset:
        if self.spec.path is None:
            return self._from_loader(self.spec.loader or "")
        table = self.read("data.path", self.spec.path)
        data = self._assign(table.frame, self.spec.path)
        self._remember(table.frame, table)
        return data

    def test(self, data: Dataset) -> Dataset | float | None:
        test = self.spec.test
        return self._test_file(test, data) if isinstance(test, str) else test

    def _path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()

    def read(self, key: str, name: str, precedent: Precedent | None = None) -> Table:
        path, named = self._path(name), self.roles.named
        numeric_targets = [] if self.has_classes else named("target")
        table = read_table(
            path,
            {} if precedent else self._options,
            labels=named("target") + named("groups"),
            quantities=named("time") + named("weights") + numeric_targets,
            used=precedent.columns.__contains__ if precedent else self.roles.is_used,
            precedent=precedent,
        )
        self.notes += [f"{path.name}: {note}" for note in table.notes]
        self.sources[key] = table.digest
        return table

    @property
    def _options(self) -> dict[str, Any]:
        return self.spec.read.model_dump(exclude_unset=True)

    def _remember(self, frame: pd.DataFrame, table: Table | None = None) -> None:
        used = {str(name): each for name, each in frame.items() if self.roles.is_used(str(name))}
        self.precedent = precedent_of(used, self._options, table.reading if table else None)
        self.padded = table.reading.padded if table else set()

    def _from_loader(self, loader: str) -> Dataset:
        data = call_loader(loader, self.spec.params, self.folder, self.seed)
        self.sources["data.loader"] = data
        has_names = isinstance(data.X, pd.DataFrame | pd.Series)
        self._remember(pd.DataFrame(data.X if has_names else None))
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
        roles = replace(self.roles, features=feature_names(data.X), drop=())
        try:
            test = self._assign(self.read("data.test", name, self.precedent).frame, name, roles)
            if isinstance(test.X, pd.DataFrame):
                notes = count_unseen(test.X, self.precedent, self._dropping)
                self.notes += [f"{Path(name).name}: {note}" for note in notes]
        except Mistakes as error:
            problem = error.without_keys("; ")
            # The settings are for both files, and one that suits this file may spoil the other.
            if self.spec.path and any(fix.key == "data.read" for fix in problem.fixes):
                other_fix = "; or save the test file in the same way as the training file"
                problem = Message(problem, other_fix)
            raise mistake("data.test", problem) from error
        return test

    def _dropping(self, name: str) -> Message:
        return Message("leave the column out with ", Fix("data.drop", [*self.spec.drop, name]))
