"""Takes a pipeline apart into the steps before the model, and the model."""

from typing import Any

# Exactly these: a subclass may fit its steps in a way of its own.
_PLAIN_PIPELINES = ("sklearn.pipeline.Pipeline", "imblearn.pipeline.Pipeline")


def class_path(obj: Any) -> str:
    return f"{type(obj).__module__}.{type(obj).__qualname__}"


def is_plain_pipeline(estimator: Any) -> bool:
    return (
        class_path(estimator) in _PLAIN_PIPELINES
        and not is_skipped(estimator.steps[-1][1])
        and not estimator.transform_input
    )


def is_skipped(step: Any) -> bool:
    return step is None or isinstance(step, str)


def last_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if is_plain_pipeline(estimator) else estimator


def last_step_prefix(estimator: Any) -> str:
    """What the names of the last step's parameters begin with."""
    return f"{estimator.steps[-1][0]}__" if is_plain_pipeline(estimator) else ""


def addressed_to(prefix: str, params: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): v for name, v in params.items() if name.startswith(prefix)}


def shaping(forms: dict[str, Any], later_steps: list[str]) -> str:
    """The parameters that shape the data before it reaches `later_steps`."""
    return repr({n: form for n, form in forms.items() if n.partition("__")[0] not in later_steps})
