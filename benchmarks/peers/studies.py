"""An Optuna study with the halving pruner, shared by processes as its guide advises."""

import multiprocessing
import tempfile

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from threadpoolctl import threadpool_limits


def in_processes(n_processes, work, min_resource=1, trials=(), sampler=lambda worker: None):
    """Calls `work(study)` in each process, this one included, and gives the trials."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)

    def open_study(worker):
        return optuna.create_study(
            study_name="study",
            storage=JournalStorage(JournalFileBackend(path)) if n_processes > 1 else None,
            sampler=sampler(worker),
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=min_resource),
            direction="maximize",
            load_if_exists=True,
        )

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1 if n_processes > 1 else None):
        path = f"{folder}/study.log"
        study = open_study(0)
        for params in trials:
            study.enqueue_trial(params)
        others = [
            multiprocessing.get_context("fork").Process(target=lambda n=n: work(open_study(n)))
            for n in range(1, n_processes)
        ]
        for other in others:
            other.start()
        work(study)
        for other in others:
            other.join()
        return study.trials


def best_trial(objective, trials, n_processes, min_resource=1):
    """Of the given trials, shared evenly between the processes."""

    def work(study):
        study.optimize(objective, len(trials) // n_processes)

    ended = in_processes(n_processes, work, min_resource, trials)
    complete = (each for each in ended if each.state == optuna.trial.TrialState.COMPLETE)
    return max(complete, key=lambda trial: trial.value)
