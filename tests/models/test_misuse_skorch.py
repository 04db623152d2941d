"""skorch's networks. Each run costs a worker the import of torch, so there are few."""

from importlib.util import find_spec

import pytest

from tests.models.common import classes, form, means

pytestmark = pytest.mark.skipif(not find_spec("skorch"), reason="skorch is not installed")

NET = form(
    "skorch.NeuralNetClassifier",
    module={"function": "tests.oracle.nets.Classifier"},
    max_epochs=10,
    lr=0.3,
    train_split=None,
    verbose=0,
)


def test_a_parameter_of_the_module_can_be_searched(search):
    run = search(classes(), NET, {"module__units": [1, 16]}, scoring="neg_log_loss")
    narrow, wide = means(run)
    assert wide > narrow
    assert run.model[-1].module_.hidden.out_features == 16


def test_a_misspelt_parameter_of_the_module_is_refused(refusal):
    assert "unitz" in refusal(classes(), NET, {"module__unitz": [1, 16]})


def test_an_epoch_of_the_resource_is_one_epoch(search):
    keys = {"method": "halving", "resource": "epochs", "min_resources": 1, "max_resources": 9}
    scoring = {"function": "tests.models.scorers.epochs_trained"}
    grid = {"lr": [n / 20 for n in range(1, 10)]}
    run = search(classes(), NET, grid, scoring=scoring, cv=2, **keys)
    assert set(run.table.n_resources) == {1, 3, 9}
    assert run.table.mean_test_score.tolist() == run.table.n_resources.tolist()
    assert len(run.model[-1].history) == 9
