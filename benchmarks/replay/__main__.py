"""Replays searches over recorded fits, and prints tables. docs/benchmarks.md has the method."""

import argparse
import ast
import warnings
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks import tables
from benchmarks.replay import ours, peers
from benchmarks.replay.draws import Draw, OpenDraw
from benchmarks.replay.recording import Recording
from benchmarks.tasks import CACHE, N_CORES, N_FOLDS, all_tasks

AS_IT_IS = "as it is"
_WORST_REGRET = 3  # Or one diverged winner would be the whole mean.
memory = Memory(CACHE / "peers", verbose=0)


def parse_arguments():
    parser = argparse.ArgumentParser("python -m benchmarks.replay", description=__doc__)
    parser.add_argument("--tables", type=Path, help="a folder of further tables")
    parser.add_argument("--tasks", nargs="+", choices=all_tasks())
    parser.add_argument("--unseen", action="store_true", help="add the tasks that chose no rule")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--budgets", nargs="+", type=int, help="in cross-validations, as 5 20 80")
    parser.add_argument("--peers", nargs="*", choices=peers.TUNERS, default=list(peers.TUNERS))
    parser.add_argument(
        "--whole-space", action="store_true", help="under budgets, go beyond the pool; slow"
    )
    parser.add_argument(
        "--try",
        dest="changes",
        nargs="+",
        default=[],
        metavar="CONSTANT=VALUE",
        help="also replay with each change, as methods.race.forecast._TRUST=0.5",
    )
    return parser.parse_args()


def changed(change):
    patches = ExitStack()
    for each in change.split(",") if change != AS_IT_IS else ():
        name, _, value = each.partition("=")
        patches.enter_context(patch(f"halvetune.{name}", ast.literal_eval(value)))
    return patches


@memory.cache(ignore=["draw"])
def peer_winners(tuner, task, seed, limits, draw):
    with warnings.catch_warnings(action="ignore"):
        return peers.winners(tuner, draw, limits)


def replayed(task, options):
    rows, limits = [], {each: each * N_FOLDS / N_CORES for each in options.budgets or ()}
    for change in (AS_IT_IS, *options.changes):
        with changed(change):
            recording = Recording(task)
            draws = [
                (OpenDraw if options.whole_space else Draw)(recording, seed)
                for seed in range(options.seeds)
            ]
            for draw in draws:
                rows += [{"tool": change, "seed": draw.seed} | row for row in _ours(draw, limits)]
    for tuner in options.peers if limits and not options.whole_space else ():
        for draw in draws:
            winners = peer_winners(tuner, task, draw.seed, list(limits.values()), draw)
            for budget, winner in zip(limits, winners, strict=True):
                case = {"tool": tuner, "seed": draw.seed, "budget": budget}
                rows.append(case | {"regret": draw.regret(winner)})
    kind = f"{'unseen' if task.unseen else 'seen'} {'grids' if task.grid else 'pools'}"
    return pd.DataFrame(rows).assign(task=task.name, kind=kind)


def _ours(draw, limits):
    if not limits:
        outcome = ours.search(draw)
        yield {
            "regret": draw.regret(outcome.winner, ours.N_PLANNED),
            "cost": N_CORES * outcome.time,
        }
    for budget, limit in limits.items():
        outcome = ours.search(draw, limit / 2)
        yield {
            "budget": budget,
            "regret": draw.regret(outcome.winner),
            "all folds": float(outcome.has_all_folds),
            "no winner": float(outcome.winner is None),
            "time used": outcome.time / (limit / 2),
        }


def summary(rows, keys):
    """The error is that of the mean over tasks, which is far larger than that over seeds."""
    figures = [name for name in rows if name not in ("tool", "seed", "task", "kind", "budget")]
    by_task = rows.groupby([*keys, "task"], sort=False)[figures].mean().groupby(keys, sort=False)
    table = by_task.mean()
    table.insert(1, "+/-", by_task.regret.sem())
    table.insert(2, "worst task", by_task.regret.max())
    if "cost" in table:
        table["cost"] = by_task.cost.agg(lambda costs: np.exp(np.log(costs).mean()))
    return (
        table.assign(tasks=by_task.size()).sort_index(level=0, sort_remaining=False).reset_index()
    )


def against_the_rest(rows):
    """Our regret less that of each peer or change, task by task."""
    regrets = rows.pivot_table("regret", ["budget", "task"], "tool")
    gaps = regrets.drop(columns=AS_IT_IS).rsub(regrets[AS_IT_IS], axis=0).groupby("budget")
    return (gaps.mean().map("{:+.3f} +/- ".format) + gaps.sem().map("{:.3f}".format)).reset_index()


def main():
    options = parse_arguments()
    tasks = [
        task
        for task in all_tasks().values()
        if (task.name in options.tasks if options.tasks else options.unseen or not task.unseen)
        and not task.large
        and not (options.budgets and (task.grid or len(task.subspaces) > 1))
        and tables.prepare(task, options.tables)
    ]
    rows = pd.concat(Parallel(N_CORES, batch_size=1)(delayed(replayed)(t, options) for t in tasks))
    rows["regret"] = rows.regret.clip(upper=_WORST_REGRET)
    if options.budgets:
        shown = [summary(rows, ["budget", "kind", "tool"]), against_the_rest(rows)]
    else:
        by_task = rows[rows.tool == AS_IT_IS].groupby(["kind", "task"])
        each = by_task.agg(
            regret=("regret", "mean"), error=("regret", "sem"), cost=("cost", "mean")
        )
        shown = [each.reset_index(), summary(rows, ["kind", "tool"])]
    for table in shown:
        print(f"\n{table.to_markdown(index=False, floatfmt='.3f')}")


if __name__ == "__main__":
    main()
