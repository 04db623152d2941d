"""Advice to widen a range, given only where the results point beyond its end."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from halvetune.engine.ladder import Entry, Ladder
from halvetune.space.distributions import is_number
from halvetune.space.space import Edge

Forms = dict[str, Any]

_SIGNIFICANCE = 0.05  # The customary level. A lower one would give less advice, and surer.


def advice_on_edges(
    edges: Sequence[Edge], ladder: Ladder, winner: Entry, forms_of: Callable[[int], Forms]
) -> list[str]:
    """`edges` are the winner's."""
    if not edges:
        return []
    leads = _leads(ladder, winner)
    forms = {candidate: forms_of(candidate) for candidate in (winner.candidate, *leads)}
    return [edge.advice for edge in edges if _mattered(edge, ladder, winner, leads, forms)]


def _mattered(
    edge: Edge, ladder: Ladder, winner: Entry, leads: dict[int, float], forms: dict[int, Forms]
) -> bool:
    rivals = [each for each in leads if forms[each].get(edge.name) != edge.value]
    if any(leads[each] == 0 for each in rivals):
        return False
    # A rival that differs in nothing else shows the parameter's own effect.
    best = forms[winner.candidate]
    controlled = [
        leads[each]
        for each in rivals
        if edge.is_beyond(forms[each].get(edge.name))
        and forms[each] | {edge.name: edge.value} == best
    ]
    return min(controlled) > 0 if controlled else _scores_rise_towards(edge, ladder, winner, forms)


def _leads(ladder: Ladder, winner: Entry) -> dict[int, float]:
    """The winner's lead over each candidate, on the highest rung where they share scored folds."""
    leads: dict[int, float] = {}
    for rung in reversed(range(len(ladder.entries))):
        own = ladder.fold_scores(winner.candidate, rung, ladder.all_folds)
        for rival in ladder.entries[rung].keys() - leads.keys():
            pairs = [
                (own[result.job.fold], result.score) for result in ladder.finished(rival, rung)
            ]
            if pairs := [pair for pair in pairs if not math.isnan(sum(pair))]:
                first, second = map(fmean, zip(*pairs, strict=True))
                # The same scores in another order may add up to another last digit.
                leads[rival] = 0.0 if math.isclose(first, second, rel_tol=1e-12) else first - second
    return leads


def _scores_rise_towards(
    edge: Edge, ladder: Ladder, winner: Entry, forms: dict[int, Forms]
) -> bool:
    """By Kendall's tau, on the highest rung that shows a trend either way."""
    from scipy.stats import kendalltau

    for rung in reversed(range(len(ladder.entries))):
        folds = ladder.entries[rung].get(winner.candidate)
        alike = [
            each
            for each in ladder.ranked(rung)
            if ladder.entries[rung][each] == folds and is_number(forms.get(each, {}).get(edge.name))
        ]
        if len(alike) > 2:  # SciPy warns of fewer.
            values = [edge.direction * forms[each][edge.name] for each in alike]
            trend = kendalltau(values, [ladder.score(each, rung) for each in alike])
            if trend.pvalue < _SIGNIFICANCE:
                return bool(trend.statistic > 0)
    return False
