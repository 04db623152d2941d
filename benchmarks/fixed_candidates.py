"""The same 90 candidates for every tool: how long does each take, and how good is its winner?"""

import json

import numpy as np

from benchmarks import processes, reference
from benchmarks.tasks import N_CORES, build

N_CANDIDATES = 90
TOOLS = ("race", "scikit-learn", "halving", "randomized")


def measure(task, seed, tool):
    drawn = np.random.default_rng(seed).permutation(len(task.pool))[:N_CANDIDATES]
    candidates = [task.pool[place] for place in drawn]
    seconds, best_params = _search(task, seed, tool, task.grids(candidates))
    winner = [_comparable(forms) for forms in candidates].index(_comparable(best_params))
    row = {
        "seconds": seconds,
        "test_score": reference.score_on_test_rows(task.name, candidates[winner]),
    }
    if task.large:  # Scoring its whole pool would take hours.
        return row
    scores, cpu_seconds = (each[drawn] for each in reference.pool_results(task.name))
    regret = reference.regret(scores[winner], scores)
    return row | {"regret": regret, "exhaustive_seconds": cpu_seconds.sum() / N_CORES}


def _search(task, seed, tool, grids):
    if tool in ("race", "halving"):
        spec = task.spec(param_grid=grids, method=tool, random_state=seed)
        seconds, summary, _ = processes.halvetune(spec)
        return seconds, summary["best_params"]
    halving = {"min_resources": "exhaust", "random_state": seed}
    if tool == "randomized":
        search, settings = "RandomizedSearchCV", {"n_iter": N_CANDIDATES}
    elif seed % 2:
        search, settings = "HalvingGridSearchCV", halving
    else:
        search, settings = "HalvingRandomSearchCV", halving | {"n_candidates": N_CANDIDATES}
    settings = json.dumps(settings | {"grids": grids})
    seconds, (answer,) = processes.peer("scikit_learn", task.name, search, settings)
    return seconds, answer["best_params"]


def _comparable(forms):
    return json.dumps(build(forms), sort_keys=True)


def measure_estimate(task):
    """What `plan --estimate` predicts, what asking costs, and what the run then takes."""
    spec = task.spec(param_distributions=task.space)
    with processes.spec_file(spec) as path:
        plain, _ = processes.timed(processes.HALVETUNE, "plan", path, "--json")
        asking, plan = processes.timed(processes.HALVETUNE, "plan", path, "--json", "--estimate")
    return {
        "estimated_seconds": json.loads(plan)["estimated_seconds"],
        "seconds": processes.halvetune(spec)[0],
        "asking_seconds": asking - plain,
    }
