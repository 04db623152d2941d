"""`race` under a time budget: no worker waits for a rung, and there is always a leader."""

import heapq
import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Iterator, Sequence
from random import Random

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.policy import Field, Policy, Task
from halvetune.engine.race import Race

# Once the planned field has been tried, the guide's picks get this share of the fitting time.
_GUIDED_SHARE = 0.8


class AnytimeRace(Race):
    """If the candidates run out first, the plain race concludes on the fits that these left."""

    def __init__(self, ladder: Ladder, field: Field) -> None:
        super().__init__(ladder, field)
        candidates = [c for c in field.candidates if c != field.protected]
        if not ladder.schedule.open_ended:
            Random(0).shuffle(candidates)  # The start of a grid is one corner of it.
        self._unstarted = deque(candidates)
        self._started: set[int] = set()
        self._scores: list[list[float]] = [[] for _ in self.rungs]  # Ascending.
        self._seen: list[dict[int, float]] = [{} for _ in self.rungs]
        self._unpromoted: list[list[tuple[float, int]]] = [[] for _ in self.rungs]  # Heaps.
        self._full = ladder.top - self.grows_folds  # The first rung at the full resource.
        self._incumbent: int | None = None  # The best on all folds.
        self._challengers: list[int] = []
        self._guide_credit = 0.0
        self._recalled: dict[Entry, None] = {}
        self._is_open = False
        self.new_tasks.append(self._open())

    def _open(self) -> Task:
        yield from self.probe()
        self._is_open = True
        for candidate in self.probed:
            self._start(candidate, 0)
        if self.field.protected is not None:
            self._start(self.field.protected, self.ladder.top)

    def is_spent(self) -> bool:
        return not self._unstarted

    def recall(self, job: Job) -> None:
        """Its decisions read the clock, so it takes up where things stood, not how they came."""
        rung = next((n for n, r in enumerate(self.rungs) if r.n_resources == job.resource), None)
        if rung is not None and job.candidate >= 0:
            self._recalled[Entry(job.candidate, rung)] = None

    def start_more(self) -> bool:
        starters = (self._start_promotion, self._start_guided, self._start_unstarted)
        return self._is_open and any(start() for start in starters)

    def closing_entries(self) -> Iterator[Entry]:
        if self._incumbent is None:
            yield from super().closing_entries()
            return
        ahead = sorted((each for each in self._challengers if self._gap(each) < 0), key=self._gap)
        yield from (Entry(each, self.ladder.top) for each in (*ahead, self._incumbent))

    def after_recall(self) -> None:
        if not self._is_open:
            return
        top = self.ladder.top
        for candidate, rung in self._recalled:
            self._start(candidate, rung)
            if rung == self._full and self.ladder.is_whole(Entry(candidate, top)):
                self.ladder.enter([candidate], top, self.ladder.all_folds)
                self._crown(candidate)
        self._recalled.clear()

    def _start_promotion(self) -> bool:
        for rung in reversed(range(self.ladder.top)):
            scores, waiting = self._scores[rung], self._unpromoted[rung]
            kept = self.rungs[rung + 1].n_candidates / self.rungs[rung].n_candidates
            if waiting and len(scores) - bisect_right(scores, -waiting[0][0]) + 1 <= kept * len(
                scores
            ):
                candidate = heapq.heappop(waiting)[1]
                if rung < self._full or self._can_win(candidate, self.folds(rung)):
                    self._start(candidate, rung + 1)
                return True
        return False

    def _start_guided(self) -> bool:
        guide, has_swept = self.field.guide, len(self._scores[0]) >= self.rungs[0].n_candidates
        if guide is None or not has_swept or self._guide_credit < 0:
            return False
        candidate = guide(self._seen[: self._full + 1], self._started)
        if candidate is not None:
            self._start(candidate, self._full)
        return candidate is not None

    def _start_unstarted(self) -> bool:
        while self._unstarted and self._unstarted[0] in self._started:
            self._unstarted.popleft()
        if not self._unstarted:
            return False
        self._start(self._unstarted.popleft(), 0)
        return True

    def _start(self, candidate: int, rung: int) -> None:
        self._started.add(candidate)
        is_challenge = rung == self.ladder.top and self.grows_folds
        self.new_tasks.append(
            self._challenge(candidate) if is_challenge else self._trial(candidate, rung)
        )

    def _trial(self, candidate: int, rung: int) -> Task:
        if candidate in self.ladder.entries[rung]:
            return
        yield self.ladder.enter([candidate], rung, self.folds(rung))
        self._account(candidate, rung)
        if not math.isnan(score := self.ladder.score(candidate, rung)):
            self._seen[rung][candidate] = score
            insort(self._scores[rung], score)
            heapq.heappush(self._unpromoted[rung], (-score, candidate))
            self._crown(candidate)
        if rung < self.ladder.top and (fold := self.retrial(candidate, rung)) is not None:
            yield from self._retry(candidate, rung + 1, fold)

    def _retry(self, candidate: int, first_rung: int, fold: int) -> Task:
        for rung in range(first_rung, self._full + 1):
            yield self.ladder.jobs(candidate, rung, [fold])
            if self.is_cured(candidate, rung, fold):
                self._start(candidate, rung)
                return

    def _challenge(self, candidate: int) -> Task:
        """Fold after fold, for as long as it might beat the incumbent."""
        order, top = self.trust.order, self.ladder.top
        if candidate in self.ladder.entries[top]:
            return
        self._challengers.append(candidate)
        for n_seen in range(self.trust.n_folds + 1, len(order)):
            if self._incumbent is None or not self.trust.folds_agree:
                break
            yield self.ladder.enter([candidate], top, order[:n_seen])
            if not self._can_win(candidate, order[:n_seen]):
                self._challengers.remove(candidate)
                return
        yield self.ladder.enter([candidate], top, order)
        self._challengers.remove(candidate)
        self._crown(candidate)

    def _can_win(self, candidate: int, folds: Sequence[int]) -> bool:
        if any(map(math.isnan, self.ladder.fold_scores(candidate, self.ladder.top, folds))):
            return False
        pair = [candidate] if self._incumbent is None else [self._incumbent, candidate]
        return candidate in self.contenders(pair, folds)

    def _gap(self, challenger: int) -> float:
        """How far it is behind the incumbent on the folds that it has; NaN if one failed."""
        top = self.ladder.top
        folds = [result.job.fold for result in self.ladder.finished(challenger, top)]
        if self._incumbent is None or len(folds) <= self.trust.n_folds:
            return math.nan
        leading, own = self.scores([self._incumbent, challenger], top, folds).mean(axis=1)
        return float(leading - own)

    def _crown(self, candidate: int) -> None:
        rivals = [candidate] if self._incumbent is None else [self._incumbent, candidate]
        if candidate in self.ladder.entries[-1] and self.ladder.is_whole(
            Entry(candidate, self.ladder.top)
        ):
            self._incumbent = self.ladder.ranked(self.ladder.top, rivals)[0]

    def _account(self, candidate: int, rung: int) -> None:
        if len(self._scores[0]) >= self.rungs[0].n_candidates:
            is_guided = rung > 0 and candidate not in self.ladder.entries[0]
            seconds = sum(result.seconds for result in self.ladder.finished(candidate, rung))
            self._guide_credit += seconds * (_GUIDED_SHARE - is_guided)


def race_policy(ladder: Ladder, field: Field) -> Policy:
    return (AnytimeRace if ladder.schedule.anytime else Race)(ladder, field)
