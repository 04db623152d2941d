"""The estimator class. It only translates; the planner and the loop are the command's."""

import math
from collections.abc import Callable
from os import PathLike
from typing import Any, ClassVar, Self

from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted

from halvetune.compat import BaseSearchCV
from halvetune.fitting.scoring import first_of, named_scores
from halvetune.live import outcome, routing
from halvetune.live.running import run_search
from halvetune.live.scorers import scorers_of
from halvetune.live.space import name_of_space
from halvetune.live.wording import naming_arguments


class SearchCV(BaseSearchCV):  # type: ignore[misc]
    """Tunes an estimator by successive halving, in place of scikit-learn's search classes.

    `space` is a dict, or a list of dicts, of lists and of anything with `rvs`. Lists alone, without
    `n_candidates`, are a grid. The other arguments are a spec's keys, and these:

    - `n_jobs`: how many worker processes fit. With None or 1, this process does.
    - `out`: a folder for the run, which a later `fit` goes on with. `fresh` starts it again.
    - `cluster`: a Dask client or its address.
    - `verbose`: show the live table.
    - `positive`: the positive label, for f1 and its kin.

    After `fit` it has scikit-learn's attributes, `summary_` and `plan_`. See docs/python.md.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {}  # `fit` checks them all.
    __metadata_request__fit: ClassVar = {"groups": UNUSED}  # It only hands them on.

    def __init__(
        self,
        estimator: Any,
        space: Any = None,
        *,
        param_grid: Any = None,
        param_distributions: Any = None,
        scoring: Any = None,
        cv: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        method: str | None = None,
        n_candidates: int | str | None = None,
        sampler: str | None = None,
        resource: str = "n_samples",
        factor: float | None = None,
        min_resources: int | str | None = None,
        max_resources: int | str = "auto",
        aggressive_elimination: bool | None = None,
        rounding: str | None = None,
        min_early_stopping_rate: int | None = None,
        bootstrap_count: int | None = None,
        preprocess: str = "none",
        positive: Any = None,
        fit_params: dict[str, Any] | None = None,
        early_stopping: dict[str, float] | None = None,
        baseline: bool = False,
        time_budget: float | str | None = None,
        fit_timeout: float | str | None = None,
        random_state: Any = 0,
        error_score: float | str = math.nan,
        return_train_score: bool = False,
        n_jobs: int | None = None,
        out: str | PathLike[str] | None = None,
        fresh: bool = False,
        cluster: Any = None,
        verbose: int = 0,
    ) -> None:
        self.__dict__.update({n: v for n, v in locals().items() if n not in ("self", "__class__")})

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, **params: Any) -> Self:
        """Search, and refit the winner. `params` are for the estimator's `fit`, or are routed.

        After Ctrl-C, or if there is no winner, `cv_results_` and `summary_` have what was done.
        """
        # An earlier winner must never stand beside these results.
        for name in [each for each in vars(self) if each.endswith("_") and each[0] != "_"]:
            delattr(self, name)
        with naming_arguments(name_of_space(self.__dict__)):
            header, ended = run_search(self, X, y, params | {"groups": groups})
            assert ended.loop
            self.__dict__.update(outcome.results_so_far(ended, ended.loop), plan_=header["plan"])
            outcome.require_winner(ended, ended.loop)
        self.__dict__.update(outcome.winner_attributes(ended, ended.loop, self.cv_results_))
        if ended.signal:  # It came too late to stop anything, but the caller must stop.
            raise KeyboardInterrupt
        outcome.warn(ended, ended.loop)
        return self

    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """The refitted winner's score, by the scorer that decided."""
        check_is_fitted(self)
        if not hasattr(self, "best_estimator_"):
            raise AttributeError("score needs best_estimator_, which refit=False does not make")
        name = self.summary_["scoring"]
        scorer = self.scorer_[name] if isinstance(self.scorer_, dict) else self.scorer_
        data = (X,) if y is None else (X, y)
        answer = scorer(self.best_estimator_, *data, **routing.for_score(self, name, params))
        return first_of(named_scores(name, answer))

    def get_metadata_routing(self) -> Any:
        with naming_arguments(name_of_space(self.__dict__)):
            return routing.router_of(self, scorers_of(self.scoring, self.refit))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_index_")
