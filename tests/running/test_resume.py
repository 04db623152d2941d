"""Real commands, stopped by real signals."""

import json
import os
import pty
import signal
import termios
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import pytest

from halvetune import HalvetuneError
from halvetune.errors import Interrupted
from halvetune.running.interrupts import Signals, raising_signals
from halvetune.signal_log import STOP_SIGNALS
from tests.made_up import scripted
from tests.made_up.scripted import N_ROWS
from tests.scripted import (
    HALVING,
    assert_same_results,
    contents,
    held,
    journalled,
    running,
    wait_until,
)

SECOND_RUNG, REFIT = 25, N_ROWS
HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"


@pytest.fixture
def spec(write_spec):
    return write_spec(HALVING, scripted)


@pytest.mark.parametrize(
    ("number", "send", "moment", "start_method"),
    [
        (signal.SIGINT, os.killpg, SECOND_RUNG, ""),
        (signal.SIGINT, os.kill, REFIT, ""),
        (signal.SIGTERM, os.kill, SECOND_RUNG, ""),
        (signal.SIGTERM, os.killpg, REFIT, "spawn"),
    ],
)
def test_a_signal_stops_a_run_that_then_goes_on(spec, tune, number, send, moment, start_method):
    variables = {"HALVETUNE_START_METHOD": start_method}
    with held(spec, moment, "--json", variables=variables) as command:
        send(command.process.pid, number)
        assert command.finish() == 128 + number  # Without waiting for the fit, which never ends.
        assert not list(command.temporary.iterdir())
    summary, finished = json.loads(command.stdout), journalled(command.out)
    assert "the same command goes on" in command.stderr
    assert (summary["status"], summary["n_failed"]) == ("interrupted", 0)
    assert summary["n_fits"] == len(finished) >= 18
    assert pd.read_csv(command.out / "cv_results.csv")["n_folds"].sum() >= 18
    assert not (command.out / "model.joblib").exists()

    resumed = tune(HALVING, out=command.out)
    assert_same_results(resumed, tune(HALVING))
    assert journalled(command.out)[: len(finished)] == finished
    assert resumed.model.x == 4


@pytest.mark.parametrize(("send", "start_method"), [(os.kill, ""), (os.killpg, "spawn")])
def test_a_killed_run_leaves_no_process_and_goes_on(spec, tune, cli, send, start_method):
    with held(spec, SECOND_RUNG, variables={"HALVETUNE_START_METHOD": start_method}) as command:
        send(command.process.pid, signal.SIGKILL)
        assert command.finish() == -signal.SIGKILL
        finished = journalled(command.out)
        assert len(finished) >= 18
        if start_method:  # With no fork server to tidy up, the next command does.
            environment = os.environ | {"TMPDIR": str(command.temporary)}
            assert cli("run", spec, "--out", spec, env=environment).returncode == 2
        assert not list(command.temporary.iterdir())
    assert_same_results(tune(HALVING, out=command.out), tune(HALVING))
    assert journalled(command.out)[: len(finished)] == finished


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_the_libraries_load(spec, number):
    with running(spec, "--json") as command:
        wait_until(lambda: len(command.processes()) >= 3)
        os.killpg(command.process.pid, number)
        assert command.finish() == 128 + number
        assert json.loads(command.stdout)["status"] == "interrupted"
        assert not list(command.temporary.iterdir())


@pytest.fixture
def own_handlers():
    with Signals().deferred(STOP_SIGNALS):  # It puts pytest's back.
        yield


def test_a_signal_that_a_library_swallows_still_stops_the_run(own_handlers):
    with raising_signals():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        with (received := Signals()).deferred(STOP_SIGNALS):
            assert received == [signal.SIGTERM]


def test_a_signal_that_a_library_turns_into_an_error_is_no_bug(own_handlers):
    with pytest.raises(Interrupted), raising_signals():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("initialization failed") from None


def read_to_end(descriptor):
    shown = b""
    with suppress(OSError):
        while chunk := os.read(descriptor, 4096):
            shown += chunk
    return shown


def test_ctrl_c_restores_the_terminal(spec):
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(theirs)
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read_to_end, ours)
        try:
            with held(spec, SECOND_RUNG, variables={"TERM": "xterm"}, **streams) as command:
                os.killpg(command.process.pid, signal.SIGINT)
                assert command.finish() == 130
            assert termios.tcgetattr(theirs) == modes
        finally:
            os.close(theirs)
    os.close(ours)
    shown = reading.result()
    assert 0 <= shown.rfind(HIDE_CURSOR) < shown.rfind(SHOW_CURSOR)
    assert b"the same command goes on" in shown
    assert b"Traceback" not in shown


def test_a_second_run_on_a_folder_is_refused(spec, tune):
    with held(spec, 0) as command:
        before = contents(command.out)
        for fresh in (False, True):
            with pytest.raises(HalvetuneError, match="in use by another run"):
                tune(HALVING, out=command.out, fresh=fresh)
        assert contents(command.out) == before
        assert command.process.poll() is None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("module", ["typer", "halvetune.api", "halvetune.errors"])
def test_a_signal_before_the_command_has_loaded(spec, tmp_path, module, number):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        f"sys.addaudithook(lambda event, about: event == 'import' and about[0] == {module!r}"
        f" and signal.raise_signal({int(number)}))"
    )
    with running(spec, "--json", variables={"PYTHONPATH": str(tmp_path)}) as command:
        assert command.finish() == 128 + number
        assert json.loads(command.stdout)["status"] == "interrupted"
