"""The plain keys of a search. Descriptions become hover help through the JSON Schema."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from halvetune.keys.kinds import (
    WHOLE,
    Count,
    ErrorScore,
    Flag,
    Fraction,
    Seconds,
    Section,
    Text,
    expecting,
)
from halvetune.keys.limits import MAX_CANDIDATES
from halvetune.methods.asha.keys import AshaKeys
from halvetune.methods.catalog import METHODS, SAMPLERS, chosen_method, methods_taking
from halvetune.methods.halving.keys import HalvingKeys

if TYPE_CHECKING:
    _Method = str
    _Sampler = str
else:
    _Method, _Sampler = Literal[*METHODS], Literal[*SAMPLERS]


class EarlyStopping(Section):
    """Early stopping for boosters, wherever they stand in the estimator."""

    fraction: Annotated[Fraction, expecting("a fraction between 0 and 1")] = Field(
        default=0.1, description="The share of each training fold that decides when to stop."
    )
    rounds: Annotated[Count, expecting("a whole number from 1")] = Field(
        default=20, description="Stop after this many rounds without gain."
    )


class _SharedKeys(Section):
    """Those that several methods take."""

    sampler: Annotated[_Sampler | None, expecting(" or ".join(SAMPLERS))] = Field(
        default=None, description="How candidates are drawn from param_distributions."
    )
    method: Annotated[_Method, expecting(f"one of {', '.join(METHODS)}")] = Field(
        default="race", description="How to search. Default: race, or halving if its keys are set."
    )
    resource: Annotated[Text, expecting("n_samples, epochs or a parameter's name")] = Field(
        default="n_samples",
        description="What grows by rung: n_samples, epochs or an integer parameter.",
    )
    factor: Annotated[
        Annotated[float, Field(gt=1, allow_inf_nan=False)] | None, expecting("a number above 1")
    ] = Field(
        default=None, description="By how much each rung cuts candidates and grows the resource."
    )
    min_resources: Annotated[
        Count | Literal["exhaust", "smallest", "auto"] | None,
        expecting("a whole number from 1, exhaust, smallest or auto"),
    ] = Field(default=None, description="The first rung's resource.")
    max_resources: Annotated[
        Count | Literal["auto"], expecting("a whole number from 1, or auto")
    ] = Field(
        default="auto", description="The most resource that a candidate gets; auto is all rows."
    )
    n_candidates: Annotated[
        Annotated[int, Field(ge=1, le=MAX_CANDIDATES), WHOLE] | Literal["exhaust"] | None,
        expecting(f"a whole number from 1 to {MAX_CANDIDATES:,}, or exhaust"),
    ] = Field(default=None, description="How many candidates to draw from param_distributions.")


# Pydantic lists the keys of the last base first.
class Settings(AshaKeys, HalvingKeys, _SharedKeys):
    """All that is said of a search without a live object."""

    preprocess: Annotated[Literal["auto", "none"], expecting("auto or none")] = Field(
        default="auto", description="Whether to prepare categories and gaps for the estimator."
    )
    random_state: Annotated[
        int, Field(ge=0, lt=2**32), expecting(f"a whole number from 0 to {2**32 - 1}")
    ] = Field(default=0, description="Seeds the search and all that the spec leaves unseeded.")
    refit: Flag = Field(
        default=True, description="Whether to fit the winner on all rows and save it."
    )
    return_train_score: Flag = Field(
        default=False, description="Whether to score the training rows too."
    )
    error_score: ErrorScore = Field(
        default_factory=lambda: math.nan,
        description="The score of a failed fit, or raise to stop at one. Default: nan.",
    )
    early_stopping: EarlyStopping | None = Field(
        default=None, description="Stop boosters early, on rows cut from each training fold."
    )
    baseline: Flag = Field(
        default=False, description="Also score the untuned estimator and a dummy."
    )
    time_budget: Seconds = Field(
        default=None, description="Time for the whole command, such as 10m."
    )
    fit_timeout: Seconds = Field(
        default=None, description="Time after which one fit fails, such as 90s."
    )

    @model_validator(mode="before")
    @classmethod
    def _resolve_method(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        # Null unsets a method's key, which lets --set move a spec to another method.
        kept = {k: v for k, v in raw.items() if v is not None or not methods_taking(k)}
        return kept | {"method": chosen_method(raw)}
