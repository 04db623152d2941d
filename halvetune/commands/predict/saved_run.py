"""A run's model, and what it remembers of its data."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import joblib
from sklearn.exceptions import InconsistentVersionWarning

from halvetune.errors import HalvetuneError
from halvetune.results.folder import MODEL, RunFolder
from halvetune.results.stored import header_of
from halvetune.spec.building.importing import importable, local_sources
from halvetune.tables import Precedent


@dataclass(frozen=True)
class SavedRun:
    path: Path
    header: dict[str, Any]

    @property
    def data(self) -> dict[str, Any]:
        """The plan's description of the training data."""
        return dict(self.header["plan"]["data"])

    @property
    def spec_folder(self) -> Path:
        return Path(self.header["plan"]["spec_folder"])

    @property
    def fingerprint(self) -> dict[str, dict[str, str]]:
        return dict(self.header["fingerprint"])

    def precedent(self, model: Any) -> Precedent:
        if "precedent" in self.header:
            return Precedent.from_json(self.header["precedent"])
        from halvetune.commands.predict.release_0_1 import precedent_of_release_0_1

        return precedent_of_release_0_1(self.path, self.header["plan"], model)

    @classmethod
    def at(cls, path: Path) -> Self:
        folder = RunFolder(path)
        header = header_of(folder)
        if not folder.has(MODEL):
            fix = "let the run finish with a winner, and without `refit: false`"
            raise HalvetuneError(f"the run in {path} has no model; {fix}")
        return cls(path, header)

    @contextmanager
    def model(self) -> Iterator[Any]:
        """The user's modules can be imported for as long as it is in use."""
        with importable(Path.cwd()), importable(self.spec_folder):
            yield self._load()

    def changed_modules(self) -> list[Path]:
        """Of those that the model has imported, the ones that differ from the run's."""
        digests = self.fingerprint["modules"]
        sources = local_sources(Path.cwd()) | local_sources(self.spec_folder)
        return [
            path
            for name, path in sources.items()
            if name in digests and digests[name] != hashlib.sha256(path.read_bytes()).hexdigest()
        ]

    def _load(self) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", InconsistentVersionWarning)
                return joblib.load(self.path / MODEL)
        except InconsistentVersionWarning as error:
            wanted = error.original_sklearn_version
            raise HalvetuneError(
                f"the model is from scikit-learn {wanted}, and this is "
                f"{error.current_sklearn_version}; run `pip install scikit-learn=={wanted}`, "
                "or tune again"
            ) from error
        except ModuleNotFoundError as error:
            raise HalvetuneError(self._missing(error.name or "")) from error
        except Exception as error:  # A pickle can raise anything.
            fix = self._versions_to_restore() or "restore it and its modules, or tune again"
            cause = f"{type(error).__name__}: {error}"
            raise HalvetuneError(f"cannot load {self.path / MODEL} ({cause}); {fix}") from error

    def _missing(self, module: str) -> str:
        if module in self.fingerprint["modules"]:
            fix = f"put {module}.py back in {self.spec_folder}, or in the current folder"
        else:
            fix = self._versions_to_restore() or "install it"
        return f"the model needs the module {module!r}; {fix}"

    def _versions_to_restore(self) -> str:
        versions = self.fingerprint["versions"].items()
        pins = [f"{n}=={v}" for n, v in versions if n != "python" and _installed(n) != v]
        return f"it was saved with other libraries: {', '.join(pins)}" if pins else ""


def _installed(package: str) -> str | None:
    for name in (package, *metadata.packages_distributions().get(package, ())):
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(name)
    return None
