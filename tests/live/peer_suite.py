"""scikit-learn's own tests of its search classes, run on `SearchCV`. `make oracle` runs this."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]
PRIVATE = "custom_run_search"
# The tests that fail, by the row of docs/migrating.md that says why.
DIFFERENCES = {
    "The words of errors and warnings": """
        grid_search_no_score grid_search_bad_param_grid refit_callable_invalid_type
        refit_callable_out_bound grid_search_failing_classifier grid_search_classifier_all_fits_fail
        empty_cv_iterator_error searchcv_raise_warning_with_non_finite_score
        callable_multimetric_error_on_invalid_key callable_multimetric_error_failing_clf
        callable_multimetric_clf_all_fits_fail resource_parameter input_errors
        input_errors_randomized min_resources_null
    """,
    "Further columns of `cv_results_`": """
        grid_search_cv_results random_search_cv_results grid_search_cv_results_multimetric
        halving_random_search_list_of_dicts
    """,
    "Several scorers": "no_refit",
    "`refit` names no scorer": "random_search_cv_results_multimetric",
    "A callable `refit`": "refit_callable refit_callable_multi_metric",
    "`rank_test_score`": "search_cv_results_rank_tie_breaking nan_handling",
    "Every score is NaN": "search_cv_results_none_param",
    "A rung on which all tie": "aggressive_elimination",
    "An invalid name or value": "search_cv_timing search_cv_using_minimal_compatible_estimator",
    "A scorer that takes no weights": "unsupported_sample_weight_scorer",
    "A loss as the deciding scorer": "callable_multimetric_confusion_matrix",
    "A class with fewer rows than folds": "search_with_2d_array",
    "A splitter's `get_n_splits`": "random_search_bad_cv",
    "Calls of your scorer and estimator": "cv_results base_estimator_inputs",
    "Parameters of `score`": "score_rejects_params_with_no_routing_enabled",
    "`verbose`": "search_cv_verbose_3",
    "Callbacks": """
        search_callbacks_no_propagation search_callbacks_propagation
        search_callbacks_receive_sample_weight search_callbacks_with_partial_fit_failures
    """,
}


def test_each_failure_is_a_documented_difference(tmp_path):
    (tmp_path / "pytest.ini").touch()
    modules = [f"sklearn.model_selection.tests.test_{n}" for n in ("search", "successive_halving")]
    options = ["-c", tmp_path / "pytest.ini", "--junitxml", tmp_path / "results.xml", "--tb=no"]
    command = [sys.executable, "-m", "pytest", "-p", "tests.live.shim", *options, "--pyargs"]
    subprocess.run([*command, *modules], cwd=ROOT, check=False)
    failed = {
        case.get("name").partition("[")[0].removeprefix("test_")
        for case in ElementTree.parse(tmp_path / "results.xml").iter("testcase")
        if any(each.tag in ("failure", "error") for each in case)
    }
    assert failed == set(" ".join([PRIVATE, *DIFFERENCES.values()]).split())
    page = (ROOT / "docs" / "migrating.md").read_text()
    assert [row for row in DIFFERENCES if f"\n| {row} |" not in page] == []
