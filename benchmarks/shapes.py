"""Made-up tasks of many sizes. Nothing here imports halvetune: peers use it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from benchmarks import toys
from benchmarks.tasks import CACHE, Task, all_tasks


@dataclass(kw_only=True)
class Shape(Task):
    usual_rows: int = 10_000
    times_the_rows: float
    n_columns: int
    n_candidates: int
    n_classes: int

    @property
    def n_rows(self):
        return max(200, int(self.usual_rows * self.times_the_rows))

    @property
    def pool_size(self):
        return self.n_candidates

    @property
    def is_sparse(self):
        return self.table == "counts"

    def path(self, part):
        size = f"{self.table}-{self.n_rows}-{self.n_columns}-{self.n_classes}"
        return CACHE / "shapes" / f"{size}-{part}.{'npz' if self.is_sparse else 'csv'}"

    def load(self, part="train"):
        if self.is_sparse:
            return *toys.saved_counts(self.path(part)), None
        frame = pd.read_csv(self.path(part))
        return frame.drop(columns=self.target), frame[self.target], None

    def arrays(self):
        return super().arrays() if self.table == "numbers" else self.load()

    def spec(self, **keys):
        loader = {"loader": "toys.saved_counts", "params": {"path": str(self.path("train"))}}
        return super().spec(**keys) | ({"data": loader} if self.is_sparse else {})


def all_shapes():
    listed = yaml.safe_load(Path(__file__).with_name("shapes.yaml").read_text())
    sizes = {name: listed["sizes"]["usual"] | size for name, size in listed["sizes"].items()}
    shapes = (
        Shape(f"{model}-{name}", target="label", classes=True, **keys, **size)
        for model, keys in listed["models"].items()
        for name, size in sizes.items()
    )
    return {shape.name: shape for shape in shapes}


def task_named(name):
    return (all_tasks() | all_shapes())[name]
