"""The models and wrappers that the oracle combines, in a spec's forms."""

from collections.abc import Callable
from dataclasses import dataclass, field


def form(path, **params):
    return {"class": path, "params": params}


@dataclass(frozen=True)
class Model:
    classifier: str
    regressor: str
    params: dict
    # A parameter and two values that give different scores.
    setting: tuple
    # The parameter that weighs a class. It replaces `setting` where a case allows.
    class_setting: str | None = None
    aliases: dict = field(default_factory=dict)
    # Only boosters name the parameter that counts their rounds.
    rounds: str | None = None
    seed: str | None = "random_state"
    takes_gaps: bool = True
    classifier_params: dict = field(default_factory=dict)
    regressor_params: dict = field(default_factory=dict)


# All but the linear models draw rows, columns or weights, so that a missing seed shows.
MODELS = {
    "linear": Model(
        "sklearn.linear_model.LogisticRegression",
        "sklearn.linear_model.Ridge",
        {},
        ("fit_intercept", False, True),
        "class_weight",
        takes_gaps=False,
        classifier_params={"C": 0.5},
        regressor_params={"alpha": 2.0},
    ),
    "tree": Model(
        "sklearn.tree.DecisionTreeClassifier",
        "sklearn.tree.DecisionTreeRegressor",
        {"max_depth": 3, "min_samples_leaf": 4, "max_features": 0.7},
        ("max_leaf_nodes", 3, 7),
        "class_weight",
    ),
    "forest": Model(
        "sklearn.ensemble.RandomForestClassifier",
        "sklearn.ensemble.RandomForestRegressor",
        {"n_estimators": 4, "max_depth": 3, "min_samples_leaf": 3},
        ("max_leaf_nodes", 3, 7),
        "class_weight",
    ),
    "hgb": Model(
        "sklearn.ensemble.HistGradientBoostingClassifier",
        "sklearn.ensemble.HistGradientBoostingRegressor",
        {"max_iter": 5, "learning_rate": 0.4, "max_depth": 2, "max_features": 0.7}
        | {"min_samples_leaf": 4, "max_bins": 16},
        ("l2_regularization", 10.0, 1.0),
        "class_weight",
        rounds="max_iter",
    ),
    "lightgbm": Model(
        "lightgbm.LGBMClassifier",
        "lightgbm.LGBMRegressor",
        {"n_estimators": 5, "learning_rate": 0.4, "num_leaves": 4, "colsample_bytree": 0.7}
        | {"min_child_samples": 4, "min_data_per_group": 4, "n_jobs": 1, "verbose": -1},
        ("reg_lambda", 10.0, 1.0),
        "scale_pos_weight",
        {"n_estimators": "num_iterations"},
        rounds="n_estimators",
    ),
    "xgboost": Model(
        "xgboost.XGBClassifier",
        "xgboost.XGBRegressor",
        {"n_estimators": 5, "learning_rate": 0.4, "max_depth": 2, "subsample": 0.9}
        | {"min_child_weight": 0.3, "n_jobs": 1},
        ("reg_lambda", 10.0, 2.0),
        "scale_pos_weight",
        {"learning_rate": "eta"},
        rounds="n_estimators",
    ),
    "catboost": Model(
        "catboost.CatBoostClassifier",
        "catboost.CatBoostRegressor",
        # Its statistics of the target for each category would depend on the order of the labels.
        {"iterations": 5, "learning_rate": 0.4, "depth": 2, "one_hot_max_size": 8}
        | {"random_strength": 0, "border_count": 16, "verbose": 0},
        ("l2_leaf_reg", 10.0, 1.0),
        "scale_pos_weight",
        {"iterations": "n_estimators", "learning_rate": "eta", "depth": "max_depth"},
        rounds="iterations",
        seed="random_seed",
    ),
    "skorch": Model(
        "skorch.NeuralNetClassifier",
        "skorch.NeuralNetRegressor",
        {"max_epochs": 8, "lr": 0.2, "batch_size": -1, "train_split": None, "verbose": 0},
        ("module__units", 12, 24),
        seed=None,
        takes_gaps=False,
        classifier_params={"module": {"function": "tests.oracle.nets.Classifier"}},
        regressor_params={
            "module": {"function": "tests.oracle.nets.Regressor"},
            "criterion": {"function": "tests.oracle.nets.SquaredError"},
        },
    ),
}


@dataclass(frozen=True)
class Layer:
    """`wrap` takes the inner estimator's form and the case; `prefix` leads to its parameters."""

    wrap: Callable
    prefix: str
    task: str | None = None


def _pipeline(inner, case):
    scale = form("sklearn.preprocessing.StandardScaler")
    if case.is_spied:  # The spy reads the rows' numbers.
        scale["params"] = {"with_mean": False, "with_std": False}
    return {"steps": {"scale": scale, "model": inner}}


def _encoding_pipeline(inner, case):
    numbers = [name for name in case.features if name != "kind"]
    transformers = [["fill", form("sklearn.impute.SimpleImputer"), numbers]]
    if "kind" in case.features:
        transformers.append(["encode", form("sklearn.preprocessing.OneHotEncoder"), ["kind"]])
    columns = form(
        "sklearn.compose.ColumnTransformer",
        transformers=transformers,
        verbose_feature_names_out=False,
    )
    return {"steps": {"columns": columns, "model": inner}}


def _calibrator(inner, case):
    cv = {} if case.wrapper == "calibrator_in_pipeline" else {"cv": 2}  # One leaves it unset.
    return form("sklearn.calibration.CalibratedClassifierCV", estimator=inner, **cv)


def _fixed_threshold(inner, case):
    # No leaf's share of a class is this number, so no rounding decides a label.
    path = "sklearn.model_selection.FixedThresholdClassifier"
    return form(path, estimator=inner, threshold=0.3713)


def _tuned_threshold(inner, case):
    path = "sklearn.model_selection.TunedThresholdClassifierCV"
    return form(path, estimator=inner, scoring="f1", cv=2)


def _target_transformer(inner, case):
    functions = {"func": {"function": "numpy.log"}, "inverse_func": {"function": "numpy.exp"}}
    return form("sklearn.compose.TransformedTargetRegressor", regressor=inner, **functions)


def _stack(inner, case, other=None):
    if case.task == "classifier":
        path = "sklearn.ensemble.StackingClassifier"
        linear = form("sklearn.linear_model.LogisticRegression", tol=1e-10, max_iter=1000)
    else:
        path, linear = "sklearn.ensemble.StackingRegressor", form("sklearn.linear_model.Ridge")
    members = [["model", inner], ["other", other or linear]]
    return form(path, estimators=members, final_estimator=linear, cv=2)


def _booster_stack(inner, case):
    return _stack(inner, case, case.model_form())


def _one_vs_rest(inner, case):
    return form("sklearn.multiclass.OneVsRestClassifier", estimator=inner)


PIPELINE = Layer(_pipeline, "model__")
CALIBRATOR = Layer(_calibrator, "estimator__", "classifier")
TARGET_TRANSFORMER = Layer(_target_transformer, "regressor__", "regressor")

# The outermost layer comes first.
WRAPPERS = {
    "bare": [],
    "pipeline": [PIPELINE],
    "encoding_pipeline": [Layer(_encoding_pipeline, "model__")],
    "calibrator": [CALIBRATOR],
    "fixed_threshold": [Layer(_fixed_threshold, "estimator__", "classifier")],
    "tuned_threshold": [Layer(_tuned_threshold, "estimator__", "classifier")],
    "target_transformer": [TARGET_TRANSFORMER],
    "stack": [Layer(_stack, "model__")],
    "booster_stack": [Layer(_booster_stack, "model__")],
    "one_vs_rest": [Layer(_one_vs_rest, "estimator__", "classifier")],
    "pipeline_in_calibrator": [CALIBRATOR, PIPELINE],
    "calibrator_in_pipeline": [PIPELINE, CALIBRATOR],
    "pipeline_in_target_transformer": [TARGET_TRANSFORMER, PIPELINE],
}
ROLES = [
    "none",
    "positive",
    "weights",
    "groups",
    "time",
    "early_stopping",
    "positive+weights",
    "positive+time",
    "weights+groups",
    "groups+early_stopping",
    "time+early_stopping",
    "positive+weights+early_stopping",
]
COLUMNS = ["numbers", "gaps", "categories"]
