"""Who goes up a rung. A low rung may mislead, so a rung fills in waves, and learns from each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from halvetune.engine.ladder import Entry
from halvetune.methods.race.forecast import Forecast, Values, forecast, merits, standardized

# docs/benchmarks.md has the replay's figures for other values of these five.
# The share of a candidate's gap between training and validation score that is added as its bonus.
# Small subsets favour the most regularised candidates; a large bonus would favour the least.
_OVERFIT_BONUS = 0.1
_FIRST_WAVE = 0.6  # The share of a rung's places that the rung below fills alone.
_LATER_WAVE = 0.25  # The share that each forecast fills.
_EXPLORATION = 0.75  # A forecast picks by its mean plus this many standard deviations.
# A family is sure of this many times the places that its size would earn it. Or the near twins of
# a model that hardly heeds its parameters might take them all.
_FAMILY_SHARE = 1.4
_SMALLEST_WAVE = 2  # One would leave the second core idle.
# The shortfall that is the unit of merits: all take the first rung, but only good ones go on.
_QUANTILE_OF_ALL, _QUANTILE_OF_PROMOTED = 0.25, 0.5
# Ranking the field takes the longer the larger it is, so under a budget it first grows by this.
_GROWTH_BEFORE_RANKING = 1.1


@dataclass(frozen=True)
class Layout:
    points: Values  # In the unit cube, a row for each candidate.
    # Each of these lists the rows of some candidates.
    families: Sequence[Any] = ()  # Those of one sub-space, or with one class of estimator.
    choices: Sequence[Any] = ()  # Those with one value of a parameter that is no number.


LayoutOf = Callable[[Sequence[int]], Layout]


class _Merits(NamedTuple):
    plain: Values
    with_bonus: Values  # A candidate that overfits a row subset has the most to gain from more.

    @property
    def mean(self) -> Values:
        return (self.plain + self.with_bonus) / 2


@dataclass
class _Rung:
    n_places: int  # For the planned number of candidates.
    scores: dict[int, tuple[float, float]] = field(default_factory=dict)  # Plain, and with bonus.
    entered: set[int] = field(default_factory=set)
    n_forecast: int = 0  # Of the entrants, those whom a forecast picked.
    last_forecast: Sequence[int] = ()
    has_news: bool = False


class Promotion:
    def __init__(self, places: Sequence[int], layout_of: LayoutOf) -> None:
        """`places` are those of each rung, up to the first at the full resource."""
        self._rungs = [_Rung(each) for each in places]
        self._layout_of = layout_of
        self._layout = Layout(np.empty((0, 0)))
        self._candidates: list[int] = []  # In the order of the arrays.
        self._rows: dict[int, int] = {}  # Each candidate's place there.
        self._first_scores = np.empty((0, 2))
        self._first_merits = _Merits(*self._first_scores.T)

    def tell(self, entry: Entry, score: float, overfit: float) -> None:
        """The score is NaN if it failed."""
        rung = self._rungs[entry.rung]
        rung.scores[entry.candidate] = score, score + _OVERFIT_BONUS * overfit
        rung.entered.add(entry.candidate)
        for each in self._rungs[entry.rung :] if entry.rung else ():
            each.has_news = True

    def rank_the_field(self, *, is_whole: bool) -> None:
        """Take in those who have been on the first rung since the last time."""
        scores = self._rungs[0].scores
        if len(scores) > len(self._rows) * (1 if is_whole else _GROWTH_BEFORE_RANKING):
            self._candidates = sorted(scores)
            self._rows = {candidate: row for row, candidate in enumerate(self._candidates)}
            self._layout = self._layout_of(self._candidates)
            self._first_scores = np.array([scores[each] for each in self._candidates])
            columns = self._first_scores.T
            self._first_merits = _Merits(*(merits(each, _QUANTILE_OF_ALL) for each in columns))
            for each in self._rungs:
                each.has_news = True

    def wave(self, rung: int, *, needs_more: bool = False) -> list[int]:
        """The next to enter the rung, best first; none if it has all who deserve it so far."""
        state = self._rungs[rung]
        if not (state.has_news or needs_more) or not self._rows:
            return []
        below = self._merits(rung - 1)
        is_open = ~self._is_out(rung)
        is_open[self._rows_of(state.entered)] = False
        n_places, has_failed = self._n_places(rung), not len(self._observed(rung)[0])
        rows = [row for row in self._first_wave(rung, below) if is_open[row]]
        if not rows and (needs_more or (has_failed and state.entered <= state.scores.keys())):
            # That all have failed here says nothing against those who were cut below.
            rows = _best(below.mean, is_open, n_places)
        elif not rows and not has_failed:
            rows = self._later_wave(rung, below, is_open)
        candidates = [self._candidates[row] for row in rows]
        state.entered.update(candidates)
        state.has_news = bool(candidates)
        return candidates

    def first_of_each_family(self, candidates: Sequence[int]) -> list[int]:
        known = [each for each in candidates if each in self._rows]
        rows = [self._rows[each] for each in known]
        found = (np.flatnonzero(np.isin(rows, each)) for each in self._layout.families)
        return [known[places[0]] for places in found if len(places)]

    def _first_wave(self, rung: int, below: _Merits) -> list[int]:
        """The best by the rung below, and then the best of each kind that has too few."""
        is_in, (rows_below, scores_below) = ~self._is_out(rung), self._observed(rung - 1)
        if len(scores_below) > 1 and (scores_below[:, 0] == scores_below[0, 0]).all():
            return list(rows_below)  # If all tie, there is no ground for cutting any.
        rows = _in_turns(below, is_in, self._n_first(rung))
        entered = self._rows_of(self._rungs[rung].entered)
        for members, n_places in self._kinds_to_hear(rung):
            is_member = np.isin(np.arange(len(is_in)), members) & is_in
            present = {row for row in (*rows, *entered) if is_member[row]}
            others = [row for row in _in_turns(below, is_member, n_places) if row not in present]
            rows += others[: max(0, n_places - len(present))]
        return rows

    def _kinds_to_hear(self, rung: int) -> list[tuple[Any, int]]:
        """The members of each, and its places. Few rows may be unfair to a whole kind."""
        per_member = _FAMILY_SHARE * self._n_places(rung) / len(self._rows)
        kinds = [(each, max(1, round(per_member * len(each)))) for each in self._layout.families]
        if rung < len(self._rungs) - 1:
            return kinds + [(each, 1) for each in self._layout.choices]
        if rung == 1 or not len(first := self._observed(0)[1][:, 0]):
            return kinds
        # Full-size fits are dear, so a family that most outdid on far fewer rows gets only one.
        rows, scores = self._observed(rung - 1)
        hopeful = rows[scores[:, 0] >= np.sort(first)[len(first) // 2]]
        return [(each, n if np.isin(hopeful, each).any() else 1) for each, n in kinds]

    def _later_wave(self, rung: int, below: _Merits, is_open: Any) -> list[int]:
        """The forecast fills the other places, and goes on for as long as it finds new leaders."""
        state, n_places = self._rungs[rung], self._n_places(rung)
        n_wanted = max(_SMALLEST_WAVE, math.floor(_LATER_WAVE * n_places))
        if (n_left := n_places - self._n_first(rung) - state.n_forecast) > 0:
            n_wanted = min(n_wanted, n_left)
        elif not self._is_led_by(state.last_forecast, rung):
            return []
        mean, deviation = self._forecast(rung, below)
        rows = _best(mean + _EXPLORATION * deviation, is_open, n_wanted)
        state.n_forecast += len(rows)
        state.last_forecast = [self._candidates[row] for row in rows]
        return rows

    def _is_led_by(self, candidates: Sequence[int], rung: int) -> bool:
        rows, scores = self._observed(rung)
        leaders = rows[scores[:, 0] == scores[:, 0].max()]
        return all(self._candidates[row] in candidates for row in leaders)

    def _merits(self, rung: int) -> _Merits:
        """Of the whole field: forecasts stand in for those who were not on the rung."""
        if not rung:
            return self._first_merits
        below, (rows, scores) = self._merits(rung - 1), self._observed(rung)
        if not len(rows):
            return below
        mean = self._forecast(rung, below).mean
        found = _Merits(mean, mean.copy())
        for values, column in zip(found, scores.T, strict=True):
            values[rows] = standardized(merits(column, _QUANTILE_OF_PROMOTED))
        return found

    def _forecast(self, rung: int, below: _Merits) -> Forecast:
        rows, scores = self._observed(rung)
        observed = standardized(merits(scores[:, 0], _QUANTILE_OF_PROMOTED))
        return forecast(self._layout.points, below.mean, rows, observed, 2 * self._n_places(rung))

    def _scores(self, rung: int) -> tuple[Any, Any]:
        """The rows that were on the rung, and their two scores."""
        if not rung:
            return np.arange(len(self._rows)), self._first_scores
        scores, rows = self._rungs[rung].scores, self._rows_of(self._rungs[rung].scores)
        return rows, np.reshape([scores[self._candidates[row]] for row in rows], (-1, 2))

    def _observed(self, rung: int) -> tuple[Any, Any]:
        rows, scores = self._scores(rung)
        is_scored = ~np.isnan(scores[:, 0])
        return rows[is_scored], scores[is_scored]

    def _is_out(self, rung: int) -> Any:
        """Whether each failed the highest rung below this one that it was on."""
        is_out = np.zeros(len(self._rows), dtype=bool)
        for rows, scores in map(self._scores, range(rung)):
            is_out[rows] = np.isnan(scores[:, 0])
        return is_out

    def _rows_of(self, candidates: Any) -> Any:
        return np.array(sorted(self._rows[c] for c in candidates if c in self._rows), dtype=int)

    def _n_places(self, rung: int) -> int:
        """A time budget may make the field smaller or larger than was planned."""
        power = math.log(self._rungs[rung].n_places, self._rungs[0].n_places)
        return max(1, round(len(self._rows) ** power))

    def _n_first(self, rung: int) -> int:
        return max(_SMALLEST_WAVE, round(_FIRST_WAVE * self._n_places(rung)))


def _in_turns(both: _Merits, is_eligible: Any, n: int) -> list[int]:
    """By score and by score with bonus."""
    lists = (_best(each, is_eligible, n) for each in both)
    return list(dict.fromkeys(row for pair in zip(*lists, strict=True) for row in pair))[:n]


def _best(values: Values, is_eligible: Any, n: int) -> list[int]:
    rows = np.flatnonzero(is_eligible)
    return list(rows[np.argsort(-values[rows], kind="stable")[:n]].tolist())
