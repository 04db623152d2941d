"""What the engine asks for, and what it gets back."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

REFIT = -1  # In place of a fold: train on all rows, and score on the test rows.
UNTUNED = -1  # In place of a candidate: the estimator as the spec gives it.
DUMMY = -2  # In place of a candidate: a model that ignores the features.

BASELINES = {UNTUNED: "untuned", DUMMY: "dummy"}


class Job(NamedTuple):
    candidate: int
    resource: int
    fold: int

    @property
    def is_baseline(self) -> bool:
        return self.candidate in BASELINES

    @property
    def is_refit(self) -> bool:
        return self.fold == REFIT


@dataclass(frozen=True, slots=True)
class Result:
    job: Job
    scores: tuple[float, ...] = ()  # One per scorer; the first decides.
    train_scores: tuple[float, ...] = ()
    fit_seconds: float = 0.0
    score_seconds: float = 0.0
    error: str | None = None
    stunted: bool = False  # It predicted a constant, or raised on a subset: more may cure it.
    overfit: float = 0.0  # On a low rung of `race`: how much better it scores its training rows.
    rounds: int | None = None  # Where early stopping ended the fit.
    warnings: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # Of the scores, if one scorer gave several.

    @property
    def score(self) -> float:
        return math.nan if self.error else self.scores[0]

    @property
    def seconds(self) -> float:
        return self.fit_seconds + self.score_seconds


def mean_rounds(results: Iterable[Result]) -> int | None:
    rounds = [result.rounds for result in results if result.rounds]
    return round(sum(rounds) / len(rounds)) if rounds else None


def cause(message: str) -> str:
    """An error or warning without its numbers, so that like ones are counted together."""
    return re.sub(r"\d[\d.e+-]*", "#", message)
