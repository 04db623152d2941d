"""Notices a search in which every fit will fail, so that it can stop at once."""

from random import Random

from halvetune.engine.jobs import Job, Result, cause
from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field

# Fewer would stop a hopeless search sooner, and send out scouts in more sound ones.
_FAILURES_TO_SUSPECT = 10
_N_SCOUTS = 60  # If a tenth of the field can be fitted, all of them miss it once in 500 searches.


class FailFast:
    """Early failures may be one corner of a grid, or too few rows, so scouts confirm them."""

    def __init__(self, ladder: Ladder, field: Field) -> None:
        self._ladder = ladder
        self._field = field
        self._causes: set[str | None] = set()
        self._n_results = 0
        self._scouts: list[Job] = []

    def record(self, result: Result) -> None:
        if len(self._causes) > 1 or result.job.is_baseline:
            return
        self._causes.add(result.error and cause(result.error))
        self._n_results += 1
        if self._n_results == _FAILURES_TO_SUSPECT and None not in self._causes:
            candidates = self._field.candidates
            sample = Random(0).sample(candidates, min(_N_SCOUTS, len(candidates)))
            last_fold = self._ladder.all_folds[-1:]
            top = self._ladder.top
            self._scouts = [job for c in sample for job in self._ladder.jobs(c, top, last_fold)]

    @property
    def scouts(self) -> list[Job]:
        """Candidates from all over the field at the full resource, while all fail alike."""
        return self._scouts if len(self._causes) == 1 else []

    @property
    def confirmed(self) -> bool:
        return bool(self.scouts) and all(job in self._ladder.results for job in self.scouts)
