"""Which cases run: a seeded cover of the zoo, since its full product has thousands."""

from itertools import combinations, product
from random import Random

from tests.oracle.case import Case
from tests.oracle.refusals import REFUSALS, refusals_of
from tests.oracle.zoo import COLUMNS, MODELS, ROLES, WRAPPERS


def whole():
    """Every pair of a model, wrapper, role and kind of column, and each booster's ways to stop."""
    cases = _shuffled_product()
    # A pair that can run is not left to a case that is refused for another reason.
    running = _cover([case for case in cases if not refusals_of(case)], _pairs)
    refused = _cover([case for case in cases if refusals_of(case)], _pairs, running)
    return sorted({*running, *refused, *sample()}, key=str)


def sample():
    """Each model, wrapper, role and kind of column once, and each cause of a refusal."""
    cases = _shuffled_product()
    running = [case for case in cases if not refusals_of(case)]
    # Each worker takes seconds to import torch, so there is only one network.
    network = next(case for case in running if case.model == "skorch")
    others = _cover([case for case in running if case.model != "skorch"], _singles, [network])
    refused = [next(case for case in cases if refusals_of(case) == [each]) for each in REFUSALS]
    return [network, *others, *refused]


def _shuffled_product():
    tasks = ["classifier", "regressor"]
    cases = [Case(*each) for each in product(MODELS, tasks, WRAPPERS, ROLES, COLUMNS)]
    Random(0).shuffle(cases)
    return [case for case in cases if case.is_possible]


def _singles(case):
    return {case.model, case.task, case.wrapper, case.role, case.columns}


def _pairs(case):
    pairs = set(combinations([(case.model, case.task), case.wrapper, case.role, case.columns], 2))
    if case.is_booster and case.has("early_stopping"):
        pairs.add((case.model, case.wrapper, "early_stopping"))
    if case.is_booster:
        pairs.add((case.model, case.wrapper, case.columns == "categories"))
    return pairs


def _cover(cases, traits_of, earlier=()):
    """Take the case with the most traits that are still missing, until none is."""
    covered = set().union(*map(traits_of, earlier))
    traits, chosen = {case: traits_of(case) for case in cases}, []
    for gain in range(max(map(len, traits.values())), 0, -1):
        for case in cases:
            if len(traits[case] - covered) >= gain:
                chosen.append(case)
                covered |= traits[case]
    return chosen
