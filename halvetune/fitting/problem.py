"""All that a worker needs to run any job of a search. It goes to each worker once."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold
from halvetune.data.preprocess import Preprocessing
from halvetune.engine.jobs import DUMMY, Job, Result
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.fitting.shortages import Shortage

ROWS = "n_samples"
EPOCHS = "epochs"


@dataclass(frozen=True)
class Stopping:
    fraction: float
    rounds: int
    forward: bool


@dataclass(frozen=True)
class Order:
    """A job with its candidate. Both mappings include the resource, if that is a parameter."""

    job: Job
    params: CandidateParams
    forms: dict[str, Any]  # The same as plain values, for the keys of caches.
    threads: int = 1
    rounds: int | None = None  # For a refit: where early stopping ended the winner's folds.


@dataclass(frozen=True)
class Report:
    result: Result
    traceback: str = ""
    model: bytes | None = None  # A refit's pickle.
    shortage: Shortage | None = None


@dataclass(frozen=True)
class Problem:
    data: Dataset
    test: Dataset | None
    folds: tuple[Fold, ...]
    estimator: Any
    scorers: dict[str, Any]
    preprocessing: Preprocessing | None = None
    fit_params: dict[str, Any] = field(default_factory=dict)
    resource: str = ROWS
    stopping: Stopping | None = None
    positive: Any = None
    seed: int = 0
    scores_training_rows: bool = False
    # A row subset is scored on the same share of the validation rows, but on no fewer than these.
    least_validation_rows: int = 0
    has_several_rungs: bool = True
    thin_below: int | None = None  # See `is_thinned`.
    # The parameter, or epochs, along which one fit serves several jobs.
    growth: str | None = None
    # Objects that orders will bring. Loading them here imports their modules before a fit is timed.
    preloaded: tuple[Any, ...] = ()

    def row_share(self, job: Job) -> float:
        is_subset = self.resource == ROWS and not job.is_refit
        return job.resource / len(self.data) if is_subset else 1.0

    def is_thinned(self, job: Job) -> bool:
        """A low rung of `race` only ranks: it thins ensembles, and measures overfitting."""
        is_low = self.thin_below is not None and job.resource < self.thin_below
        return is_low and self.row_share(job) < 1

    def refit_scale(self, resource: int) -> float:
        """How many times more rows a refit has than a fold's fit at this resource."""
        n_rows = sum(len(fold.train) for fold in self.folds) / len(self.folds)
        return len(self.data) / (n_rows * self.row_share(Job(0, resource, 0)))

    def estimator_for(self, order: Order) -> Any:
        if order.job.candidate == DUMMY:
            return DummyClassifier() if is_classifier(self.estimator) else DummyRegressor()
        estimator = deepcopy(self.estimator)  # It is unfitted, and this is quicker than `clone`.
        params = dict(self.preprocessing.estimator_params) if self.preprocessing else {}
        estimator.set_params(**params | order.params.fresh())
        if self.preprocessing:
            estimator.set_params(**self.preprocessing.params_for(estimator))
        return estimator

    def lineage(self, job: Job, forms: dict[str, Any]) -> tuple[str, float, int]:
        """Equal for jobs whose models differ only in how far they have grown."""
        fixed = {name: form for name, form in forms.items() if name != self.growth}
        return repr(fixed), self.row_share(job), job.fold
