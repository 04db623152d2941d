"""The import paths that a spec names, found without importing anything."""

from collections.abc import Iterator
from typing import Any

from halvetune.keys.import_paths import is_import_path
from halvetune.spec.models import Spec


def import_paths(spec: Spec) -> set[str]:
    forms = spec.model_dump(exclude={"data"})
    return set(_dotted_names([forms, spec.data.loader, spec.data.params]))


def _dotted_names(form: Any) -> Iterator[str]:
    if isinstance(form, dict | list):
        for item in form.values() if isinstance(form, dict) else form:
            yield from _dotted_names(item)
    elif is_import_path(form):
        yield form
