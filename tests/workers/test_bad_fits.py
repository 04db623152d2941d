import pytest

from halvetune import HalvetuneError, NoWinnerError
from tests.conftest import Run
from tests.made_up import scripted, source
from tests.made_up.scripted import N_ROWS
from tests.scripted import assert_same_results, journalled, running, search

GOOD = {"x": [2, 3]}
ONE_SPLIT = "sklearn.model_selection.ShuffleSplit"


def failed_run(tune, *arguments, **options):
    with pytest.raises(NoWinnerError) as raised:
        tune(*arguments, **options)
    assert raised.value.exit_code == 3
    run = Run(raised.value.summary)
    assert run["status"] == "failed"
    assert not (run.folder / "model.joblib").exists()
    return run


@pytest.mark.parametrize(
    ("does", "cause", "logged"),
    [
        ("raises", "ValueError: x of 4 is no good", "in raises"),
        ("nan", "nan", "Traceback"),
        ("quits", "SystemExit: 5", "in quits"),
        ("exits", "exit code 7", "exit code 7"),
        ("orphans", "exit code 7", "exit code 7"),
        ("segfaults", "SIGSEGV", "in segfaults"),
        ("is_killed", "SIGKILL, most likely for want of memory", "SIGKILL"),
        ("lacks_memory", "MemoryError", "in lacks_memory"),
        ("hangs", "Timeout: the fit ran past 2s", "in hangs"),
    ],
)
def test_a_bad_fit_fails_its_candidate_alone(tune, does, cause, logged):
    limit = {"fit_timeout": "2s"} if does == "hangs" else {}
    run = tune(search({"x": [4], "does": [does]}, GOOD, **limit), scripted)
    assert (run["status"], run["best_params"], run.model.x) == ("complete", {"x": 3}, 3)
    assert list(run.table["status"]) == ["failed", "ok", "ok"]
    assert cause.lower() in run.table["error"][0].lower()
    log = (run.folder / "fits.log").read_text()
    assert logged in log
    assert log.count("candidate 0 failed") == 1


def test_a_worker_killed_once_from_outside_changes_nothing(tune):
    spec = search({"x": [3, 4], "does": ["is_killed_once"]})
    run = tune(spec, scripted, jobs=1)
    assert run["n_failed"] == 0
    assert_same_results(run, tune(spec))


def test_a_fit_that_lacked_memory_beside_another_is_tried_alone(tune, tmp_path):
    spec = search(
        {"x": [3, 4]}, estimator="local.Hungry", cv={"class": ONE_SPLIT, "params": {"n_splits": 1}}
    )
    run = tune(spec, scripted)
    assert (tmp_path / "starved").exists()
    assert (run["n_failed"], run["best_params"]) == (0, {"x": 4})


def test_an_error_that_only_quotes_a_full_disk_fails_its_candidate(tune):
    run = tune(search(GOOD, {"x": [4], "does": ["quotes_the_machine"]}), scripted)
    assert (run["status"], run["n_failed"]) == ("complete", 2)


@pytest.mark.parametrize("does", ["needs_disk", "needs_disk_within"])
def test_a_full_disk_in_a_fit_stops_the_run_and_blames_no_candidate(tune, tmp_path, does):
    spec, out = search(GOOD, {"x": [4], "does": [does]}), tmp_path / "out"
    (tmp_path / "full").touch()
    with pytest.raises(HalvetuneError, match=r"candidate 2 ran out of disk space.*goes on"):
        tune(spec, scripted, out=out, jobs=1)
    assert not any("error" in fit for fit in journalled(out))
    (tmp_path / "full").unlink()
    assert tune(spec, out=out)["best_params"]["x"] == 4


def test_messages_are_grouped_and_prints_go_to_the_log(write_spec):
    grids = (
        {"x": list(range(190)), "does": ["chatters"]},
        {"x": list(range(10)), "does": ["raises"]},
    )
    with running(write_spec(search(*grids), scripted), variables={"COLUMNS": "80"}) as command:
        assert command.finish() == 0
        assert not list(command.temporary.iterdir())
    shown, log = command.stdout + command.stderr, (command.out / "fits.log").read_text()
    assert len(command.stderr.splitlines()) < 8
    assert "said by" not in shown
    assert shown.count("did not converge") == shown.count("is no good") == 1
    assert "380 fits: UserWarning" in shown
    assert "20 fits: ValueError" in shown
    assert log.count("said by Python") == log.count("said by C") == 381
    assert log.count("Traceback") == 1


@pytest.mark.parametrize("method", ["full", "halving", "asha", "race"])
def test_a_search_in_which_all_fail_alike_stops_at_once(tune, method):
    run = failed_run(
        tune, search({"x": list(range(900)), "does": ["raises"]}, method=method), scripted
    )
    assert "is no good" in run["error"]
    assert run["n_fits"] < 80


def test_a_failing_corner_of_the_grid_stops_nothing(tune):
    run = tune(search({"x": list(range(90)), "does": ["raises"]}, {"x": list(range(10))}), scripted)
    assert run["best_params"] == {"x": 4}


def test_error_score_raise_stops_at_the_first_failure(tune):
    spec = search({"does": ["raises"]}, {"x": list(range(50))}, error_score="raise")
    run = failed_run(tune, spec, scripted, jobs=1)
    assert (run["n_failed"], run["best_params"]) == (1, None)


def test_a_search_without_a_winner_tries_its_failures_again(tune, monkeypatch):
    spec = search({"x": [3, 4], "does": ["needs_server"]})
    folder = failed_run(tune, spec, scripted).folder
    monkeypatch.setenv("SERVER_IS_UP", "1")
    assert_same_results(tune(spec, out=folder), tune(spec))


@pytest.mark.parametrize("does", ["needs_server", "segfaults"])
def test_a_failed_refit_keeps_the_results(tune, does):
    run = failed_run(tune, search({"x": [3, 4], "does": [does], "from_rows": [N_ROWS]}), scripted)
    assert "refit failed" in run["error"]
    assert run["best_params"]["x"] == 4
    assert list(run.table["status"]) == ["ok", "ok"]


def test_a_failed_refit_alone_is_tried_again(tune, monkeypatch):
    spec = search({"x": [3, 4], "does": ["needs_server"], "from_rows": [N_ROWS]})
    folder = failed_run(tune, spec, scripted).folder
    fits = journalled(folder)
    monkeypatch.setenv("SERVER_IS_UP", "1")
    assert tune(spec, out=folder).model.x == 4
    assert journalled(folder) == fits


@pytest.mark.parametrize(
    ("action", "cause"), [("raise OSError('no licence')", "no licence"), ("os._exit(9)", "code 9")]
)
def test_workers_that_cannot_start_say_why(tune, action, cause):
    module = f"{source(scripted)}\nif multiprocessing.parent_process(): {action}\n"
    with pytest.raises(HalvetuneError, match=f"workers cannot start .*{cause}"):
        tune(search(), module)
