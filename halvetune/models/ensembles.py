"""What forests and boosters share: counting, cutting and thinning their trees, and stopping."""

import math
from collections.abc import Collection, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.class_weight import compute_class_weight

from halvetune.data.dataset import Dataset
from halvetune.models.adapter import Adapter, Params, Part
from halvetune.models.cache import Cache
from halvetune.models.conditions import Conditions, set_aside
from halvetune.models.ranking import mean_ndcg

MOST_CATEGORIES = 255  # HistGradientBoosting's limit, and a bound on the others' time.
# With fewer trees than these, a thinned model's score is mostly noise.
_LEAST_SHARE = 1 / 9
_FEWEST_TREES = 8
# Longer steps rank less surely, so the longest shrinks as the rows grow towards this one.
_LONGEST_STEP_ON_ALL_ROWS = 0.1
# Few rows fill fewer leaves, and bear a shorter path. Each of these shrinks with that power of the
# share of rows. docs/benchmarks.md has the replay's figures for other values.
_PATH_POWER = 0.35
_LEAVES_POWER = 0.6
_LEAF_SIZE_POWER = 0.5
_FEWEST_LEAVES, _LEAST_DEPTH = 3, 2  # A stump could not show what two columns do together.


def shrink_count(adapter: Adapter, name: str, default: Any, factor: float, least: int = 1) -> None:
    """Any value but a count is left for the library to judge."""
    if isinstance(value := adapter.get(name, default), Integral) and int(value) > least:
        adapter.set(**{name: max(least, round(int(value) * factor))})


def shrink_depth(adapter: Adapter, name: str, default: Any, share: float) -> None:
    if isinstance(value := adapter.get(name, default), Integral) and int(value) > _LEAST_DEPTH:
        adapter.set(
            **{name: max(_LEAST_DEPTH, round(int(value) + _LEAVES_POWER * math.log2(share)))}
        )


def leaf_size_factor(share: float) -> float:
    return float(share**_LEAF_SIZE_POWER)


class Ensemble(Adapter):
    trees: ClassVar = "n_estimators"  # The parameter that counts them.
    default_n_trees: ClassVar = 100

    @property
    def n_trees(self) -> Any:
        return self.get(self.trees, self.default_n_trees)

    @property
    def counts_trees(self) -> bool:
        """Any value but a count is left for the library to judge."""
        return self.is_exact and isinstance(self.n_trees, Integral) and int(self.n_trees) > 0

    def nest(self, n_rows: int) -> Hashable | None:
        """Within one nest, a larger model's first trees are the smaller model. None if not so."""
        return True

    def first_trees(self, n_trees: int) -> Any:
        """A copy of the fitted model, cut short."""
        raise NotImplementedError

    def resume(self, n_trees: int) -> Params | None:
        """Set the fitted model to go on to so many trees, and give the arguments for that fit.

        None if it might not end exactly as a cold fit does.
        """
        return None

    def has_a_tree_for_each_round(self) -> bool:
        return True

    def thin(self, share: float) -> None:
        """Much of a tree's cost does not fall with its rows, so a subset also gets fewer trees."""
        self.shrink_leaves(share)
        if self.counts_trees:
            self.set(**{self.trees: self._n_thinned(share)})

    def shrink_leaves(self, share: float) -> None:
        """Or a leaf size that suits all rows might allow no split at all."""

    def _n_thinned(self, share: float) -> int:
        fewer = max(_FEWEST_TREES, round(self.n_trees * max(share, _LEAST_SHARE)))
        return int(min(fewer, self.n_trees))


class Boosting(Ensemble):
    default_rate: ClassVar[float | None] = 0.1
    # The settings that bound a tree, each with the value that it has if it is not set.
    depth: ClassVar[tuple[str, int | None]] = ("max_depth", None)
    leaves: ClassVar[tuple[str, int | None]] = ("max_leaf_nodes", None)

    @property
    def steps_add_up(self) -> bool:
        """Whether half as many steps of twice the length go about as far."""
        return True

    def thin(self, share: float) -> None:
        self.shrink_trees(share)
        rate = self.get("learning_rate", self.default_rate)
        if not (
            self.counts_trees and self.steps_add_up and isinstance(rate, int | float) and rate > 0
        ):
            return
        # Few rows are overfitted sooner. Going as far on them would favour the slowest learners.
        distance = self.n_trees * rate * share**_PATH_POWER
        longest_step = max(rate, _LONGEST_STEP_ON_ALL_ROWS / math.sqrt(share))
        fewer = min(self.n_trees, max(self._n_thinned(share), round(distance / longest_step)))
        self.set(**{self.trees: fewer, "learning_rate": distance / fewer})

    def shrink_trees(self, share: float) -> None:
        shrink_depth(self, *self.depth, share)
        shrink_count(self, *self.leaves, share**_LEAVES_POWER, _FEWEST_LEAVES)
        self.shrink_leaves(share)


class Booster(Boosting):
    """Boosting that takes categories and gaps as they are, and can stop on given rows."""

    has_own_fit = True
    own_stopping: ClassVar[tuple[str, ...]] = ()  # Settings that need rows which only we can give.
    stopping_arguments: ClassVar[tuple[str, ...]] = ()  # Of `fit`; early stopping sets them.

    @property
    def needs_numbers(self) -> bool:
        return self.is_exact

    @property
    def can_stop(self) -> bool:
        """Whether it can go back to its best round."""
        return self.steps_add_up

    def parts(self) -> list[Part]:
        """It holds no estimator, and its many settings are slow to search for one."""
        return []

    def complete(self, searched: Collection[str]) -> str | None:
        for name in searched:  # The seed that the search gave it yields to one that is searched.
            if self.main_name(name) == self.main_name("random_state"):
                self.put(dict.fromkeys(self.aliases_given(name)))
        return None

    def seed(self, seed: int) -> None:
        if self.get("random_state") is None:
            self.set(random_state=seed)

    def default_scorer(self) -> Any:
        return mean_ndcg if self.is_ranker else None

    def refusal(self) -> str | None:
        if name := next(filter(self.get, self.own_stopping), None):
            fix = "remove it, and set early_stopping: {rounds: ...} at the top of the spec"
            return f"{self.name_in_use(name)} needs rows to stop on; {fix}"
        return None

    def fit(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        if not self.declares_categories(params):
            params = params | self.mark_categories(train.X, conditions.categories)
        shared = conditions.shared if self.is_exact else None
        with self.sharing_bins(shared, params) if shared else nullcontext():
            self._fit_and_stop(train, params, conditions)

    def sharing_bins(self, shared: Cache, params: Params) -> AbstractContextManager[Any]:
        """Meanwhile, a fit takes its rows as an earlier one binned them, if it would bin alike."""
        return nullcontext()

    def _fit_and_stop(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        stopping, held = conditions.stopping, conditions.rows_to_stop_on
        if conditions.fixed_rounds:
            self.fit_rounds(conditions.fixed_rounds, self._in_order(train), params, conditions)
            return
        if stopping and held is None:
            train, held = set_aside(
                train, stopping.fraction, forward=stopping.forward, seed=conditions.seed
            )
        if stopping and (held := self.suited(held, train)):
            rounds = self.fit_until_no_gain(stopping.rounds, self._in_order(train), held, params)
            conditions.rounds_used.append(rounds)
        else:
            self.fit_all_rounds(self._in_order(train), params, conditions)

    def mark_categories(self, X: Any, places: tuple[int, ...]) -> Params:
        """Say that these columns, or those that a table types so, are categories.

        Gives the arguments for the fit, if it is told by those.
        """
        raise NotImplementedError

    def fit_with(self, train: Dataset, params: Params) -> None:
        self.model.fit(*train.arguments(), **params | train.fit_arguments() | self.queries(train))

    def fit_all_rounds(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        self.fit_with(train, params)

    def fit_rounds(
        self, n_rounds: int, train: Dataset, params: Params, conditions: Conditions
    ) -> None:
        self.set(**{self.trees: n_rounds})
        self.fit_with(train, params)

    def fit_until_no_gain(
        self, patience: int, train: Dataset, held: Dataset, params: Params
    ) -> int:
        """Leave the model at its best round, and give that round's number."""
        raise NotImplementedError

    def queries(self, rows: Dataset) -> Params:
        """How a ranker's `fit` is told the groups."""
        return {}

    def loss_weights(self, labels: Any, y: Any) -> Any:
        """What the settings weigh each class by, where the library's stopping overlooks that."""
        weights = self.get("class_weight")
        if weights is None:
            return np.ones(len(labels))
        return compute_class_weight(weights, classes=labels, y=y)

    def suited(self, held: Dataset | None, train: Dataset) -> Dataset | None:
        """The rows to stop on, such that their loss is the one that is being minimized.

        Under class weights the plain loss rises from the first round on, while the model improves.
        """
        if held is None or not is_classifier(self.model) or np.ndim(train.y) != 1:
            return held and self._in_order(held)
        labels = np.unique(train.y)
        held = held.take(np.flatnonzero(np.isin(held.y, labels)))
        weights = self.loss_weights(labels, train.y)[np.searchsorted(labels, held.y)]
        if (weights == 1).all():
            return held
        return replace(held, weights=weights if held.weights is None else weights * held.weights)

    def _in_order(self, rows: Dataset) -> Dataset:
        """A ranker needs each query's rows side by side."""
        if not self.is_ranker or rows.groups is None:
            return rows
        numbers = np.unique(rows.groups, return_inverse=True)[1]
        return replace(rows, groups=numbers).take(np.argsort(numbers, kind="stable"))
