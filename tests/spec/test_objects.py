import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import chi2
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.pipeline import Pipeline

from halvetune.errors import HalvetuneError, Mistakes
from halvetune.models.walking import seed_unseeded
from halvetune.spec import parse_value
from halvetune.spec.building.importing import importable, local_sources, resolve
from halvetune.spec.building.objects import build


def built(text, kind="estimator"):
    return build(parse_value(text), ("estimator",), kind)


def test_nested_forms_fit():
    pipeline = built("""
        steps:
          columns:
            class: sklearn.compose.ColumnTransformer
            params:
              transformers:
                - [scale, sklearn.preprocessing.MinMaxScaler, [a]]
                - - code
                  - {steps: {hot: sklearn.preprocessing.OneHotEncoder}}
                  - {class: sklearn.compose.make_column_selector, params: {pattern: b}}
          skipped: passthrough
          absent: null
          select:
            class: sklearn.feature_selection.SelectKBest
            params: {k: 2, score_func: {function: sklearn.feature_selection.chi2}}
          model:
            class: sklearn.multiclass.OneVsRestClassifier
            params: {estimator: sklearn.tree.DecisionTreeClassifier}
    """)
    table = pd.DataFrame({"a": [1, 2, 3, 4], "b": list("xyxy")})
    assert type(pipeline) is Pipeline
    assert pipeline["select"].score_func is chi2
    assert pipeline.fit(table, [0, 1, 0, 1]).predict(table).tolist() == [0, 1, 0, 1]


def test_a_resampler_gets_imbalanced_learns_pipeline():
    pipeline = built("steps: {more: imblearn.over_sampling.SMOTE, model: sklearn.svm.SVC}")
    assert type(pipeline).__module__ == "imblearn.pipeline"


def test_lists_become_tuples_only_where_needed():
    words = built("""
        class: sklearn.feature_extraction.text.CountVectorizer
        params: {ngram_range: [1, 2], stop_words: [a, the]}
    """)
    assert (words.ngram_range, words.stop_words) == ((1, 2), ["a", "the"])


def test_other_values():
    kernel = built(
        "{class: sklearn.gaussian_process.kernels.RBF, params: {length_scale: 2}}", "value"
    )
    assert kernel.length_scale == 2
    assert built("[{tuple: [1, [2]]}, {0: 1}, a.b]", "value") == [(1, [2]), {0: 1}, "a.b"]
    assert built("{function: numpy.float32}", "value") is np.float32
    assert built("sklearn.impute.IterativeImputer").max_iter == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SVC", "did you mean 'sklearn.svm.SVC'?"),
        ("sklearn.ensemble.SVC", "did you mean 'sklearn.svm.SVC'?"),
        ("sklearn.svm.LinarSVC", "did you mean 'LinearSVC'?"),
        ("sklaern.svm.SVC", "did you mean 'sklearn'?"),
        ("sklearn.model_selection.KFold", "is no estimator"),
        (
            "{class: sklearn.svm.SVC, params: {gama: 1}}",
            "params.gama: SVC has no parameter 'gama';",
        ),
        ("{class: sklearn.svm.SVC, param: {}}", "did you mean 'params'?"),
        ("sklearn.multiclass.OneVsRestClassifier", "missing 1 required"),
        ("steps: [sklearn.svm.SVC]", "use a mapping of step names"),
        ("steps: {a: 3}", "steps.a: use an estimator here"),
        ("steps: {a__b: sklearn.svm.SVC}", "rename it"),
    ],
)
def test_mistakes_give_the_fix(text, message):
    with pytest.raises(Mistakes) as caught:
        built(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("kind", ["estimator", "splitter", "distribution", "value"])
@pytest.mark.parametrize("name", ["function", "Class"])
def test_the_wrong_kind_is_never_called(tmp_path, kind, name):
    (tmp_path / "spy.py").write_text(
        "calls = []\ndef function(): calls.append(1)\n"
        "class Class:\n    def __init__(self): calls.append(1)\n"
    )
    with importable(tmp_path):
        with pytest.raises(Mistakes, match=f"spy.{name} is no"):
            build({"class": f"spy.{name}"}, (), kind)
        assert resolve("spy.calls", ()) == []


@pytest.mark.parametrize("path", ["os.system", "subprocess.Popen", "functools.partial"])
def test_the_standard_library_makes_no_values(path):
    with pytest.raises(Mistakes, match="is not an estimator"):
        build({"class": path}, ())


def test_a_missing_library_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "imblearn", None)
    with pytest.raises(Mistakes, match="pip install imbalanced-learn"):
        resolve("imblearn.over_sampling.SMOTE", ())


def test_local_modules_are_seen_afresh(tmp_path):
    search_path = list(sys.path)
    for name, number in [("a", 1), ("a", 2), ("b", 3)]:
        folder = tmp_path / name
        (folder / "parts").mkdir(parents=True, exist_ok=True)
        (folder / "mine.py").write_text("from parts.inner import number")
        (folder / "parts" / "inner.py").write_text(f"number = {number}")
        with importable(folder):
            assert resolve("mine.number", ()) == number
            assert local_sources(folder) == {
                "mine": folder / "mine.py",
                "parts.inner": folder / "parts" / "inner.py",
            }
    assert sys.path == search_path


def test_a_broken_local_module_gives_its_line(tmp_path):
    (tmp_path / "broken.py").write_text("\n1 / 0")
    with importable(tmp_path), pytest.raises(Mistakes, match=r"ZeroDivisionError at .*broken.py:2"):
        resolve("broken.Model", ())


def test_only_the_unseeded_are_seeded():
    pipeline = built("""
        steps:
          reduce: {class: sklearn.decomposition.PCA, params: {random_state: 1}}
          model:
            class: sklearn.ensemble.BaggingClassifier
            params: {estimator: sklearn.tree.DecisionTreeClassifier}
    """)
    splitters = [KFold(), KFold(shuffle=True), RepeatedKFold()]
    for each in [pipeline, *splitters]:
        seed_unseeded(each, 7)
    seeded = [*pipeline, pipeline["model"].estimator, *splitters]
    assert [each.random_state for each in seeded] == [1, 7, 7, None, 7, 7]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("self.other = a", "cannot make local.Odd"),
        ("self.a, self.b = a, (n for n in [])", "copied"),
    ],
)
def test_an_estimator_that_cannot_be_copied_is_refused(tune, body, message):
    module = "from sklearn.dummy import DummyRegressor\nclass Odd(DummyRegressor):\n"
    module += f"    def __init__(self, a=1):\n        {body}\n"
    with pytest.raises(HalvetuneError, match=message):
        tune(
            {
                "data": {"loader": "sklearn.datasets.load_diabetes"},
                "estimator": "local.Odd",
                "param_grid": {"a": [1]},
            },
            module,
        )
