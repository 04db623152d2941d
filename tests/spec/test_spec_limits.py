import tracemalloc
from random import Random

import pytest

from halvetune.errors import HalvetuneError
from halvetune.spec import load_spec

SPEC = """\
data: {path: a.csv, target: [y, 2], test: 0.2, read: {sep: ";", dtype: {a: str}}}
estimator:
  steps:
    scale: &scale {class: sklearn.preprocessing.StandardScaler}
    model: sklearn.svm.SVC
param_distributions:
  - model__C: {loguniform: [1e-3, 1]}
    scale: [*scale, null, {<<: *scale}]
method: asha
min_resources: 10
early_stopping: {rounds: 5}
time_budget: 10m
"""
PIECES = [
    *"[]{}:,-?&*!|>'\"#%@\\\t\n\r\0(é\ufeff\u2028 ",
    "null",
    "<<",
    ".nan",
    "1e999",
    "---",
    "9" * 5000,
]
VALUES = [
    "null",
    "[]",
    "{}",
    "[[1]]",
    "{1: 2}",
    "{null: []}",
    "true",
    "-1",
    ".inf",
    "x",
    "''",
    "1e30",
]
KEYS = ["data", "data.read", "data.drop", "data.read.dtype", "method", "min_resources", "cv", "0"]
KEYS += [
    "param_distributions.0",
    "estimator",
    "error_score",
    "time_budget",
    "early_stopping.rounds",
]
DOUBLINGS = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        ("[" * 500_000, "nested more than 40"),
        ("a0: &a0 [1, 1]\n" + DOUBLINGS, "more than 100,000 values"),
        (f"a0: &a0 {'x' * 100_000}\n" + DOUBLINGS, "more than 1,000,000 characters"),
    ],
    ids=["size", "depth", "aliases", "aliased text"],
)
def test_a_spec_past_a_limit_is_refused(tmp_path, text, message):
    (tmp_path / "tune.yaml").write_text(text)
    with pytest.raises(HalvetuneError, match=message):
        load_spec(tmp_path / "tune.yaml")


def test_aliases_are_counted_without_being_expanded(tmp_path):
    (tmp_path / "tune.yaml").write_text(f"a0: &a0 [1, 1]\n{DOUBLINGS}")
    tracemalloc.start()
    try:
        with pytest.raises(HalvetuneError, match="aliases expanded"):
            load_spec(tmp_path / "tune.yaml")
        _, most_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert most_bytes < 2**26  # Expanded, it has 2**31 values.


def test_a_mapping_that_holds_itself_is_refused():
    endless = {}
    endless["data"] = endless
    with pytest.raises(HalvetuneError, match="nested more than"):
        load_spec(endless)


def damaged(random):
    text = SPEC
    for _ in range(random.randrange(3)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(PIECES) + text[at + random.randrange(4) :]
    overrides = [f"{random.choice(KEYS)}={random.choice(VALUES + PIECES)}"]
    return text, overrides[: random.randrange(2)]


def test_any_input_gives_a_spec_or_a_clear_error(tmp_path):
    random, path, n_loaded = Random(0), tmp_path / "tune.yaml", 0
    for _ in range(300):
        text, overrides = damaged(random)
        path.write_bytes(text.encode())
        try:
            loaded = load_spec(path, overrides)
        except HalvetuneError as error:
            assert str(error).startswith((str(path), "--set"))
            continue
        path.write_bytes(loaded.to_yaml().encode())
        assert load_spec(path).spec == loaded.spec
        n_loaded += 1
    assert 25 < n_loaded < 275
