"""Tune any scikit-learn-compatible model from a YAML spec by successive halving."""

# Nothing is imported yet, not even `typing`: the command cannot answer Ctrl-C until this has run.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from halvetune.api import plan, run
    from halvetune.errors import ArgumentError, GateError, HalvetuneError, NoWinnerError
    from halvetune.search_cv import SearchCV

__all__ = [
    "ArgumentError",
    "GateError",
    "HalvetuneError",
    "NoWinnerError",
    "SearchCV",
    "plan",
    "run",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'halvetune' has no attribute {name!r}")
    from halvetune import api, errors

    if name == "SearchCV":
        with api.collector_paused():
            from halvetune.search_cv import SearchCV

        return SearchCV
    return getattr(errors if name.endswith("Error") else api, name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
