"""The only cases that `plan` may refuse. It must refuse them, too."""

from collections.abc import Callable
from typing import NamedTuple


class Refusal(NamedTuple):
    cause: str
    applies: Callable
    # What the message has to name.
    word: str


REFUSALS = [
    Refusal(
        "early stopping without a booster",
        lambda case: case.has("early_stopping") and not case.is_booster,
        "early_stopping",
    ),
    Refusal(
        "a stack needs every row predicted, which forward folds cannot do",
        lambda case: case.has("time") and "stack" in case.wrapper,
        "time",
    ),
    Refusal(
        "skorch takes no weights",
        lambda case: case.has("weights") and case.model == "skorch",
        "weights",
    ),
]


def refusals_of(case):
    return [each for each in REFUSALS if each.applies(case)]
