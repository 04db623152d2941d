"""The user's own code that a search may run, found without running any of it."""

import ast
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib import util
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

MAIN = "__main__"
_INSTALLED = {"site-packages", "dist-packages"}
# Python and scikit-learn keep these on a class for themselves.
_BOOKKEEPING = ("_abc_", "_sklearn_", "__slotnames__", "__firstlineno__", "__doc__", "__dict__")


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
        if _INSTALLED.intersection(path.parts) or not path.exists():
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


class Definitions:
    """Digests the classes and functions that a script or notebook defines.

    A script's file also changes with edits that do not matter, and a notebook has no file.
    """

    def __init__(self) -> None:
        self.modules_used: set[str] = set()
        self._seen: set[int] = set()

    def digest(self, path: str) -> str:
        self._seen.clear()
        value = getattr(sys.modules[MAIN], path.split(".")[1], None)
        return str(joblib.hash(self._essence(value)))

    def _essence(self, value: Any) -> Any:
        match value:
            case ModuleType():
                self.modules_used.add(value.__name__)
                return value.__name__
            case type() | FunctionType():
                return self._definition(value)
            case CodeType():
                return value.co_code, value.co_names, self._essence(value.co_consts)
            case staticmethod() | classmethod():
                return self._essence(value.__func__)
            case property():
                return self._essence(value.fget)
            case list() | tuple():
                return [self._essence(item) for item in value]
            case dict():
                return [self._essence(item) for item in value.items()]
            case set() | frozenset():
                return sorted(repr(self._essence(item)) for item in value)
        kind = self._essence(type(value))
        with suppress(Exception):  # What cannot be pickled cannot reach a worker either.
            return kind, joblib.hash(value)
        return kind

    def _definition(self, value: type | FunctionType) -> Any:
        if value.__module__ != MAIN or id(value) in self._seen:
            self.modules_used.add(value.__module__ or "")
            return value.__module__, value.__qualname__
        self._seen.add(id(value))
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if not k.startswith(_BOOKKEEPING)}
            return self._essence([value.__bases__, members])
        names = sorted(value.__globals__.keys() & set(_names(value.__code__)))
        used = [value.__globals__[name] for name in names]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        return self._essence([value.__code__, value.__defaults__, value.__kwdefaults__, used])


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
