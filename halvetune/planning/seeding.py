"""Seeds all that the user left unseeded."""

from typing import Any


def seed_unseeded(obj: Any, seed: int) -> None:
    """Seed, in place, an estimator with all that it holds, or a shuffling splitter."""
    if isinstance(obj, type):
        return
    if isinstance(obj, list | tuple | dict):
        for item in obj.values() if isinstance(obj, dict) else obj:
            seed_unseeded(item, seed)
    elif hasattr(obj, "get_params"):
        params = obj.get_params(deep=False)
        has_booster_seed = any(params.get(name) is not None for name in ("seed", "random_seed"))
        if params.get("random_state", seed) is None and not has_booster_seed:
            obj.set_params(random_state=seed)
        seed_unseeded(params, seed)
    elif _shuffles(obj) and getattr(obj, "random_state", seed) is None:
        obj.random_state = seed


def _shuffles(splitter: Any) -> bool:
    return hasattr(splitter, "get_n_splits") and bool(getattr(splitter, "shuffle", True))
