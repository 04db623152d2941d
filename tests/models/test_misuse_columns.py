"""Under `preprocess: auto`, columns keep their names, and settings keep pointing at them."""

import numpy as np
import pytest
from pytest import approx

from tests.models.common import LOGISTIC, amounts, form, lightgbm, means, scaled, soils

HGB = "sklearn.ensemble.HistGradientBoostingRegressor"
# One split can tell the soils apart only if it takes them as categories.
STUMP = {"n_estimators": 1, "num_leaves": 2, "min_data_per_group": 5}


def numbered_soils():
    table = soils()
    return table.assign(soil=table.soil.factorize(sort=True)[0])


def with_a_late_category():
    """`y` needs the first two columns together, and a category comes last."""
    table = amounts(400)
    return table.assign(soil=soils().soil, y=table.u * table.v)[["u", "v", "w", "soil", "y"]]


@pytest.mark.parametrize("table", [soils(), numbered_soils()], ids=["text", "numbers"])
@pytest.mark.parametrize("column", ["soil", 1])
def test_lightgbm_is_told_its_categories_by_name_or_place(search, table, column):
    keys = {"scoring": "roc_auc", "fit_params": {"categorical_feature": [column]}}
    assert search(table, lightgbm(**STUMP), {"max_depth": [1]}, **keys)["best_score"] > 0.9


@pytest.mark.parametrize("is_searched", [False, True], ids=["fixed", "searched"])
def test_a_constraint_follows_its_columns_past_a_category(search, is_searched):
    name, value = "interaction_cst", [[0, 1], [2], [3]]
    fixed, grid = ({}, {name: [value]}) if is_searched else ({name: value}, {"max_depth": [None]})
    model, table = form(HGB, max_iter=40, min_samples_leaf=5, **fixed), with_a_late_category()
    run = search(table, model, grid)
    in_numbers = search(table.assign(soil=numbered_soils().soil), model, grid)
    assert in_numbers["best_score"] > 0.6
    assert run["best_score"] == approx(in_numbers["best_score"], abs=0.06)


def test_a_monotone_constraint_binds_the_column_that_it_counts(search):
    table = amounts(400).assign(soil=soils().soil)
    run = search(table, form(HGB, max_iter=20), {"monotonic_cst": [[0, 0, 0, 0], [-1, 0, 0, 0]]})
    free, against_the_trend = means(run)
    assert free > 0.6 > 0.3 > against_the_trend


@pytest.mark.parametrize("is_searched", [False, True], ids=["fixed", "searched"])
def test_an_identifier_beside_a_constraint_by_position_is_refused(refusal, is_searched):
    table, constraint = amounts(), [0, 1, -1, 0]
    table.insert(0, "id", np.arange(len(table)))
    if is_searched:
        model, grid = lightgbm("Regressor"), {"monotone_constraints": [constraint]}
    else:
        model, grid = lightgbm("Regressor", monotone_constraints=constraint), {"max_depth": [2]}
    assert "data.drop" in refusal(table, model, grid)


def test_a_booster_has_the_names_of_the_table_in_their_order(search):
    table = soils()[["soil", "u", "y"]]
    model = search(table, lightgbm(), {"max_depth": [2]}).model
    assert list(model.feature_names_in_) == ["soil", "u"]
    assert list(model[:-1].get_feature_names_out()) == ["soil", "u"]
    assert model[-1].feature_name_ == ["soil", "u"]


def test_one_hot_columns_are_named_by_their_values(search):
    table = soils()
    model = search(table, LOGISTIC, {"C": [1]}).model
    weights = dict(zip(model[:-1].get_feature_names_out(), model[-1].coef_[0], strict=True))
    assert set(weights) == {"u", *(f"soil_{each}" for each in table.soil)}
    assert weights["soil_clay"] > 1 > abs(weights["u"]) > -1 > weights["soil_chalk"]


@pytest.mark.parametrize(
    "model",
    [lightgbm("Regressor"), form("xgboost.XGBRegressor", n_estimators=10)],
    ids=["lightgbm", "xgboost"],
)
def test_names_that_a_library_forbids_change_no_score(search, model):
    odd = amounts().rename(columns={"u": "size [cm]", "v": 'a<b, "c": {d}', "w": "size_[cm]"})
    plain = search(amounts(), model, {"max_depth": [2]})
    assert means(search(odd, model, {"max_depth": [2]})) == approx(means(plain))


def test_a_pipeline_that_would_fail_on_words_and_gaps_is_prepared_for(search):
    table = soils()
    table.loc[::9, "u"] = np.nan
    run = search(table, scaled(LOGISTIC), {"model__C": [1]}, scoring="roc_auc")
    assert run["best_score"] > 0.9


def test_a_pipeline_does_not_learn_from_an_identifier(search):
    table = soils().sort_values("y").drop(columns="soil").assign(id=np.arange(400))
    run = search(table, scaled(LOGISTIC), {"model__C": [1]}, scoring="roc_auc")
    assert run["best_score"] < 0.65


def test_a_pipeline_that_picks_its_columns_gets_them_all(search):
    table = soils().sort_values("y").assign(id=np.arange(400))
    pick = form("sklearn.compose.ColumnTransformer", transformers=[["id", "passthrough", ["id"]]])
    model = {"steps": {"pick": pick, "model": LOGISTIC}}
    assert search(table, model, {"model__C": [1]}, scoring="roc_auc")["best_score"] == 1
