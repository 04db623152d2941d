"""A spec's plain forms to live objects."""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from sklearn.pipeline import Pipeline

from halvetune.errors import KeyPath, MistakeCollector, did_you_mean, mistake
from halvetune.keys.import_paths import is_import_path
from halvetune.models.aliases import clashes, main_names
from halvetune.models.parameters import Parameter, constructor_defaults
from halvetune.models.registry import adapter_class
from halvetune.spec.building.importing import resolve

Kind = Literal["estimator", "splitter", "distribution", "value"]

_METHODS = {
    "estimator": ("fit", "get_params"),
    "splitter": ("split", "get_n_splits"),
    "distribution": ("rvs",),
}
# Steps, kernels, splitters, distributions and boosters' callbacks.
_VALUE_METHODS = ("fit", "fit_resample", "get_params", "get_n_splits", "rvs", "after_iteration")
_NAMED_STEP_LISTS = ("steps", "transformers", "transformer_list", "estimators")
_SKIPPED_STEPS = (None, "passthrough", "drop")


def build(form: Any, key: KeyPath, kind: Kind = "value") -> Any:
    """The object that a form describes. Nothing is called unless it is of the right kind."""
    return Builder().build(form, key, kind)


@dataclass(frozen=True)
class Builder:
    """With `checks_values`, it also refuses values and booster names that would spoil a fit."""

    checks_values: bool = False

    def build(self, form: Any, key: KeyPath, kind: Kind = "value") -> Any:
        if kind == "value":
            return self._value(form, key)
        if isinstance(form, str):
            return self._instance(form, key, {}, key, kind)
        if isinstance(form, dict) and "steps" in form and kind == "estimator":
            return self._pipeline(form, key)
        if isinstance(form, dict):
            return self._class_form(form, key, kind)
        raise mistake(key, f"got {form!r:.40}; use an import path or {{class, params}}")

    def argument(self, parameter: Parameter, form: Any, key: KeyPath) -> Any:
        """The value for one parameter, in the shape that it needs."""
        if parameter.is_step or (parameter.takes_estimator and is_import_path(form)):
            return self._step(form, key)
        if parameter.takes_class and is_import_path(form):
            return resolve(form, key)
        if parameter.name in _NAMED_STEP_LISTS and isinstance(form, list):
            return _build_each(self._named_step, enumerate(form), key)
        value = self._value(form, key)
        if isinstance(value, list) and parameter.needs_tuple(value):
            value = tuple(value)
        if self.checks_values and not parameter.accepts(value):
            raise mistake(key, parameter.refusal(value))
        return value

    def _value(self, form: Any, key: KeyPath) -> Any:
        match form:
            case list():
                return _build_each(self._value, enumerate(form), key)
            case {"class": str()}:
                return self._class_form(form, key, "value")
            case {"steps": dict() | list()}:
                return self._pipeline(form, key)
            case {"function": str()}:
                return _function(form, key)
            case {"tuple": list(items)}:
                check_keys(form, ["tuple"], key)
                return tuple(self._value(items, (*key, "tuple")))
            case dict():
                return dict(zip(form, _build_each(self._value, form.items(), key), strict=True))
        return form

    def _step(self, form: Any, key: KeyPath) -> Any:
        if form in _SKIPPED_STEPS:
            return form
        if isinstance(form, str):
            step = self._instance(form, key, {}, key, "value")
        elif isinstance(form, dict) and "steps" not in form and "function" not in form:
            step = self._class_form(form, key, "value")
        else:
            step = self._value(form, key)
        if not hasattr(step, "fit") and not hasattr(step, "fit_resample"):
            raise mistake(key, "use an estimator here: an import path or {class, params}")
        return step

    def _named_step(self, form: Any, key: KeyPath) -> Any:
        match form:
            case [str(name), step, *columns]:
                rest = _build_each(self._value, enumerate(columns, start=2), key)
                return (name, self._step(step, (*key, 1)), *rest)
        return self._value(form, key)

    def _pipeline(self, form: dict[str, Any], key: KeyPath) -> Any:
        check_keys(form, ["steps"], key)
        key, forms = (*key, "steps"), form["steps"]
        if not isinstance(forms, dict) or not forms:
            raise mistake(key, "use a mapping of step names to estimators, in order")
        for name in forms:
            if not isinstance(name, str) or "__" in name or name in constructor_defaults(Pipeline):
                raise mistake((*key, name), "a pipeline cannot have a step of this name; rename it")
        steps = list(zip(forms, _build_each(self._step, forms.items(), key), strict=True))
        pipeline: Any = Pipeline
        if any(hasattr(step, "fit_resample") for _, step in steps):
            pipeline = resolve("imblearn.pipeline.Pipeline", key)
        return pipeline(steps)

    def _class_form(self, form: dict[str, Any], key: KeyPath, kind: Kind) -> Any:
        check_keys(form, ["class", "params"], key)
        if "class" not in form:
            raise mistake((*key, "class"), "missing; give the class's import path")
        params = {} if form.get("params") is None else form["params"]
        if not isinstance(params, dict) or not all(isinstance(name, str) for name in params):
            raise mistake((*key, "params"), "use a mapping of parameter names to values")
        return self._instance(form["class"], (*key, "class"), params, (*key, "params"), kind)

    def _instance(
        self, path: str, path_key: KeyPath, params: dict[str, Any], key: KeyPath, kind: Kind
    ) -> Any:
        maker: Any = resolve(path, path_key)
        _require_kind(maker, path, path_key, kind)
        if isinstance(maker, type):
            arguments = self._arguments(maker, params, key)
        else:
            arguments = self._value(params, key)
        try:
            made = maker(**arguments)
            if hasattr(made, "get_params"):  # It fails if an argument is not kept under its name.
                made.get_params(deep=False)
        except Exception as error:  # Constructors can raise anything.
            raise mistake(key, f"cannot make {path}: {error}") from error
        return made

    def _arguments(self, owner: type, params: dict[str, Any], key: KeyPath) -> dict[str, Any]:
        found, arguments = MistakeCollector(), {}
        adapter_class(owner).seed_library(0)  # A network draws its weights as it is made.
        for name, form in params.items():
            with found.check():
                self._check_name(owner, name, (*key, name))
                arguments[name] = self.argument(Parameter(owner, name), form, (*key, name))
        if self.checks_values:
            for clash in clashes(owner, {name: (*key, name) for name in params}, fixed=[]):
                found.add(clash.key, clash.message)
        found.raise_if_any()
        return arguments

    def _check_name(self, owner: type, name: str, key: KeyPath) -> None:
        extras = main_names(owner)
        known = [*constructor_defaults(owner), *extras]
        if name in known or (_takes_any_name(owner) and not (extras and self.checks_values)):
            return
        raise mistake(key, f"{owner.__name__} has no parameter {name!r}{did_you_mean(name, known)}")


def check_keys(form: dict[Any, Any], allowed: list[str], key: KeyPath) -> None:
    found = MistakeCollector()
    for name in form:
        if name not in allowed:
            hint = did_you_mean(str(name), allowed) or f"; this form takes {', '.join(allowed)}"
            found.add((*key, name), f"unknown key{hint}")
    found.raise_if_any()


def _build_each(
    builder: Callable[[Any, KeyPath], Any], forms: Iterable[tuple[Any, Any]], key: KeyPath
) -> list[Any]:
    found = MistakeCollector()
    built = []
    for name, form in forms:
        with found.check():
            built.append(builder(form, (*key, name)))
    found.raise_if_any()
    return built


def _function(form: dict[str, Any], key: KeyPath) -> Any:
    check_keys(form, ["function"], key)
    function = resolve(form["function"], (*key, "function"))
    if not callable(function):
        raise mistake((*key, "function"), f"{form['function']} is not a function")
    return function


def _takes_any_name(owner: type) -> bool:
    arguments = inspect.signature(inspect.getattr_static(owner, "__init__")).parameters.values()
    return any(each.kind is each.VAR_KEYWORD for each in arguments)


def _require_kind(maker: Any, path: str, key: KeyPath, kind: Kind) -> None:
    has = partial(hasattr, maker)
    # SciPy's distributions are made by calling an instance, not a class.
    is_maker = isinstance(maker, type) or (callable(maker) and has("rvs"))
    if kind != "value":
        if not is_maker or not all(map(has, _METHODS[kind])):
            needs = " and ".join(_METHODS[kind])
            raise mistake(key, f"{path} is no {kind}; name a class that has {needs}")
    elif not is_maker or not (any(map(has, _VALUE_METHODS)) or _makes_functions(maker)):
        kinds = "an estimator, kernel, splitter or distribution class"
        raise mistake(
            key, f"{path} is not {kinds}; to pass it uncalled, write {{function: {path}}}"
        )


def _makes_functions(maker: type) -> bool:
    """Such as `make_column_selector`, or a tokenizer class."""
    is_standard = maker.__module__.partition(".")[0] in sys.stdlib_module_names
    return not is_standard and "__call__" in dir(maker)
