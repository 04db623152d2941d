"""Runs the benchmarks, and prints their tables. docs/benchmarks.md gives the method."""

import argparse
import compileall
import json
import sys
from pathlib import Path

import pandas as pd

from benchmarks import (
    cluster,
    fixed_candidates,
    fixed_time,
    machinery,
    made_up,
    presenting,
    tables,
    wide,
)
from benchmarks.shapes import all_shapes
from benchmarks.tasks import CACHE, all_tasks

SUITES = ("candidates", "time", "machinery", "estimate", "methods", "functions", "commands")
MEASURES = (*machinery.MEASURES, *cluster.MEASURES)
TIMED = [name for name, task in all_tasks().items() if task.timed or task.large]
QUICK = {
    "tasks": ["diamonds_lightgbm", "lending_xgboost", "reviews_text"],
    "seeds": [0],
    "budgets": [5, 20],
    "suites": ["candidates", "time"],
    "tools": ["race", "scikit-learn", "optuna"],
}


def parse_arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="three tasks and one seed")
    parser.add_argument("--tables", type=Path, help="a folder of further tables")
    parser.add_argument("--suites", nargs="*", choices=SUITES, default=SUITES)
    parser.add_argument("--tasks", nargs="+", choices=all_tasks(), default=TIMED)
    parser.add_argument("--shapes", nargs="+", choices=all_shapes(), default=list(all_shapes()))
    parser.add_argument("--methods", nargs="+", choices=wide.METHODS, default=wide.METHODS)
    tools = (*fixed_candidates.TOOLS, *fixed_time.PEERS, "race_unguided")
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    parser.add_argument("--budgets", nargs="+", type=int, default=[5, 20, 80])
    measures = [each.__name__ for each in MEASURES]
    parser.add_argument("--measures", nargs="+", choices=measures, default=measures)
    parser.add_argument(
        "--profiles", action=argparse.BooleanOptionalAction, default=True, help="of long runs"
    )
    parser.add_argument("--results", type=Path, default=CACHE / "results.jsonl")
    parser.add_argument("--append", action="store_true", help="add to the earlier results")
    if parser.parse_args().quick:
        parser.set_defaults(**QUICK)
    return parser.parse_args()


def measurements(options, tasks):
    """Tools take turns on each task and seed, so that a noisy machine slows them alike."""
    for seed in options.seeds:
        for task in tasks:
            case = {"task": task.name, "seed": seed}
            for suite, rows in (("candidates", _candidates), ("time", _time)):
                if suite in options.suites:
                    yield from ({"suite": suite} | case | row for row in rows(options, task, seed))
    if "estimate" in options.suites:
        for task in (task for task in tasks if not task.large):
            yield {"suite": "estimate", "task": task.name} | fixed_candidates.measure_estimate(task)
    for measure in MEASURES if "machinery" in options.suites else ():
        for figure, value in measure() if measure.__name__ in options.measures else ():
            yield {"suite": "machinery", "task": measure.__name__, "figure": figure, "value": value}
    for shape in map(all_shapes().get, options.shapes):
        suites = {
            "methods": wide.methods(shape, options.methods, options.profiles),
            "functions": wide.functions(shape),
            "commands": () if shape.is_sparse else wide.commands(shape),
        }
        for suite in filter(suites.get, options.suites):
            made_up.prepare(shape)
            yield from ({"suite": suite, "task": shape.name} | row for row in suites[suite])


def _candidates(options, task, seed):
    for tool in fixed_candidates.TOOLS:
        if tool in options.tools:
            yield {"tool": tool} | fixed_candidates.measure(task, seed, tool)


def _time(options, task, seed):
    if task.large:
        return
    for tool, keys in (("race", {}), ("race_unguided", {"sampler": "sobol"})):
        for budget in options.budgets if tool in options.tools else ():
            yield {"tool": tool} | fixed_time.measure_race(task, seed, budget, **keys)
    for tool in fixed_time.PEERS:
        if tool in options.tools:
            rows = fixed_time.measure_peer(task, seed, tool, options.budgets)
            yield from ({"tool": tool} | row for row in rows)


def main():
    options = parse_arguments()
    # As pip does when it installs: the peers have their bytecode too.
    for package in ("halvetune", "benchmarks"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    asked = map(all_tasks().get, options.tasks)
    tasks = [task for task in asked if tables.prepare(task, options.tables)]
    with options.results.open("a" if options.append else "w", buffering=1) as results:
        for row in measurements(options, tasks):
            for stream in (results, sys.stderr):
                print(json.dumps(row), file=stream)
    presenting.present(
        pd.read_json(options.results, lines=True), options.results.with_suffix(".svg")
    )


if __name__ == "__main__":
    main()
