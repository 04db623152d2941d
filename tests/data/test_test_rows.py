"""The test rows are new to the model, and stay the same as the table grows."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import halvetune
from halvetune.data.dataset import Dataset
from halvetune.data.folds import hold_out
from halvetune.errors import HalvetuneError
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

RANDOM = np.random.default_rng(0)
BOTH = pd.DataFrame(RANDOM.normal(size=(1000, 2)), columns=["a", "b"]).assign(
    count=RANDOM.integers(0, 9, 1000),
    word=RANDOM.choice(["red", "green", None], 1000),
    day=pd.date_range("2024-01-01", periods=10).repeat(100),
    y=RANDOM.choice(["no", "yes"], 1000, p=[0.7, 0.3]),
)
OLD, NEW = BOTH[::2], BOTH[1::2]
CASES = BOTH[["count", "word", "y"]]
NUMBERED = CASES.assign(id=range(1000))


def oversampled(table, n_times):
    rare = table[table["y"] == "yes"]
    extra = rare.sample(frac=n_times - 1, replace=True, random_state=0)
    return pd.concat([table, extra]).sample(frac=1, random_state=0)


def cut_in_two(table):
    return table[len(table) // 4 :], table[: len(table) // 4]


LEAKY = {
    "a copy": (OLD, OLD),
    "shuffled": (OLD, OLD.sample(frac=1, random_state=0)),
    "a subset": (OLD, OLD[:20]),
    "a superset": (OLD, BOTH),
    "a fifth": (OLD, pd.concat([NEW[:200], OLD[:50]])),
    "numbered anew": (OLD.assign(id=range(500)), OLD[:99].assign(id=range(500, 599))),
    "of a doubled table": (pd.concat([OLD, OLD]), OLD[:100]),
    "cut after oversampling": cut_in_two(oversampled(OLD, 7)),
    "cut after slight oversampling": cut_in_two(oversampled(BOTH, 1.4)),
    "a copy of few cases": (CASES, CASES[::-1]),
    "numbered cases": (NUMBERED, NUMBERED[:100]),
}
HONEST = {
    "new rows": (OLD, NEW),
    "a stray repeat": (OLD, pd.concat([NEW[:10], OLD[:1]])),
    "oversampled training": (oversampled(OLD, 7), NEW),
    "few cases": (CASES[:500], CASES[500:]),
    "few oversampled cases": (oversampled(CASES[:500], 7), CASES[500:]),
    "cases numbered alike": (NUMBERED[:500], CASES[500:].assign(id=range(500))),
}


@pytest.fixture
def plan(write_spec, tmp_path):
    def plan(train, test, name="test.csv", **roles):
        train.to_csv(tmp_path / "train.csv", index=False)
        getattr(test, f"to_{name.partition('.')[2]}")(tmp_path / name, index=False)
        data = {"path": "train.csv", "target": "y", "test": name, **roles}
        spec = {"data": data, "estimator": "sklearn.tree.DecisionTreeClassifier"}
        return halvetune.plan(write_spec(spec | {"param_grid": {"max_depth": [1, 2]}}))

    return plan


@pytest.mark.parametrize("files", LEAKY.values(), ids=LEAKY)
def test_a_test_file_that_repeats_training_rows_is_refused(plan, files):
    with pytest.raises(HalvetuneError, match=r"data\.test: .* repeat training rows.*remove them"):
        plan(*files)


def test_a_copy_in_other_types_is_refused(plan):
    copy = OLD.astype({"a": "float32", "count": float, "word": "category"})
    with pytest.raises(HalvetuneError, match="500 of its 500 rows repeat"):
        plan(OLD, copy[copy.columns[::-1]], "test.parquet")


@pytest.mark.parametrize("files", HONEST.values(), ids=HONEST)
def test_an_honest_test_file_passes(plan, files):
    assert plan(*files)["data"]["n_test_rows"] == len(files[1])


def test_later_rows_may_look_like_earlier_ones(plan):
    later = plan(OLD.assign(t=range(500)), OLD.assign(t=range(500, 1000)), time="t")
    assert later["data"]["n_test_rows"] == 500


def is_held(data, seed, fraction=0.2):
    return np.isin(range(len(data)), hold_out(data, fraction, forward=False, seed=seed).validation)


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.sampled_from([None, "groups", "copies"]), st.booleans())
def test_appended_rows_leave_earlier_ones_on_their_side(seed, role, has_classes):
    random = np.random.default_rng(seed)
    names = np.r_[random.integers(0, 500, 2000), random.integers(400, 520, 60)]
    keys = {"groups": {"groups": names.astype(str).astype(object)}, "copies": {"copies": names}}
    strata = random.choice(3, 520, p=[0.7, 0.2, 0.1])[names] if has_classes else None
    grown = Dataset(np.empty((2060, 0)), strata=strata, **keys.get(role, {}))
    before, after = is_held(grown.take(np.arange(2000)), seed), is_held(grown, seed)
    assert np.mean(before != after[:2000]) < 0.03
    assert np.mean(after != is_held(grown, seed + 1)) > 0.2


@given(st.lists(st.integers(10, 99), min_size=1, max_size=4), st.floats(0.05, 0.7), st.integers(0))
def test_the_fraction_is_exact_and_stratified(sizes, fraction, seed):
    strata = np.repeat(range(len(sizes)), sizes)
    held = is_held(Dataset(np.empty((len(strata), 0)), strata=strata), seed, fraction)
    assert held.sum() == math.ceil(fraction * len(strata))
    assert np.bincount(strata, held) == pytest.approx(fraction * np.array(sizes), abs=2)


def test_held_out_groups_follow_their_names_in_any_order():
    groups = np.arange(300) // 3
    held = is_held(Dataset(np.empty((300, 0)), groups=groups), seed=0)
    assert len(set(groups[held])) == 20
    reversed_ = Dataset(np.empty((300, 0)), groups=groups[::-1].astype(str))
    assert np.array_equal(is_held(reversed_, seed=0)[::-1], held)


@pytest.mark.parametrize("seed", range(5))
def test_held_out_groups_have_each_of_many_classes(seed):
    groups = np.arange(100)
    data = Dataset(np.empty((100, 0)), groups=groups, strata=groups // 5)
    assert sorted(data.strata[is_held(data, seed)]) == list(range(20))


def test_a_label_that_arrives_late_moves_hardly_a_row(write_spec, tmp_path):
    def held(table):
        table.to_csv(tmp_path / "t.csv", index=False)
        data = {"path": "t.csv", "target": "y", "test": 0.2, "dropna": ["y"]}
        model = {
            "estimator": "sklearn.tree.DecisionTreeClassifier",
            "param_grid": {"max_depth": [1]},
        }
        return set(plan_spec(load_spec(write_spec({"data": data} | model))).problem.test.X["a"])

    assert len(held(BOTH) ^ held(BOTH.assign(y=BOTH["y"].mask(BOTH.index == 3)))) <= 4
