"""Takes a pipeline apart into the steps before the model, and the model."""

from typing import Any

from halvetune.models.libraries.sklearn.wrappers import Pipeline
from halvetune.models.registry import adapt


def is_plain_pipeline(estimator: Any) -> bool:
    adapter = adapt(estimator)
    return isinstance(adapter, Pipeline) and adapter.is_plain


def last_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if is_plain_pipeline(estimator) else estimator


def last_step_prefix(estimator: Any) -> str:
    """What the names of the last step's parameters begin with."""
    return f"{estimator.steps[-1][0]}__" if is_plain_pipeline(estimator) else ""


def shaping(forms: dict[str, Any], later_steps: list[str]) -> str:
    """The parameters that shape the data before it reaches `later_steps`."""
    return repr({n: form for n, form in forms.items() if n.partition("__")[0] not in later_steps})
