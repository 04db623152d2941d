"""All that can change a score, in parts, so that a mismatch can be named."""

import hashlib
import json
import platform
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from halvetune.methods.catalog import methods_taking
from halvetune.models.registry import distribution_of
from halvetune.planning.sources import follow_imports

Fingerprint = dict[str, dict[str, str]]

_ALWAYS_USED = ("halvetune", "numpy", "pandas", "scipy", "sklearn")
# With the methods' own keys, these choose which fits are made and what becomes of them, but change
# no fit's score. Any key that is not named here counts as part of the problem.
_OF_THE_SEARCH = {
    *("param_grid", "param_distributions", "sampler", "n_candidates", "--from"),
    *("method", "resource", "factor", "min_resources", "max_resources"),
    *("baseline", "refit", "error_score", "fit_timeout"),
}


def problem_digest(parts: Fingerprint) -> str:
    """Of what, in a fingerprint, gives the same fit another score."""
    keys = parts["spec"].items()
    shared = {key: text for key, text in keys if not (key in _OF_THE_SEARCH or methods_taking(key))}
    return hashlib.sha256(json.dumps(parts | {"spec": shared}, sort_keys=True).encode()).hexdigest()


def code_parts(names: Iterable[str], files: Mapping[str, Path] | None = None) -> Fingerprint:
    """The user's modules and the libraries that these names, and these modules' files, lead to."""
    modules, libraries = follow_imports({*names, *(files or ())}, _ALWAYS_USED)
    modules = {**(files or {}), **modules}
    versions = {distribution_of(n): _version(n) for n in sorted({*libraries, *_ALWAYS_USED})}
    return {
        "modules": {
            n: hashlib.sha256(modules[n].read_bytes()).hexdigest() for n in sorted(modules)
        },
        "versions": {"python": platform.python_version(), **versions},
    }


def _version(package: str) -> str:
    # Not by `getattr`, which warns where a library has retired the attribute.
    version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    return str(version) if version else _installed_version(package)


@cache
def _installed_version(package: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution_of(package))
    owners = metadata.packages_distributions().get(package, ())  # Slow, so it comes last.
    return " ".join(map(metadata.version, sorted(set(owners)))) or "unknown"
