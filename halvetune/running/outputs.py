"""The files that a command ends with."""

import json
from typing import Any

from halvetune.planning.plan import Plan
from halvetune.results import folder as files
from halvetune.results.csv_text import to_csv
from halvetune.results.standings import Standings
from halvetune.results.summary import Ending
from halvetune.results.summary_keys import names_a_winner
from halvetune.results.table import cv_results
from halvetune.running.choosing import columns_of
from halvetune.running.loop import Loop


def output_files(
    plan: Plan, loop: Loop, ending: Ending, summary: dict[str, Any]
) -> dict[str, bytes]:
    table = cv_results(loop.search.ladder, ending.winner, columns_of(plan))
    return {
        files.SUMMARY: f"{json.dumps(summary, indent=2)}\n".encode(),
        files.STANDINGS: _standings(plan, loop, ending, summary).to_json(),
        files.CSV: to_csv(table),
        files.PARQUET: table.to_parquet(index=False),
        files.SPEC: plan.origin.spec_text().encode(),
    } | ({files.MODEL: ending.model.pickled()} if ending.model else {})


def _standings(plan: Plan, loop: Loop, ending: Ending, summary: dict[str, Any]) -> Standings:
    ladder, budget = loop.search.ladder, plan.settings.time_budget
    return Standings(
        entries=[(*entry, folds) for entry, folds in ladder.begun_folds().items()],
        winner=ending.winner if names_a_winner(summary) else None,
        test_scores=[str(score) for score in (ending.refit.scores if ending.refit else ())],
        is_complete=summary["status"] == "complete",
        n_in_field=plan.n_in_field,
        n_results=len(ladder.results),
        time_budget=budget,
        had_budget=budget is not None or loop.search.earlier.had_budget,
    )
