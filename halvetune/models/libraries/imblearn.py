"""imbalanced-learn."""

from typing import ClassVar

from halvetune.models.adapter import Adapter
from halvetune.models.libraries.sklearn.wrappers import Pipeline

IS_SAFE_TO_FORK = True
DISTRIBUTION = "imbalanced-learn"


def adapter_for(owner: type) -> type[Adapter] | None:
    if owner.__name__ == "Pipeline":
        return Pipeline
    if owner.__name__ in ("SMOTENC", "SMOTEN"):
        return SamplerOfCategories
    if owner.__name__ in ("RandomOverSampler", "RandomUnderSampler"):
        return SamplerOfRows
    return Sampler if hasattr(owner, "fit_resample") else None


class Sampler(Adapter):
    label_settings = ("sampling_strategy", "class_weight")

    @property
    def needs_numbers(self) -> bool:
        return self.is_exact and not self.hands_on_words and self.name != "FunctionSampler"


class SamplerOfRows(Sampler):
    hands_on_words: ClassVar = True


class SamplerOfCategories(SamplerOfRows):
    prepares_columns = True
    column_settings = ("categorical_features",)
