"""All that can change a score, in parts, so that a mismatch can be named."""

import hashlib
import platform
import sys
from contextlib import suppress
from importlib import metadata

import joblib

from halvetune.data.dataset import Dataset
from halvetune.planning.plan import Plan
from halvetune.spec import LoadedSpec, import_paths
from halvetune.spec.building.importing import local_sources
from halvetune.spec.building.sources import MAIN, Definitions, follow_imports

_ALWAYS_USED = ("halvetune", "numpy", "pandas", "scipy", "sklearn")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def fingerprint(loaded: LoadedSpec, plan: Plan) -> dict[str, dict[str, str]]:
    keys = loaded.spec.model_dump(exclude={"time_budget"})
    keys |= {f"data.{key}": value for key, value in keys.pop("data").items()}
    # Here a key set to null, such as `header`, differs from one that is absent.
    keys["data.read"] = loaded.spec.data.read.model_dump(exclude_unset=True)
    if plan.protected is not None:
        keys["--from"] = plan.candidates.forms(plan.protected)
    modules, libraries = _code(loaded)
    return {
        # `repr` keeps the order of steps, and tells 1 from 1.0 and from "1".
        "spec": {key: repr(value) for key, value in keys.items()},
        "data": {key: _digest(source) for key, source in plan.origin.contents.items()},
        "modules": modules,
        "versions": {"python": platform.python_version(), **_versions(libraries)},
    }


def _digest(source: str | Dataset) -> str:
    return source if isinstance(source, str) else str(joblib.hash((source.X, source.y)))


def _code(loaded: LoadedSpec) -> tuple[dict[str, str], set[str]]:
    """The digests of the user's own code, and the libraries that it and the spec use."""
    paths, definitions = import_paths(loaded.spec), Definitions()
    in_main = sorted(p for p in paths - {loaded.spec.data.loader} if p.startswith(f"{MAIN}."))
    digests = {path: definitions.digest(path) for path in in_main}
    beside_spec = local_sources(loaded.folder)
    names = {*paths, *beside_spec, *definitions.modules_used}
    modules, libraries = follow_imports(names, _ALWAYS_USED)
    for name, path in (beside_spec | modules).items():
        digests[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    digests.pop(MAIN, None)
    return dict(sorted(digests.items())), {*libraries, *_ALWAYS_USED}


def _versions(libraries: set[str]) -> dict[str, str]:
    return {_DISTRIBUTIONS.get(each, each): _version(each) for each in sorted(libraries)}


def _version(package: str) -> str:
    if version := getattr(sys.modules.get(package), "__version__", None):
        return str(version)
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    owners = metadata.packages_distributions().get(package, ())  # Slow, so it comes last.
    return " ".join(map(metadata.version, sorted(set(owners)))) or "unknown"
