"""A file or a mapping, with overrides, to a spec that knows where it came from."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvetune.errors import HalvetuneError, MistakeCollector, mistake
from halvetune.keys.scalars import write_yaml
from halvetune.spec.locations import Locations
from halvetune.spec.models import Spec
from halvetune.spec.overrides import apply_override
from halvetune.spec.plain_values import make_plain
from halvetune.spec.reading import Document, read_text
from halvetune.spec.validation import validate

_UNNAMED = "spec"


@dataclass(frozen=True)
class LoadedSpec:
    spec: Spec
    name: str
    folder: Path
    _locations: Locations = field(repr=False, compare=False)

    def to_yaml(self) -> str:
        """The keys that were given, after overrides, and the method. It loads to an equal spec."""
        return write_yaml(self.spec.model_dump(exclude_unset=True))

    def locating(self) -> AbstractContextManager[None]:
        """Turn `Mistakes` into an error with one `file:line: key: message` line for each."""
        return self._locations.locating()


def load_spec(source: str | Path | Mapping[str, Any], overrides: Sequence[str] = ()) -> LoadedSpec:
    found = MistakeCollector()
    if isinstance(source, Mapping):
        name, folder, locations = _UNNAMED, Path.cwd(), Locations(_UNNAMED)
        with locations.locating():
            raw = make_plain(source, _UNNAMED)
    elif isinstance(source, str | Path):
        path = Path(source).expanduser()
        document = Document(read_text(path), str(path), found)
        name, folder, locations = path.stem, path.parent.resolve(), document.locations
        raw = document.read()
    else:
        raise HalvetuneError(f"a spec is a path or a mapping, not a {type(source).__name__}")
    with locations.locating():
        return LoadedSpec(_checked(raw, overrides, locations, found), name, folder, locations)


def _checked(
    raw: Any, overrides: Sequence[str], locations: Locations, found: MistakeCollector
) -> Spec:
    if not isinstance(raw, dict):
        raise mistake((), "a spec is a mapping with keys such as data, estimator and param_grid")
    for override in overrides:
        apply_override(raw, override, locations, found)
    if overrides:
        raw = make_plain(raw, "--set")  # The overrides may have taken it past the size limits.
    with found.check():
        spec = validate(raw)
    found.raise_if_any()
    return spec
