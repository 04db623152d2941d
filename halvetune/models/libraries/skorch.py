"""skorch, and PyTorch behind it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor

from halvetune.compat import indexed
from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params, Part
from halvetune.models.conditions import Conditions, set_aside

IS_SAFE_TO_FORK = False

_COMPONENTS = ("module", "criterion", "optimizer", "iterator_train", "iterator_valid", "dataset")
_USUAL_HOLDOUT = 0.2


def generator_kept() -> AbstractContextManager[Any]:
    import torch

    return torch.random.fork_rng(devices=[])  # type: ignore[no-any-return]


def adapter_for(owner: type) -> type[Adapter] | None:
    return Net if owner.__name__.startswith("NeuralNet") else None


class Net(Adapter):
    uncalled_settings = _COMPONENTS
    has_own_fit = True
    may_predict_a_column = True
    ignored_by_epochs = ("max_epochs",)

    def parts(self) -> list[Part]:
        """Its callbacks have parameters, but are no estimators."""
        return []

    @classmethod
    def seed_library(cls, seed: int) -> None:
        import torch

        torch.manual_seed(seed)

    @property
    def needs_numbers(self) -> bool:
        return self.is_exact

    def intake(self) -> Intake:
        return Intake(keeps_integers=False, single_precision=True)

    @property
    def is_lopsided(self) -> bool:
        """Each output starts from other weights."""
        return True

    @property
    def needs_numbered_labels(self) -> bool:
        return bool(is_classifier(self.model))

    def takes_weights(self, method: str = "fit") -> bool:
        """It hands any argument on to the module, and none to the loss."""
        return method == "score"

    def against_epochs(self) -> str | None:
        from skorch.callbacks import EarlyStopping, LRScheduler

        given = self.get("callbacks")
        for entry in given if isinstance(given, list | tuple) else ():
            callback = entry[-1] if isinstance(entry, list | tuple) else entry
            if isinstance(callback, EarlyStopping | LRScheduler):
                problem = f"{type(callback).__name__} would start anew with each epoch"
                return f"{problem}; make max_epochs the resource"
        return None

    def random_holdout(self, n_rows: int) -> str | None:
        from skorch.dataset import ValidSplit

        return "train_split" if isinstance(self.get("train_split"), ValidSplit) else None

    def fit(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        train, holdout = self._with_safe_holdout(self._typed(train), conditions)
        with holdout:
            super().fit(train, params, conditions)

    def fit_epoch(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        train, holdout = self._with_safe_holdout(self._typed(train), conditions)
        with holdout:
            super().fit_epoch(train, params | {"epochs": 1}, conditions)

    def _typed(self, train: Dataset) -> Dataset:
        """The target as PyTorch's losses need it."""
        y, net = train.y, self.model
        if not isinstance(y, np.ndarray) or not isinstance(train.X, np.ndarray):
            return train
        if is_classifier(net):
            is_logistic = hasattr(net, "threshold") or y.ndim > 1
            return replace(train, y=y.astype(np.float32 if is_logistic else np.int64))
        if not is_regressor(net):
            return train
        # In another shape than the outputs, each row would be compared with every other's target.
        trial = net if net.initialized_ else type(net)(**net.get_params(deep=False)).initialize()
        outputs = trial.predict(indexed(train.X, [0, -1]))
        if outputs[0].size == y[0].size:
            y = y.reshape(len(y), *outputs.shape[1:])
        return replace(train, y=y.astype(outputs.dtype))

    def _with_safe_holdout(
        self, train: Dataset, conditions: Conditions
    ) -> tuple[Dataset, AbstractContextManager[Any]]:
        from skorch.helper import predefined_split

        if not (train.has_links and self.random_holdout(len(train))):
            return train, nullcontext()
        size = self.get("train_split").cv
        fraction = min(size, 1 / size) if isinstance(size, int | float) else _USUAL_HOLDOUT
        forward = train.time is not None
        train, held = set_aside(train, fraction, forward=forward, seed=conditions.seed)
        split = held and predefined_split(self.model.get_dataset(held.X, held.y))
        return train, self.changed(train_split=split)
