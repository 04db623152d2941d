from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import HalvingGridSearchCV, HalvingRandomSearchCV

import halvetune
from halvetune.errors import HalvetuneError
from halvetune.methods.halving.rungs import n_powers

CONFIGS = Path(__file__).parents[2] / "configs"
ROWS = {"loader": "sklearn.datasets.make_classification", "params": {"n_samples": 400}}
DUMMIES = {"data": ROWS, "estimator": "sklearn.dummy.DummyClassifier", "method": "halving"}


def schedule(spec):
    rungs = halvetune.plan(spec)["rungs"]
    return [rung["n_resources"] for rung in rungs], [rung["n_candidates"] for rung in rungs]


@pytest.mark.parametrize(
    ("name", "resources", "candidates"),
    [
        ("svc_min_resources", [20, 40, 80], [6, 3, 2]),
        ("svc_exhaust", [250, 500, 1000], [6, 3, 2]),
        ("svc_max_resources", [20, 40], [6, 3]),
        ("svc_aggressive", [20, 20, 40], [6, 3, 2]),
        ("forest_trees", [3, 6, 12, 24], [9, 5, 3, 2]),
        ("rounding_down", [3, 6, 12, 24, 48, 96], [70, 35, 17, 8, 4, 2]),
    ],
)
def test_the_schedules_of_scikit_learns_guide(name, resources, candidates):
    assert schedule(CONFIGS / f"{name}.yaml") == (resources, candidates)


def test_asha_starts_at_a_hundredth_and_ends_on_the_maximum():
    resources, candidates = schedule(CONFIGS / "sgd_epochs.yaml")
    assert (resources, candidates[0]) == ([1, 4, 16, 64, 100], 20)


def test_a_power_of_the_factor_keeps_its_last_rung():
    spec = DUMMIES | {"param_grid": {"random_state": list(range(243))}, "resource": "constant"}
    powers = [1, 3, 9, 27, 81, 243]
    assert schedule(spec | {"min_resources": 1, "max_resources": 243}) == (powers, powers[::-1])


def test_a_factor_of_one_is_refused():
    with pytest.raises(HalvetuneError, match=r"factor.*above 1"):
        schedule(DUMMIES | {"param_grid": {"random_state": [0, 1]}, "factor": 1})


def without_fits(search_class):
    """scikit-learn's own search, with its scores made up."""

    class Unfitted(search_class):
        def _run_search(self, evaluate_candidates, *, callback_ctx=None):
            def evaluate(params, cv, more_results, **_):
                return more_results | {"params": [*params], "mean_test_score": [0.0] * len(params)}

            # Older versions of scikit-learn have no callbacks.
            callbacks = {} if callback_ctx is None else {"callback_ctx": callback_ctx}
            super()._run_search(evaluate, **callbacks)
            raise StopIteration

    return Unfitted


@settings(max_examples=60)
@given(
    n=st.integers(1, 90) | st.just("exhaust"),
    is_grid=st.booleans(),
    factor=st.sampled_from([1.5, 2, 2.5, 3, 4, 7]),
    least=st.sampled_from([None, "exhaust", "smallest"]) | st.integers(1, 40),
    most=st.integers(40, 400),
    resource=st.sampled_from(["n_samples", "constant"]),
    aggressive=st.booleans(),
)
def test_the_schedule_is_scikit_learns(n, is_grid, factor, least, most, resource, aggressive):
    assume(n != "exhaust" or not (is_grid or least == "exhaust"))
    keys = {"factor": factor, "max_resources": most, "resource": resource, "cv": 3}
    keys |= {"aggressive_elimination": aggressive} | ({"min_resources": least} if least else {})
    space = {"random_state": list(range(n if is_grid else 400))}
    keys |= {"param_grid": space} if is_grid else {"param_distributions": space, "n_candidates": n}
    peer = without_fits(HalvingGridSearchCV if is_grid else HalvingRandomSearchCV)
    peer = peer(DummyClassifier(), **keys)
    with pytest.raises(StopIteration):
        peer.fit([[0]] * 400, [0, 1] * 200)
    # Its logarithms lose a rung at 3**5, which has a test of its own.
    assume(peer.n_required_iterations_ == n_powers(peer.n_candidates_[0], Fraction(factor)))
    assume(most // peer.min_resources_ != 243)
    assert schedule(DUMMIES | keys) == (peer.n_resources_, peer.n_candidates_)
