"""All that a worker needs to run any job of a search. It goes to each worker once."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.metadata_routing import process_routing

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.folds import Fold
from halvetune.data.preprocess import Preprocessing, Preprocessor
from halvetune.engine.jobs import DUMMY, Job, Result
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.fitting.labels import labelled
from halvetune.fitting.parcel import Parcel
from halvetune.fitting.shortages import Shortage
from halvetune.models.columns import intake_of
from halvetune.models.conditions import LabelView, Stopping, addressed_to
from halvetune.models.walking import complete

ROWS = "n_samples"
EPOCHS = "epochs"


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
    model: Parcel | None = None  # A refit's.
    shortage: Shortage | None = None
    exception: Parcel | None = None

    def opened_exception(self) -> BaseException | None:
        """None unless it has survived its journey, which takes its traceback."""
        with suppress(Exception):
            if self.exception:
                error: BaseException = self.exception.opened()
                if error.__traceback__ is None:
                    error.add_note(f"\nIn a worker:\n{self.traceback}")
                return error
        return None


@dataclass(frozen=True)
class Problem:
    data: Dataset
    test: Dataset | None
    folds: tuple[Fold, ...]
    estimator: Any
    scorers: dict[str, Any]
    preprocessor: Preprocessor | None = None
    preprocessing: Preprocessing | None = None  # That of one candidate, to describe.
    fit_params: dict[str, Any] = field(default_factory=dict)
    resource: str = ROWS
    stopping: Stopping | None = None
    labels: LabelView | None = None
    has_unlabelled_rows: bool = False
    ranks_queries: bool = False  # The groups are queries, which no subset may cut.
    seed: int = 0
    scores_training_rows: bool = False
    # A row subset is scored on the same share of the validation rows, but on no fewer than these.
    least_validation_rows: int = 0
    has_several_rungs: bool = True
    # The folds are drawn at random, so any row that a fit has not seen may score it.
    rows_are_alike: bool = False
    thin_below: int | None = None  # See `is_thinned`.
    # The parameter, or epochs, along which one fit serves several jobs.
    growth: str | None = None
    # Objects that orders will bring. Loading them here imports their modules before a fit is timed.
    preloaded: tuple[Any, ...] = ()
    config: dict[str, Any] = field(default_factory=dict)  # scikit-learn's, as the caller has it.

    @property
    def is_routed(self) -> bool:
        return bool(self.config.get("enable_metadata_routing"))

    def params_of_step(self, estimator: Any, prefix: str, params: dict[str, Any]) -> dict[str, Any]:
        """Those arguments of a pipeline's `fit` that are meant for one step; all, for no prefix."""
        if not (self.is_routed and prefix and params):
            return addressed_to(prefix, params)
        routed = process_routing(estimator, "fit", **params)[prefix.removesuffix("__")]
        methods = ("fit", "fit_transform", "fit_resample")
        return {name: value for each in methods for name, value in routed.get(each, {}).items()}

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
            has_classes = self.labels is not None or is_classifier(self.estimator)
            return DummyClassifier() if has_classes else DummyRegressor()
        estimator = deepcopy(self.estimator)  # It is unfitted, and this is quicker than `clone`.
        estimator.set_params(**order.params.fresh())
        complete(estimator, order.forms)
        return estimator

    def preprocessing_for(self, estimator: Any) -> Preprocessing | None:
        """By the candidate's own settings, so that one acts the same fixed or searched."""
        if self.preprocessor is None:
            return None
        intake = intake_of(estimator, self.fit_params, self.preprocessor.columns)
        return self.preprocessor.plan(intake)

    def labelled(self, rows: Rows, data: Dataset | None = None) -> Rows:
        """Those of the rows that can be scored."""
        return labelled(rows, (data or self.data).y) if self.has_unlabelled_rows else rows

    def lineage(self, job: Job, forms: dict[str, Any]) -> tuple[str, float, int]:
        """Equal for jobs whose models differ only in how far they have grown."""
        fixed = {name: form for name, form in forms.items() if name != self.growth}
        return repr(fixed), self.row_share(job), job.fold
