"""The journal gives back the search's own ladder, and all views rank by it."""

import math
import shutil
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Ladder
from halvetune.engine.schedule import Rung, Schedule
from halvetune.results.stored import StoredRun
from halvetune.running.options import Watcher
from halvetune.ui.report.candidates import candidate_params, candidate_table
from tests.engine.test_engine import SEEDS, World
from tests.made_up import quick, scripted
from tests.running.test_reruns import OPEN, ctrl_c
from tests.scripted import search
from tests.simulation import scored

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = [
    FIXTURES / "stored_run",
    *(
        FIXTURES / "release_0_1_0" / "made" / name
        for name in ("budget", "interrupted", "text_labels")
    ),
]
# With twins, ties and a failure.
GRIDS = ({"x": [*range(9), 4, 3]}, {"x": [4], "from_rows": [1, 2]}, {"x": [4], "does": ["raises"]})
SEARCHES = {
    "full": (search(*GRIDS), scripted),
    "halving": (search(*GRIDS, method="halving", min_resources=20), scripted),
    "repeats": (
        search(*GRIDS, method="halving", min_resources=60, aggressive_elimination=True),
        scripted,
    ),
    "asha": (search(*GRIDS, method="asha", min_resources=20), scripted),
    "race": (OPEN | {"cv": 5}, quick),
    "budget": (OPEN | {"cv": 5, "time_budget": 2}, quick),
}


@pytest.fixture
def tune(tune):
    tune(search({"x": [4]}), scripted)  # Starts the fork server, outside any budget.
    return tune


class Viewer(Watcher):
    """Notes who leads in the live table, and in `show` at the same moment."""

    def __init__(self, out):
        self.out, self.views = out, []

    def update(self, progress):
        stored = StoredRun.open(self.out)
        live = [each.candidate for each in progress.leaders]
        self.views.append((live, stored.summary["best_candidate"], in_report(stored)))


def in_report(stored):
    rows = candidate_table(stored, candidate_params(stored)).rows
    return {row[1].number: row[2].text for row in rows}


def unfailed(outcomes):
    return [candidate for candidate, outcome in outcomes.items() if outcome != "failed"]


def assert_has_the_rows_of(table, stored):
    ladder = stored.history.ladder
    table = table.sort_values("rank_test_score")
    rows = {(row.candidate, row.iter): row.n_folds for row in table.itertuples()}
    assert {entry: len(ladder.finished(*entry)) for entry in ladder.begun_entries()} == rows
    ranking = list(filter(ladder.is_scored, ladder.ranking(stored.history.winner)))
    assert ranking == [
        (row.candidate, row.iter) for row in table.query("status == 'ok'").itertuples()
    ]


@pytest.mark.parametrize(("spec", "module"), SEARCHES.values(), ids=SEARCHES)
def test_all_views_agree_while_it_runs_and_when_it_has_ended(tune, tmp_path, spec, module):
    viewer = Viewer(tmp_path / "out")
    run = tune(spec, module, out=viewer.out, watcher=viewer)
    *earlier, (last, _, _) = viewer.views
    for live, shown, reported in earlier:
        assert live == unfailed(reported)[:10]
        assert shown == next(iter(live), None)
    stored = StoredRun.open(run.folder)
    assert_has_the_rows_of(run.table, stored)
    assert last[0] == run["best_candidate"]
    if run["status"] == "complete":
        in_table = run.table.sort_values("rank_test_score")["candidate"].unique().tolist()
        assert list(in_report(stored)) == in_table
        assert last == unfailed(in_report(stored))[:10]


@pytest.mark.filterwarnings("ignore:.*last finished result")
def test_a_later_command_that_is_stopped_leaves_the_report_with_the_result(tune):
    spec = OPEN | {"time_budget": 2}
    run = tune(spec, quick)
    with pytest.raises(KeyboardInterrupt):
        tune(spec, out=run.folder, watcher=ctrl_c())
    assert_has_the_rows_of(run.table, StoredRun.open(run.folder))
    again = tune(spec, out=run.folder)
    assert_has_the_rows_of(again.table, StoredRun.open(run.folder))


def test_the_journal_alone_keeps_the_rows_of_a_budgeted_run(tune):
    run = tune(OPEN | {"time_budget": 2}, quick)
    before = set(zip(run.table.candidate, run.table.iter, strict=True))
    for name in ("standings.json", "cv_results.parquet", "cv_results.csv"):
        (run.folder / name).unlink()
    after = tune(OPEN, out=run.folder).table
    assert set(zip(after.candidate, after.iter, strict=True)) >= before


@pytest.mark.parametrize("folder", RELEASED, ids=lambda path: path.name)
def test_a_released_folder_gets_its_entries_from_its_table(folder, tmp_path):
    table = pd.read_csv(folder / "cv_results.csv")
    assert_has_the_rows_of(table, StoredRun.open(folder))
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "cv_results.csv").unlink()
    if (copy / "cv_results.parquet").exists():
        assert_has_the_rows_of(table, StoredRun.open(copy))
        (copy / "cv_results.parquet").unlink()
    assert set(in_report(StoredRun.open(copy))) >= set(table["candidate"])


def test_a_released_table_tells_twins_and_repeated_rungs(tune):
    run = tune(*SEARCHES["repeats"])
    journal = StoredRun.open(run.folder).folder.journal
    header, fits = journal.header(), list(journal.fits())
    journal.path.unlink()
    journal.open(header | {"format": 1})
    for fit in fits:
        journal.append(fit)
    journal.close()
    assert_has_the_rows_of(run.table, StoredRun.open(run.folder))


def test_unfinished_entries_rank_by_folds_and_then_by_their_mean_so_far():
    ladder = Ladder(Schedule("full", (Rung(5, 1, 3),), Fraction(3)), {})
    ladder.enter(range(5), 0, ladder.all_folds)
    for candidate, scores in enumerate([[9, math.nan], [1], [2], [0, 0]]):
        for fold, score in enumerate(scores):
            ladder.record(scored(Job(candidate, 1, fold), score))
    assert [entry.candidate for entry in ladder.ranking()] == [3, 2, 1, 0]
    assert [entry.candidate for entry in ladder.leaders(9)] == [3, 2, 1]
    assert not ladder.ranked(0)


@given(st.sampled_from(["halving", "asha"]), SEEDS)
def test_a_ranking_kept_up_to_date_equals_one_made_afresh(method, seed):
    world = World(method, seed)
    search = world.search()
    for result in world.finished(3, seed)[1]:
        search.replay([result])
        search.ladder.leaders(3)
    fresh = Ladder(world.schedule, world.twins)
    for result in search.ladder.results.values():
        fresh.record(result)
    for (candidate, rung), folds in search.ladder.take_new_entries().items():
        fresh.enter([candidate], rung, folds)
    assert search.ladder.ranking() == fresh.ranking()
    assert sorted(fresh.ranking()) == sorted(fresh.begun_entries())


def test_watching_ranks_again_only_those_who_have_changed(monkeypatch):
    ladder = Ladder(Schedule("full", (Rung(2000, 1, 1),), Fraction(3)), {})
    for job in ladder.enter(range(2000), 0, [0])[:-1]:
        ladder.record(scored(job, job.candidate))
    ladder.leaders(10)
    looked_at, finished = [], ladder.finished
    monkeypatch.setattr(ladder, "finished", lambda *e: looked_at.append(e) or finished(*e))
    ladder.record(scored(Job(1999, 1, 0), 1999))
    assert ladder.leaders(2) == [(1999, 0), (1998, 0)]
    assert looked_at == [(1999, 0)]
