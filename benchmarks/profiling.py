"""Where a run's core time goes, from samples of all its processes by py-spy."""

import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks import processes
from benchmarks.tasks import N_CORES

SAMPLES_A_SECOND = 20
_OF_AN_ESTIMATOR = "(partial_|fit_)?(fit|transform)|predict|predict_proba|decision_function"
# A sample counts for the first of these that its stack matches.
_PARTS = {
    "imports": re.compile("_find_and_load"),
    "estimators": re.compile(f"[;.]({_OF_AN_ESTIMATOR}) \\((?!halvetune)"),
    "metrics": re.compile("sklearn/metrics/"),
    "halvetune": re.compile(""),
}


def sampled_stacks(spec):
    """The run's seconds, and the core seconds of each stack."""
    with processes.spec_file(spec) as path:
        stacks, spy = path.with_name("stacks"), Path(sys.executable).with_name("py-spy")
        options = ("--subprocesses", "--nonblocking", "--format=raw", f"--rate={SAMPLES_A_SECOND}")
        run = (processes.HALVETUNE, "run", path, "--out", path.with_name("run"))
        # Its own exit code says only whether it outlived the run.
        seconds, _ = processes.timed(
            spy, "record", *options, "-o", stacks, "--", *run, allowed=(0, 1)
        )
        lines = (line.rpartition(" ") for line in stacks.read_text().splitlines())
        return seconds, {stack: int(count) / SAMPLES_A_SECOND for stack, _, count in lines}


def part_of(stack):
    return next(part for part, sign in _PARTS.items() if sign.search(stack))


def shares(spec):
    """Of both cores for the whole run. The profiler's own time counts as idle."""
    seconds, stacks = sampled_stacks(spec)
    parts = Counter(dict.fromkeys(_PARTS, 0.0))
    for stack, core_seconds in stacks.items():
        parts[part_of(stack)] += core_seconds / seconds / N_CORES
    return {**parts, "idle": 1 - parts.total()}
