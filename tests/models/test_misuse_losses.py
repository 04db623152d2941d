"""The highest score wins, so a loss has to be negated."""

import re

import pytest

from tests.models.common import LOGISTIC, RIDGE, amounts, classes

# The worse one comes first, so that a tie cannot pass for the right answer.
GRID = {"alpha": [5000, 1]}


def scorer(name):
    return {"function": f"tests.models.scorers.{name}"}


@pytest.mark.parametrize("name", ["maximised_known_loss", "maximised_own_loss"])
def test_a_scorer_made_to_maximise_a_loss_is_refused(refusal, name):
    assert "greater_is_better=False" in refusal(amounts(), RIDGE, GRID, scoring=scorer(name))


def test_a_maximised_loss_of_probabilities_is_refused(refusal):
    message = refusal(classes(), LOGISTIC, {"C": [1]}, scoring=scorer("maximised_log_loss"))
    assert "greater_is_better=False" in message


def test_a_function_that_returns_an_error_is_refused(refusal):
    message = refusal(amounts(), RIDGE, GRID, scoring=scorer("plain_error"))
    assert "scoring" in message
    assert "plain_error" in message


@pytest.mark.parametrize(
    "name",
    ["minimised_known_loss", "minimised_own_loss", "maximised_own_gain", "plain_negated_error"],
)
def test_a_scorer_that_points_the_right_way_is_taken(search, name):
    assert search(amounts(), RIDGE, GRID, scoring=scorer(name))["best_params"] == {"alpha": 1}


@pytest.mark.parametrize("metric", ["mean_squared_error", "mean_absolute_error", "r2_score"])
def test_following_the_advice_on_a_metric_finds_the_best(refusal, spec_for, tune, metric):
    message = refusal(amounts(), RIDGE, GRID, scoring={"function": f"sklearn.metrics.{metric}"})
    ways = [(name, None) for name in re.findall(r"\b(?:neg_\w+|r2)\b", message)]
    imports = "import sklearn.metrics\nfrom sklearn.metrics import *\n"
    ways += [
        ({"function": "local.scorer"}, f"{imports}scorer = {call}\n")
        for call in re.findall(r"make_scorer\([^()]*\)", message)
    ]
    assert ways, message
    for scoring, module in ways:
        run = tune(spec_for(amounts(), RIDGE, GRID, scoring=scoring), module, jobs=1)
        assert run["best_params"] == {"alpha": 1}
