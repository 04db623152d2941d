"""A subset's fit in `race` is scored on more rows than its fold has, where none can leak."""

import numpy as np
import pandas as pd
import pytest

from halvetune.engine.jobs import Job
from halvetune.fitting.stages import Stages
from halvetune.models.cache import Cache
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

N_ROWS = 9000


@pytest.fixture
def rows_of(tmp_path):
    """The `row` column of the rows that the first rung trains on, and of those that score it."""

    def find(roles=(), n_copies=1, **keys):
        random = np.random.default_rng(0)
        n = N_ROWS // n_copies
        table = pd.DataFrame({"row": np.arange(n) + 0.5, "y": random.normal(size=n)})
        table[list("abc")] = random.normal(size=(n, 3))
        table = pd.concat([table.assign(key=table.index // 10)] * n_copies)
        table.to_parquet(tmp_path / "table.parquet")
        data = {"path": str(tmp_path / "table.parquet"), "target": "y"}
        spec = {"data": data | dict.fromkeys(roles, "key"), "estimator": "sklearn.svm.SVR"}
        plan = plan_spec(load_spec(spec | {"param_grid": {"C": list(range(1, 30))}} | keys))
        job = Job(0, plan.schedule.rungs[0].n_resources, 2)
        stage = Stages(plan.problem, Cache(0)).after(job, plan.problem.estimator, [])
        own = plan.problem.data.X.row.iloc[plan.problem.folds[2].validation]
        return set(stage.train.X.row), set(stage.held["validation"].X.row), set(own)

    return find


@pytest.mark.parametrize("n_copies", [1, 3])
def test_shuffled_folds_lend_the_rows_that_a_subset_leaves_out(rows_of, n_copies):
    trained, scored, own = rows_of(n_copies=n_copies)
    assert scored > own
    assert not scored & trained


@pytest.mark.parametrize(
    "keys", [{"roles": ["groups"]}, {"roles": ["time"]}, {"cv": 5}, {"method": "halving"}], ids=str
)
def test_other_folds_lend_none(rows_of, keys):
    _, scored, own = rows_of(**keys)
    assert scored <= own
