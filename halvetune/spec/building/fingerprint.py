"""All that can change a score, in parts, so that a mismatch can be named."""

import hashlib
import json
import platform
import sys
from contextlib import suppress
from importlib import metadata

import joblib

from halvetune.data.dataset import Dataset
from halvetune.methods.catalog import methods_taking
from halvetune.models.registry import distribution_of
from halvetune.planning.plan import Plan
from halvetune.spec import LoadedSpec, import_paths
from halvetune.spec.building.importing import local_sources
from halvetune.spec.building.sources import MAIN, Definitions, follow_imports

_ALWAYS_USED = ("halvetune", "numpy", "pandas", "scipy", "sklearn")
# With the methods' own keys, these choose which fits are made and what becomes of them, but change
# no fit's score. Any key that is not named here counts as part of the problem.
_OF_THE_SEARCH = {
    *("param_grid", "param_distributions", "sampler", "n_candidates", "--from"),
    *("method", "resource", "factor", "min_resources", "max_resources"),
    *("baseline", "refit", "error_score", "fit_timeout"),
}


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


def problem_digest(parts: dict[str, dict[str, str]]) -> str:
    """Of what, in a fingerprint, gives the same fit another score."""
    keys = parts["spec"].items()
    shared = {key: text for key, text in keys if not (key in _OF_THE_SEARCH or methods_taking(key))}
    return hashlib.sha256(json.dumps(parts | {"spec": shared}, sort_keys=True).encode()).hexdigest()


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
    return {distribution_of(each): _version(each) for each in sorted(libraries)}


def _version(package: str) -> str:
    # Not by `getattr`, which warns where a library has retired the attribute.
    if version := getattr(sys.modules.get(package), "__dict__", {}).get("__version__"):
        return str(version)
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution_of(package))
    owners = metadata.packages_distributions().get(package, ())  # Slow, so it comes last.
    return " ".join(map(metadata.version, sorted(set(owners)))) or "unknown"
