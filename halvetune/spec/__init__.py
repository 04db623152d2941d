"""YAML to a validated, frozen value; errors with lines."""

from halvetune.spec.import_paths import import_paths
from halvetune.spec.loading import LoadedSpec, load_spec
from halvetune.spec.models import DataSpec, ReadOptions, Spec
from halvetune.spec.reading import parse_value

__all__ = [
    "DataSpec",
    "LoadedSpec",
    "ReadOptions",
    "Spec",
    "import_paths",
    "load_spec",
    "parse_value",
]
