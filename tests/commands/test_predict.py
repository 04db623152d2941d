import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import load_iris

from halvetune import HalvetuneError
from halvetune.commands.predict.predictions import write_predictions
from tests.reading import options_in

TREE = {
    "estimator": "sklearn.tree.DecisionTreeClassifier",
    "param_grid": {"max_depth": [8]},
    "cv": 2,
}
OWN_TREE = """
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    pass
"""


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 2)), columns=["a", "b"])
    frame["code"] = rng.choice(["7", "8", "x", "y", "z"], 80)
    return frame.assign(y=np.where((frame["a"] > 0) | (frame["code"] == "7"), "yes", "no"))


@pytest.fixture
def train(tune, tmp_path):
    def run(frame, data=None, module=None, **keys):
        frame.to_csv(tmp_path / "train.csv", index=False)
        data = {"path": "train.csv", "target": "y"} | (data or {})
        return tune(TREE | {"data": data} | keys, module, jobs=1)

    return run


@pytest.fixture
def predict(tmp_path):
    def run(summary, rows, **options):
        text = rows if isinstance(rows, str) else rows.to_csv(index=False)
        (tmp_path / "new.csv").write_text(text)
        write_predictions(summary.folder, tmp_path / "new.csv", tmp_path / "out.parquet", **options)
        return pd.read_parquet(tmp_path / "out.parquet")

    return run


@pytest.mark.parametrize("preprocess", ["auto", "none"])
def test_columns_are_picked_by_name(train, predict, table, preprocess):
    run = train(table, {"drop": ["code"]}, preprocess=preprocess)
    out = predict(run, table[["b", "a"]].assign(extra="?", id="007"), proba=True, keep=["id"])
    assert list(out) == ["id", "prediction", "proba_no", "proba_yes"]
    assert set(out["id"]) == {"007"}
    assert out["prediction"].tolist() == run.model.predict(table[["a", "b"]]).tolist()
    assert out["proba_yes"].tolist() == run.model.predict_proba(table[["a", "b"]])[:, 1].tolist()


def test_text_stays_text_and_unseen_categories_pass(train, predict, table, tmp_path):
    run = train(table)
    out = predict(run, "a,b,code\n-1,0,7\n-1,0,8\n-1,0,9\n-1,0,\n")
    assert out["prediction"].tolist() == ["yes", "no", "no", "no"]
    pd.DataFrame({"a": -1.0, "b": 0.0, "code": [7, None]}).to_parquet(tmp_path / "new.parquet")
    write_predictions(run.folder, tmp_path / "new.parquet", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["prediction", "yes", "no"]


@pytest.mark.parametrize(("form", "label"), [("%d/%m/%Y", "late"), ("%m/%d/%Y", "early")])
def test_dates_keep_the_training_order(train, predict, form, label):
    days = pd.date_range("2024-01-01", periods=360)
    frame = pd.DataFrame(
        {"day": days.strftime(form), "y": np.where(days.month > 6, "late", "early")}
    )
    run = train(frame)
    assert predict(run, "day\n01/12/2024\n")["prediction"].tolist() == [label]
    with pytest.raises(HalvetuneError, match=r"line 2: column 'day' .* holds 'soon'"):
        predict(run, "day\nsoon\n")


def test_a_few_unseen_values_are_counted_and_many_are_refused(train, table, cli, tmp_path):
    command = ["predict", train(table).folder, "new.csv", "--out", "out.csv"]
    (tmp_path / "new.csv").write_text("a,b,code\n0,0,x\n0,0,y\n0,0,new\n")
    assert "'code': 1 of 3 values are in no training row, such as 'new'" in cli(*command).stderr
    for codes in ("X", "pqr"):
        table.head(len(codes)).assign(code=list(codes)).to_csv(tmp_path / "new.csv", index=False)
        refused = cli(*command)
        assert refused.returncode == 2
    assert cli(*command, *shlex.split(re.search("`(.*)`", refused.stderr)[1])).returncode == 0
    assert len(pd.read_csv(tmp_path / "out.csv")) == 3


def test_the_saved_model_takes_the_file_as_pandas_reads_it(tune, tmp_path):
    labels = np.arange(60) % 6
    columns = {"plan": np.array([" plus", "pro "])[labels % 2], "y": labels}
    pd.DataFrame(columns | {"code": [f"0{n}" for n in labels // 2]}).to_csv(tmp_path / "t.csv")
    run = tune(TREE | {"data": {"path": "t.csv", "target": "y"}})
    for types in (None, str):
        assert run.model.predict(pd.read_csv(tmp_path / "t.csv", dtype=types)).tolist() == [*labels]


@pytest.mark.parametrize("cells", [[True, False], [0.5, 2.0], [7.0, 8.0, None]])
def test_the_saved_model_takes_stored_values_that_were_declared_categories(tune, tmp_path, cells):
    frame = pd.DataFrame({"a": cells * 10, "y": [*range(len(cells))] * 10})
    frame.to_parquet(tmp_path / "t.parquet")
    data = {"path": "t.parquet", "target": "y", "read": {"dtype": {"a": "category"}}}
    assert tune(TREE | {"data": data}).model.predict(frame).tolist() == frame["y"].tolist()


def test_an_identifier_gives_no_target_away_and_is_not_needed_later(train, predict, table):
    frame = table[["b", "y"]].sort_values("y").assign(customer_id=range(1000, 1160, 2))
    run = train(frame, cv=None)
    assert run["best_score"] < 0.8
    assert len(predict(run, table[["b"]])) == 80


def test_a_run_needs_no_spec_to_predict_and_holds_no_identifier(train, predict, table):
    run = train(table.assign(name=[f"secret{n}" for n in range(80)]), {"read": {"na_values": [-5]}})
    (run.folder / "spec.yaml").unlink()
    assert predict(run, "a,b,code\n-5,0,x\n", proba=True).equals(
        predict(run, "a,b,code\n,0,x\n", proba=True)
    )
    assert "secret" not in (run.folder / "journal.jsonl").read_text()


def test_numbers_keep_the_training_decimal_mark(train, predict):
    frame = pd.DataFrame({"x": ["1,5", "2.000,5"] * 10, "y": ["low", "high"] * 10})
    assert predict(train(frame), "x\n1.900\n")["prediction"].tolist() == ["high"]


def test_rows_keep_their_order_and_number(train, predict, table):
    table["when"] = range(len(table), 0, -1)
    run = train(table, {"time": "when", "dropna": ["b"]})
    new = table.assign(b=table["b"].mask(table.index < 5), y=None)
    assert predict(run, new)["prediction"].tolist() == run.model.predict(new).tolist()


def test_a_row_of_gaps_gets_a_prediction(train, predict, table):
    assert len(predict(train(table), "a,b,code\n,,\n1,1,x\n\n,,\n-1,1,x\n\n")) == 4


def test_gaps_at_either_end_get_a_prediction_without_a_header_and_in_a_sheet(
    tune, predict, tmp_path
):
    (tmp_path / "t.csv").write_text("1,2,0\n3,4,1\n" * 9)
    run = tune(
        TREE | {"data": {"path": "t.csv", "target": "y", "read": {"names": ["a", "b", "y"]}}}
    )
    assert len(predict(run, ",\n3,4\n,\n")) == 3
    pd.DataFrame({"a": [None, 3, None], "b": None}).to_excel(tmp_path / "new.xlsx", index=False)
    write_predictions(run.folder, tmp_path / "new.xlsx", tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 3


def test_a_list_can_be_kept(train, table, tmp_path):
    table.assign(tags=[["=x"]] * len(table)).to_parquet(tmp_path / "new.parquet")
    write_predictions(
        train(table).folder, tmp_path / "new.parquet", tmp_path / "o.csv", keep=["tags"]
    )
    assert pd.read_csv(tmp_path / "o.csv")["tags"][0] == "['=x']"


def test_several_targets(train, predict, table):
    run = train(table.assign(y=table["a"] > 0, z=table["b"] > 0), {"target": ["y", "z"]})
    out = predict(run, table, proba=True)
    assert out["prediction_z"].tolist() == (table["b"] > 0).tolist()
    assert out["proba_y_True"].tolist() == (table["a"] > 0).tolist()


def test_one_column_of_text(train, predict):
    frame = pd.DataFrame({"text": ["buy now", "hello you"] * 10, "y": ["spam", "ham"] * 10})
    steps = {"words": "sklearn.feature_extraction.text.CountVectorizer", "model": TREE["estimator"]}
    keys = {"estimator": {"steps": steps}, "param_grid": {"model__max_depth": [2]}}
    out = predict(
        train(frame, {"features": "text"}, **keys), "id,text\n1,buy now\n2,hello you\n3,\n"
    )
    assert (len(out), out["prediction"].tolist()[:2]) == (3, ["spam", "ham"])


def test_a_run_on_arrays_takes_columns_by_position(tune, predict):
    run, X = tune(TREE | {"data": {"loader": "load_iris"}}), load_iris().data
    frame = pd.DataFrame(X, columns=list("abcd"))
    assert predict(run, frame)["prediction"].tolist() == run.model.predict(X).tolist()
    with pytest.raises(HalvetuneError, match="has 5 columns, and the model takes 4"):
        predict(run, frame.assign(e=1))


def test_bad_requests_are_named_and_write_nothing(train, predict, table, tmp_path):
    run = train(table, estimator="sklearn.linear_model.RidgeClassifier", param_grid={"alpha": [1]})
    for rows, options, message in [
        (table.rename(columns={"code": "Code"}), {}, "no column 'code'; did you mean 'Code'"),
        (table.assign(a="high"), {}, "'a' held numbers in training"),
        (table, {"proba": True}, "gives no probabilities"),
        (table, {"overrides": ["cv=3"]}, "only data.read"),
    ]:
        with pytest.raises(HalvetuneError, match=message):
            predict(run, rows, **options)
    assert not (tmp_path / "out.parquet").exists()
    (tmp_path / "link.csv").symlink_to("new.csv")
    for out, message in [
        ("link.csv", "the file to predict from"),
        ("train.csv", "the run's data"),
        (run.folder / "cv_results.csv", "the run's results"),
        ("out.txt", "end the name with"),
        ("absent/out.csv", "cannot write"),
    ]:
        with pytest.raises(HalvetuneError, match=message):
            write_predictions(run.folder, tmp_path / "new.csv", tmp_path / out)
    with pytest.raises(HalvetuneError, match=r"is not a run.*such as"):
        write_predictions(tmp_path, tmp_path / "new.csv", tmp_path / "out.csv")
    with pytest.raises(HalvetuneError, match="has no model"):
        predict(train(table, refit=False), table)


def test_a_local_module_is_found_beside_the_spec_or_here(
    train, predict, table, tmp_path, monkeypatch
):
    run = train(table, module=OWN_TREE, estimator="local.Tree")
    expected = predict(run, table)
    (tmp_path / "elsewhere").mkdir()
    shutil.move(tmp_path / "local.py", tmp_path / "elsewhere")
    with pytest.raises(HalvetuneError, match=r"put local\.py back in"):
        predict(run, table)
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert predict(run, table).equals(expected)
    (tmp_path / "elsewhere" / "local.py").write_text(f"{OWN_TREE}# Edited.\n")
    notes = write_predictions(run.folder, tmp_path / "new.csv", tmp_path / "out.csv")
    assert "local.py has changed" in notes[-1]


def test_a_model_from_another_version_or_a_broken_one_is_refused(train, predict, table):
    run = train(table)
    file, version = run.folder / "model.joblib", sklearn.__version__.encode()
    file.write_bytes(file.read_bytes().replace(version, b"0" + version[1:]))
    with pytest.raises(HalvetuneError, match="pip install scikit-learn==0"):
        predict(run, table)
    file.write_bytes(b"")
    with pytest.raises(HalvetuneError, match="cannot load"):
        predict(run, table)


def test_kept_columns_stay_as_written(train, predict, table):
    rows = "id,day,a,b,code\nNA,13/01/2024,1.10,3,x\n007,14/01/2024,2,,x\n"
    run = train(table)
    assert predict(run, rows, keep=["id", "day"])[["id", "day"]].to_numpy().tolist() == [
        ["NA", "13/01/2024"],
        ["007", "14/01/2024"],
    ]
    out = predict(run, rows, keep=["a", "b"])
    assert out[["a", "b"]].fillna("").to_numpy().tolist() == [["1.10", "3"], ["2", ""]]


def test_the_fixes_in_errors_and_notes_can_be_pasted_for_an_awkward_name(train, table, tmp_path):
    name = "`a`={b}.c"
    table = table.rename(columns={"a": name})
    run = train(table, {"read": {"na_values": {"b": ["lost"]}}})
    new = table.head(4).assign(**{name: ["refused", "NA", 1, 2], "b": [1, 2, 3, "lost"]})
    new.to_csv(tmp_path / "new.csv", index=False)
    files = (run.folder, tmp_path / "new.csv", tmp_path / "out.csv")
    with pytest.raises(HalvetuneError) as caught:
        write_predictions(*files)
    (as_gaps,) = options_in(str(caught.value))
    (note,) = write_predictions(*files, overrides=as_gaps)
    assert options_in(note) == [["data.read.keep_default_na=false"]]
    assert len(pd.read_csv(tmp_path / "out.csv")) == 4
