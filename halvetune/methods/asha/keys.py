"""The keys that `asha` takes."""

from typing import Annotated

from pydantic import Field

from halvetune.keys.kinds import Natural, Section, expecting
from halvetune.methods.accepted_keys import RUNG_KEYS, AcceptedKeys


class AshaKeys(Section):
    min_early_stopping_rate: Annotated[Natural, expecting("a whole number from 0")] = Field(
        default=0, description="For asha: how many of the lowest rungs to skip."
    )
    bootstrap_count: Annotated[Natural, expecting("a whole number from 0")] = Field(
        default=0, description="For asha: how many results a rung needs before it promotes any."
    )


ACCEPTED = AcceptedKeys(
    (*RUNG_KEYS, *AshaKeys.model_fields),
    (("min_resources", "smallest"), ("min_resources", "auto")),
)
