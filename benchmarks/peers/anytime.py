"""python -m benchmarks.peers.anytime TASK TUNER SEED STARTED SECONDS

Prints each trial that was scored in full, with the seconds since STARTED, by `time.time`.
"""

import json
import sys
import time
import warnings

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score

from benchmarks.peers import spaces
from benchmarks.tasks import N_CORES, all_tasks


class Tuning:
    def __init__(self, task, seed, started, seconds):
        self.task, self.seed, self.started, self.seconds = task, seed, started, seconds
        self.X, self.y, groups = task.arrays()
        self.folds = list(task.splitter().split(self.X, self.y, groups))

    @property
    def seconds_left(self):
        return self.started + self.seconds - time.time()

    def forms(self, picks):
        return spaces.forms(self.task.space, picks)

    def score(self, picks, fold, threads=1):
        train, validation = fold
        model = self.task.model(self.forms(picks), threads).fit(self.X[train], self.y[train])
        return get_scorer(self.task.scoring)(model, self.X[validation], self.y[validation])

    def say(self, picks, score):
        trial = {"at": time.time() - self.started, "params": self.forms(picks), "score": score}
        print(json.dumps(trial) + "\n", end="", flush=True)


def optuna_tpe(tuning):
    """A process on each core, sharing one study, as Optuna's guide to parallel runs advises."""
    import optuna

    from benchmarks.peers.studies import in_processes

    def objective(trial):
        picks = spaces.suggested(trial, tuning.task.space)
        scores = []
        for fold in tuning.folds:
            if scores and trial.should_prune():
                raise optuna.TrialPruned
            scores.append(tuning.score(picks, fold))
            trial.report(np.mean(scores), len(scores))
        tuning.say(picks, np.mean(scores))
        return np.mean(scores)

    def work(study):
        study.optimize(objective, timeout=max(0.01, tuning.seconds_left))

    def sampler(worker):
        return optuna.samplers.TPESampler(seed=N_CORES * tuning.seed + worker)

    tuning.task.model()  # Imports its library once, before the fork.
    in_processes(N_CORES, work, sampler=sampler)


def flaml_tuner(tuning, evaluate):
    from flaml import BlendSearch, tune

    def objective(picks):
        tuning.say(picks, score := float(evaluate(picks)))
        return {"score": score}

    space = spaces.for_flaml(tuning.task.space)
    goal = {"metric": "score", "mode": "max"}
    searcher = BlendSearch(space=space, seed=tuning.seed, **goal)  # FLAML's default.
    seconds = max(0.01, tuning.seconds_left)
    tune.run(
        objective, search_alg=searcher, time_budget_s=seconds, num_samples=-1, verbose=0, **goal
    )


def flaml_folds(tuning):
    """It runs one trial at a time, so the folds share the cores."""

    def evaluate(picks):
        model, scoring = tuning.task.model(tuning.forms(picks)), tuning.task.scoring
        options = {"cv": tuning.folds, "scoring": scoring, "n_jobs": N_CORES}
        return cross_val_score(model, tuning.X, tuning.y, **options).mean()

    flaml_tuner(tuning, evaluate)


def flaml_holdout(tuning):
    flaml_tuner(tuning, lambda picks: tuning.score(picks, tuning.folds[-1], threads=N_CORES))


TUNERS = {"optuna": optuna_tpe, "flaml_folds": flaml_folds, "flaml_holdout": flaml_holdout}

if __name__ == "__main__":
    name, tuner, seed, started, seconds = sys.argv[1:]
    warnings.simplefilter("ignore")
    TUNERS[tuner](Tuning(all_tasks()[name], int(seed), float(started), float(seconds)))
