"""The fingerprint of a spec."""

import sys

import joblib

from halvetune.data.dataset import Dataset
from halvetune.digests import MAIN, digest
from halvetune.planning.fingerprint import Fingerprint, code_parts
from halvetune.planning.plan import Plan
from halvetune.spec import LoadedSpec, import_paths
from halvetune.spec.building.importing import local_sources


def fingerprint(loaded: LoadedSpec, plan: Plan) -> Fingerprint:
    keys = loaded.spec.model_dump(exclude={"time_budget"})
    keys |= {f"data.{key}": value for key, value in keys.pop("data").items()}
    # Here a key set to null, such as `header`, differs from one that is absent.
    keys["data.read"] = loaded.spec.data.read.model_dump(exclude_unset=True)
    if plan.protected is not None:
        keys["--from"] = plan.candidates.forms(plan.protected)
    return {
        # `repr` keeps the order of steps, and tells 1 from 1.0 and from "1".
        "spec": {key: repr(value) for key, value in keys.items()},
        "data": {key: _digest(source) for key, source in plan.origin.contents.items()},
        **_code(loaded),
    }


def _digest(source: str | Dataset) -> str:
    return source if isinstance(source, str) else str(joblib.hash((source.X, source.y)))


def _code(loaded: LoadedSpec) -> Fingerprint:
    """A script's file also changes with edits that do not matter, and a notebook has no file."""
    names = set(import_paths(loaded.spec))
    in_main = sorted(p for p in names - {loaded.spec.data.loader} if p.startswith(f"{MAIN}."))
    defined = {p: digest(getattr(sys.modules[MAIN], p.split(".")[1], None), names) for p in in_main}
    files = {name: path for name, path in local_sources(loaded.folder).items() if name != MAIN}
    parts = code_parts(names, files)
    return parts | {"modules": parts["modules"] | defined}
