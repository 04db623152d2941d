from pathlib import Path

import pytest

import halvetune

CONFIGS = sorted((Path(__file__).parents[1] / "configs").rglob("*.yaml"))
SCALED_DOWN = {
    "demo": ["data.params.n_samples=300", "n_candidates=2", "cv=2"],
    "forest_trees": ["data.params.n_samples=100", "cv=2"],
    "rounding_down": ["n_candidates=9", "cv=2"],
    "sgd_epochs": ["cv=2", "max_resources=10"],
    "svc_exhaust": ["data.params.n_samples=200", "data.params.n_features=5"],
}


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_every_config_runs_to_its_planned_last_rung(config, tmp_path):
    overrides = SCALED_DOWN.get(config.stem, [])
    plan = halvetune.plan(config, overrides=overrides)
    run = halvetune.run(config, out=tmp_path / "run", jobs=2, overrides=overrides)
    assert (run["status"], run["n_failed"]) == ("complete", 0)
    assert run["best_n_resources"] == plan["rungs"][-1]["n_resources"]
    assert plan["expected"] or run["n_fits"] == plan["n_fits"]
