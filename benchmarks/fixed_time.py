"""The same space for every tool, and half the time for halvetune: whose winner is better?"""

import time

from benchmarks import processes, reference
from benchmarks.tasks import N_CORES

PEERS = ("optuna", "flaml_folds", "flaml_holdout")
NO_WINNER = {"regret": 1.0, "test_score": None}  # As good as a guess.


def seconds_for(task, budget):
    """A budget counts the pool's average cross-validation, spread over the cores."""
    return budget * reference.pool_results(task.name)[1].mean() / N_CORES


def measure_race(task, seed, budget, **keys):
    limit = seconds_for(task, budget) / 2
    spec = task.spec(param_distributions=task.space, time_budget=limit, random_state=seed, **keys)
    seconds, summary, _ = processes.halvetune(spec)
    quality = NO_WINNER if summary["error"] else _quality(task, summary["best_params"])
    return {"budget": budget, "limit": limit, "seconds": seconds, **quality}


def measure_peer(task, seed, tuner, budgets):
    """One run, read at each budget. The peer is charged neither for a refit nor for its exit."""
    longest = seconds_for(task, max(budgets))
    _, trials = processes.peer("anytime", task.name, tuner, seed, time.time(), longest)
    for budget in budgets:
        limit = seconds_for(task, budget)
        in_time = (trial for trial in trials if trial["at"] <= limit)
        best = max(in_time, key=lambda trial: trial["score"], default=None)
        quality = _quality(task, best["params"]) if best else NO_WINNER
        yield {"budget": budget, "limit": limit, "seconds": limit, **quality}


def _quality(task, forms):
    scores, test_score = reference.judged(task, forms)
    regret = reference.regret(scores.mean(), reference.pool_results(task.name)[0])
    return {"regret": regret, "test_score": test_score}
