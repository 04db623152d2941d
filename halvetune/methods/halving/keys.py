"""The keys that `halving` takes."""

from typing import Annotated, Literal

from pydantic import Field

from halvetune.keys.kinds import Flag, Section, expecting
from halvetune.methods.accepted_keys import RUNG_KEYS, AcceptedKeys


class HalvingKeys(Section):
    aggressive_elimination: Flag = Field(
        default=False,
        description="For halving: repeat the first rung until few enough candidates remain.",
    )
    rounding: Annotated[Literal["up", "down"], expecting("up or down")] = Field(
        default="up", description="For halving: how the number of survivors is rounded."
    )


ACCEPTED = AcceptedKeys(
    (*RUNG_KEYS, *HalvingKeys.model_fields),
    (("min_resources", "exhaust"), ("min_resources", "smallest"), ("n_candidates", "exhaust")),
)
# Where no method is named, any of these asks for this one.
CHOSEN_BY = ("min_resources", "max_resources", *HalvingKeys.model_fields)
