import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

from halvetune.errors import HalvetuneError, mistake
from halvetune.keys import limits
from halvetune.spec import Spec, load_spec, parse_value
from halvetune.spec.models import SECTIONS

HEAD = "data:\n  path: a.csv\n  target: y\nestimator: sklearn.svm.SVC\n"
GRID = HEAD + "param_grid:\n  C: [1, 10]\n"
DRAWN = HEAD + "param_distributions:\n  C: {loguniform: [1e-3, 1]}\n"
MAPPING = {"data": {"path": "a.csv"}, "estimator": "sklearn.svm.SVC", "param_grid": {"C": [1]}}
REFERENCE = (Path(__file__).parents[2] / "docs" / "spec.md").read_text()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, *overrides):
        Path("tune.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_spec("tune.yaml", overrides)

    return load


def refusal(function, *arguments):
    with pytest.raises(HalvetuneError) as caught:
        function(*arguments)
    return str(caught.value)


def test_defaults(load, tmp_path):
    loaded = load(GRID)
    spec = loaded.spec
    assert (loaded.name, loaded.folder) == ("tune", tmp_path)
    assert (spec.method, spec.resource, spec.max_resources) == ("race", "n_samples", "auto")
    assert (spec.factor, spec.refit, spec.random_state) == (None, True, 0)
    assert math.isnan(spec.error_score)
    assert spec.data.read.model_dump(exclude_unset=True) == {}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[1e-3, 1.0e3, .5, 10_000, -2]", [0.001, 1000.0, 0.5, 10000, -2]),
        ("[None, 'None', null, ~]", [None, "None", None, None]),
        (
            "[no, on, True, 007, 2024-01-31, 2020_1]",
            ["no", "on", True, "007", "2024-01-31", "2020_1"],
        ),
        ("{0: 1, 1: 5}", {0: 1, 1: 5}),
        ("[&a {x: 1, y: 2}, {<<: *a, y: 3}]", [{"x": 1, "y": 2}, {"x": 1, "y": 3}]),
        ("[!!str 1, '(1, 2)', (kg)]", ["1", "(1, 2)", "(kg)"]),
        ("", None),
    ],
)
def test_values(text, value):
    assert repr(parse_value(text)) == repr(value)


def test_every_mistake_is_reported_with_its_line(load):
    text = GRID + "  C: [2]\nfactor: 1\nscorng: f1\nrefit: no\ntarget: y\nsampler: sobol\n"
    assert refusal(load, text).splitlines() == [
        "tune.yaml:7: param_grid.C: given twice, on lines 6 and 7; keep one",
        "tune.yaml:8: factor: got 1; use a number above 1",
        "tune.yaml:10: refit: got 'no'; use true or false",
        "tune.yaml:9: scorng: unknown key; did you mean 'scoring'?",
        "tune.yaml:11: target: unknown key; it belongs under data",
        "tune.yaml:12: sampler: a grid tries every point; "
        "remove it, or rename param_grid to param_distributions",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID + "  sizes: [(50,), (50, 20)]", "write `sizes: [[50], [50, 20]]`"),
        (GRID + "  gamma: 3", ":7: param_grid.gamma: use a list of values, such as [3]"),
        (GRID + "  gamma: []", "the list is empty"),
        (GRID + "  gamma: {low: 0, high: 1}", "distributions go under param_distributions"),
        (GRID + "\tgamma: [1]", ":7: YAML forbids tabs"),
        (GRID + "cv: [1\nfactor: 2", "not valid YAML"),
        (GRID + "cv: !!python/tuple [1]", "is not read"),
        (GRID + "cv: \x00", ":7: a control character"),
        (GRID + "---\na: 1", "a second document"),
        (GRID + "cv: &a [*a]", "must come after a complete value"),
        (GRID + "method: halvng", "did you mean 'halving'?"),
        (GRID + "method: full\nfactor: 2", ":8: factor: method full would ignore it"),
        (GRID + "method: asha\nrounding: up", "set method to halving"),
        (GRID + "bootstrap_count: 2", "set method to asha"),
        (GRID + "min_resources: auto", "method halving does not take auto"),
        (GRID + "method: race\nmin_resources: exhaust", "method race does not take exhaust"),
        (GRID + "min_resources: 9\nmax_resources: 3", "9 is above max_resources"),
        (GRID + "time_budget: soon", "such as 90s"),
        (GRID + "n_iter: 3", "use n_candidates"),
        (GRID + "param_distributions: {}", "keep one of them"),
        (DRAWN + "n_candidates: exhaust", "method race does not take exhaust"),
        (DRAWN + "n_candidates: 1000001", "from 1 to 1,000,000"),
        (HEAD, "tune.yaml:1: param_grid: missing"),
        (GRID.replace("path", "pth"), ":2: data.pth: unknown key; did you mean 'path'?"),
        ("", "a spec is a mapping"),
        ("a: 1\nb: é".encode("latin-1"), ":2: not UTF-8"),
    ],
)
def test_mistakes_give_the_fix(load, text, message):
    assert message in refusal(load, text)


def test_missing_file(tmp_path):
    assert "cannot read the spec: No such file" in refusal(load_spec, tmp_path / "no.yaml")


@pytest.mark.parametrize(
    ("extra", "method"),
    [
        ("factor: 2", "race"),
        ("max_resources: 40", "halving"),
        ("aggressive_elimination: false", "halving"),
        ("method: race\nmin_resources: 1e2", "race"),
        ("method: asha\nmin_resources: auto", "asha"),
    ],
)
def test_method(load, extra, method):
    assert load(GRID + extra).spec.method == method


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("2.5", 2.5)])
def test_durations(load, text, seconds):
    assert load(GRID, f"time_budget={text}").spec.time_budget == seconds


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(load, encoding):
    text = GRID.replace("target: y", "target: durée\t# tab").replace("\n", "\r\n")
    assert load(text.encode(encoding)).spec.data.target == "durée"


def test_numbers_name_columns(load):
    data = load(GRID, "data.target=[0, a]", "data.drop=3", "data.groups=4").spec.data
    assert (data.target, data.drop, data.groups) == (["0", "a"], ["3"], "4")


def test_overrides(load):
    overrides = ["estimator.params.tol=1e-2", "param_grid.C.1=5", "data.read.header=null"]
    spec = load(GRID + "rounding: up", *overrides, "rounding=null").spec
    assert spec.estimator == {"class": "sklearn.svm.SVC", "params": {"tol": 0.01}}
    assert spec.param_grid == {"C": [1, 5]}
    assert spec.data.read.model_dump(exclude_unset=True) == {"header": None}
    assert spec.method == "race"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("factor", "--set: got 'factor'; write key=value"),
        ("factor=0", "--set: factor: got 0"),
        ("dta.path=a", "--set: dta: unknown key; did you mean 'data'?"),
        ("param_grid.C.7=1", "--set: param_grid.C.7: param_grid.C is a list of 2"),
        ("data.path.x=1", "--set: data.path.x: data.path is a single value"),
        ("cv=[1", "--set: cv: not valid YAML"),
    ],
)
def test_bad_overrides(load, override, message):
    assert refusal(load, GRID, override).startswith(message)


@pytest.mark.parametrize(
    ("key", "place"),
    [("data.target", "tune.yaml:3"), ("data.time", "tune.yaml:1"), ("param_grid.C.1", "--set")],
)
def test_locating(load, key, place):
    loaded = load(GRID, "param_grid.C=[3, 4]")
    with pytest.raises(HalvetuneError) as caught, loaded.locating():
        raise mistake(key, "wrong")
    assert str(caught.value) == f"{place}: {key}: wrong"


def test_resolved_spec_loads_again(load):
    values = "param_grid.x=['1e-3', 1e-9, None, 'None', '(1, 2)', '<<', '', é, .nan, {0: 1.0}]"
    loaded = load(GRID, values, "error_score=nan", "early_stopping={}", "fit_timeout=1m")
    assert load(loaded.to_yaml()).spec == loaded.spec


def test_mappings_are_made_plain():
    grid = {"C": np.logspace(0, 1, 2), "n": range(2), "t": [(1, np.int64(2))]}
    loaded = load_spec(MAPPING | {"data": {"path": Path("a.csv")}, "param_grid": grid})
    assert repr(loaded.spec.param_grid) == "{'C': [1.0, 10.0], 'n': [0, 1], 't': [[1, 2]]}"
    assert (loaded.name, loaded.folder, loaded.spec.data.path) == ("spec", Path.cwd(), "a.csv")


def test_live_objects_are_shown_their_form():
    live = {"estimator": SVC(), "param_grid": {"C": stats.loguniform(1, 9)}, "scoring": json.loads}
    message = refusal(load_spec, MAPPING | live)
    assert "{'class': 'sklearn.svm.SVC', 'params': {...}}" in message
    assert "{'loguniform': [1, 9]}" in message
    assert "{'function': 'json.loads'}" in message


def test_import_is_light():
    code = "import sys, halvetune.spec; print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_schema_describes_every_key():
    schema = Spec.model_json_schema()
    json.dumps(schema, allow_nan=False)
    for section in [schema, *schema["$defs"].values()]:
        assert all(key["description"] for key in section["properties"].values())


def test_reference_lists_every_key():
    tables = REFERENCE[: REFERENCE.index("## Forms")]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    keys = {(*parent, name) for parent, model in SECTIONS.items() for name in model.model_fields}
    assert set(re.findall(r"`(.*?)`", first_cells)) == {".".join(k) for k in keys - set(SECTIONS)}


def test_reference_example_and_limits(load):
    assert load(REFERENCE.split("```")[1].removeprefix("yaml")).spec.n_candidates == 90
    assert f"{limits.MAX_BYTES:,} bytes" in REFERENCE
    assert f"{limits.MAX_DEPTH} levels" in REFERENCE
    assert f"{limits.MAX_VALUES:,} values" in REFERENCE
    assert f"{limits.MAX_CANDIDATES:,} candidates" in REFERENCE
