"""What a reader of `summary.json` may rely on. People and programs edit that file."""

from types import NoneType
from typing import Any

_SCORE = (int, float, str, NoneType)  # An infinity is text.
_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("status", "scoring", "method", "resource"), str),
    **dict.fromkeys(("error", "best_params_yaml"), (str, NoneType)),
    **dict.fromkeys(("best_score", "best_score_std", "test_score"), _SCORE),
    **dict.fromkeys(("best_candidate", "best_n_resources", "best_rounds"), (int, NoneType)),
    **dict.fromkeys(("best_n_folds", "n_folds", "max_resources"), int),
    **dict.fromkeys(("n_candidates", "n_fits", "n_failed"), int),
    **dict.fromkeys(("test_scores", "baseline", "versions"), dict),
    **dict.fromkeys(("failures", "warnings", "at_edges"), list),
    **dict.fromkeys(("baselines_too_close", "too_close_to_call"), list),
    "best_params": (dict, NoneType),
    "has_model": bool,
    "elapsed_seconds": (int, float),
    "out": str,
}
_DISPENSABLE = ("max_resources", "baselines_too_close")  # A summary can be shown without these.


def is_readable(summary: Any) -> bool:
    return isinstance(summary, dict) and all(
        isinstance(summary[key], types) if key in summary else key in _DISPENSABLE
        for key, types in _TYPES.items()
    )


def has_every_key(summary: dict[str, Any] | None) -> bool:
    return summary is not None and summary.keys() >= _TYPES.keys()


def names_a_winner(summary: dict[str, Any] | None) -> bool:
    return bool(summary and summary["status"] in ("complete", "budget") and not summary["error"])


def has_whole_score(summary: dict[str, Any]) -> bool:
    """Whether `best_score` is a cross-validation of the model as the user gave it."""
    n_used = summary["best_n_resources"]
    is_thinned = summary["method"] == "race" and n_used != summary.get("max_resources", n_used)
    return bool(summary["best_n_folds"] == summary["n_folds"]) and not is_thinned
