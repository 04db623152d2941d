"""Import paths, and the modules beside a spec."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

from halvetune.errors import KeyPath, Mistakes, did_you_mean, mistake
from halvetune.keys.import_paths import is_import_path
from halvetune.models.registry import LIBRARIES, distribution_of

_EXPERIMENTAL = {
    "IterativeImputer": "enable_iterative_imputer",
    "HalvingGridSearchCV": "enable_halving_search_cv",
    "HalvingRandomSearchCV": "enable_halving_search_cv",
}
_left_by_earlier_specs: set[str] = set()


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Let the folder's modules be imported afresh. The caller's own imports are left alone."""
    _forget_earlier_modules()
    already_imported = set(sys.modules)
    search_path = list(sys.path)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path[:] = search_path
        packages = {name.partition(".")[0] for name in local_sources(folder)} - already_imported
        _left_by_earlier_specs.update(packages)


def _forget_earlier_modules() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in _left_by_earlier_specs]:
        # Bytecode is trusted by size and whole seconds, so it can outlive a quick edit.
        if bytecode := getattr(sys.modules.pop(name), "__cached__", None):
            with suppress(OSError):
                Path(bytecode).unlink()
    _left_by_earlier_specs.clear()
    importlib.invalidate_caches()


def local_sources(folder: Path) -> dict[str, Path]:
    """The files of the modules now imported from the folder, by module name."""
    root = str(folder).rstrip(os.sep) + os.sep
    sources = {}
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        # Matching the name too leaves out a virtual environment inside the folder.
        starts = (f"{root}{package}.", f"{root}{package}{os.sep}")
        if isinstance(file, str) and file.startswith(starts) and package != "halvetune":
            sources[name] = Path(file)
    return dict(sorted(sources.items()))


def resolve(path: str, key: KeyPath) -> object:
    """What an import path names. Nothing is called."""
    if not is_import_path(path) or ".__" in path:
        hint = _scikit_learn_hint(str(path)) or "; write module.name, as in sklearn.svm.SVC"
        raise mistake(key, f"{path!r:.80} is not an import path{hint}")
    parts = path.split(".")
    if parts[0] == "sklearn" and parts[-1] in _EXPERIMENTAL:
        with suppress(ImportError):
            importlib.import_module(f"sklearn.experimental.{_EXPERIMENTAL[parts[-1]]}")
    found = _import(parts[0], key)
    if found is None:
        raise _missing_package(parts[0], key)
    for depth in range(1, len(parts)):
        found = _member(found, parts, depth, key)
    return found


def _member(parent: object, parts: list[str], depth: int, key: KeyPath) -> object:
    with suppress(AttributeError, ImportError):
        return getattr(parent, parts[depth])
    if hasattr(parent, "__path__") and (module := _import(".".join(parts[: depth + 1]), key)):
        return module
    public = [name for name in dir(parent) if not name.startswith("_")]
    hint = _scikit_learn_hint(parts[-1]) if parts[0] == "sklearn" else ""
    hint = hint or did_you_mean(parts[depth], public)
    raise mistake(key, f"{'.'.join(parts[:depth])} has no {parts[depth]!r}{hint}")


def _import(name: str, key: KeyPath) -> object:
    """The module, or None if there is none of that name."""
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:  # A module's own code can raise anything.
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return None
        frames = [each for each in extract_tb(error.__traceback__) if each.name == "<module>"]
        where = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        problem = f"importing {name} raised {type(error).__name__}{where}: {error}"
        raise mistake(key, problem) from error


def _missing_package(name: str, key: KeyPath) -> Mistakes:
    if name in LIBRARIES:
        return mistake(key, f"{name} is not installed; run `pip install {distribution_of(name)}`")
    beside_spec = [file.stem for file in Path(sys.path[0]).glob("*.py")]
    hint = did_you_mean(name, ["scipy", "numpy", *LIBRARIES, *beside_spec])
    fix = hint or f"; install it, or put {name}.py beside the spec"
    return mistake(key, f"there is no module {name!r}{fix}")


def _scikit_learn_hint(name: str) -> str:
    from sklearn import model_selection
    from sklearn.utils import all_estimators  # Slow, so only on the way to an error.

    for known, named in [*all_estimators(), *vars(model_selection).items()]:
        if known.lower() == name.lower() and isinstance(named, type):
            return f"; did you mean '{named.__module__.split('._')[0]}.{known}'?"
    return ""
