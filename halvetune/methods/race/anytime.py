"""`race` under a time budget: no worker waits for a rung, and there is always a leader."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.policy import Field, Policy, Task
from halvetune.methods.race.policy import Race
from halvetune.methods.race.waiting_list import WaitingList

# After the planned candidates, the guide's picks get this share of the fitting time. The
# rest goes on exploring, in case the guide has settled on the wrong region.
_GUIDED_SHARE = 0.8
# A rung promotes by score and by score with bonus, from a list each. Their best largely overlap, so
# if each fills this share of the next rung's places, together they fill about all of them.
_SHARE_OF_EACH_LIST = 0.85


class AnytimeRace(Race):
    """If the candidates run out before the time, it ends as `Race` does, reusing its fits."""

    def __init__(self, ladder: Ladder, field: Field) -> None:
        super().__init__(ladder, field)
        candidates = [c for c in field.candidates if c != field.protected]
        if not ladder.schedule.open_ended:
            Random(0).shuffle(candidates)  # The start of a grid is one corner of it.
        self._unstarted = deque(candidates)
        self._started: set[int] = set()
        self._seen: list[dict[int, float]] = [{} for _ in self.rungs]
        counts = [rung.n_candidates for rung in self.rungs]
        shares = [_SHARE_OF_EACH_LIST * above / below for below, above in pairwise(counts)]
        self._by_score = [WaitingList(share) for share in shares]
        self._by_score_with_bonus = [WaitingList(share) for share in shares]
        # The first rung at the full resource.
        self._full = ladder.top - 1 if self.grows_folds else ladder.top
        self._finalists_in_progress: list[int] = []
        self._guided: set[int] = set()
        self._guide_credit = 0.0  # Seconds of fitting that the guide's picks may still take.
        # The guide is not asked until the first rung has this many scores.
        self._guide_after = self.rungs[0].n_candidates
        self._recalled: dict[Entry, None] = {}
        self._has_probed = False
        self.new_tasks.append(self._probe_and_start())

    def _probe_and_start(self) -> Task:
        yield from self.probe()
        self._has_probed = True
        for entry in (*(Entry(each, 0) for each in self.probed), *self._recalled):
            self._start(*entry)
        if self.field.protected is not None:
            self._start(self.field.protected, self.ladder.top)

    def conclude(self) -> Task:
        yield from super().conclude()
        self.ladder.enter_incumbent()

    @property
    def _has_tried_the_planned(self) -> bool:
        return len(self.ladder.entries[0]) >= self.rungs[0].n_candidates

    def is_spent(self) -> bool:
        return not self._unstarted

    def recall(self, job: Job) -> None:
        """Resuming restores who is on each rung, and does not replay the decisions.

        They depended on timing, which a replay cannot reproduce.
        """
        rung = next((n for n, r in enumerate(self.rungs) if r.n_resources == job.resource), None)
        if rung is not None and not job.is_baseline:
            self._recalled[Entry(job.candidate, rung)] = None

    def start_more(self) -> bool:
        starters = (self._start_promotion, self._start_guided, self._start_unstarted)
        return self._has_probed and any(start() for start in starters)

    def after_recall(self) -> None:
        self.ladder.enter_incumbent()
        for entry in self._recalled if self._has_probed else ():
            self._start(*entry)

    def closing_entries(self) -> Iterator[Entry]:
        ahead = sorted(
            (each for each in self._finalists_in_progress if self._gap(each) < 0), key=self._gap
        )
        yield from (Entry(each, self.ladder.top) for each in ahead)
        yield from super().closing_entries()

    def spread(self) -> float:
        scores = self._by_score[0].scores
        return scores[-1] - scores[len(scores) // 2] if scores else 0.0

    def _start_promotion(self) -> bool:
        # Early leaders are soon overtaken, so folds wait until the planned candidates were tried.
        for rung in reversed(range(self.ladder.top if self._has_tried_the_planned else self._full)):
            for waiting in (self._by_score[rung], self._by_score_with_bonus[rung]):
                if (candidate := waiting.pop()) is not None:
                    if rung < self._full or self._can_win(candidate, self.folds(rung)):
                        self._start(candidate, rung + 1)
                    return True
        return False

    def _start_guided(self) -> bool:
        guide, n_scored = self.field.guide, len(self._seen[0])
        if guide is None or n_scored < self._guide_after or self._guide_credit < 0:
            return False
        candidate = guide(self._seen[: self._full + 1], self._started)
        if candidate is None:
            self._guide_after = 2 * n_scored
            return False
        self._guided.add(candidate)
        self._start(candidate, self._full)
        return True

    def _start_unstarted(self) -> bool:
        while self._unstarted and self._unstarted[0] in self._started:
            self._unstarted.popleft()
        if not self._unstarted:
            return False
        self._start(self._unstarted.popleft(), 0)
        return True

    def _start(self, candidate: int, rung: int) -> None:
        self._started.add(candidate)
        is_finalist = rung == self.ladder.top and self.grows_folds
        self.new_tasks.append(
            self._score_finalist(candidate) if is_finalist else self._trial(candidate, rung)
        )

    def _trial(self, candidate: int, rung: int) -> Task:
        if candidate in self.ladder.entries[rung]:
            return
        yield self.ladder.enter([candidate], rung, self.folds(rung))
        self._update_guide_credit(candidate, rung)
        if not math.isnan(score := self.ladder.score(candidate, rung)):
            self._seen[rung][candidate] = score
            if rung < self.ladder.top:
                self._by_score[rung].add(candidate, score)
                self._by_score_with_bonus[rung].add(
                    candidate, self.score_with_bonus(candidate, rung)
                )
        if rung < self.ladder.top and (fold := self.retrial(candidate, rung)) is not None:
            yield from self._retry(candidate, rung + 1, fold)

    def _retry(self, candidate: int, first_rung: int, fold: int) -> Task:
        for rung in range(first_rung, self._full + 1):
            yield self.ladder.jobs(candidate, rung, [fold])
            if self.is_cured(candidate, rung, fold):
                self._start(candidate, rung)
                return

    def _score_finalist(self, candidate: int) -> Task:
        """Score a finalist fold by fold, and prune it once it is unlikely to beat the incumbent."""
        top = self.ladder.top
        if candidate in self.ladder.entries[top]:
            return
        self._finalists_in_progress.append(candidate)
        for folds in self.checkpoints() if self.ladder.incumbent is not None else ():
            yield self.ladder.enter([candidate], top, folds)
            if not self._can_win(candidate, folds):
                break
        else:
            yield self.ladder.enter([candidate], top, self.agreement.order)
        self._finalists_in_progress.remove(candidate)

    def _can_win(self, candidate: int, folds: Sequence[int]) -> bool:
        if any(map(math.isnan, self.ladder.fold_scores(candidate, self.ladder.top, folds))):
            return False
        incumbent = self.ladder.incumbent
        return incumbent is None or candidate in self.contenders([incumbent, candidate], folds)

    def _gap(self, finalist: int) -> float:
        """How far it is behind the incumbent on the folds that it has; NaN if one failed."""
        top = self.ladder.top
        folds = [result.job.fold for result in self.ladder.finished(finalist, top)]
        if self.ladder.incumbent is None or len(folds) <= self.agreement.n_folds:
            return math.nan
        leading, own = self.scores([self.ladder.incumbent, finalist], top, folds).mean(axis=1)
        return float(leading - own)

    def _update_guide_credit(self, candidate: int, rung: int) -> None:
        """Every fit earns the guide its share of the seconds, and its own picks cost it theirs."""
        if self._has_tried_the_planned:
            rate = _GUIDED_SHARE - 1 if candidate in self._guided else _GUIDED_SHARE
            seconds = sum(result.seconds for result in self.ladder.finished(candidate, rung))
            self._guide_credit += seconds * rate


def race_policy(ladder: Ladder, field: Field) -> Policy:
    return (AnytimeRace if ladder.schedule.anytime else Race)(ladder, field)
