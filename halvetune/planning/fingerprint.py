"""All that can change a score, in parts, so that a mismatch can be named."""

import hashlib
import platform
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from halvetune.data.dataset import Dataset
from halvetune.planning.importing import local_sources
from halvetune.planning.plan import Plan
from halvetune.spec import import_paths

_ALWAYS_USED = ("halvetune", "numpy", "pandas", "scipy", "sklearn")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def fingerprint(plan: Plan) -> dict[str, dict[str, str]]:
    keys = plan.spec.model_dump(exclude={"time_budget"})
    keys |= {f"data.{key}": value for key, value in keys.pop("data").items()}
    if plan.protected is not None:
        keys["--from"] = plan.candidates.forms(plan.protected)
    modules = local_sources(plan.loaded.folder)
    return {
        # `repr` keeps the order of steps, and tells 1 from 1.0 and from "1".
        "spec": {key: repr(value) for key, value in keys.items()},
        "data": {key: _digest(source) for key, source in plan.inputs.sources.items()},
        "modules": {name: _digest(path) for name, path in modules.items() if name != "__main__"},
        "versions": _versions(plan, modules),
    }


def _digest(source: Path | Dataset) -> str:
    if isinstance(source, Dataset):
        return str(joblib.hash((source.X, source.y)))
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _versions(plan: Plan, local: dict[str, Path]) -> dict[str, str]:
    named = {path.partition(".")[0] for path in import_paths(plan.spec)}
    for module in local:  # The libraries that the user's own modules import.
        named |= {_package_of(value) for value in vars(sys.modules[module]).values()}
    packages = {*_ALWAYS_USED, *named} - {*local, *sys.stdlib_module_names}
    versions = {"python": platform.python_version(), "halvetune": metadata.version("halvetune")}
    for package in sorted(packages):
        if version := getattr(sys.modules.get(package), "__version__", None):
            versions[_DISTRIBUTIONS.get(package, package)] = str(version)
    return versions


def _package_of(value: Any) -> str:
    name = getattr(value, "__module__", None) or getattr(value, "__name__", "")
    return str(name).partition(".")[0]
