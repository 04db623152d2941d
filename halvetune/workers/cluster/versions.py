"""What is installed, asked in the same way on both sides and without importing it."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from halvetune.errors import HalvetuneError


def installed(libraries: Iterable[str]) -> dict[str, str]:
    return {name: _version(name) for name in libraries}


def require_same(wanted: dict[str, str]) -> None:
    differences = [
        f"{name} is {found} there and {wanted[name]} here"
        for name, found in installed(wanted).items()
        if found != wanted[name]
    ]
    if differences:
        raise HalvetuneError(f"{', '.join(differences)}; install the same versions on both")


def _version(name: str) -> str:
    if name == "python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    owners = sorted(set(metadata.packages_distributions().get(name, ())))
    return " ".join(map(metadata.version, owners)) or "missing"
