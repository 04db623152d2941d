"""A model's predictions for one set of rows, made once for all who ask."""

from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any

import numpy as np

from halvetune.compat import indexed
from halvetune.data.dataset import Dataset

_FINEST_FIRST = ("decision_function", "predict_proba", "predict")
_ROWS_TO_CALL_CONSTANT = 64


class Predictor:
    """Stands in for `model` before scorers that only ask it to predict `data`."""

    def __init__(self, model: Any, data: Dataset) -> None:
        self.model = model
        self.data = data
        self._outputs: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        return self._remembering(name, found) if name in _FINEST_FIRST else found

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Scorers name it in their errors."""
        return type(self.model)

    def is_constant(self) -> bool:
        """By its finest output: a model can favour one class everywhere and still rank rows."""
        method = next((name for name in _FINEST_FIRST if hasattr(self.model, name)), None)
        n_rows = len(self.data)
        if method is None or n_rows < 2 or not all(map(_all_alike, self._outputs.values())):
            return False
        rows = np.linspace(0, n_rows - 1, min(n_rows, _ROWS_TO_CALL_CONSTANT), dtype=int)
        return _all_alike(getattr(self.model, method)(indexed(self.data.X, rows)))

    def _remembering(self, name: str, predict: Callable[[Any], Any]) -> Callable[[Any], Any]:
        @wraps(predict)  # Scorers go by its name.
        def remembered(X: Any) -> Any:
            if name not in self._outputs:
                output = predict(X)
                is_answer = name == "predict"
                self._outputs[name] = _shaped_as(self.data.y, output) if is_answer else output
            return deepcopy(self._outputs[name])  # A user's metric may write into it.

        return remembered


class ShapedAnswers:
    """The whole model, for a scorer of the user's, where `predict` would give a column."""

    def __init__(self, model: Any, y: Any) -> None:
        self._model = model
        self._y = y

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def __getitem__(self, steps: Any) -> Any:
        return self._model[steps]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._model)

    def predict(self, X: Any, **options: Any) -> Any:
        return _shaped_as(self._y, self._model.predict(X, **options))


def _shaped_as(y: Any, answers: Any) -> Any:
    """Between a column and a plain array, `y - answers` would compare each row with every other."""
    are_arrays = isinstance(y, np.ndarray) and isinstance(answers, np.ndarray)
    if are_arrays and y.size == len(y) and answers.shape[1:] in ((), (1,)):
        return answers.reshape(len(answers), *y.shape[1:])
    return answers


def _all_alike(outputs: Any) -> bool:
    return isinstance(outputs, np.ndarray) and bool((outputs == outputs[0]).all())
