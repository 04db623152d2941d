"""What release 0.1.0 wrote and documented still works."""

import json
import shutil
from importlib import metadata
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
import xgboost
import yaml

from halvetune.commands.predict.predictions import write_predictions
from tests.reading import workbook_of

MADE = Path(__file__).parent / "fixtures" / "release_0_1_0" / "made"
EXPECTED = json.loads((MADE / "expected.json").read_text())
FINISHED = [name for name in EXPECTED if name != "interrupted"]
VERSIONS = EXPECTED["text_labels"]["summary"]["versions"]

needs_its_libraries = pytest.mark.skipif(
    (VERSIONS["scikit-learn"], VERSIONS["xgboost"]) != (sklearn.__version__, xgboost.__version__),
    reason="the saved models are pickles of the pinned libraries",
)


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    shutil.copytree(MADE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def predictions(name, table):
    write_predictions(Path(name), Path(table), Path("out.parquet"))
    return pd.read_parquet("out.parquet")["prediction"].tolist()


def test_the_pinned_libraries_can_load_the_saved_models():
    pins = (Path(__file__).parents[1] / "requirements-dev.txt").read_text().split()
    assert f"scikit-learn=={VERSIONS['scikit-learn']}" in pins, "run the fixture's make.py again"
    assert f"xgboost-cpu=={VERSIONS['xgboost']}" in pins, "run the fixture's make.py again"
    assert VERSIONS["halvetune"] == "0.1.0" != metadata.version("halvetune")


@pytest.mark.parametrize("name", ["text_labels", "budget", "interrupted"])
def test_show_and_report_open_a_folder_and_change_none_of_it(cli, name):
    before, expected = contents(name), EXPECTED[name]["summary"]
    shown = json.loads(cli("show", name, "--json").stdout)
    assert {key: shown[key] for key in expected} == expected
    assert cli("report", name).returncode == 0
    after = contents(name)
    assert f"{expected['n_fits']:,}".encode() in after.pop("report.html")
    assert after == before


@needs_its_libraries
@pytest.mark.parametrize("name", FINISHED)
def test_predictions_are_those_of_the_release(name):
    table = yaml.safe_load(Path(f"{name}.yaml").read_text())["data"]["path"]
    assert predictions(name, table) == pytest.approx(EXPECTED[name]["predictions"])


@needs_its_libraries
@pytest.mark.parametrize("name", ["percentages", "percent_cells"])
def test_percentages_and_decimals_mean_the_same_in_any_file(name):
    Path("same.csv").write_text("x;rate\n1,234;80%\n2,25;60%\n")
    Path("points.csv").write_text("x,rate\n1.234,80%\n2.250,60%\n")
    rows = [["x", "rate"], [1.234, 0.8], [2.250, 0.6]]
    Path("cells.xlsx").write_bytes(workbook_of(rows, {"B": "0%"}))
    rate = [80, 60] if name == "percentages" else [0.8, 0.6]
    as_trained = pd.DataFrame({"x": [1.234, 2.250], "rate": rate})
    expected = joblib.load(f"{name}/model.joblib").predict(as_trained).tolist()
    for table in ("same.csv", "points.csv", "cells.xlsx"):
        assert predictions(name, table) == expected


@needs_its_libraries
def test_a_model_of_padded_words_knows_them_in_a_csv_file():
    pd.read_parquet("padded.parquet").to_csv("padded.csv", index=False)
    assert predictions("padded_words", "padded.csv") == EXPECTED["padded_words"]["predictions"]


@needs_its_libraries
def test_a_model_with_coded_labels_loads():
    predicted = joblib.load("text_labels/model.joblib").predict(pd.read_csv("plans.csv"))
    assert predicted.tolist() == EXPECTED["text_labels"]["predictions"]


@pytest.mark.parametrize("name", ["text_labels", "budget"])
def test_a_new_run_goes_on_from_an_old_winner(cli, name):
    before, small = contents(name), ["--set", "time_budget=null", "--set", "n_candidates=2"]
    options = ["--from", name, "--max-drop", "1", "--out", "new", *small * (name == "budget")]
    done = cli("run", f"{name}.yaml", *options)
    assert done.returncode == 0, done.stderr
    assert ("drew other test rows" in done.stderr) == (name == "text_labels")
    tried = pd.read_parquet("new/cv_results.parquet")
    for parameter, value in EXPECTED[name]["summary"]["best_params"].items():
        assert np.isclose(tried[f"param_{parameter}"].astype(float), value).any()
    assert contents(name) == before


@pytest.mark.parametrize("name", ["interrupted", "budget", "percentages"])
def test_old_fits_are_not_mixed_with_new_ones(cli, name):
    before = contents(name)
    done = cli("run", f"{name}.yaml", "--out", name)
    assert (done.returncode, contents(name)) == (2, before)
    assert "under halvetune 0.1.0" in done.stderr


@pytest.mark.parametrize("path", sorted((MADE / "documented").iterdir()), ids=lambda p: p.stem)
def test_the_specs_of_its_docs_run(tune, path):
    spec = yaml.safe_load(path.read_text())
    data = spec.setdefault("data", {"path": "rows.csv", "target": "label"})
    random, n_rows = np.random.default_rng(0), 150
    x = random.normal(size=n_rows)
    table = pd.DataFrame({"x": x, "station": random.choice(["01", "02"], n_rows)})
    table = table.assign(patient=np.arange(n_rows) // 3, cost=1.5)
    positive = data.get("positive", 1)
    table[data["target"]] = np.where(x > 0, positive, 0 if positive == 1 else "other")
    for name in data.get("drop", ()):
        table[name] = range(n_rows)
    table.to_csv(data["path"], index=False)
    spec.setdefault("estimator", "sklearn.tree.DecisionTreeClassifier")
    if "param_distributions" not in spec and "param_grid" not in spec:
        spec |= {"param_grid": {"max_depth": [1, 2]}}
    fewer = ["n_candidates=4"] * ("param_distributions" in spec)
    run = tune(
        path.read_text() if spec == yaml.safe_load(path.read_text()) else spec, overrides=fewer
    )
    assert (run["status"], run["best_score"] > 0.9) == ("complete", True)
