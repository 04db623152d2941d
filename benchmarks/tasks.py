"""The benchmark's tasks as scikit-learn objects. Nothing here imports halvetune: peers use it."""

import importlib
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
import yaml
from scipy import stats
from sklearn import model_selection
from sklearn.pipeline import Pipeline

CACHE = Path(__file__).parent / ".cache"
N_CORES = 2
N_FOLDS = 5


@dataclass
class Task:
    name: str
    table: str
    target: str
    scoring: str
    estimator: dict
    space: dict | list
    about: str = ""
    timed: bool = False
    large: bool = False
    unseen: bool = False
    grid: bool = False
    one_hot: bool = False
    classes: bool = False
    drop: list = field(default_factory=list)
    rows: int | None = None
    sort_by: str | None = None
    text: str | None = None
    groups: str | None = None
    time: str | None = None
    cv: int | None = None

    pool_size = 120

    @property
    def identity(self):
        """All that a fit's score depends on, but for its candidate."""
        idle = ("about", "timed", "large", "unseen", "grid", "space")
        return {name: value for name, value in asdict(self).items() if name not in idle}

    def path(self, part):
        return CACHE / self.name / f"{part}.parquet"

    def load(self, part="train"):
        """X, y and groups."""
        frame = pd.read_parquet(self.path(part))
        y = frame.pop(self.target)
        groups = frame.pop(self.groups) if self.groups else None
        if self.time:
            del frame[self.time]
        return (frame[self.text] if self.text else frame), y, groups

    def arrays(self):
        """Peers are quickest on arrays."""
        X, y, groups = self.load()
        return X.to_numpy(object if self.text else float), y.to_numpy(), groups

    def model(self, forms=None, threads=1):
        """The estimator, seeded. One thread suits a search that is itself parallel."""
        model = build(self.estimator).set_params(**build(forms or {}))
        settings = {"random_state": 0, "n_jobs": threads}
        names = {name: name.rpartition("__")[2] for name in model.get_params()}
        return model.set_params(
            **{name: settings[leaf] for name, leaf in names.items() if leaf in settings}
        )

    def splitter_form(self):
        if self.time:
            name, params = "TimeSeriesSplit", {}
        elif self.groups:
            name, params = "GroupKFold", {}
        else:
            name = "StratifiedKFold" if self.classes else "KFold"
            params = {} if self.cv else {"shuffle": True, "random_state": 0}
        return {
            "class": f"sklearn.model_selection.{name}",
            "params": {"n_splits": N_FOLDS, **params},
        }

    def splitter(self):
        return build(self.splitter_form())

    def spec(self, **keys):
        """The same search for halvetune."""
        data = {"path": str(self.path("train")), "target": self.target}
        roles = {"features": self.text, "groups": self.groups, "time": self.time}
        data |= {role: column for role, column in roles.items() if column}
        shared = {"estimator": self._seeded(self.estimator), "scoring": self.scoring}
        return {"data": data, **shared, "cv": self.splitter_form(), **keys}

    def _seeded(self, form):
        """With the peers' seed, whatever the search's own."""
        form = {"class": form} if isinstance(form, str) else form
        if "steps" in form:
            return {"steps": {name: self._seeded(step) for name, step in form["steps"].items()}}
        seed = {"random_state": 0} if "random_state" in build(form).get_params() else {}
        return form | {"params": form.get("params", {}) | seed}

    @cached_property
    def pool(self):
        """The candidates that regret is measured against, in the spec's forms."""
        if self.grid:
            return list(model_selection.ParameterGrid(self.space))
        laws = [{name: law(values) for name, values in each.items()} for each in self.subspaces]
        return [
            {name: value.item() if hasattr(value, "item") else value for name, value in p.items()}
            for p in model_selection.ParameterSampler(laws, self.pool_size, random_state=0)
        ]

    @property
    def subspaces(self):
        return self.space if isinstance(self.space, list) else [self.space]

    @staticmethod
    def grids(candidates):
        """A grid of one point for each, so that every tool tries exactly these."""
        return [{name: [form] for name, form in forms.items()} for forms in candidates]


def law(values):
    if isinstance(values, list):
        return values
    return next(getattr(stats, name)(*arguments) for name, arguments in values.items())


def build(form):
    match form:
        case {"steps": steps}:
            named = {name: {"class": s} if isinstance(s, str) else s for name, s in steps.items()}
            return Pipeline([(name, build(step)) for name, step in named.items()])
        case {"class": path}:
            module, _, name = path.rpartition(".")
            return getattr(importlib.import_module(module), name)(**build(form.get("params", {})))
        case {"tuple": values}:
            return tuple(values)
        case [str(name), {"class": _} as step, columns]:
            return name, build(step), build(columns)
        case list():
            return [build(item) for item in form]
        case dict():
            return {name: build(value) for name, value in form.items()}
    return form


def all_tasks():
    listed = yaml.safe_load(Path(__file__).with_name("tasks.yaml").read_text())
    return {name: Task(name, **keys) for name, keys in listed.items()}
