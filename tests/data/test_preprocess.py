import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor, VotingRegressor
from sklearn.linear_model import BayesianRidge, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess import Kind, Preprocessor, column_kinds
from halvetune.errors import Mistakes
from halvetune.fitting.nesting import fit_in_place
from halvetune.models.columns import intake_of
from halvetune.models.conditions import Conditions

pytestmark = pytest.mark.filterwarnings("error")
N = 120


def histogram(**params):
    return HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=2, **params)


def lightgbm(**params):
    return pytest.importorskip("lightgbm").LGBMRegressor(
        n_estimators=5, min_child_samples=2, n_jobs=1, verbose=-1, **params
    )


def xgboost(**params):
    return pytest.importorskip("xgboost").XGBRegressor(n_estimators=5, n_jobs=1, **params)


def catboost():
    quiet = {"verbose": False, "allow_writing_files": False}
    return pytest.importorskip("catboost").CatBoostRegressor(5, thread_count=1, **quiet)


def forest():
    return RandomForestRegressor(3, random_state=0)


def voting():
    return VotingRegressor([("a", histogram()), ("b", Ridge())])


BOOSTERS = [histogram, lightgbm, xgboost]
ESTIMATORS = [*BOOSTERS, catboost, Ridge, KNeighborsRegressor, forest, voting]


def plan_preprocessing(X, estimator):
    preprocessor = Preprocessor(X)
    return preprocessor.plan(intake_of(estimator, {}, preprocessor.columns))


def fit(X, y, estimator, rows=slice(None)):
    plan, model = plan_preprocessing(X, estimator), clone(estimator)
    prepare = clone(plan.for_saving)
    train = Dataset(prepare.fit_transform(X.iloc[rows]), y[rows])
    fit_in_place(model, train, {}, Conditions(categories=plan.categories))
    return Pipeline([("prepare", prepare), ("model", model)])


@pytest.fixture
def y():
    return np.random.default_rng(1).normal(size=N)


@pytest.fixture
def messy():
    rng = np.random.default_rng(0)
    late = np.arange(N) >= N // 2
    return pd.DataFrame(
        {
            'size [m<2], "net":': rng.normal(size=N),
            "city": rng.choice(["Oslo", "Rome", "Lima"], N),
            "late__number": np.where(late, rng.normal(size=N), np.nan),
            "late word": pd.Series(rng.choice(["a", "b"], N)).where(late),
            "flag": rng.random(N) < 0.5,
            "maybe": pd.array([True, None, False] * (N // 3), dtype="boolean"),
            "count": pd.array([1, 2, None] * (N // 3), dtype="Int64"),
            "objects": pd.Series([1, 2.5, pd.NA, None] * (N // 4), dtype=object),
            "mixed": pd.Series([1, "x", None, 2.5] * (N // 4), dtype=object),
            "grade": pd.Categorical([1, 2, 3] * (N // 3)),
            "colour": pd.Categorical(["red", None] * (N // 2)),
            "day": pd.date_range("2024-01-01", periods=N).strftime("%Y-%m-%d"),
            "seen": pd.Series(pd.date_range("2024", periods=N, freq="7h", tz="CET")).where(late),
            "wait": pd.to_timedelta(rng.integers(0, 99, N), unit="m"),
            "ticket": [f"T{i}" for i in range(N)],
            "nothing": np.nan,
        }
    )


@pytest.mark.parametrize("make", ESTIMATORS)
def test_a_messy_table_is_fitted_on_a_subset_with_empty_columns(make, messy, y):
    model = fit(messy, y, make(), rows=slice(N // 2))
    predictions = model.predict(messy)
    assert np.isfinite(predictions).all()
    assert predictions.std() > 0

    saved = pickle.dumps(model)
    assert b"halvetune" not in saved
    names = pickle.loads(saved)[:-1].get_feature_names_out()
    assert len(names) == model[:-1].transform(messy).shape[1]
    assert {"flag", "day_month", "wait"} < set(names)
    shuffled = messy.iloc[:, ::-1].assign(extra="x")
    np.testing.assert_array_equal(pickle.loads(saved).predict(shuffled), predictions)

    unseen = messy.head(2).assign(city="Bern", grade=7)
    assert np.isfinite(model.predict(unseen)).all()
    all_gaps = pd.DataFrame(np.nan, index=[5], columns=messy.columns)
    assert np.isfinite(model.predict(all_gaps)).all()


@pytest.mark.parametrize("make", ESTIMATORS)
@pytest.mark.parametrize(
    "dtypes", [["float64", "int64", "bool"], ["float32", "float32", "int8"], ["int64"] * 3]
)
def test_complete_numbers_give_the_same_bits_as_the_bare_estimator(make, dtypes, y):
    values = np.random.default_rng(0).normal(size=(N, 3)) * 9
    X = pd.DataFrame(values, columns=["c", "a", "b"]).astype(dict(zip("cab", dtypes, strict=True)))
    X["constant"] = np.ones(N, dtype=dtypes[0])
    model = fit(X, y, make())
    np.testing.assert_array_equal(model.predict(X), make().fit(X, y).predict(X))
    assert np.isfinite(model.predict(X.assign(a=np.nan))).all()


@pytest.mark.parametrize("make", BOOSTERS)
def test_boosters_get_codes_and_gaps_in_the_tables_order(make):
    X = pd.DataFrame({"a": [1, np.nan, 3], "city": ["Rome", None, "Oslo"], "b": [7, 8, 9]})
    plan = plan_preprocessing(X, make())
    assert plan.categories == (1,)
    assert plan.treatments == {"a": "number, gaps kept", "city": "native category", "b": "number"}
    expected = [[1, 1, 7], [np.nan, np.nan, 8], [3, 0, 9]]
    np.testing.assert_array_equal(plan.for_folds.fit_transform(X), expected)


@pytest.mark.parametrize("max_bins", [255, 16])
def test_rare_categories_are_merged_to_fit_the_bins(max_bins):
    X = pd.DataFrame({"shop": [f"s{i % 300}" for i in range(900)]})
    model = fit(X, np.arange(900.0), histogram(max_bins=max_bins))
    assert len(np.unique(model["prepare"].transform(X))) == max_bins


def test_the_users_own_column_parameters_are_respected(messy, y):
    X = messy[["flag", "city", "count"]]
    estimator = histogram(categorical_features=["count", "city"], monotonic_cst={"flag": 1})
    assert fit(X, y, estimator)["model"].is_categorical_.tolist() == [False, True, True]
    assert (
        plan_preprocessing(X, lightgbm(cat_column=[2])).treatments["city"] == "category, as codes"
    )
    assert plan_preprocessing(X, xgboost(tree_method="exact")).categories == ()
    with pytest.raises(Mistakes, match=r"'day'.*monotonic_cst"):
        plan_preprocessing(messy[["day", "flag"]], histogram(monotonic_cst=[0, 1]))


def test_a_wrapped_pipeline_gets_the_table_as_it_is(messy, y):
    inner = make_pipeline(make_column_transformer((OneHotEncoder(), ["city"])), Ridge())
    estimator = TransformedTargetRegressor(inner)
    expected = clone(estimator).fit(messy, y).predict(messy)
    np.testing.assert_array_equal(fit(messy, y, estimator).predict(messy), expected)


def test_statistics_come_from_the_fitted_rows_alone():
    X = pd.DataFrame({"a": [1, 3, np.nan, 1000], "b": ["x", "y", "x", "z"]})
    transformer = plan_preprocessing(X, Ridge()).for_folds.fit(X.head(3))
    assert transformer.transform(X).tolist() == [[1, 1, 0], [3, 0, 1], [2, 1, 0], [1000, 0, 0]]


@pytest.mark.parametrize(
    ("make", "is_sparse"), [(Ridge, True), (BayesianRidge, False), (voting, False)]
)
def test_wide_encodings_are_bounded_and_sparse_where_allowed(make, is_sparse):
    X = pd.DataFrame({name: [f"v{i % 100}" for i in range(300)] for name in "abcdefghi"})
    encoded = plan_preprocessing(X, make()).for_folds.fit_transform(X)
    assert (encoded.shape, sparse.issparse(encoded)) == ((300, 9 * 64), is_sparse)


def test_dates_become_calendar_fields():
    X = pd.DataFrame({"at": ["2024-02-29T13:00:00Z", "2023-12-31 01:00:00+01:00"]})
    plan = plan_preprocessing(X, Ridge())
    assert plan.treatments == {"at": "date, as year, month, day, day_of_week, hour"}
    assert plan.for_folds.fit_transform(X).tolist() == [
        [2024, 2, 29, 3, 13],
        [2023, 12, 31, 6, 0],
    ]


def test_integer_names_are_names_and_not_positions(y):
    X = pd.DataFrame({1: y, 0: -y * 3 + 1, 7: ["a", "b"] * (N // 2)})
    model = fit(X, y, Ridge())
    np.testing.assert_array_equal(model.predict(X[[7, 0, 1]]), model.predict(X))


def test_all_unusable_columns_are_reported_at_once():
    X = pd.DataFrame(
        {
            "ratio": [np.inf] + [1.0] * 29,
            "review": [f"it was good {i} times over" for i in range(30)],
            "tags": [["a"]] * 30,
            "day": ["2024-01-01"] * 29 + ["soon"],
            "local": [f"01/02/{2000 + i}" for i in range(30)],
        }
    )
    with pytest.raises(Mistakes) as caught:
        plan_preprocessing(X, Ridge())
    ratio, review, tags, day, local = (each.message for each in caught.value.mistakes)
    assert '{na_values: {"ratio": ["inf", "-inf"]}}' in ratio
    assert '`data.features: "review"`' in review
    assert '`data.drop: ["tags"]`' in tags
    assert "'soon'" in day
    assert "'01/02/2000'" in local


def test_a_table_of_identifiers_is_refused(messy):
    with pytest.raises(Mistakes, match="no column is left"):
        plan_preprocessing(messy[["ticket", "nothing"]], Ridge())


def test_column_kinds(messy):
    X = messy[["flag", "city", "day", "ticket", "nothing"]].assign(row=range(N), year=2024)
    assert column_kinds(X) == {
        "flag": Kind.NUMBER,
        "city": Kind.CATEGORY,
        "day": Kind.DATE,
        "ticket": Kind.IDENTIFIER,
        "nothing": Kind.EMPTY,
        "row": Kind.IDENTIFIER,
        "year": Kind.CONSTANT,
    }


def test_integers_stay_integers_and_a_later_gap_gets_the_commonest_value():
    X = pd.DataFrame({"a": [1, 7, 7, 9], "b": [4, 4, 5, 6]})
    transformer = plan_preprocessing(X, Ridge()).for_folds
    assert transformer.fit_transform(X).dtype == np.int64
    later = pd.DataFrame({"a": [np.nan, 2.5], "b": pd.Series([np.inf, np.nan], dtype=object)})
    assert transformer.transform(later).tolist() == [[7, np.inf], [2.5, 4]]


@pytest.mark.parametrize(("n_words", "width"), [(62, 63), (63, 64), (64, 64), (65, 64)])
def test_a_gap_counts_towards_the_one_hot_limit(n_words, width):
    X = pd.DataFrame({"shop": [None, *(f"s{i}" for i in range(n_words))] * 3})
    assert plan_preprocessing(X, Ridge()).for_folds.fit_transform(X).shape[1] == width
