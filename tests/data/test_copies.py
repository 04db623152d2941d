"""Copies of a row stay on one side of every split; rows that repeat by nature are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import StratifiedKFold

import halvetune
from halvetune.data.copies import with_copies
from halvetune.data.dataset import Dataset
from halvetune.data.folds import cut_folds_around_copies, default_splitter, hold_out, stopping_split
from halvetune.errors import HalvetuneError
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

N = 600
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(N, 4)).round(3)
SIGNAL = X[:, 0] + RANDOM.normal(size=N)
Y = np.digitize(SIGNAL, [np.quantile(SIGNAL, 0.85)])
ALL, RARE = np.arange(N), np.flatnonzero(Y)
SEVENFOLD = RANDOM.permutation(np.r_[ALL, np.tile(RARE, 6)])
TEXTS = [" ".join(f"word{n}" for n in row) for row in RANDOM.integers(0, 500, (N, 6))]
RESAMPLINGS = {
    "sevenfold": SEVENFOLD,
    "twofold": np.r_[ALL, RARE],
    "a fifth more": np.r_[ALL, RANDOM.choice(RARE, len(RARE) // 5)],
    "with replacement": RANDOM.choice(N, N),
    "concatenated": np.r_[ALL, ALL],
    "by a feature": np.r_[ALL, np.tile(np.flatnonzero(X[:, 1] > 1.3), 4)],
}
FORMS = {
    "images": lambda rows: X[rows].reshape(-1, 2, 2),
    "big-endian": lambda rows: X[rows].astype(">f8"),
    "one number": lambda rows: SIGNAL[rows, None],
    "sparse": lambda rows: sparse.csr_matrix(X[rows]),
    "lists": lambda rows: X[rows].tolist(),
    "ragged": lambda rows: [X[row].repeat(1 + row % 3) for row in rows],
    "texts": lambda rows: [TEXTS[row] + "\udc80" * int(row == 0) for row in rows],
    "text column": lambda rows: pd.Series(TEXTS).iloc[rows],
    "text and a constant": lambda rows: pd.DataFrame({"text": TEXTS, "source": "a"}).iloc[rows],
    "gaps": lambda rows: pd.DataFrame(X).assign(gap=np.nan, word=[None, "a"] * (N // 2)).iloc[rows],
    "numbered": lambda rows: np.c_[np.arange(len(rows))[::-1], X[rows]],
    "named": lambda rows: pd.DataFrame(X[rows]).assign(id=[f"r{n}" for n in range(len(rows))]),
    "a name twice": lambda rows: pd.DataFrame(X[rows]).assign(
        id=[f"r{max(n, 1)}" for n in range(len(rows))]
    ),
    "numbered but for a gap": lambda rows: np.c_[np.r_[np.nan, 1 : len(rows)], X[rows]],
}


def classified(X, y):
    return with_copies(Dataset(X, y, strata=np.unique(y, return_inverse=True)[1]))


def assert_are_copies(data, rows):
    assert np.array_equal(pd.factorize(data.copies)[0], pd.factorize(rows)[0])


@pytest.fixture
def spec(tmp_path):
    def spec(rows, y=Y, data=None, **keys):
        table = pd.DataFrame(X, columns=list("abcd")).assign(y=y)
        table.iloc[rows].to_csv(tmp_path / "table.csv", index=False)
        return {
            "data": {"path": "table.csv", "target": "y", **(data or {})},
            "estimator": "sklearn.tree.DecisionTreeClassifier",
            "param_grid": {"max_depth": [2, None]},
            "scoring": "roc_auc",
        } | keys

    return spec


@pytest.mark.parametrize("cv", [None, 3])
def test_the_tree_that_memorizes_copies_loses(tune, spec, cv):
    run = tune(spec(SEVENFOLD, data={"test": 0.2}, cv=cv))
    assert run["best_params"] == {"max_depth": 2}
    assert run["test_score"] < 0.9


@pytest.mark.parametrize("rows", RESAMPLINGS.values(), ids=RESAMPLINGS)
def test_each_way_of_resampling_is_found(rows):
    assert_are_copies(classified(X[rows], Y[rows]), rows)
    assert_are_copies(with_copies(Dataset(X[rows], SIGNAL[rows])), rows)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_copies_are_found_in_any_form(form):
    assert_are_copies(classified(form(SEVENFOLD), Y[SEVENFOLD]), SEVENFOLD)
    assert classified(form(ALL), Y).copies is None


def test_every_class_that_imbalanced_learn_oversamples_is_found():
    sampler = pytest.importorskip("imblearn.over_sampling").RandomOverSampler(random_state=0)
    y = np.digitize(SIGNAL, np.quantile(SIGNAL, [0.46, 0.9, 0.99]))
    assert_are_copies(classified(*sampler.fit_resample(X, y)), sampler.sample_indices_)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("one_hot", [False, True])
@pytest.mark.parametrize(("n_columns", "n_levels"), [(2, 3), (3, 6), (4, 8), (10, 2)])
def test_a_few_categories_repeat_by_nature(n_columns, n_levels, one_hot, noise):
    random = np.random.default_rng(0)
    codes = random.integers(0, n_levels, (3000, n_columns))
    y = codes.sum(axis=1) % 2 ^ (random.random(3000) < noise)
    table = pd.DataFrame(codes).astype(str)
    table = pd.get_dummies(table) if one_hot else table
    assert classified(table.assign(id=range(3000)), y).copies is None


def test_other_natural_repeats_are_no_copies():
    random = np.random.default_rng(0)
    codes, often = random.integers(0, 60, 2000), random.choice(100, 2000)
    sent_twice = np.r_[ALL, random.choice(N, N // 8, replace=False)]
    assert classified(pd.DataFrame({"shop": codes}), codes % 2).copies is None
    assert classified(X[sent_twice], Y[sent_twice]).copies is None
    assert classified(X[often], random.random(2000) < 0.2).copies is None


def test_a_default_row_is_no_copy_even_in_an_oversampled_table():
    X_, y = np.r_[X, np.zeros((300, 4))], np.r_[Y, np.zeros(300, dtype=int)]
    assert classified(X_, y).copies is None
    rows = np.r_[SEVENFOLD, N : N + 300]
    assert_are_copies(classified(X_[rows], y[rows]), rows)


def test_natural_repeats_keep_scikit_learns_folds(write_spec, spec):
    rows = np.r_[ALL, ALL[::10]]
    plan = plan_spec(load_spec(write_spec(spec(rows))))
    expected = StratifiedKFold(5, shuffle=True, random_state=plan.problem.seed).split(rows, Y[rows])
    for fold, (_, validation) in zip(plan.problem.folds, expected, strict=True):
        assert np.array_equal(fold.validation, validation)
    assert [*plan.origin.notes, *plan.notes] == []


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(2, 9), st.sampled_from([None, 2, 4]), st.booleans())
def test_no_split_parts_copies(seed, factor, n_folds, has_classes):
    random = np.random.default_rng(seed)
    rows = random.permutation(np.r_[ALL, random.choice(RARE, (factor - 1) * len(RARE))])
    data = (
        classified(X[rows], Y[rows]) if has_classes else with_copies(Dataset(X[rows], SIGNAL[rows]))
    )
    folds = cut_folds_around_copies(data, default_splitter(data, n_folds, seed))
    held = [split(data, 0.2, forward=False, seed=seed) for split in (hold_out, stopping_split)]
    for train, validation in [*folds, *held]:
        assert set(rows[train]).isdisjoint(rows[validation])
        assert len(train) + len(validation) == len(rows)
    assert sorted(np.concatenate([fold.validation for fold in folds])) == list(range(len(rows)))
    assert abs(len(held[0].validation) - 0.2 * len(rows)) <= np.bincount(rows).max()


def test_the_plan_says_what_becomes_of_copies(write_spec, spec):
    (note,) = halvetune.plan(write_spec(spec(SEVENFOLD)))["notes"]
    assert note.startswith("540 of 1,140 rows are copies")
    assert "same side" in note
    own = spec(SEVENFOLD, cv={"class": "sklearn.model_selection.StratifiedKFold"})
    assert "cv parts them" in halvetune.plan(write_spec(own))["notes"][0]


def test_a_class_of_too_few_distinct_rows_is_refused(write_spec, spec):
    few = spec(np.r_[ALL, np.tile(ALL[:3], 50)], y=ALL < 3)
    with pytest.raises(HalvetuneError, match=r"too few distinct rows .* set cv: 3"):
        halvetune.plan(write_spec(few))


def test_copies_are_no_evidence_for_cutting_on_fewer_folds(write_spec, spec):
    many = spec(np.tile(ALL, 30), param_grid={"max_depth": list(range(1, 20))})
    assert {rung["n_folds"] for rung in halvetune.plan(write_spec(many))["rungs"]} == {5}


def test_histogram_boosting_does_not_stop_on_copies(tune, spec):
    params = {"learning_rate": 0.5, "max_iter": 40, "n_iter_no_change": 2, "early_stopping": True}
    model = {"class": "sklearn.ensemble.HistGradientBoostingClassifier", "params": params}
    run = tune(spec(np.tile(ALL, 4), estimator=model, param_grid={"max_depth": [6]}, cv=2))
    assert run.model[-1].n_iter_ < 15
