"""A model's file as a spec's estimator and space, in a pipeline where it needs one."""

from dataclasses import dataclass, field
from typing import Any, Self

from halvetune.commands.init import MODELS
from halvetune.commands.init.columns import Kinds, of_kind
from halvetune.data.preprocess import Kind
from halvetune.data.preprocess.blocks import MOST_ONE_HOT
from halvetune.spec import parse_value

_SCALER = "sklearn.preprocessing.StandardScaler"
_MOST_DENSE_WORDS = (
    500  # For a model that needs dense input, each word is a whole column in memory.
)


@dataclass(frozen=True)
class Model:
    estimator: dict[str, Any]  # By task.
    n_candidates: int
    space: dict[str, Any] = field(default_factory=dict)
    space_for: dict[str, dict[str, Any]] = field(default_factory=dict)  # By task.
    multiclass_scoring: str = "neg_log_loss"
    needs_scaling: bool = False
    needs_scaled_target: bool = False
    needs_dense: bool = False

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(**parse_value(MODELS[name].read_text(encoding="utf-8")))

    def bare(self, task: str) -> tuple[Any, dict[str, Any]]:
        return self.estimator[task], self.space | self.space_for.get(task, {})

    def in_pipeline(self, task: str, kinds: Kinds) -> tuple[Any, dict[str, Any]]:
        (estimator, space), prefix = self.bare(task), "model__"
        if task == "regression" and self.needs_scaled_target:
            estimator = _form(
                "sklearn.compose.TransformedTargetRegressor",
                regressor=estimator if isinstance(estimator, dict) else {"class": estimator},
                transformer={"class": _SCALER},
            )
            prefix += "regressor__"
        steps = {"prepare": self._preparation(kinds), "model": estimator}
        return {"steps": steps}, {prefix + name: values for name, values in space.items()}

    def _preparation(self, kinds: Kinds) -> Any:
        numbers = {"steps": {"fill": _filler(strategy="median"), "scale": _SCALER}}
        texts = enumerate(of_kind(kinds, Kind.TEXT), start=1)
        parts = [[f"text{number}", self._vectorizer(), [name]] for number, name in texts]
        if categories := of_kind(kinds, Kind.CATEGORY):
            encoder = _form(
                "sklearn.preprocessing.OneHotEncoder",
                handle_unknown="infrequent_if_exist",
                max_categories=MOST_ONE_HOT,
            )
            parts.append(["categories", encoder, categories])
        if not parts:
            return numbers
        rest: dict[str, Any] = {"remainder": numbers} if of_kind(kinds, Kind.NUMBER) else {}
        if self.needs_dense:
            rest["sparse_threshold"] = 0
        return _form("sklearn.compose.ColumnTransformer", transformers=parts, **rest)

    def _vectorizer(self) -> Any:
        limit = {"max_features": _MOST_DENSE_WORDS} if self.needs_dense else {}
        path = "sklearn.feature_extraction.text.TfidfVectorizer"
        flatten = _form(
            "sklearn.preprocessing.FunctionTransformer", func={"function": "numpy.ravel"}
        )
        fill = _filler(strategy="constant", fill_value="", keep_empty_features=True)
        return {"steps": {"fill": fill, "flatten": flatten, "words": _form(path, **limit)}}


def _form(path: str, **params: Any) -> dict[str, Any]:
    return {"class": path, "params": params} if params else {"class": path}


def _filler(**params: Any) -> dict[str, Any]:
    return _form("sklearn.impute.SimpleImputer", **params)
