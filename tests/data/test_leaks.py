"""No validation or test row, group or later time reaches a fit."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

import halvetune
from halvetune.data.dataset import Dataset
from halvetune.data.folds import cut_folds, hold_out
from halvetune.data.subsets import subset
from halvetune.errors import HalvetuneError
from tests.made_up import imputed, recorders

N = 720
METHODS = {
    "full": {},
    "race": {},
    "halving": {"min_resources": 240, "factor": 2},
    "asha": {"min_resources": 240, "factor": 2},
}


@pytest.fixture
def table(tmp_path):
    random, row = np.random.default_rng(0), np.arange(N)
    x = random.normal(size=N)
    table = pd.DataFrame({"row": row, "x": x, "y": np.where(x > random.normal(size=N), "a", "b")})
    table["weight"] = 1 + row % 3
    table["group"] = random.integers(0, 40, N)
    table["time"] = random.integers(0, 70, N)
    table["session"] = table["time"] // 3
    table.to_csv(tmp_path / "table.csv", index=False)
    return table


def spec_for(roles=None, **keys):
    data = {"path": "table.csv", "target": "y", "features": ["row", "x"], **(roles or {})}
    estimator = "sklearn.tree.DecisionTreeClassifier"
    return {"data": data, "estimator": estimator, "param_grid": {"max_depth": [1, 2]}, **keys}


def assert_apart(table, roles, earlier, later):
    before, after = table.iloc[earlier], table.iloc[later]
    for column in ("row", *roles.values()):
        assert set(before[column]).isdisjoint(after[column])
    if "time" in roles:
        assert before["time"].max() < after["time"].min()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "roles",
    [{}, {"groups": "group"}, {"time": "time"}, {"time": "time", "groups": "session"}],
    ids="+".join,
)
def test_no_scored_row_reaches_a_fit(tune, tmp_path, table, roles, method):
    model = {"class": "local.Model", "params": {"max_iter": 2, "max_bins": 8}}
    spec = spec_for(
        roles | {"test": 0.2, "weights": "weight"},
        estimator={"steps": {"step": "local.Step", "model": model}},
        param_grid={"model__max_depth": [1, 2, 3]},
        scoring={"function": "local.score"},
        early_stopping={"fraction": 0.2, "rounds": 1},
        method=method,
        cv=2,
        **METHODS[method],
    )
    run = tune(spec, recorders, jobs=1)
    lines = [line for file in tmp_path.glob("*.records") for line in file.read_text().splitlines()]
    fits = [json.loads(line) for line in lines]
    (refit,) = [fit for fit in fits if len(fit["model"] + fit["scored"]) == N]
    assert run["n_failed"] == 0
    assert len(fits) > 3
    for fit in fits:
        seen = fit["step"] + fit["model"] + fit["stopping"]
        assert_apart(table, roles, seen, fit["scored"])
        if fit is not refit:
            assert_apart(table, roles, seen + fit["scored"], refit["scored"])
            assert_apart(table, roles, fit["step"] + fit["model"], fit["stopping"])
            assert fit["stopping"]


def test_automatic_preprocessing_learns_from_training_rows_alone(tune, tmp_path):
    y = np.arange(100.0)
    table = pd.DataFrame({"x": np.where(y % 7 == 0, np.nan, y), "y": y, "time": y})
    table.loc[table["x"].isna(), "y"] += 0.25  # No median can equal these.
    table.assign(decade=[f"d{n // 10}" for n in y]).to_csv(tmp_path / "table.csv", index=False)
    data = {"path": "table.csv", "target": "y", "time": "time", "test": 0.2}
    spec = spec_for(data=data, estimator="local.Model", param_grid={"strategy": ["mean"]})
    run = tune(spec, imputed)
    assert run["n_failed"] == 0
    assert run["test_score"] < 0


def test_a_number_of_folds_is_grouped(write_spec, table):
    plan = halvetune.plan(write_spec(spec_for({"groups": "group"}, cv=5)))
    assert plan["folds"]["splitter"] == "StratifiedGroupKFold"


@pytest.mark.parametrize(
    ("roles", "cv", "fix"),
    [
        ({"groups": "group"}, {"shuffle": True}, "GroupKFold"),
        ({"time": "time"}, {}, "TimeSeriesSplit"),
        ({"time": "time", "groups": "group"}, None, "keep one of data.groups and data.time"),
    ],
)
def test_folds_that_leak_are_refused(write_spec, table, roles, cv, fix):
    cv = None if cv is None else {"class": "sklearn.model_selection.KFold", "params": cv}
    with pytest.raises(HalvetuneError, match=f"the folds leak.*{fix}"):
        halvetune.plan(write_spec(spec_for(roles, cv=cv)))


@pytest.mark.parametrize("roles", [{"groups": "group"}, {"time": "time"}], ids="".join)
def test_a_test_file_that_leaks_is_refused(write_spec, tmp_path, table, roles):
    table.head(50).to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(HalvetuneError, match="the test rows leak"):
        halvetune.plan(write_spec(spec_for(roles | {"test": "test.csv"})))


def test_the_training_file_is_no_test_file(write_spec, table):
    with pytest.raises(HalvetuneError, match="720 of its 720 rows repeat training rows"):
        halvetune.plan(write_spec(spec_for({"test": "./table.csv"})))


def test_forward_folds_keep_their_gap_among_equal_times():
    data = Dataset(np.empty((200, 0)), time=np.arange(200) // 7)
    for train, validation in cut_folds(data, TimeSeriesSplit(5, gap=3)):
        assert validation[0] - train[-1] > 3
        assert validation[0] % 7 == (train[-1] + 1) % 7 == 0


@pytest.mark.parametrize("seed", range(8))
def test_held_out_groups_leave_a_rare_class_on_both_sides(seed):
    groups = np.arange(200) // 10
    data = Dataset(np.empty((200, 0)), groups=groups, strata=(groups < 2).astype(int))
    for rows in hold_out(data, 0.2, forward=False, seed=seed):
        assert set(data.strata[rows]) == {0, 1}


@given(st.lists(st.integers(0, 3), min_size=4, max_size=200), st.booleans(), st.data())
def test_subsets_are_nested_stratified_and_ordered(classes, is_stratified, data):
    strata, rows = np.array(classes), np.arange(1, len(classes))
    sizes = sorted(data.draw(st.integers(0, len(rows))) for _ in range(2))
    seed = data.draw(st.integers(0, 2**32))
    small, large = (subset(rows, n, strata if is_stratified else None, seed) for n in sizes)
    assert set(small) <= set(large) <= set(rows)
    for n, chosen in zip(sizes, (small, large), strict=True):
        assert (np.diff(chosen) > 0).all()
        assert n <= len(chosen) <= max(n, 8 if is_stratified else 2)
        if is_stratified:
            have, had = (np.bincount(strata[each], minlength=4) for each in (chosen, rows))
            assert (have >= np.minimum(had, 2)).all()
            assert (have <= np.maximum(2, had * n / len(rows) + 2.5)).all()
