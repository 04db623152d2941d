import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright
from scipy import stats

from halvetune import HalvetuneError, NoWinnerError
from halvetune.results.rung_scores import FoldMeans, RungScores, rung_scores
from halvetune.results.stored import StoredRun
from halvetune.ui.report import write_report
from halvetune.ui.report.drawing import floor_of
from halvetune.ui.report.effects import effects, rank_correlation
from tests.made_up import late_bloomers, mixed, scripted
from tests.scripted import HALVING, kill_after, search

MARKUP = "</script><b>x</b><img src=x.png> $\\bad$ [red]x \x1b[2J 日本"
SPACES = (
    {"x": [0.001, 0.01, 0.1, 0.5, 1.0, 2.0, 9.0, 10.0, 100.0], "depth": [None, 3]},
    {"x": [1.1], "label": [MARKUP, "plain"], "layers": [[5], [5, 2]]},
    {"label": [MARKUP], "fails": [True]},
)


def page_of(folder):
    return BeautifulSoup(write_report(folder).read_text(encoding="utf-8"), "html.parser")


def rung_of(scores):
    standings = {c: FoldMeans(score, 0, 0, 0) for c, score in enumerate(scores)}
    return RungScores(1, frozenset([0]), standings)


@pytest.fixture
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH")
    assert chromium, "CI must install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(offline=True)


def test_the_page_in_a_browser(tune, tab):
    run = tune(search(*SPACES, method="halving", min_resources=20), mixed)
    address, requests, complaints = write_report(run.folder).as_uri(), [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)
    tab.goto(address)

    def column(name):
        place = tab.locator("th").all_inner_texts().index(name) + 1
        return [text.strip() for text in tab.locator(f"td:nth-child({place})").all_inner_texts()]

    for section in ("paths", "progress", "cost", "parameters", "agreement"):
        widths = tab.locator(f"#{section} img").evaluate_all("all => all.map(i => i.naturalWidth)")
        assert widths
        assert all(widths)
    assert column("candidate")[0] == str(run["best_candidate"])
    assert len(column("rank")) == 20
    tab.get_by_text("Show more").click()
    assert len(column("rank")) == run["n_candidates"] == 23

    xs = sorted([*SPACES[0]["x"] * 2, *[1.1] * 4])
    for expected in (xs, xs[::-1]):
        tab.click("th :text-is('x')")
        assert column("x") == [*map(str, expected), ""]
    tab.get_by_role("searchbox").fill("failed")
    assert column("label") == [MARKUP.replace("\x1b", r"\x1b")]

    assert "</script><b>x</b>" in tab.inner_text("#failures")
    assert "</script><b>x</b>" in tab.inner_text("#spec")
    assert not tab.locator("b:text-is('x'):not(figcaption > b), img[src='x.png']").count()
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not complaints


@pytest.mark.parametrize("method", ["halving", "asha", "race"])
def test_rungs_hold_the_scores_of_cv_results(tune, method):
    shuffled = {"class": "sklearn.model_selection.KFold", "params": {"shuffle": True}}
    spec = search({"x": list(np.linspace(0.9, 1.1, 30).tolist())}, method=method, cv=shuffled)
    spec["data"]["params"] = {"n_rows": 3000}
    run = tune(spec | {"min_resources": 300}, mixed)
    rungs = rung_scores(StoredRun.open(run.folder).history)
    found = {(r.n_resources, len(r.folds)): r.means for r in rungs}
    assert len(found) == run.table["iter"].nunique() > 2
    rows = [row for row in run.table.itertuples() if (row.n_resources, row.n_folds) in found]
    assert len(rows) >= 30
    for row in rows:
        standing = found[row.n_resources, row.n_folds][row.candidate]
        assert standing.score == pytest.approx(row.mean_test_score)
        assert standing.spread == pytest.approx(row.std_test_score)
    assert next(iter(rungs[-1].means)) == run["best_candidate"]


@pytest.mark.parametrize("method", ["race", "halving", "asha"])
def test_what_matters_only_on_few_rows_is_not_called_important(tune, method):
    space = {name: {"low": 0.0, "high": 1.0} for name in "ab"}
    spec = {"data": {"loader": "local.rows"}, "estimator": "local.Fading", "method": method}
    keys = {"param_distributions": space, "n_candidates": 200, "min_resources": 300}
    figures = page_of(tune(spec | keys, late_bloomers).folder).select("#parameters figure")
    told = {each.b.text: each.select_one(".importance") for each in figures}
    assert told["b"] is None or int(told["b"].text.strip("%")) < 15


def test_importance_finds_what_matters_despite_a_diverged_fit():
    rate, idle = 10 ** np.random.default_rng(0).uniform(-4, 0, (2, 200))
    scores = [-1e30, *-abs(np.log10(rate[1:]) + 2)]
    params = {
        c: {"rate": float(rate[c]), "idle": float(idle[c]) if c % 9 else None, "fixed": 1}
        for c in range(200)
    }
    first, second = effects(rung_of(scores), params)
    assert (first.name, first.is_log, second.name) == ("rate", True, "idle")
    assert first.importance > 0.8
    assert second.importance < 0.1
    assert set(second.choices.values()) == {None}


def test_a_diverged_fit_does_not_flatten_the_charts():
    assert floor_of([-1e12, 0.5, 0.6, 0.7], [0.8, 1.0]) == pytest.approx(0.45)
    assert floor_of([0.5, 0.6, 0.7]) == 0.5


def test_rank_correlation_is_spearmans():
    before, after = [1, 2, 2, 4, 9], [3, 1, 5, 4, 70]
    pairs = dict(enumerate(zip(before, after, strict=True)))
    assert rank_correlation(pairs) == pytest.approx(stats.spearmanr(before, after).statistic)
    assert rank_correlation({c: (1.0, float(c)) for c in range(5)}) is None


def test_one_candidate(tune):
    page = page_of(tune(search({"x": [4]}), scripted).folder)
    assert page.select_one("#winner h2").text == "Winner: candidate 0"
    assert not page.select("#parameters, #agreement")


def test_only_failures(tune, tmp_path):
    with pytest.raises(NoWinnerError):
        tune(search({"x": [1, 2], "does": ["raises"]}), scripted, out=tmp_path / "out")
    page = page_of(tmp_path / "out")
    assert page.select_one(".banner").text.startswith("No usable winner")
    assert "is no good" in page.select_one("#failures").text
    assert not page.select("img, #winner")


@pytest.mark.parametrize("n_fits", [0, 1, 19])
def test_a_killed_run(tune, n_fits):
    folder = tune(HALVING, scripted).folder
    kill_after(folder, n_fits)
    page = page_of(folder)
    assert f"stopped at {n_fits} of 26 fits" in page.select_one(".banner").text
    assert "Winner" not in page.text
    assert bool(page.select("#paths")) == (n_fits > 0)


def test_a_report_that_cannot_be_written_leaves_nothing_behind(tmp_path):
    folder = shutil.copytree(
        Path(__file__).parents[1] / "fixtures" / "stored_run", tmp_path / "run"
    )
    (folder / "report.html").mkdir()
    before = set(folder.iterdir())
    with pytest.raises(HalvetuneError, match=r"cannot write .*report\.html"):
        write_report(folder)
    assert set(folder.iterdir()) == before
