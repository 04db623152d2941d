import re
import shlex

import numpy as np
import pandas as pd
import pytest

import halvetune
from halvetune import HalvetuneError
from halvetune.commands.init import MODELS
from halvetune.commands.init.draft import inline
from halvetune.commands.init.writing import write_spec
from halvetune.commands.predict.predictions import write_predictions
from halvetune.spec import load_spec, parse_value
from tests.reading import options_in

N_ROWS = 120


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=N_ROWS)
    return pd.DataFrame(
        {
            "id": range(N_ROWS),
            "x": np.where(np.arange(N_ROWS) % 30, 1000 * x, np.nan),
            "colour": rng.choice(["red", "blue", None], N_ROWS),
            "is_new": rng.choice([True, False, None], N_ROWS),
            "day": pd.date_range("2024-01-01", periods=N_ROWS).strftime("%Y-%m-%d"),
            "patient_id": rng.integers(0, 15, N_ROWS),
            "remark": [None]
            + [f"it went very {'well' if v > 0 else 'badly'} on {v}" for v in x[1:]],
            "y": np.where(x > 0, "yes", "no"),
        }
    )


@pytest.fixture
def init(tmp_path):
    def write(frame, *overrides, model=None, task=None, target="y"):
        frame.to_csv(tmp_path / "data.csv", index=False)
        write_spec(tmp_path / "data.csv", target, tmp_path / "tune.yaml", model, task, overrides)
        return tmp_path / "tune.yaml"

    return write


def run_small(spec):
    overrides = ["n_candidates=1", "cv=2", "baseline=false", "error_score=raise"]
    return halvetune.run(spec, out=spec.with_name("run"), jobs=2, overrides=overrides)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("model", MODELS)
def test_each_model_runs_and_predicts_on_an_untidy_table(init, table, model, task, tmp_path):
    if task == "regression":
        table["y"] = 5000 + table["x"].fillna(0)
    spec = init(table, model=model)
    summary = run_small(spec)
    assert summary["test_score"] > (0.7 if task == "classification" else -table["y"].std())
    write_predictions(tmp_path / "run", tmp_path / "data.csv", tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == N_ROWS


def test_it_drops_and_points_out_columns(init, table):
    path = init(table)
    spec, text = load_spec(path).spec, path.read_text()
    assert (spec.data.drop, spec.data.test, spec.baseline) == (["id", "remark"], 0.2, True)
    assert (spec.data.groups, spec.data.time) == ("patient_id", None)
    path.write_text(text.replace("# time:", "time:").replace("groups: patient_id", ""))
    assert halvetune.plan(path)["data"]["time"] == "day"


def test_a_label_that_only_the_patient_gives_away_scores_no_better_than_chance(init):
    rng = np.random.default_rng(0)
    patient = np.repeat(range(100), 6)
    frame = pd.DataFrame({"patient": patient, "height": rng.normal(size=100)[patient]})
    spec = init(frame.assign(y=rng.integers(0, 2, 100)[patient]), model="forest")
    assert run_small(spec)["best_score"] < 0.65


REPEATED, RISING = np.arange(N_ROWS) % 15, np.arange(N_ROWS) // 4
DAYS = pd.date_range("2024-01-01", periods=N_ROWS).strftime("%Y-%m-%d")


@pytest.mark.parametrize(
    ("name", "values", "line"),
    [
        ("subject#", REPEATED, 'groups: "subject#"'),
        ("CustomerID", [f"c{n % 100}" for n in range(N_ROWS)], "groups: CustomerID"),
        ("id", np.arange(N_ROWS) % (N_ROWS - 1), "# groups: id"),
        ("id_02", REPEATED, "# groups: id_02"),
        ("age_group_id", REPEATED, "# groups: age_group_id"),
        ("session_number", REPEATED, "# groups: session_number"),
        ("last_login", np.roll(DAYS, 7), "# time: last_login"),
        ("shipped", DAYS, "time: shipped"),
        ("user_id", np.where(RISING, REPEATED, np.nan), "groups: user_id"),
        ("user_id", np.where(RISING % 3, np.nan, REPEATED), "# groups: user_id"),
        ("day", np.where(RISING, DAYS, None), "time: day"),
        ("store_id", REPEATED, "# groups: store_id"),
        ("patient_age", REPEATED, None),
        ("age_group", REPEATED, None),
        ("day", np.roll(DAYS, 7), "time: day"),
        ("Year", range(1900, 1900 + N_ROWS), "time: Year"),
        ("timestamp", REPEATED, "time: timestamp"),
        ("year_built", REPEATED, "# time: year_built"),
        ("birth_date", DAYS, None),
    ],
)
def test_likely_groups_and_times_are_set_and_doubtful_ones_offered(init, table, name, values, line):
    lines = map(
        str.strip, init(table[["x", "y"]].assign(**{name: values})).read_text().splitlines()
    )
    roles = [each for each in lines if re.match("(# )?(groups|time):", each)]
    assert roles == ([line] if line else [])


@pytest.mark.parametrize(
    ("overrides", "roles"),
    [
        (["data.groups=null"], (None, "day")),
        (["data.groups=null", "data.time=null"], (None, None)),
        (["data.time=day"], (None, "day")),
        (["cv=3"], (None, None)),
    ],
)
def test_the_users_own_folds_stand(init, table, overrides, roles):
    data = load_spec(init(table, *overrides)).spec.data
    assert (data.groups, data.time) == roles


def test_a_role_that_cannot_be_planned_says_how_to_undo_it(init, table):
    frame = table[["x"]].assign(patient=REPEATED, y=REPEATED == 3)
    with pytest.raises(HalvetuneError, match=r"--set data\.groups=null"):
        init(frame)
    assert load_spec(init(frame, "data.groups=null")).spec.data.groups is None


def test_a_role_is_not_blamed_for_other_mistakes(init, table):
    with pytest.raises(HalvetuneError, match="no scorer") as caught:
        init(table, "scoring=acuracy")
    assert "init took" not in str(caught.value)


def test_a_role_is_not_blamed_for_a_mistake_that_quotes_a_key(init, table):
    with pytest.raises(HalvetuneError, match="no scorer") as caught:
        init(table, "scoring='cv: 3'")
    assert "init took" not in str(caught.value)


def test_the_readers_doubts_are_in_the_spec(init, table):
    frame = table[["y"]].assign(**{"co\u2028x: 1": np.where(RISING % 5, REPEATED / 4, -200)})
    path = init(frame)
    assert re.search("# Note: .*-200", path.read_text())
    assert load_spec(path).spec.data.path == "data.csv"


@pytest.mark.parametrize(
    "names",
    [
        ("a", "b"),
        ("a.1", "7"),
        ("a`b", "{c}: `d`"),
        ("a=1", "b.c = {2}"),
        ('"a"', "it's \\"),
        ("a\u2028b", "c\x85d"),
    ],
)
def test_the_fixes_for_two_columns_work_together(init, table, names):
    dirty = {name: [*range(1, N_ROWS), "refused"] for name in names}
    frame = table[["x", "y"]].assign(**dirty)
    with pytest.raises(HalvetuneError) as caught:
        init(frame)
    first_as_gaps, _, second_as_gaps, _ = options_in(str(caught.value))
    data = load_spec(init(frame, *first_as_gaps, *second_as_gaps)).spec.data
    assert data.read.na_values == {name: ["refused"] for name in names}


def test_a_fix_from_planning_can_be_pasted_for_an_awkward_name(init, table):
    name = "`a`={b}.c"
    frame = table[["x", "y"]].assign(**{name: [np.inf, *np.linspace(0, 1, N_ROWS - 1)]})
    with pytest.raises(HalvetuneError) as caught:
        init(frame)
    as_gaps, dropping = options_in(str(caught.value))
    assert [each.key for each in caught.value.mistakes] == [("data",)]
    spec = init(frame, *as_gaps)
    assert name in halvetune.plan(spec)["data"]["features"]
    spec.unlink()
    assert load_spec(init(frame, *dropping)).spec.data.drop == [name]


def test_labels_that_differ_only_in_spelling_are_classes(init, table):
    spec = init(table[["x"]].assign(y=["01", "1", "001", "02"] * 30))
    assert halvetune.plan(spec)["data"]["n_classes"] == 4


def test_a_target_named_as_classes_is_classes(init, table):
    frame = table[["x"]].assign(label=[0] * 8 + [1, 2] * 56)
    assert load_spec(init(frame, target="label")).spec.scoring == "neg_log_loss"


@pytest.mark.parametrize("model", [None, "hgb"])
def test_text_alone_is_vectorized(init, table, model):
    assert run_small(init(table[["id", "remark", "y"]], model=model))["test_score"] > 0.9


@pytest.mark.parametrize(
    ("y", "task", "scoring", "positive"),
    [
        (["fraud"] * 11 + ["ok"] * 109, None, "average_precision", "fraud"),
        ([0] * 11 + [1] * 109, None, "average_precision", 0),
        ([1, 2, 3] * 40, None, "neg_log_loss", None),
        ([1, 2, 3] * 40, "regression", "neg_root_mean_squared_error", None),
        (list(range(20)) * 6, None, "neg_root_mean_squared_error", None),
        ([None, 0, 1] * 40, None, "roc_auc", None),
    ],
)
def test_the_scorer_fits_the_target(init, table, y, task, scoring, positive):
    spec = load_spec(init(table.assign(y=y), task=task)).spec
    assert (spec.scoring, spec.data.positive) == (scoring, positive)


@pytest.mark.parametrize(
    "text", ["null", "1e3", "a: b", "x\ny: 1", "# c", "\x1b[0m", "é\u2028", '"', "<<", "no", "a,b"]
)
def test_text_stays_text_on_one_line(text):
    assert parse_value(f"[{inline(text)}]") == [text]
    assert inline(text).isprintable()


def test_awkward_names_reach_the_spec(init, table):
    names = {"y": "null: #y", "colour": "[a], b", "remark": "1e3"}
    plan = halvetune.plan(init(table.rename(columns=names), model="linear", target="null: #y"))
    assert {"[a], b", "1e3"} < set(plan["data"]["features"])


def test_the_advice_for_an_ambiguous_file_can_be_pasted(init, table, tmp_path):
    table["day"] = [f"0{1 + n % 9}/0{1 + n % 7}/2024" for n in range(N_ROWS)]
    with pytest.raises(HalvetuneError) as caught:
        init(table)
    assert not (tmp_path / "tune.yaml").exists()
    option, setting = shlex.split(str(caught.value).split("`")[1])
    assert option == "--set"
    data = load_spec(init(table, setting, "data.drop=[x]", "data.test=0.3")).spec.data
    assert (data.read.dayfirst, data.drop, data.test) == (True, ["x", "id", "remark"], 0.3)


def test_the_path_is_relative_to_the_spec_and_nothing_is_overwritten(table, tmp_path):
    table.to_parquet(tmp_path / "data.parquet")
    out = tmp_path / "specs" / "a.yaml"
    out.parent.mkdir()
    text = write_spec(tmp_path / "data.parquet", "y", out, "linear", None, ())
    assert load_spec(out).spec.data.path == "../data.parquet"
    assert run_small(out)["status"] == "complete"
    with pytest.raises(HalvetuneError, match="exists"):
        write_spec(tmp_path / "data.parquet", "y", out, None, None, ())
    assert out.read_text() == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "color"}, "did you mean 'colour'"),
        ({"target": "day"}, "120 different values in 120 rows"),
        ({"model": "xgbost"}, "did you mean 'xgboost'"),
        ({"task": "regression"}, "predicts numbers"),
    ],
)
def test_mistakes_are_named(init, table, options, message):
    with pytest.raises(HalvetuneError, match=message):
        init(table, **options)
