"""The peers' real samplers and pruners over a recording. Their own time and refit are free.

Each gives the time, score and place in the pool of every trial that it scores in full.
"""

import heapq
import math
from functools import cache
from itertools import count

import numpy as np

from benchmarks.peers import spaces
from benchmarks.tasks import N_CORES, N_FOLDS, all_tasks, law


def nearest(task, picks):
    """A proposal is answered by the nearest candidate in the pool."""
    point = _point(task.space, spaces.forms(task.space, picks))
    return int(((_pool_points(task.name) - point) ** 2).sum(axis=1).argmin())


@cache
def _pool_points(name):
    task = all_tasks()[name]
    return np.array([_point(task.space, forms) for forms in task.pool])


def _point(space, forms):
    """Quantiles, and one axis for each choice."""
    return np.hstack(
        [
            np.array([each == forms[name] for each in values], dtype=float)
            if isinstance(values, list)
            else _frozen_law(*next((k, *v) for k, v in values.items())).cdf(forms[name])
            for name, values in space.items()
        ]
    )


@cache
def _frozen_law(name, *arguments):
    return law({name: arguments})


def optuna_tpe(draw):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=draw.seed),
        pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1),
        direction="maximize",
    )

    def worker():
        """Yields how long each fit takes, and then the trial if that has completed it."""
        while True:
            trial, scores = study.ask(), []
            place = nearest(draw.recording.task, spaces.suggested(trial, draw.recording.task.space))
            for fold in range(N_FOLDS):
                result = draw.fit(place, fold)
                scores.append(result.score)
                yield result.seconds, (np.mean(scores), place) if fold == N_FOLDS - 1 else None
                trial.report(np.mean(scores), len(scores))
                if result.error or (fold < N_FOLDS - 1 and trial.should_prune()):
                    ending = optuna.trial.TrialState["FAIL" if result.error else "PRUNED"]
                    study.tell(trial, state=ending)
                    break
            else:
                study.tell(trial, np.mean(scores))

    events = [(0.0, number, worker(), None) for number in range(N_CORES)]
    while True:
        now, number, steps, completed = heapq.heappop(events)
        yield now, *(completed or (math.nan, None))
        seconds, completed = next(steps)
        heapq.heappush(events, (now + seconds, number, steps, completed))


def _flaml(draw, folds, time_of):
    from flaml import BlendSearch

    task, now = draw.recording.task, 0.0
    goal = {"metric": "score", "mode": "max", "cost_attr": "seconds"}
    searcher = BlendSearch(space=spaces.for_flaml(task.space), seed=draw.seed, **goal)
    n_refusals = 0
    for trial in map(str, count()):
        if (picks := searcher.suggest(trial)) is None:
            if (n_refusals := n_refusals + 1) == _MOST_REFUSALS:
                return
            continue
        place, n_refusals = nearest(task, picks), 0
        results = [draw.fit(place, fold) for fold in folds]
        score, seconds = np.mean([r.score for r in results]), time_of([r.seconds for r in results])
        told = {"score": score, "seconds": seconds, "config": picks}
        told |= {f"config/{name}": pick for name, pick in picks.items()}
        has_failed = math.isnan(score)
        searcher.on_trial_complete(trial, None if has_failed else told, error=has_failed)
        yield (now := now + seconds), score, place


_MOST_REFUSALS = 100  # As in its own `tune.run`.


def flaml_folds(draw):
    """It runs one trial at a time, so the folds share the cores."""

    def side_by_side(times):
        cores = np.zeros(N_CORES)
        for seconds in times:
            cores[cores.argmin()] += seconds
        return cores.max()

    return _flaml(draw, range(N_FOLDS), side_by_side)


def flaml_holdout(draw):
    """Each fit is taken to use both cores perfectly."""
    return _flaml(draw, [N_FOLDS - 1], lambda times: sum(times) / N_CORES)


TUNERS = {"optuna": optuna_tpe, "flaml_folds": flaml_folds, "flaml_holdout": flaml_holdout}


def winners(tuner, draw, limits):
    """The place of the best trial by each time limit, or None."""
    found, best = dict.fromkeys(limits), -math.inf
    folds = [N_FOLDS - 1] if tuner == "flaml_holdout" else range(N_FOLDS)
    attainable = np.nanmax([np.mean([draw.fit(p, f).score for f in folds]) for p in draw.places])
    for now, score, place in TUNERS[tuner](draw):
        if now > max(limits) or best >= attainable:
            break
        if score > best:
            best = score
            found |= {limit: place for limit in limits if now <= limit}
    return list(found.values())
