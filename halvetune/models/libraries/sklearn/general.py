"""What holds for all of scikit-learn's estimators, and for those with few ways of their own."""

from typing import Any, ClassVar

from halvetune.compat import declared_constraints
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Part
from halvetune.models.conditions import Labels

ABOUT_THE_POSITIVE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")
LIKELIHOOD_RATIOS = ("positive_likelihood_ratio", "neg_negative_likelihood_ratio")

_NUMERIC_PACKAGES = """
    cluster cross_decomposition decomposition discriminant_analysis ensemble._forest ensemble._gb
    ensemble._iforest feature_selection kernel_approximation kernel_ridge linear_model manifold
    mixture naive_bayes neighbors neural_network preprocessing._data preprocessing._discretization
    preprocessing._polynomial random_projection svm tree
"""
_NUMERIC_MODULES = tuple(f"sklearn.{name}" for name in _NUMERIC_PACKAGES.split())


class Estimator(Adapter):
    per_column_settings: ClassVar[tuple[str, ...]] = ("monotonic_cst",)
    label_settings: ClassVar[tuple[str, ...]] = ("class_weight", "class_prior", "priors")
    ignored_by_epochs = ("max_iter", "tol", "n_iter_no_change", "validation_fraction")
    # For each parameter, another one and the values of it under which the first has an effect.
    needs: ClassVar[dict[str, tuple[str, tuple[Any, ...]]]] = {}

    def why_idle(self, name: str) -> str | None:
        if name not in self.needs or not self.is_exact:
            return None
        switch, values = self.needs[name]
        value = self.get(switch)
        is_idle = isinstance(value, str) and value not in values
        return f"{switch}: {' or '.join(values)}" if is_idle else None

    @property
    def needs_numbers(self) -> bool:
        return type(self.model).__module__.startswith(_NUMERIC_MODULES)

    @property
    def needs_numbered_labels(self) -> bool:
        """A scorer given by name takes 1 for the positive label."""
        return self.get("scoring") in (*ABOUT_THE_POSITIVE_CLASS, *LIKELIHOOD_RATIOS)

    def about_last_label(self) -> list[str]:
        names = ["monotonic_cst"] if self.get("monotonic_cst") is not None else []
        return names + (["scoring"] if self.needs_numbered_labels else [])

    @property
    def has_inner_folds(self) -> bool:
        if "cv" not in self.settings() or self.get("cv") == "prefit":
            return False
        constraints = declared_constraints(type(self.model), "cv")
        return not constraints or any(each.is_satisfied_by([]) for each in constraints)

    def against_epochs(self) -> str | None:
        for name, value in (("early_stopping", True), ("class_weight", "balanced")):
            if self.get(name) == value:
                return f"partial_fit cannot work with {name}: {value}; remove it"
        return None

    def against_our_folds(self, *, forward: bool) -> str | None:
        for name in ("alpha_per_target", "store_cv_results"):
            if self.get(name) and "gcv_mode" in self.settings():
                return f"{name} works only with leave-one-out folds; remove it"
        return None

    def random_holdout(self, n_rows: int) -> str | None:
        return "early_stopping" if self.get("early_stopping") is True else None


class Perceptrons(Estimator):
    needs: ClassVar = {
        **dict.fromkeys(
            ("learning_rate", "momentum", "nesterovs_momentum", "power_t"), ("solver", ("sgd",))
        ),
        **dict.fromkeys(("beta_1", "beta_2", "epsilon"), ("solver", ("adam",))),
        **dict.fromkeys(("learning_rate_init", "batch_size"), ("solver", ("sgd", "adam"))),
    }


class GradientDescent(Estimator):
    needs: ClassVar = {
        "l1_ratio": ("penalty", ("elasticnet",)),
        "power_t": ("learning_rate", ("invscaling",)),
        "eta0": ("learning_rate", ("constant", "invscaling", "adaptive", "pa1", "pa2")),
        "epsilon": ("loss", ("huber", "epsilon_insensitive", "squared_epsilon_insensitive")),
    }


class Dummy(Estimator):
    single_label_settings = ("constant",)


class SemiSupervised(Estimator):
    takes_unlabelled_rows = True


class NumbersLabels(Estimator):
    def parts(self) -> list[Part]:
        return [Part(each.name, each.model, labels=Labels.NUMBERED) for each in super().parts()]


class Frozen(Estimator):
    def parts(self) -> list[Part]:
        """Its model is fitted, and nothing may change it."""
        return []


class Imputer(Estimator):
    fills_gaps = True
    hands_on_words = True

    @property
    def needs_numbers(self) -> bool:
        return self.get("strategy", "mean") in ("mean", "median")

    def parts(self) -> list[Part]:
        return [Part(each.name, each.model, predicts=False) for each in super().parts()]

    def intake(self) -> Intake:
        return Intake(keeps_gaps=True, keeps_integers=False)


class Encoder(Estimator):
    prepares_columns = True


class TargetEncoder(Encoder):
    scores_inner_folds = False


class Vectorizer(Encoder):
    takes_one_column = True


class Function(Estimator):
    @property
    def is_understood(self) -> bool:
        return False


ADAPTERS: dict[type[Adapter], str] = {
    Perceptrons: "MLP",
    GradientDescent: "SGD",
    Dummy: "Dummy",
    SemiSupervised: "LabelPropagation LabelSpreading SelfTraining",
    NumbersLabels: "Bagging",
    Frozen: "FrozenEstimator",
    Imputer: "SimpleImputer KNNImputer IterativeImputer MissingIndicator",
    Encoder: "OneHotEncoder OrdinalEncoder",
    TargetEncoder: "TargetEncoder",
    Vectorizer: "CountVectorizer TfidfVectorizer HashingVectorizer",
    Function: "FunctionTransformer",
}
