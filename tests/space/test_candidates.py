import json

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from halvetune.errors import HalvetuneError, Mistakes
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.methods.race.layout import layout_of
from halvetune.space.samplers import draw
from halvetune.spec import load_spec, parse_value
from halvetune.spec.building.importing import importable
from halvetune.spec.building.objects import build
from halvetune.spec.building.spec_space import spec_space, winner_as_subspace

SVC = "sklearn.svm.SVC"
TREES = "sklearn.ensemble.GradientBoostingClassifier"
LIGHTGBM = "lightgbm.LGBMClassifier"
XGBOOST = "xgboost.XGBClassifier"
PIPELINE = f"steps: {{reduce: passthrough, model: {SVC}}}"
GRIDS = "[{kernel: [rbf, poly], C: [1, 10, 100]}, {}, {gamma: [0.1, scale], degree: [2, 3]}]"


def spec_and_estimator(text, estimator=SVC, **keys):
    forms = {"estimator": parse_value(estimator), "param_distributions": parse_value(text)}
    spec = load_spec({"data": {"path": "a.csv"}, **forms, **keys}).spec
    return spec, build(spec.estimator, ("estimator",), "estimator")


def space_of(text, estimator=SVC, **keys):
    return spec_space(*spec_and_estimator(text, estimator, **keys))


def point(forms):
    return winner_as_subspace(forms, *spec_and_estimator("{}"))


def all_forms(candidates):
    return [candidates.forms(n) for n in range(len(candidates))]


def wide_space(n_names):
    names = ["C", "tol", "coef0", "gamma", "degree", "max_iter", "cache_size"][:n_names]
    return space_of(str({name: list(range(1, 1001)) for name in names}))


def test_grid_has_scikit_learns_order():
    space = space_of(GRIDS)
    assert all_forms(draw(space, "grid", 0, 0)) == list(ParameterGrid(parse_value(GRIDS)))
    assert (space.size, space.names) == (11, ["C", "degree", "gamma", "kernel"])


@pytest.mark.parametrize("n", [1, 5, 11])
def test_random_lists_match_scikit_learn(n):
    expected = list(ParameterSampler(parse_value(GRIDS), n, random_state=3))
    assert all_forms(draw(space_of(GRIDS), "random", n, 3)) == expected


def test_random_distributions_match_scikit_learn():
    space = space_of("""
        - {C: {loguniform: [1e-2, 10]}, kernel: [rbf, poly], gamma: {expon: {scale: 2}}}
        - {degree: {low: 1, high: 5, int: true}, coef0: {low: 1, high: 3}}
    """)
    theirs = [
        {"C": stats.loguniform(0.01, 10), "kernel": ["rbf", "poly"], "gamma": stats.expon(scale=2)},
        {"degree": stats.randint(1, 6), "coef0": stats.uniform(1, 2)},
    ]
    assert all_forms(draw(space, "random", 30, 5)) == list(
        ParameterSampler(theirs, 30, random_state=5)
    )
    assert space.size is None


@pytest.mark.parametrize("sampler", ["random", "sobol"])
@pytest.mark.parametrize("n_names", [4, 7])
def test_vast_spaces_are_sampled_but_not_listed(sampler, n_names):
    space = wide_space(n_names)
    drawn = draw(space, sampler, 50, 0, distinct=True)
    assert (space.size, len(drawn)) == (1000**n_names, 50)
    assert all_forms(draw(space, sampler, 3, 0)) == all_forms(drawn)[:3]
    with pytest.raises(Mistakes, match="more than 1,000,000 points"):
        draw(space, "grid", 0, 0)


def test_sobol_is_even():
    space = space_of("{C: {low: 1, high: 3}, degree: {low: 1, high: 7, int: true, log: true}}")
    many = draw(space, "sobol", 16_384, 0)
    assert len(many) == 16_384
    first = [many.forms(n) for n in range(64)]
    assert np.histogram([each["C"] for each in first], 8, (1, 3))[0].tolist() == [8] * 8
    assert {each["degree"] for each in first} == set(range(1, 8))
    assert first != all_forms(draw(space, "sobol", 64, 1))


def test_sobol_gives_every_point_of_a_small_space():
    space = space_of("{degree: {randint: [1, 6]}, kernel: [rbf, poly]}")
    everything = all_forms(draw(space, "sobol", 99, 0))
    assert sorted(map(str, everything)) == sorted(map(str, all_forms(draw(space, "grid", 0, 0))))
    assert all_forms(draw(space, "sobol", 8, 0, distinct=True)) == everything[:8]


@pytest.mark.parametrize("sampler", ["random", "sobol"])
def test_a_distribution_with_only_rvs(tmp_path, sampler):
    (tmp_path / "layers.py").write_text(
        "class Two:\n    def rvs(self, random_state): return tuple(random_state.randint(1, 99, 2))"
    )
    with importable(tmp_path):
        space = space_of(
            "hidden_layer_sizes: {class: layers.Two}", "sklearn.neural_network.MLPClassifier"
        )
    six = draw(space, sampler, 6, 0)
    assert json.loads(json.dumps(all_forms(six)))[:3] == all_forms(draw(space, sampler, 3, 0))
    assert six.params(0)["hidden_layer_sizes"] == tuple(six.forms(0)["hidden_layer_sizes"])
    assert six.twins() == {}


def test_twins_tell_equal_numbers_apart():
    space = space_of("max_features: [1, 1.0, true, sqrt, 1, null]", TREES)
    candidates = draw(space, "grid", 0, 0)
    values = [each["max_features"] for each in all_forms(candidates)]
    assert json.dumps(values) == '[1, 1.0, true, "sqrt", 1, null]'
    assert candidates.twins() == {4: 0}
    assert len(draw(space, "grid", 0, 0, distinct=True)) == 5


def test_params_are_fresh_seeded_and_shaped():
    spec, estimator = spec_and_estimator(
        """
        reduce: [sklearn.feature_extraction.text.TfidfVectorizer]
        reduce__ngram_range: [[1, 2]]
        reduce__stop_words: [[a, the]]
        model: [sklearn.linear_model.SGDClassifier]
        model__alpha: [0.01]
        """,
        PIPELINE,
        random_state=7,
    )
    candidates = draw(spec_space(spec, estimator), "grid", 0, 0)
    params = CandidateParams(candidates.params(0)).fresh()
    assert (params["reduce__ngram_range"], params["reduce__stop_words"]) == ((1, 2), ["a", "the"])
    assert params["model"].random_state == 7
    estimator.set_params(**params).fit(["good day", "bad day"], [0, 1])
    assert candidates.params(0)["model"].alpha == 0.0001
    assert candidates.forms(0)["model"] == "sklearn.linear_model.SGDClassifier"


@pytest.mark.parametrize(
    ("estimator", "text", "message"),
    [
        (SVC, "gama: [1]", "param_distributions.gama: SVC has no parameter 'gama'; did you mean"),
        (SVC, "C: [1, -1]", "C.1: got -1, but SVC needs C to be a float in the range (0.0"),
        (SVC, "C: {norm: [0, 1]}", "it draws -inf to inf"),
        (SVC, "C: {loguniform: [0, 1]}", "0 < a < b"),
        (SVC, "C: {log_uniform: [1, 2]}", "did you mean 'loguniform'?"),
        (SVC, "C: {low: 2, high: 1}", "must be below"),
        (SVC, "C: {low: 0, high: 1, log: true}", "above 0"),
        (SVC, "C: {low: 1, hihg: 2}", "did you mean 'high'?"),
        (SVC, "degree: {low: 1, high: 5}", "int: true"),
        (TREES, "subsample: {uniform: [0.5, 0.9]}", "it draws 0.5 to 1.4 (uniform)"),
        (f"{{class: {SVC}, params: {{kernel: rfb}}}}", "{}", "estimator.params.kernel: got 'rfb'"),
        (PIPELINE, "C: [1]", "did you mean 'model__C'?"),
        (PIPELINE, "svc__C: [1]", "did you mean 'model__C'?"),
        (PIPELINE, "reduce__k: [1]", "'passthrough' has no parameter 'k'"),
        (PIPELINE, "{reduce: [sklearn.decomposition.PCA, null], reduce__tol: [1]}", "of mappings"),
        (PIPELINE, "reduce: [imblearn.over_sampling.SMOTE]", "the pipeline has no resampler"),
        (LIGHTGBM, "lerning_rate: [0.1]", "did you mean 'learning_rate'?"),
        (LIGHTGBM, "eta: [0.1]", "use learning_rate"),
        (LIGHTGBM, "{reg_alpha: [1], lambda_l1: [1]}", "are one parameter"),
        (f"{{class: {LIGHTGBM}, params: {{num_leafs: 3}}}}", "{}", "no parameter 'num_leafs'"),
        (XGBOOST, "max_dept: [3]", "did you mean 'max_depth'?"),
        (f"{{class: {XGBOOST}, params: {{eta: 0.1}}}}", "learning_rate: [1]", "are one parameter"),
    ],
)
def test_mistakes_give_the_fix(estimator, text, message):
    with pytest.raises(Mistakes) as caught:
        space_of(text, estimator)
    assert message in str(caught.value)


def test_mistakes_come_together():
    with pytest.raises(Mistakes) as caught:
        space_of("[{C: [0, 1, x]}, {gama: [1]}]", f"{{class: {SVC}, params: {{tol: -1}}}}")
    assert [each.key[-1] for each in caught.value.mistakes] == ["tol", 0, 2, "gama"]


@pytest.mark.parametrize(
    ("estimator", "text", "resource", "message"),
    [
        (
            LIGHTGBM,
            "num_iterations: [5]",
            "n_estimators",
            "num_iterations and n_estimators are one",
        ),
        (SVC, "max_iter: [5]", "max_iter", "it is the resource"),
        (PIPELINE, "{}", "max_iter", "resource: .* did you mean 'model__max_iter'"),
    ],
)
def test_resource_mistakes(estimator, text, resource, message):
    with pytest.raises(Mistakes, match=message):
        space_of(text, estimator, resource=resource)


@pytest.mark.parametrize(
    ("estimator", "text"),
    [
        (LIGHTGBM, "{cat_smooth: [1], min_data_in_leaf: [5], feature_fraction: [0.5]}"),
        (XGBOOST, "{rate_drop: [0.1], eta: [0.1], max_depth: [3]}"),
        (SVC, "C: {uniform: [0, 1]}"),
        (TREES, "subsample: {low: 0.1, high: 1}"),
    ],
)
def test_sound_spaces_pass(estimator, text):
    assert space_of(text, estimator).names == sorted(parse_value(text))


def test_describe_gives_real_ranges():
    space = space_of(
        "{C: {uniform: [0.5, 0.9]}, degree: {randint: [1, 5]}, class_weight: [null, {0: 2}]}"
    )
    assert space.describe() == [
        {
            "C": "0.5 to 1.4 (uniform)",
            "class_weight": "null, {0: 2}",
            "degree": "1 to 4 (randint, integers)",
        }
    ]


@pytest.mark.parametrize(
    ("name", "values", "winner", "advice"),
    [
        ("learning_rate", "[0.1, 0.2, 0.3]", 0.3, "above 0.3"),
        ("learning_rate", "[0.1, 0.2, 0.3]", 0.2, None),
        ("learning_rate", "{loguniform: [0.01, 1]}", 0.0101, "below 0.01"),
        ("learning_rate", "{uniform: [0, 1]}", 0.001, None),
        ("subsample", "{low: 0.5, high: 1}", 0.999, None),
        ("min_samples_leaf", "[1, 2, 3]", 1, None),
        ("max_depth", "{randint: [2, 6]}", 5, "above 5"),
        ("max_depth", "[2, 3, 4, null]", 4, None),
    ],
)
def test_edges(name, values, winner, advice):
    sentences = [e.advice for e in space_of(f"{name}: {values}", TREES).edges({name: winner})]
    assert [each.partition("try values ")[2] for each in sentences] == [f"{advice}."] * bool(advice)


def test_the_layout_goes_by_values_however_the_space_is_written():
    space = space_of("[{C: [100, 1, 10]}, {kernel: [rbf, poly]}]")
    layout = layout_of(draw(space, "grid", 0, 0), range(5))
    assert layout.points.round(2).tolist() == [
        [1.0, 0, 0],
        [0.0, 0, 0],
        [0.5, 0, 0],
        [0.5, 0.71, 0],
        [0.5, 0, 0.71],
    ]
    assert {tuple(rows) for rows in layout.families} == {(0, 1, 2), (3, 4)}
    assert [rows.tolist() for rows in layout.choices] == [[3], [4]]
    one_by_one = space_of("[{C: [100]}, {C: [1]}, {C: [10]}, {kernel: [rbf]}, {kernel: [poly]}]")
    alike = layout_of(draw(one_by_one, "grid", 0, 0), range(5))
    assert alike.points.tolist() == layout.points.tolist()
    assert {tuple(rows) for rows in alike.families} == {(0, 1, 2), (3, 4)}


def test_with_extra():
    drawn = draw(space_of("{C: {loguniform: [1, 100]}, kernel: [rbf, poly]}"), "sobol", 4, 0)
    outsider = {"C": 10, "kernel": "linear", "tol": 0.1}
    more = drawn.with_extra(point(outsider)).with_extra(point(drawn.forms(2)))
    assert (len(drawn), len(more), more.params(4), more.twins()) == (4, 6, outsider, {5: 2})
    points = layout_of(more, range(6)).points.tolist()
    assert points[5] == points[2] != points[4]
    with pytest.raises(HalvetuneError, match="got -1"):
        point({"C": -1})


def test_repeats_are_made_up_for_in_a_space_too_large_to_list(monkeypatch):
    monkeypatch.setattr("halvetune.space.samplers.MAX_CANDIDATES", 100)
    space = space_of("{degree: {randint: [1, 13]}, max_iter: {randint: [1, 13]}}")
    assert len(draw(space, "sobol", 100, 0, distinct=True)) == 100
