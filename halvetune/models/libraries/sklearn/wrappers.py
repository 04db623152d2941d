"""scikit-learn's wrappers: what each one hands to the estimators inside it."""

from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar

from sklearn.base import is_classifier
from sklearn.metrics import get_scorer, get_scorer_names

from halvetune.compat import is_metric_scorer, metric_of
from halvetune.models.adapter import Adapter, Params, Part, arguments_of, takes_argument
from halvetune.models.conditions import Labels
from halvetune.models.libraries.sklearn.general import LIKELIHOOD_RATIOS, Estimator
from halvetune.models.registry import adapt
from halvetune.models.wrapper import Wrapper, is_skipped

_EVERY_ROW = "needs a prediction for every row, and the earliest in time have no past"


class OneModel(Wrapper, Estimator):
    setting: ClassVar = "estimator"
    part: ClassVar = Part("", None, knows_rows=True, keeps_columns=True)

    def known_parts(self) -> list[Part]:
        model = self.get(self.setting)
        model = self.default_model() if model is None else model
        return [] if model is None else [replace(self.part, name=self.setting, model=model)]

    def default_model(self) -> Any:
        return None


class Scoring(OneModel):
    """It scores its model on folds of its own."""

    cuts_rows = True

    @property
    def _scorers(self) -> dict[str, Any]:
        """By name, and under an empty one if there is a single scorer."""
        scoring = self.get("scoring")
        if isinstance(scoring, list | tuple | set):
            scoring = {name: name for name in scoring}
        given = scoring if isinstance(scoring, dict) else {"": scoring}
        # Unknown names are left for it to refuse.
        return {n: get_scorer(s) if s in get_scorer_names() else s for n, s in given.items()}

    def _scoring_with(self, change: Callable[[Any], object]) -> Any:
        scorers = {n: deepcopy(s) if is_metric_scorer(s) else s for n, s in self._scorers.items()}
        for scorer in filter(is_metric_scorer, scorers.values()):
            change(scorer)
        return scorers.get("", scorers)

    @property
    def takes_positive(self) -> bool:
        return any(map(_lacks_positive, self._scorers.values()))

    def tell_scorers(self, label: Any) -> None:
        def tell(scorer: Any) -> None:
            if _lacks_positive(scorer) and (metric := metric_of(scorer)):
                metric.arguments["pos_label"] = label

        if self.takes_positive:
            self.set(scoring=self._scoring_with(tell))

    @property
    def needs_numbered_labels(self) -> bool:
        return self.get("scoring") in LIKELIHOOD_RATIOS  # These cannot be told the positive label.

    @property
    def can_weigh_own_scores(self) -> bool:
        metrics = (metric_of(each) for each in self._scorers.values() if each is not None)
        return all(each and takes_argument(each.function, "sample_weight") for each in metrics)

    def weighing_settings(self) -> Params:
        return {"scoring": self._scoring_with(lambda s: s.set_score_request(sample_weight=True))}


def _lacks_positive(scorer: Any) -> bool:
    if (metric := metric_of(scorer)) is None or "pos_label" in metric.arguments:
        return False
    is_for_two = metric.arguments.get("average", "binary") == "binary"
    return is_for_two and "pos_label" in arguments_of(metric.function)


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

    @property
    def takes_positive(self) -> bool:
        return self.get("pos_label") is None and self.get("threshold") != "auto"

    def tell_positive(self, label: Any) -> None:
        if self.takes_positive:
            self.set(pos_label=label)


class TunedThreshold(Scoring):
    @property
    def is_lopsided(self) -> bool:
        """Its threshold is for the last label, unless its scorer names another.

        A scorer of the user's own has to see the user's labels.
        """
        scoring = self.get("scoring")
        return isinstance(scoring, str) and not self.takes_positive


class Calibrator(OneModel):
    cuts_rows = True
    weighs_rows_itself = True

    def default_model(self) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(random_state=0)

    @property
    def has_inner_folds(self) -> bool:
        return type(self.get("estimator")).__name__ != "FrozenEstimator" and super().has_inner_folds

    def against_our_folds(self, *, forward: bool) -> str | None:
        if forward and self.get("ensemble") is False:
            return f"with ensemble: false it {_EVERY_ROW}; set ensemble: true"
        return None


class Search(Scoring):
    sets_parameters = True


class OneVsRest(OneModel):
    part = replace(OneModel.part, labels=Labels.BINARY)


class OneVsOne(OneVsRest):
    cuts_rows = True


class OutputCode(OneModel):
    part = replace(OneModel.part, labels=Labels.ARBITRARY)


class Chain(OneModel):
    cuts_rows = True

    def known_parts(self) -> list[Part]:
        """It routes nothing to the fits on its own folds."""
        knows_rows = self.get("cv") is None
        return [Part(each.name, each.model, knows_rows) for each in super().known_parts()]

    @property
    def has_inner_folds(self) -> bool:
        return self.get("cv") is not None and super().has_inner_folds

    def against_our_folds(self, *, forward: bool) -> str | None:
        is_due = forward and self.has_inner_folds
        return f"with cv it {_EVERY_ROW}; remove its cv" if is_due else None


class Selector(OneModel):
    part = Part("", None, knows_rows=True)


class SelectorFromModel(Selector):
    def refusal(self) -> str | None:
        if (model := adapt(self.get("estimator"))).forgets_width_when_saved:
            return f"around {model.name}, {self.name} cannot predict once it is saved; use RFE"
        return None


class SelectorByFolds(Selector, Scoring):
    @property
    def _scorers(self) -> dict[str, Any]:
        if self.name != "RFECV" or self.get("scoring") is not None:
            return super()._scorers
        return {"": get_scorer("accuracy" if is_classifier(self.get("estimator")) else "r2")}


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

    def complete(self, searched: Collection[str]) -> None:
        """Without a final estimator, it denies that it can predict until it is fitted."""
        if self.get("final_estimator") is None:
            self.set(final_estimator=self.known_parts()[-1].model)

    @property
    def reads_columns_itself(self) -> bool:
        return bool(self.get("passthrough")) or super().reads_columns_itself

    def name_for(self, part: Part, name: str) -> str | None:
        return None if part.name == "final_estimator" else super().name_for(part, name)

    def against_our_folds(self, *, forward: bool) -> str | None:
        voting = self.name.replace("Stacking", "Voting")
        return f"it {_EVERY_ROW}; use {voting}" if forward else None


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
    OneVsRest: "OneVsRest",
    OutputCode: "OutputCode",
    OneVsOne: "OneVsOne",
    OneModel: "MultiOutput",
    Chain: "ClassifierChain RegressorChain",
    Selector: "RFE",
    SelectorFromModel: "SelectFromModel",
    SelectorByFolds: "RFECV SequentialFeatureSelector",
    Voting: "Voting",
    Stack: "Stacking",
    Pipeline: "Pipeline",
    Union: "FeatureUnion",
    Columns: "ColumnTransformer",
}
