"""One combination from the zoo, and the spec that asks for it."""

from copy import deepcopy
from dataclasses import dataclass

from tests.oracle.zoo import MODELS, WRAPPERS, form

SEED = 7  # Not 0, which is also the default of XGBoost and CatBoost.
N_FOLDS = 3
MOST_ROUNDS = 80


@dataclass(frozen=True)
class Case:
    model: str
    task: str
    wrapper: str
    role: str
    columns: str
    # Other ways to write the same search. None may change a score.
    is_renamed: bool = False
    has_identifier: bool = False
    is_aliased: bool = False
    is_fixed: bool = False
    # The model is replaced by one that tells which rows it sees.
    is_spied: bool = False

    def __str__(self):
        return "-".join([self.model, self.task, self.wrapper, self.role, self.columns])

    def has(self, role):
        return role in self.role.split("+")

    @property
    def entry(self):
        return MODELS[self.model]

    @property
    def path(self):
        return getattr(self.entry, self.task)

    @property
    def is_booster(self):
        return self.entry.rounds is not None

    @property
    def is_possible(self):
        tasks = {layer.task for layer in WRAPPERS[self.wrapper]} - {None}
        tasks |= {"classifier"} if self.has("positive") else set()
        return tasks <= {self.task} and (self.is_booster or self.wrapper != "booster_stack")

    @property
    def features(self):
        return ["row"] * self.is_spied + ["u", "v", "w"] + ["kind"] * (self.columns == "categories")

    @property
    def labels(self):
        """In the order of their codes: of two, the positive one is last."""
        if self.task == "regressor":
            return []
        if self.wrapper == "one_vs_rest" and not self.has("positive"):
            return ["oak", "ash", "elm"] if self.is_renamed else ["blue", "green", "red"]
        if "threshold" in self.wrapper and not self.has("positive"):
            return [-1, 1] if self.is_renamed else [0, 1]  # These say which is positive.
        if self.is_renamed:
            return ["no", "yes"]
        return ["sound", "worn"] if self.depends_on_label_order else ["sound", "broken"]

    @property
    def depends_on_label_order(self):
        """Boosters send a node's rarest categories to a fixed side, whichever class that is.

        HistGradientBoosting does so often; the others only on the few rows of early inner folds.
        """
        is_native = self.is_booster and "pipeline" not in self.wrapper and self.wrapper != "stack"
        is_prone = self.model == "hgb" or self.has("time")
        return self.columns == "categories" and is_native and is_prone

    @property
    def scoring(self):
        if self.task == "regressor":
            return "r2"
        if "threshold" in self.wrapper:
            return "f1"
        return "average_precision" if self.has("positive") else "neg_log_loss"

    @property
    def prefix(self):
        return "".join(layer.prefix for layer in WRAPPERS[self.wrapper])

    def setting(self, labels=None):
        """The searched parameter and its two values, about a class where that has a meaning."""
        name, labels = self.entry.class_setting, labels or self.labels
        if self.task == "classifier" and self.wrapper != "one_vs_rest":
            if name == "class_weight":
                return name, [None, {labels[0]: 1, labels[1]: 3}]
            if name == "scale_pos_weight" and self.has("positive"):
                return name, [1, 3]
        name, *values = self.entry.setting
        return name, values

    def model_form(self):
        entry = self.entry
        params = deepcopy(getattr(entry, f"{self.task}_params") | entry.params)
        if self.has("early_stopping") and self.is_booster:
            params[entry.rounds] = MOST_ROUNDS
        if self.is_aliased:
            params = {entry.aliases.get(name, name): value for name, value in params.items()}
        spy = f"tests.oracle.spies.Spied{self.path.rpartition('.')[2]}"
        return form(spy if self.is_spied else self.path, **params)

    def wrapped(self, model):
        for layer in reversed(WRAPPERS[self.wrapper]):
            model = layer.wrap(model, self)
        return model

    def spec(self, path):
        model, (name, values) = self.model_form(), self.setting()
        if self.is_fixed:  # The setting takes its last value, and a fixed one is searched instead.
            model["params"][name] = values[-1]
            name = next(each for each in model["params"] if each not in ("module", "criterion"))
            values = [model["params"].pop(name)]
        data = {"path": str(path), "target": "y"}
        columns = {"weights": "cost", "groups": "site", "time": "day"}
        data |= {role: column for role, column in columns.items() if self.has(role)}
        if self.has("positive"):
            data["positive"] = self.labels[-1]
        spec = {
            "data": data,
            "estimator": self.wrapped(model),
            "param_grid": {self.prefix + name: values},
            "scoring": self.scoring,
            "method": "full",
            "cv": N_FOLDS,
            "random_state": SEED,
        }
        if self.has("early_stopping"):
            spec["early_stopping"] = {"fraction": 0.2, "rounds": 4}
        return spec
