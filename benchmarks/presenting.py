"""The results as Markdown tables, and a plot of quality against time."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.tasks import all_tasks

_NAMES = {
    "race": "halvetune race, in half the time",
    "optuna": "Optuna",
    "flaml_folds": "FLAML, five folds",
    "flaml_holdout": "FLAML, holdout",
}


def present(results, plot_path):
    suites = dict(list(results.groupby("suite")))
    views = {
        "candidates": _candidates,
        "time": _time,
        "machinery": _machinery,
        "estimate": _estimate,
        **dict.fromkeys(("methods", "functions", "commands"), _wide),
    }
    for suite, view in views.items():
        for table in view(suites[suite]) if suite in suites else ():
            print(f"\n{suite}\n\n{table.to_markdown(floatfmt='.3g')}")
    if "time" in suites:
        _plot(suites["time"]).savefig(plot_path, metadata={"Date": None})
        print(f"\nThe plot is in {plot_path}")


def _candidates(rows):
    def by_tool(figure):
        return rows.reindex(columns=["task", "seed", "tool", figure]).pivot_table(
            figure, ["task", "seed"], "tool"
        )

    seconds = by_tool("seconds").assign(exhaustive=by_tool("exhaustive_seconds").max(axis=1))
    yield seconds.groupby("task").mean().add_suffix(" s")
    yield by_tool("test_score").groupby("task").mean().add_suffix(" test").map("{:.5g}".format)
    pairs = [
        ("race", "scikit-learn"),
        ("race", "exhaustive"),
        ("race", "randomized"),
        ("halving", "scikit-learn"),
    ]
    speed_ups = pd.DataFrame(
        {
            f"{ours} over {theirs}": seconds[theirs] / seconds[ours]
            for ours, theirs in pairs
            if {ours, theirs} <= set(seconds)
        }
    )
    yield _by_task(speed_ups, lambda values: gmean(values.dropna()) if values.count() else np.nan)
    yield _by_task(by_tool("regret").add_suffix(" regret"), "mean")


def _by_task(figures, average):
    table = figures.groupby("task").agg(average)
    sizes = ["large" if all_tasks()[name].large else "small" for name in table.index]
    totals = {f"all {size}": rows.agg(average) for size, rows in table.groupby(sizes)}
    return pd.concat([table, pd.DataFrame(totals).T])


def _time(rows):
    regrets = rows.pivot_table("regret", ["budget", "task", "seed"], "tool")
    by_budget = regrets.groupby("budget")
    yield by_budget.mean().assign(runs=by_budget.size())
    yield by_budget.sem().add_suffix(" +/-")
    yield by_budget.median().add_suffix(" median")
    yield regrets.groupby(["budget", "task"]).mean()
    tests = rows.pivot_table("test_score", ["budget", "task", "seed"], "tool")
    if "race" in tests:
        wins = (
            tests.le(tests["race"], axis=0).where(tests.notna()).astype(float).drop(columns="race")
        )
        yield wins.groupby("budget").mean().add_prefix("race tests no worse than ")
        ours = rows[rows.tool == "race"]
        overrun = (ours.seconds - ours.limit) / np.maximum(1, ours.limit / 10)
        yield overrun.groupby(ours.budget).agg(["min", "max"]).add_suffix(" overrun / allowance")


def _machinery(rows):
    yield (
        rows.groupby(["task", "figure"], sort=False).value.median().reset_index().set_index("task")
    )


def _estimate(rows):
    table = rows.groupby("task")[["estimated_seconds", "seconds", "asking_seconds"]].last()
    yield table.assign(ratio=table.estimated_seconds / table.seconds)


def _wide(rows):
    def by_tool(figure):
        return rows.pivot_table(figure, "task", "tool", aggfunc="median", sort=False)

    seconds = by_tool("seconds")
    yield seconds.add_suffix(" s")
    yield by_tool("peer_seconds").add_suffix(" peer s")
    speed_ups = (by_tool("peer_seconds") / seconds).dropna(axis=1, how="all")
    yield pd.concat([speed_ups, speed_ups.agg(gmean).to_frame("all").T]).add_suffix(" speed-up")
    if rows.suite.iloc[0] == "methods":
        yield by_tool("limit_seconds").add_suffix(" limit s")
        yield (by_tool("test_score") - by_tool("peer_test_score")).add_suffix(" test less peer's")
        long = rows.dropna(subset="shares").set_index(["task", "tool"]).shares
        yield pd.DataFrame(long.tolist(), long.index.map(" ".join))


def _plot(rows):
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for tool, name in _NAMES.items():
        regrets = rows[rows.tool == tool].groupby("budget").regret
        if len(regrets):
            time = regrets.mean().index / (2 if tool == "race" else 1)
            axes.errorbar(time, regrets.mean(), regrets.sem(), marker="o", capsize=3, label=name)
    budgets = sorted({*rows.budget, *(rows.budget / 2)})
    axes.set(xscale="log", xlabel="wall time, in full cross-validations", ylabel="mean regret")
    axes.set_xticks(budgets, [f"{budget:g}" for budget in budgets])
    axes.minorticks_off()
    axes.axhline(0, color="0.8", linewidth=1, zorder=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
