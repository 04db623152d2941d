import io
import json

import numpy as np
import pytest
from rich.console import Console
from scipy import stats

from halvetune.ui.summary_view import print_summary
from halvetune.ui.summary_words import summary_lines
from halvetune.ui.wording import difference
from tests.made_up import score_table, scripted
from tests.scripted import search

WINNER = [0.9, 0.5, 0.7, 0.3]
NOISY = [0.8, 0.58, 0.6, 0.38]
STEADY = [0.89, 0.49, 0.691, 0.289]


@pytest.fixture
def tabled(tune, tmp_path):
    """Runs on scores given fold by fold, for each value of x; 0 is the untuned model's."""

    def run(*scores):
        (tmp_path / "scores.json").write_text(json.dumps(scores))
        grid = {"x": list(range(1, len(scores)))}
        return tune(search(grid, cv=4, baseline=True), score_table)

    return run


def on_a_terminal(summary):
    console = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=80)
    print_summary(console, summary)
    return console.file.getvalue()


def test_too_close_is_judged_fold_by_fold(tabled):
    run = tabled(STEADY, STEADY, WINNER, NOISY)
    assert np.mean(NOISY) == pytest.approx(np.mean(STEADY))
    noisy, steady = (stats.ttest_rel(WINNER, s, alternative="greater") for s in (NOISY, STEADY))
    assert steady.pvalue < 0.05 < noisy.pvalue
    assert [rival["params"] for rival in run["too_close_to_call"]] == [{"x": 3}]
    assert list(summary_lines(run))[:2] == [
        ("score", "score 0.6000 +/- 0.22 over 4 folds, 40 rows"),
        ("untuned", "0.5900 (the winner: +0.01)"),
    ]
    lines = dict(summary_lines(run))
    assert lines["close"] == "candidate 2 is too close to call: 0.01 behind on 4 folds"
    assert "note" not in lines


def test_a_lead_must_allow_for_the_rows_that_folds_share(tabled):
    rival = np.subtract(WINNER, [0.01, 0.02, 0.04, 0.08]).tolist()
    assert stats.ttest_rel(WINNER, rival, alternative="greater").pvalue < 0.05
    assert len(tabled(STEADY, WINNER, rival)["too_close_to_call"]) == 1


@pytest.mark.parametrize(
    ("untuned", "note"),
    [
        (NOISY, "the gain over the untuned model is within the folds' noise"),
        ([1.0] * 4, "the winner does not beat the untuned model"),
    ],
)
def test_a_doubtful_gain_is_pointed_out(tabled, untuned, note):
    run = tabled(untuned, WINNER, STEADY)
    assert ("note", note) in summary_lines(run)


def test_a_leader_is_not_compared_with_a_baseline_on_other_folds(tabled):
    run = tabled([1.0] * 4, WINNER, STEADY) | {"status": "interrupted", "best_n_folds": 1}
    lines = dict(summary_lines(run))
    assert lines["score"] == "score 0.6000 over 1 of 4 folds, 40 rows"
    assert lines["untuned"] == "1.0000"
    assert "note" not in lines


def test_an_edge_is_named(tune):
    run = tune(search({"x": [1.0, 2.0, 3.0]}), scripted)
    edge = "x = 3 is at the high end of its range; try values above 3."
    assert ("edge", edge) in summary_lines(run)


def test_text_stays_text_and_fits_80_columns(tune):
    message = "[red]x <b>x</b> \x1b[2J\n" + "many words " * 100
    run = tune(search(), scripted) | {"failures": [{"message": message, "count": 2}], "out": "o"}
    text = on_a_terminal(run)
    assert r"failed    2 fits: [red]x <b>x</b> \x1b[2J many words" in text
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("many words") < 20


def test_large_differences_are_written_out():
    assert [difference(value, "+") for value in (1234.5, -0.01234)] == ["+1,234", "-0.012"]
