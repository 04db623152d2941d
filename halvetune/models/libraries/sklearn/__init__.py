"""scikit-learn."""

from halvetune.models.adapter import Adapter
from halvetune.models.libraries.sklearn import distances, general, trees, wrappers

IS_SAFE_TO_FORK = True
DISTRIBUTION = "scikit-learn"

_BY_NAME: dict[str, type[Adapter]] = {
    name: adapter
    for module in (distances, general, trees, wrappers)
    for adapter, names in module.ADAPTERS.items()
    for name in names.split()
}
_PROTOCOL = ("sklearn.base", "sklearn.utils")  # Every library's models inherit from these.


def adapter_for(owner: type) -> type[Adapter] | None:
    if owner.__module__.startswith(_PROTOCOL):
        return None
    stem = owner.__name__.removesuffix("Classifier").removesuffix("Regressor")
    return _BY_NAME.get(stem, general.Estimator)
