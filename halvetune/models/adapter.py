"""What halvetune asks about a model. These answers assume only scikit-learn's protocol."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, ClassVar

from sklearn.utils import get_tags

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.conditions import Conditions, Labels

Params = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """An estimator within another. The defaults are for a wrapper of which nothing is known."""

    name: str
    model: Any
    knows_rows: bool = False  # It can be told which rows it is fitted on.
    keeps_columns: bool = False  # It gets the wrapper's columns, unchanged.
    predicts: bool = True  # Else it only prepares columns.
    fitted_once: bool = False
    labels: Labels = Labels.SAME


class Adapter:
    # --- Parameters ---

    # Settings whose value is a class or function, which an import path names without calling it.
    uncalled_settings: ClassVar[tuple[str, ...]] = ()
    tuple_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, model: Any, *, is_exact: bool = False) -> None:
        self.model = model
        self.is_exact = is_exact  # A subclass may fit in a way of its own.

    @property
    def name(self) -> str:
        return type(self.model).__name__

    @classmethod
    def main_names(cls) -> Mapping[str, str]:
        """For a class that takes any name: each that it understands, to the parameter it sets."""
        return {}

    @classmethod
    def overruled_by(cls, name: str, defaults: Params) -> str | None:
        """The parameter whose mere default would win over `name`."""
        return None

    def settings(self) -> Params:
        """Attributes mirror the parameters, and are far quicker to list."""
        attributes = getattr(self.model, "__dict__", {}).items()
        return {name: value for name, value in attributes if name.strip("_") == name}

    def get(self, name: str, default: Any = None) -> Any:
        """A setting, under whichever of its names it was given."""
        settings = self.settings()
        value = settings.get(next(_aliases(name, settings, self.main_names()), name))
        return default if value is None else value

    def set(self, **settings: Any) -> None:
        if settings:
            self.put({self.name_in_use(name): value for name, value in settings.items()})

    def put(self, settings: Params) -> None:
        """Under these very names."""
        self.model.set_params(**settings)

    def main_name(self, name: str) -> str:
        return self.main_names().get(name, name)

    def aliases_given(self, name: str) -> list[str]:
        """Its other names for that parameter, which have a value."""
        return list(_aliases(name, self.settings(), self.main_names()))

    def name_in_use(self, name: str) -> str:
        return next(iter(self.aliases_given(name)), name)

    @contextmanager
    def changed(self, **settings: Any) -> Iterator[None]:
        """For one fit, so that the saved model has the user's own settings."""
        before = {name: self.get(name) for name in settings}
        self.set(**settings)
        try:
            yield
        finally:
            self.set(**before)

    def complete(self, searched: Collection[str]) -> str | None:
        """Add what the given settings imply. Gives a note, if that is worth telling."""
        return None

    def why_idle(self, name: str) -> str | None:
        """What the parameter needs in order to have any effect, if that is not so here."""
        return None

    def refusal(self) -> str | None:
        """Why it cannot be fitted as it is set, and what to do."""
        return None

    # --- Seeds and threads ---

    uses_threads: ClassVar = False  # Else `n_jobs` may start processes, which outlive the fit.
    rounds_alike_on_threads: ClassVar = False

    def seed(self, seed: int) -> None:
        if self.model.get_params(deep=False).get("random_state", seed) is None:
            self.set(random_state=seed)

    @classmethod
    def seed_library(cls, seed: int) -> None:
        """For a library that draws from a generator of its own."""

    def thread_settings(self) -> list[str]:
        return ["n_jobs"] if isinstance(self.settings().get("n_jobs"), int) else []

    # --- Columns ---

    per_column_settings: ClassVar[tuple[str, ...]] = ()  # With one value for each column.
    column_settings: ClassVar[tuple[str, ...]] = ()  # With some columns' names or places.
    category_settings: ClassVar[tuple[str, ...]] = ()  # Those of both that declare categories.
    prepares_columns: ClassVar = False
    takes_one_column: ClassVar = False
    fills_gaps: ClassVar = False
    hands_on_words: ClassVar = False  # A step whose output has the words of its input.
    forgets_width_when_saved: ClassVar = False

    @property
    def is_understood(self) -> bool:
        return self.is_exact

    @property
    def needs_numbers(self) -> bool:
        """Whether it is known to; most classes do not say so in their tags."""
        return False

    def takes_words(self, column: Any) -> bool:
        """For a model that `needs_numbers`: whether it encodes this column itself."""
        return False

    def intake(self) -> Intake:
        # A wrapper's tags do not always speak for its parts.
        return Intake(takes_sparse=not self.parts() and self.has_input_tag("sparse"))

    def pointers(self, fit_params: Params) -> Params:
        """Its settings and arguments that point at columns."""
        names = (*self.per_column_settings, *self.column_settings)
        given = {name: fit_params.get(name, self.get(name)) for name in names}
        return {name: value for name, value in given.items() if _points(value)}

    def declares_categories(self, fit_params: Params) -> bool:
        return not self.pointers(fit_params).keys().isdisjoint(self.category_settings)

    def has_input_tag(self, tag: str) -> bool:
        try:
            return bool(getattr(get_tags(self.model).input_tags, tag))
        except AttributeError:  # It does not inherit from BaseEstimator.
            return False

    # --- Labels ---

    single_label_settings: ClassVar[tuple[str, ...]] = ()
    # Settings that may hold a mapping from labels, or a list in the labels' order.
    label_settings: ClassVar[tuple[str, ...]] = ("class_weight",)
    may_weigh_codes: ClassVar = False  # On its own, it takes class weights by 0, 1, 2, ...
    takes_unlabelled_rows: ClassVar = False
    is_ranker: ClassVar = False
    may_predict_a_column: ClassVar = False  # In place of a plain array.

    @property
    def is_lopsided(self) -> bool:
        """Whether it learns another model if the two labels change places."""
        return False

    @property
    def takes_positive(self) -> bool:
        """Whether one of the two methods below has anything to tell."""
        return False

    def tell_positive(self, label: Any) -> None:
        """Put the user's label into one of `single_label_settings`, so that it needs no codes."""

    def tell_scorers(self, label: Any) -> None:
        """Give its own scorers the positive label, as they will see it."""

    @property
    def needs_numbered_labels(self) -> bool:
        return False

    def about_last_label(self) -> list[str]:
        """The settings that take whichever of two labels sorts last for the positive one."""
        return []

    def default_scorer(self) -> Any:
        """In place of the model's own `score`, where that cannot serve."""
        return None

    # --- Rows ---

    has_own_fit: ClassVar = False  # Whether a wrapper must leave the fit to `fit` below.
    scores_inner_folds: ClassVar = True  # Else they only encode, and need not run forward.
    ignored_by_epochs: ClassVar[tuple[str, ...]] = ("max_iter", "tol")

    def against_epochs(self) -> str | None:
        """Why it cannot be trained one call of `partial_fit` at a time, and what to do."""
        return None

    def parts(self) -> list[Part]:
        return [
            Part(name, model)
            for name, value in self.settings().items()
            for model in estimators_in(value)
        ]

    @property
    def has_inner_folds(self) -> bool:
        """Whether it cuts folds by its `cv`, and would take ours in place of that."""
        return hasattr(self.settings().get("cv"), "split") and not self.takes_groups

    @property
    def takes_groups(self) -> bool:
        return "groups" in arguments_of(getattr(self.model, "fit", None))

    @property
    def reads_links(self) -> bool:
        """Whether its fit depends on the rows' groups, times or copies."""
        return self.has_inner_folds or self.takes_groups

    def against_our_folds(self, *, forward: bool) -> str | None:
        """Why its inner folds cannot respect groups or time, and what to do."""
        return None

    instead_of_holdout: ClassVar = "turn that off, and search over the number of rounds"

    def random_holdout(self, n_rows: int) -> str | None:
        """The setting under which it validates on rows that it draws itself."""
        return None

    def takes_weights(self, method: str = "fit") -> bool:
        return takes_argument(getattr(self.model, method, None), "sample_weight")

    def thin(self, share: float) -> None:
        """Make the unfitted model a quick likeness of itself, for `share` of the rows."""

    def fit(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        if train.groups is not None and self.takes_groups:
            params = {"groups": train.groups} | params
        self.model.fit(*train.arguments(), **params | train.fit_arguments())

    def fit_epoch(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        self.model.partial_fit(*train.arguments(), **params | train.fit_arguments())


@contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """An attribute of a model or module, for one fit."""
    own = vars(owner)
    before = {name: own[name]} if name in own else {}
    own[name] = value
    try:
        yield
    finally:
        del own[name]
        own.update(before)


def estimators_in(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from estimators_in(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value


def arguments_of(function: Callable[..., Any] | None) -> Mapping[str, Parameter]:
    try:
        return signature(function).parameters if function else {}
    except (TypeError, ValueError):  # Compiled functions need not say.
        return {}


def takes_argument(function: Callable[..., Any] | None, name: str) -> bool:
    arguments = arguments_of(function)
    return name in arguments or any(each.kind is each.VAR_KEYWORD for each in arguments.values())


def _aliases(name: str, settings: Params, mains: Mapping[str, str]) -> Iterator[str]:
    if main := mains.get(name):
        given = (each for each, value in settings.items() if value is not None and each != name)
        yield from (each for each in given if mains.get(each) == main)


def _points(value: Any) -> bool:
    general = ("from_dtype", "auto", "pairwise", "no_interactions")
    return value is not None and not (isinstance(value, str) and value in general)
