"""imbalanced-learn."""

from halvetune.models.adapter import Adapter
from halvetune.models.libraries.sklearn.wrappers import Pipeline

IS_SAFE_TO_FORK = True
DISTRIBUTION = "imbalanced-learn"


def adapter_for(owner: type) -> type[Adapter] | None:
    if owner.__name__ == "Pipeline":
        return Pipeline
    if owner.__name__ in ("SMOTENC", "SMOTEN"):
        return SamplerOfCategories
    return Sampler if hasattr(owner, "fit_resample") else None


class Sampler(Adapter):
    label_settings = ("sampling_strategy", "class_weight")


class SamplerOfCategories(Sampler):
    prepares_columns = True
    column_settings = ("categorical_features",)
