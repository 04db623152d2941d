"""A finished result stays whole until a newer one is finished, and running again only adds."""

import json
import os
import shutil
import signal
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import pandas as pd
import pytest

from halvetune import HalvetuneError, NoWinnerError
from halvetune.results import replacing
from halvetune.results.stored import StoredRun
from halvetune.running.options import Watcher
from tests.conftest import Run
from tests.made_up import quick, scripted
from tests.scripted import HALVING, contents, journalled, running, wait_until

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(last finished result|the earlier run in|time_budget adds nothing)"
)

OPEN = {
    "data": {"loader": "local.load"},
    "estimator": "local.Model",
    "param_distributions": {"x": {"low": 0, "high": 9}},
    "cv": 2,
}
SEARCHES = {
    "race": OPEN,
    "asha": OPEN | {"method": "asha", "min_resources": 700},
    "asha on lists": OPEN
    | {"method": "asha", "param_distributions": {"x": [n / 100 for n in range(900)]}},
    "full": OPEN | {"method": "full", "n_candidates": 300},
    "halving": OPEN | {"method": "halving", "n_candidates": 200, "min_resources": 1000},
}
OUTPUTS = ["summary.json", "standings.json", "model.joblib", "spec.yaml"]
OUTPUTS += ["cv_results.csv", "cv_results.parquet"]
NO_CLUSTER = "no such scheme://"


class Then(Watcher):
    """Does something once the search is under way."""

    def __init__(self, action):
        self.actions = [action]

    def update(self, progress):
        while self.actions:
            self.actions.pop()()


def ctrl_c():
    return Then(lambda: signal.raise_signal(signal.SIGINT))


def outputs(folder):
    return {name: (folder / name).read_bytes() for name in OUTPUTS if (folder / name).exists()}


def rows(run):
    return {(row.params, row.iter): row.n_folds for row in run.table.itertuples()}


class History:
    """One folder, with the rule checked after each thing that is done to it."""

    def __init__(self, tune, write_spec, spec, tmp_path):
        self.tune, self.write_spec, self.spec = tune, write_spec, spec
        self.out, self.broken = tmp_path / "out", tmp_path / "broken"
        self.best, self.rows, self.files = None, {}, {}
        write_spec(spec, quick)

    def run(self, budget, **options):
        spec = self.spec | ({"time_budget": budget} if budget else {})
        with suppress(NoWinnerError, KeyboardInterrupt):
            self.tune(spec, out=self.out, **options)

    def kill(self, budget):
        def n_fits():
            return len(journalled(self.out)) if (self.out / "journal.jsonl").exists() else 0

        before = n_fits()
        with running(self.write_spec(self.spec | {"time_budget": 60 + (budget or 0)})) as command:
            wait_until(lambda: n_fits() > before + 5 or command.process.poll() is not None)
            command.process.kill()
            command.finish()

    def interrupt(self, budget):
        self.run(budget, watcher=ctrl_c())

    def delete(self, name):
        (self.out / name).unlink(missing_ok=True)
        self.files.pop(name, None)

    def fresh_without_workers(self, budget):
        with pytest.raises(HalvetuneError, match="no such scheme"):
            self.run(budget, fresh=True, cluster=NO_CLUSTER)

    def fresh_without_a_winner(self, budget):
        self.broken.touch()
        self.run(None, fresh=True)
        self.broken.unlink()

    def fresh_out_of_time(self, budget):
        self.run(0.001, fresh=True)

    def check(self):
        files = outputs(self.out)
        if (
            self.best
            and files | self.files == files
            and "summary.json" not in files.keys() - self.files
        ):
            return  # The last result stands untouched.
        summary = json.loads(files.get("summary.json", "{}"))
        if not self.best and not summary.get("has_model"):
            return
        run = Run(summary | {"out": self.out})
        assert list(files) == OUTPUTS
        assert run.model.x == run["best_params"]["x"]
        assert run.table.query("is_best")["candidate"].tolist() == [run["best_candidate"]]
        assert len(pd.read_csv(self.out / "cv_results.csv")) == len(run.table)
        best, now = (run["best_n_resources"], run["best_score"]), rows(run)
        assert best >= (self.best or best)
        assert all(now.get(row, 0) >= n_folds for row, n_folds in self.rows.items())
        self.best, self.rows, self.files = best, now, files


@pytest.mark.parametrize(("seed", "search"), list(enumerate(["race", *SEARCHES])))
def test_no_sequence_of_commands_loses_or_worsens_a_result(
    tune, write_spec, tmp_path, seed, search
):
    random, history = Random(seed), History(tune, write_spec, SEARCHES[search], tmp_path)
    mishaps = ["interrupt", "delete", "kill", "fresh_without_workers", "fresh_without_a_winner"]
    steps = random.sample([*mishaps, "fresh_out_of_time", "run", "run", "interrupt"], k=9)
    history.run(0.7)
    history.check()
    for step in steps:
        argument = random.choice(OUTPUTS if step == "delete" else [None, 0.05, 0.6, 0.9])
        getattr(history, step)(argument)
        history.check()
    history.run(None)
    history.check()
    assert StoredRun.open(history.out).summary["status"] == "complete"
    assert list(history.files) == OUTPUTS


def test_a_budget_takes_a_complete_run_further_and_no_budget_keeps_the_gain(tune):
    planned = tune(OPEN, quick)
    before = rows(planned)
    further = tune(OPEN | {"time_budget": 2}, out=planned.folder)
    gained = rows(further)
    assert further["n_candidates"] > planned["n_candidates"] == 90
    assert gained.keys() > before.keys()
    again = tune(OPEN, out=planned.folder)
    assert rows(again).keys() >= gained.keys()
    assert again["best_score"] >= further["best_score"] >= planned["best_score"]


def test_the_winner_that_from_enters_keeps_its_number_under_any_budget(tune):
    grid = {"param_distributions": None, "param_grid": {"x": [4.0001]}}
    options = {"from_run": tune(OPEN | grid, quick).folder}
    first = tune(OPEN | {"time_budget": 1}, **options)
    assert set(first.table.query("param_x == 4.0001")["candidate"]) == {90}
    before = rows(first)
    assert rows(tune(OPEN, out=first.folder, **options)).keys() >= before.keys()


@pytest.mark.parametrize("name", [*OUTPUTS, "fits.log"])
def test_a_deleted_output_is_made_again_and_a_signal_meanwhile_costs_no_other(tune, name):
    run = tune(HALVING, scripted)
    table = run.timeless_table
    (run.folder / name).unlink()
    left = outputs(run.folder)
    with suppress(KeyboardInterrupt):
        tune(HALVING, out=run.folder, watcher=ctrl_c())
    assert outputs(run.folder).keys() >= left.keys()
    assert run.folder.joinpath("cv_results.csv").exists()
    again = tune(HALVING, out=run.folder)
    assert (run.folder / name).exists()
    assert again.timeless_table.equals(table)
    assert (again["status"], again["best_score"], again.model.x) == (
        "complete",
        run["best_score"],
        4,
    )


def test_the_csv_alone_keeps_the_rows_of_a_budgeted_run(tune):
    run = tune(OPEN | {"time_budget": 2}, quick)
    before = rows(run)
    for name in ("standings.json", "cv_results.parquet"):
        (run.folder / name).unlink()
    assert rows(tune(OPEN, out=run.folder)).keys() >= before.keys()


def test_a_summary_that_lacks_a_key_is_made_again(tune, cli):
    run = tune(HALVING, scripted)
    file = run.folder / "summary.json"
    for damaged in [
        *({k: v for k, v in run.items() if k != key} for key in run),
        run | {"status": 5},
    ]:
        file.write_text(json.dumps(damaged))
        assert StoredRun.open(run.folder).summary["best_params"] == {"x": 4}
        assert (
            tune(HALVING, out=run.folder).keys()
            == json.loads(file.read_text()).keys()
            == run.keys()
        )


def test_an_interrupted_fresh_run_leaves_the_result_and_goes_on(tune):
    run = tune(HALVING, scripted)
    before, other = outputs(run.folder), HALVING | {"param_grid": {"x": [5, 6, 7]}}
    with pytest.raises(KeyboardInterrupt), pytest.warns(match="still holds its last finished"):
        tune(other, out=run.folder, fresh=True, watcher=ctrl_c())
    assert outputs(run.folder) == before
    assert tune(HALVING, out=run.folder) == run
    again = tune(other, out=run.folder)
    assert (again.folder, again.model.x) == (run.folder, 5)
    assert len(journalled(run.folder)) == again["n_fits"]
    assert not any(each.is_dir() for each in run.folder.iterdir())


def test_a_stopped_fresh_run_cannot_cost_a_budgeted_result_its_rows(tune):
    run = tune(OPEN | {"time_budget": 2}, quick)
    before = rows(run)
    with pytest.raises(KeyboardInterrupt, match="without --fresh"):
        tune(OPEN, out=run.folder, fresh=True, watcher=ctrl_c())
    with pytest.warns(match="not the --fresh one that stopped"):
        assert rows(tune(OPEN, out=run.folder)).keys() >= before.keys()


@pytest.mark.parametrize("search", ["asha", "full", "halving"])
def test_a_budget_cannot_end_before_the_winner_that_from_enters(tune, search):
    earlier = tune(OPEN | {"param_distributions": None, "param_grid": {"x": [4]}}, quick)
    worse = {"param_distributions": {"x": {"low": 7, "high": 9}}, "n_candidates": 3000}
    run = tune(SEARCHES[search] | worse | {"time_budget": 2}, from_run=earlier.folder)
    assert (run["status"], run["best_params"]) == ("budget", {"x": 4})


def test_a_lost_journal_and_an_unreadable_folder_are_named(tune, tmp_path):
    run = tune(HALVING, scripted)
    (run.folder / "journal.jsonl").unlink()
    for command in (lambda: tune(HALVING, out=run.folder), lambda: StoredRun.open(run.folder)):
        with pytest.raises(HalvetuneError, match="has lost its journal"):
            command()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(HalvetuneError, match="--from: cannot read"):
        tune(HALVING, from_run=tmp_path / "loop")


def test_fresh_removes_nothing_if_it_cannot_start(tune):
    run = tune(HALVING, scripted)
    before = contents(run.folder)
    with pytest.raises(HalvetuneError, match="no such scheme"):
        tune(HALVING, out=run.folder, fresh=True, cluster=NO_CLUSTER)
    assert contents(run.folder) == before


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_run_stops_when_its_folder_is_gone(tune, tmp_path, is_taken):
    other, out = tune(HALVING, scripted).folder, tmp_path / "out"

    def replace_folder():
        # In one step: a worker that is starting may create its log while files are being deleted.
        shutil.rmtree(out.rename(tmp_path / "gone"), ignore_errors=True)
        if is_taken:
            shutil.copytree(other, out)

    with pytest.raises(HalvetuneError, match="was deleted, moved or replaced"):
        tune(HALVING | {"param_grid": {"x": [1]}}, out=out, watcher=Then(replace_folder))
    assert outputs(out) == (outputs(other) if is_taken else {})


def test_a_table_from_a_pipe_is_known_by_its_bytes(cli, write_spec):
    model = {"estimator": "sklearn.linear_model.Ridge", "param_grid": {"alpha": [1]}}
    spec = write_spec({"data": {"path": "/dev/stdin", "target": "y"}} | model)
    tables = ("x,y\n" + "".join(f"{n},{n % step}.5\n" for n in range(40)) for step in (50, 3))
    good, bad = (cli("run", spec, "--min-score", 0.9, input=table) for table in tables)
    assert (good.returncode, bad.returncode) == (0, 4)


def test_a_kill_at_any_step_leaves_the_old_files_or_the_new(tmp_path, monkeypatch):
    names, new = ["first", "second", "dropped"], {"first": b"new", "second": b"new"}
    old, outcomes = dict.fromkeys(names, b"old"), []

    def dying(action, steps_left):
        return lambda *arguments, **keys: next(steps_left) and action(*arguments, **keys)

    for n_steps in count():
        (folder := tmp_path / str(n_steps)).mkdir()
        for name in names:
            (folder / name).write_bytes(b"old")
        with monkeypatch.context() as patch, suppress(StopIteration):
            steps_left = iter(range(1, n_steps + 1))
            for action in ("rename", "replace", "unlink"):
                patch.setattr(Path, action, dying(getattr(Path, action), steps_left))
            patch.setattr(os, "fsync", dying(os.fsync, steps_left))
            replacing.replace_together(folder, new, names)
        if (folder / "first").exists():
            assert (folder / "second").read_bytes() == (folder / "first").read_bytes()
        replacing.finish_replacing(folder)
        outcomes.append({each.name: each.read_bytes() for each in folder.iterdir()})
        if next(steps_left, None):
            break
    assert all(each in (old, new) for each in outcomes)
    assert (outcomes[0], outcomes[-1]) == (old, new)
