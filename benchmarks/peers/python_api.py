"""python -m benchmarks.peers.python_api TASK SPEC

Inside one process that has its libraries loaded, as a notebook has: halvetune's first and second
call, and scikit-learn's.
"""

import json
import sys
import tempfile
import time
import warnings

import halvetune
from benchmarks.peers.scikit_learn import search
from benchmarks.shapes import task_named
from benchmarks.tasks import N_CORES


def seconds(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def main(name, spec):
    task = task_named(name)
    grids = task.grids(task.pool)
    with tempfile.TemporaryDirectory() as folder:
        for call in ("first", "second"):
            ours = seconds(halvetune.run, spec, out=folder, fresh=True)
            theirs = min(
                seconds(search, task, "HalvingGridSearchCV", grids, n_jobs=n_jobs)
                for n_jobs in (1, N_CORES)
            )
            print(json.dumps({"call": call, "seconds": ours, "peer_seconds": theirs}))
    print(json.dumps({"call": "plan", "seconds": seconds(halvetune.plan, spec)}))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
