"""The live table on a real terminal, read through an emulator as a person would see it."""

import os

import pexpect
import pyte
import pytest

from tests.conftest import COMMAND
from tests.made_up import waiting

SPEC = {
    "data": {"loader": "sklearn.datasets.make_regression", "params": {"n_samples": 1000}},
    "estimator": "local.Waiting",
    "param_grid": {
        "quality": list(range(64)),
        "label": ["[red]x"],
        "a_parameter_with_a_long_name": [0.123456],
        "and_yet_another_one": [12345],
    },
    "method": "halving",
    "factor": 2,
    "cv": 2,
}


class Terminal:
    def __init__(self, arguments, folder):
        self.screen = pyte.HistoryScreen(80, 24)
        self.stream = pyte.Stream(self.screen)
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
        self.process = pexpect.spawn(
            COMMAND[0],
            arguments,
            cwd=folder,
            env=environment,
            dimensions=(24, 80),
            encoding="utf-8",
        )

    def until(self, *texts):
        while not all(text in "\n".join(self.screen.display) for text in texts):
            self.stream.feed(self.process.read_nonblocking(100_000, timeout=60))
        return [line.rstrip() for line in self.screen.display]


@pytest.fixture
def terminal(write_spec, tmp_path):
    terminal = Terminal(["run", str(write_spec(SPEC, waiting)), "--jobs", "2"], tmp_path)
    yield terminal
    terminal.process.close(force=True)


def test_the_live_table_fits_the_screen_and_ends_with_the_winner(terminal, tmp_path):
    lines = terminal.until("0.6300   240      2", "elapsed")
    assert not terminal.screen.history.top
    assert lines[0] == "tune: Waiting, score, by halving"
    assert lines[3].split()[:4] == ["0", "64", "15", "2"]
    leader = next(line for line in lines if "0.6300" in line)
    assert leader.split() == ["63", "0.6300", "240", "2", "0.123", "12345", "[red]x", "63"]
    assert any(line.endswith("failed: ValueError: [bold]too poor") for line in lines)
    assert "noise" not in "".join(lines)

    (tmp_path / "go").touch()
    assert "  quality: 63" in terminal.until("Winner", "folder")
    terminal.process.expect(pexpect.EOF)
    assert terminal.process.wait() == 0
    assert not terminal.screen.cursor.hidden
