"""Models that spend their time on distances between rows, which all candidates have in common.

Shared distances round differently and break ties differently, so only thinned fits use them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_array, gen_batches

from halvetune.compat import indexed
from halvetune.data.dataset import Dataset
from halvetune.models.adapter import Adapter, Params
from halvetune.models.cache import Cache, content_key
from halvetune.models.conditions import Conditions
from halvetune.models.libraries.sklearn.general import Estimator

# A kernel of so many rows takes 72 MB. Above that, libsvm gains by computing only some of it.
_MOST_ROWS_IN_A_KERNEL = 3000
_ROWS_IN_A_BATCH = 1000  # Of those to predict, so that their kernel is no larger.
# The exponential of less is a denormal float32, which processors are very slow with.
_LEAST_EXPONENT = -80
_NEXT_TO_NO_WEIGHT = 1e-9
_FEWEST_NEIGHBOURS = 32  # Asking for fewer is hardly quicker, and serves fewer candidates.


class SupportVectors(Estimator):
    instead_of_holdout = "remove it, and wrap the model in CalibratedClassifierCV"
    needs: ClassVar = {
        "degree": ("kernel", ("poly",)),
        "coef0": ("kernel", ("poly", "sigmoid")),
        "gamma": ("kernel", ("rbf", "poly", "sigmoid")),
    }

    def random_holdout(self, n_rows: int) -> str | None:
        return "probability" if self.get("probability") is True else None

    def fit(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        suits = self.is_exact and self.get("kernel") == "rbf" and not sparse.issparse(train.X)
        shared = conditions.shared if conditions.only_ranks and suits else None
        if shared and len(train) <= _MOST_ROWS_IN_A_KERNEL:
            self.set(kernel=partial(_radial_kernel, shared, self._gamma(check_array(train.X))))
            for name in ("predict", "decision_function", "predict_proba"):
                if hasattr(self.model, name):
                    setattr(self.model, name, _in_batches(getattr(self.model, name)))
        kernel, weights = self.get("kernel"), train.weights
        if weights is not None and (callable(kernel) or kernel == "precomputed"):
            # libsvm drops rows of weight 0, and then looks up the wrong columns of such a kernel.
            tiny = _NEXT_TO_NO_WEIGHT * weights.max()
            train = replace(train, weights=np.where(weights == 0, tiny, weights))
        super().fit(train, params, conditions)

    def _gamma(self, X: Any) -> Any:
        gamma = self.get("gamma")
        if gamma == "scale":
            return 1 / (X.shape[1] * X.var()) if X.var() else 1.0
        return 1 / X.shape[1] if gamma == "auto" else gamma


def _radial_kernel(shared: Cache, gamma: float, X: Any, trained_on: Any) -> Any:
    key = ("distances", content_key(X, trained_on))
    if (squares := shared.get(key)) is None:
        squares = euclidean_distances(X, trained_on, squared=True).astype(np.float32)
        shared.put(key, squares, squares.nbytes)
    exponents = squares * np.float32(-gamma)
    return np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=exponents)


def _in_batches(predict: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(predict)  # Scorers go by its name.
    def batched(X: Any) -> Any:
        batches = gen_batches(len(X), _ROWS_IN_A_BATCH)
        return np.concatenate([predict(indexed(X, batch)) for batch in batches])

    return batched


class Neighbours(Estimator):
    single_label_settings = ("outlier_label",)
    needs: ClassVar = {"p": ("metric", ("minkowski", "p"))}


class NearestNeighbours(Neighbours):
    def fit(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        super().fit(train, params, conditions)
        metric = [self.get(name) for name in ("metric", "p", "metric_params")]
        suits = self.is_exact and isinstance(metric[0], str) and self.model.n_neighbors < len(train)
        if conditions.shared and conditions.only_ranks and suits:
            among = content_key(train.X, metric, self.model._fit_method, self.get("leaf_size"))
            ask = self.model.kneighbors
            self.model.kneighbors = partial(self._nearest, conditions.shared, among, ask)

    def _nearest(
        self, shared: Cache, among: bytes, ask: Any, X: Any, return_distance: bool = True
    ) -> Any:
        # The same number whatever was asked before, or ties would depend on the order of jobs.
        n_wanted = self.model.n_neighbors
        n_asked = max(_FEWEST_NEIGHBOURS, 2 ** int(n_wanted - 1).bit_length())
        key = among, content_key(X), n_asked
        if (found := shared.get(key)) is None:
            found = ask(X, min(n_asked, self.model.n_samples_fit_))
            shared.put(key, found, sum(each.nbytes for each in found))
        distances, places = (each[:, :n_wanted].copy() for each in found)
        return (distances, places) if return_distance else places


ADAPTERS: dict[type[Adapter], str] = {
    SupportVectors: "SVC SVR NuSVC NuSVR OneClassSVM",
    Neighbours: "RadiusNeighbors",
    NearestNeighbours: "KNeighbors",
}
