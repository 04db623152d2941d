"""The user's own code that a search may run, found without running any of it."""

import ast
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib import util
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from halvetune.digests import MAIN, is_installed


def follow_imports(
    names: Iterable[str], known_libraries: Collection[str]
) -> tuple[dict[str, Path], set[str]]:
    """The user's modules and the libraries that the names lead to, by imports in functions too."""
    modules, libraries, seen, waiting = {}, set(), {""}, list(names)
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in seen or package in (MAIN, *known_libraries):
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if package in sys.stdlib_module_names or (found := _find(name)) is None:
            continue
        path = Path(found.origin or next(iter(found.submodule_search_locations or ()), ""))
        if is_installed(path) or not path.exists():
            libraries.add(package)
        elif path.is_file():
            modules[name] = path
            waiting += _imports(path, name if path.stem == "__init__" else name.rpartition(".")[0])
    return modules, libraries


def _find(name: str) -> ModuleSpec | None:
    parent, _, leaf = name.rpartition(".")
    if not parent:
        with suppress(ValueError, ImportError):
            return util.find_spec(name)
        return None
    folders = getattr(_find(parent), "submodule_search_locations", None)
    return PathFinder.find_spec(leaf, list(folders)) if folders else None


def _imports(path: Path, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, ImportError):  # Compiled, or never to be imported.
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)
