"""scikit-learn's wrappers: what each one hands to the estimators inside it."""

from dataclasses import replace
from typing import Any, ClassVar

from sklearn.base import is_classifier
from sklearn.metrics import check_scoring

from halvetune.models.adapter import Adapter, Labels, Params, Part
from halvetune.models.libraries.sklearn.general import Estimator
from halvetune.models.wrapper import Wrapper, is_skipped

_EVERY_ROW = "needs a prediction for every row, and the earliest have no past"


class OneModel(Wrapper, Estimator):
    setting: ClassVar = "estimator"
    part: ClassVar = Part("", None, knows_rows=True, keeps_columns=True)

    def known_parts(self) -> list[Part]:
        model = self.get(self.setting)
        model = self.default_model() if model is None else model
        return [] if model is None else [replace(self.part, name=self.setting, model=model)]

    def default_model(self) -> Any:
        return None

    def weighing_settings(self) -> Params:
        if "scoring" not in self.settings():
            return {}
        if (scoring := self.get("scoring")) is None:
            return {"scoring": None}
        scorer = check_scoring(self.get(self.setting), scoring)
        return {"scoring": scorer.set_score_request(sample_weight=True)}


class TargetTransformer(OneModel):
    setting = "regressor"
    part = replace(OneModel.part, fitted_once=True)

    def default_model(self) -> Any:
        from sklearn.linear_model import LinearRegression

        return LinearRegression()

    def known_parts(self) -> list[Part]:
        transformer = self.get("transformer")
        own = [] if transformer is None else [Part("transformer", transformer, predicts=False)]
        return super().known_parts() + own


class FixedThreshold(OneModel):
    part = replace(OneModel.part, fitted_once=True)
    single_label_settings = ("pos_label",)

    def about_last_label(self) -> list[str]:
        return ["threshold"] if self.get("pos_label") is None and self._is_moved else []

    def tell_positive(self, label: Any) -> None:
        if self.get("pos_label") is None:
            self.set(pos_label=label)

    @property
    def _is_moved(self) -> bool:
        return bool(self.get("threshold") != "auto")


class TunedThreshold(OneModel):
    cuts_rows = True
    is_lopsided = True


class Calibrator(OneModel):
    cuts_rows = True
    weighs_rows_itself = True

    def default_model(self) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(random_state=0)

    @property
    def has_inner_folds(self) -> bool:
        return type(self.get("estimator")).__name__ != "FrozenEstimator" and super().has_inner_folds

    def against_forward_folds(self) -> str | None:
        if self.get("ensemble") is False:
            return f"with ensemble: false it {_EVERY_ROW}; set ensemble: true"
        return None


class Search(OneModel):
    cuts_rows = True


class OneVsRest(OneModel):
    part = replace(OneModel.part, labels=Labels.BINARY)


class OneVsOne(OneVsRest):
    cuts_rows = True


class EachOutput(OneModel):
    pass


class Chain(OneModel):
    cuts_rows = True
    part = replace(OneModel.part, keeps_columns=False)

    @property
    def has_inner_folds(self) -> bool:
        return self.get("cv") is not None and super().has_inner_folds

    def against_forward_folds(self) -> str | None:
        return f"with cv it {_EVERY_ROW}; remove its cv"


class Selector(OneModel):
    part = Part("", None, knows_rows=True)


class SelectorByFolds(Selector):
    cuts_rows = True


class Voting(Wrapper, Estimator):
    def known_parts(self) -> list[Part]:
        labels = Labels.NUMBERED if is_classifier(self.model) else Labels.SAME
        return [
            Part(name, model, knows_rows=True, keeps_columns=True, labels=labels)
            for name, model in _named_estimators(self.get("estimators"))
        ]


class Stack(Voting):
    cuts_rows = True

    def known_parts(self) -> list[Part]:
        from sklearn.linear_model import LogisticRegression, RidgeCV

        members, final = super().known_parts(), self.get("final_estimator")
        if final is None:
            final = LogisticRegression() if is_classifier(self.model) else RidgeCV()
        labels = members[0].labels if members else Labels.SAME
        return [*members, Part("final_estimator", final, knows_rows=True, labels=labels)]

    @property
    def reads_columns_itself(self) -> bool:
        return bool(self.get("passthrough")) or super().reads_columns_itself

    def name_for(self, part: Part, name: str) -> str | None:
        return None if part.name == "final_estimator" else super().name_for(part, name)

    def against_forward_folds(self) -> str | None:
        return f"it {_EVERY_ROW}; use {self.name.replace('Stacking', 'Voting')}"


class Pipeline(Wrapper, Estimator):
    @property
    def is_plain(self) -> bool:
        """Whether to fit its steps one after another is all that it does."""
        steps = self.get("steps")
        return self.is_exact and not is_skipped(steps[-1][1]) and not self.get("transform_input")

    def known_parts(self) -> list[Part]:
        parts: list[Part] = []
        knows_rows = not self.get("transform_input")
        for name, step in _named_estimators(steps := self.get("steps")):
            knows_rows &= not hasattr(step, "fit_resample")
            predicts = name == steps[-1][0]
            parts.append(Part(name, step, knows_rows, not parts, predicts, fitted_once=True))
        return parts

    def name_for(self, part: Part, name: str) -> str | None:
        step, _, own = name.partition("__")
        return own if step == part.name else None

    def why_unreached(self, name: str) -> str | None:
        steps, step = [each for each, _ in self.get("steps")], name.partition("__")[0]
        fix = f"begin with the step's name, as in {steps[-1]}__{name}"
        return None if step in steps else f"the pipeline has no step {step!r}; {fix}"


class Union(Wrapper, Estimator):
    setting: ClassVar = "transformer_list"

    def known_parts(self) -> list[Part]:
        named = [*self.get(self.setting), ("remainder", self.get("remainder"))]
        return [
            Part(name, each, knows_rows=True, predicts=False)
            for name, each in _named_estimators(named)
        ]


class Columns(Union):
    setting = "transformers"
    prepares_columns = True

    def pointers(self, fit_params: Params) -> Params:
        entries = (each for each in self.get("transformers") if len(each) == 3)
        return {name: columns for name, _, columns in entries if not callable(columns)}


def _named_estimators(entries: Any) -> list[tuple[str, Any]]:
    """Entries of any other shape are left for the wrapper to refuse."""
    pairs = (each[:2] for each in entries or () if isinstance(each, list | tuple) and each[1:])
    return [(name, model) for name, model in pairs if not is_skipped(model)]


ADAPTERS: dict[type[Adapter], str] = {
    TargetTransformer: "TransformedTarget",
    FixedThreshold: "FixedThreshold",
    TunedThreshold: "TunedThresholdClassifierCV",
    Calibrator: "CalibratedClassifierCV",
    Search: "GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV",
    OneVsRest: "OneVsRest OutputCode",
    OneVsOne: "OneVsOne",
    EachOutput: "MultiOutput",
    Chain: "ClassifierChain RegressorChain",
    Selector: "SelectFromModel RFE",
    SelectorByFolds: "RFECV SequentialFeatureSelector",
    Voting: "Voting",
    Stack: "Stacking",
    Pipeline: "Pipeline",
    Union: "FeatureUnion",
    Columns: "ColumnTransformer",
}
