import csv
import io

import pandas as pd
import pytest

from halvetune.results.csv_text import to_csv
from tests.made_up import scorers

TREE = {
    "data": {"loader": "sklearn.datasets.load_breast_cancer"},
    "estimator": {"class": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 1}},
    "method": "full",
    "cv": 2,
}


def test_values_of_mixed_types_stay_distinct_in_both_files(tune):
    grid = {"max_features": ["sqrt", 0.5, None, 1, 1.0], "class_weight": [{0: 1, 1: 5}]}
    run = tune(TREE | {"param_grid": grid})
    text = pd.read_csv(run.folder / "cv_results.csv", dtype=str, keep_default_na=False)
    for table in (run.table, text):
        assert list(table.param_max_features) == ["sqrt", "0.5", "null", "1", "1.0"]
        assert table.params.nunique() == 5
    assert run.table.mean_test_score[3] != run.table.mean_test_score[4]
    assert run.model.class_weight == {0: 1, 1: 5}


def test_whole_and_fractional_numbers_share_a_numeric_column(tune):
    run = tune(TREE | {"param_grid": {"ccp_alpha": [0, 0.5, 2]}})
    assert list(run.table.param_ccp_alpha) == [0, 0.5, 2]


def test_a_later_scorer_neither_hides_the_first_nor_fails_a_candidate(tune):
    module = "def score(model, X, y):\n    return 7 / (model.max_depth - 2)\n"
    spec = {
        "param_grid": {"max_depth": [1, 2]},
        "scoring": ["roc_auc", {"function": "local.score"}],
    }
    run = tune(TREE | spec, module)
    assert list(run.table.mean_test_score) == list(run.table.mean_test_roc_auc)
    assert list(run.table.mean_test_score_1.fillna(0)) == [-7, 0]
    assert run["best_params"] == {"max_depth": 2}
    assert "the scorer score failed" in run["warnings"][0]["message"]


def test_an_error_that_is_not_valid_text_is_still_written(tune):
    spec = {"param_grid": {"max_depth": [1, 2]}, "scoring": {"function": "local.fussy"}}
    assert tune(TREE | spec, scorers).table.error[0] == r"OSError: bad \udcff name"


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_stays_text_in_a_spreadsheet(dtype):
    cells = pd.Series(["=1+1", "@a", "-x", "-1.5e-3", "a\r=1", "\n=1", None], dtype=dtype)
    written = to_csv(pd.DataFrame({"=name": cells, "n": -1})).decode()
    texts, numbers = zip(*csv.reader(io.StringIO(written, newline="")), strict=True)
    assert texts == ("'=name", "'=1+1", "'@a", "'-x", "-1.5e-3", "a\r=1", "'\n=1", "")
    assert set(numbers) == {"n", "-1"}
