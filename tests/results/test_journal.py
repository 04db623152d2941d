import math
from dataclasses import replace
from pathlib import Path
from random import Random

import pandas as pd
import pytest

from halvetune import HalvetuneError
from halvetune.engine.fit_keys import Fidelity
from halvetune.engine.jobs import Job, Result
from halvetune.results.folder import RunFolder
from halvetune.results.journal import FORMAT, Journal
from halvetune.results.records import Ended, Entered, Fit
from tests.made_up import scripted
from tests.scripted import HALVING, assert_same_results, contents, journalled, search

STORED = Path(__file__).parents[1] / "fixtures" / "stored_run"
STORED_SCORES = [0.09640681645117441, 0.03219363554384585]
GRIDS = ({"x": list(range(12))}, {"x": [4], "does": ["raises", "nan"]})


def cut_copy(folder, journal):
    folder.mkdir()
    (folder / "journal.jsonl").write_bytes(journal)
    return folder


@pytest.mark.parametrize("method", ["full", "halving", "asha", "race"])
def test_a_journal_cut_at_any_byte_resumes_to_the_same_results(tune, tmp_path, method):
    spec, random = search(*GRIDS, method=method, cv=3), Random(method)
    whole = tune(spec, scripted, jobs=1)
    journal = (whole.folder / "journal.jsonl").read_bytes()
    header = journal.index(b"\n") + 1
    edges = [random.randrange(header), header, len(journal) - 1]
    for cut in {*edges, *random.sample(range(header, len(journal)), 9)}:
        folder = cut_copy(tmp_path / f"cut{cut}", journal[:cut])
        jobs = 1 if method == "asha" else random.choice([1, 2])
        assert_same_results(tune(spec, out=folder, jobs=jobs), whole)
        kept = journal[: journal.rfind(b"\n", 0, cut) + 1]
        assert (folder / "journal.jsonl").read_bytes().startswith(kept)


def test_every_cut_reads_as_the_whole_lines_before_it(tmp_path):
    stored, fits = (STORED / "journal.jsonl").read_bytes(), list(RunFolder(STORED).journal.fits())
    journal = Journal(tmp_path / "journal.jsonl")
    journal.path.write_bytes(stored)
    with journal.path.open("r+b") as file:
        for cut in reversed(range(len(stored))):
            file.truncate(cut)
            assert list(journal.fits()) == fits[: max(0, stored.count(b"\n", 0, cut) - 1)]


@pytest.mark.parametrize("tail", [b'{"crc":"12', bytes(100)], ids=["kill", "power cut"])
def test_a_torn_tail_is_dropped_before_the_next_append(tune, tmp_path, tail):
    whole = tune(HALVING, scripted)
    folder = whole.folder
    for n_lines in (5, 15):
        lines = (folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
        folder = cut_copy(tmp_path / f"torn{n_lines}", b"".join(lines[:n_lines]) + tail)
        assert_same_results(tune(HALVING, out=folder), whole)


def test_a_random_search_goes_on_with_the_candidates_not_yet_tried(tune, tmp_path):
    spec = search(param_distributions={"x": {"uniform": [0, 9]}}, n_candidates=6)
    del spec["param_grid"]
    whole = tune(spec, scripted, jobs=1)
    lines = (whole.folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
    resumed = tune(spec, out=cut_copy(tmp_path / "half", b"".join(lines[:7])))
    assert_same_results(resumed, whole)
    assert resumed.table["param_x"].nunique() == 6


@pytest.mark.parametrize("is_complete", [True, False])
def test_damage_in_the_middle_is_reported_and_can_be_mended(tune, is_complete):
    run = tune(HALVING, scripted)
    path, expected = run.folder / "journal.jsonl", run.timeless_table
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*lines[:3], lines[3].replace(b"[-", b"["), *lines[4:]]))
    if not is_complete:
        (run.folder / "summary.json").unlink()
    before = contents(run.folder)
    with pytest.raises(HalvetuneError, match=r"journal.jsonl:4: the journal is damaged"):
        tune(HALVING, out=run.folder)
    assert contents(run.folder) == before
    path.write_bytes(b"".join(lines[:3] + lines[4:]))
    assert tune(HALVING, out=run.folder).timeless_table.equals(expected)


def test_no_changed_byte_goes_unnoticed(tmp_path):
    stored, random = (STORED / "journal.jsonl").read_bytes(), Random(0)
    journal = Journal(tmp_path / "journal.jsonl")
    for place in random.sample(range(len(stored) - 1), 300):
        damaged = bytearray(stored)
        damaged[place] ^= random.randrange(1, 256)
        journal.path.write_bytes(damaged)
        with pytest.raises(HalvetuneError, match="damaged"):
            list(journal.fits())


def test_a_journal_without_its_header_is_damaged(tune, tmp_path):
    rest = (STORED / "journal.jsonl").read_bytes().partition(b"\n")[2]
    folder = cut_copy(tmp_path / "headless", rest)
    with pytest.raises(HalvetuneError, match=r"jsonl:1: .* from a copy, or start again"):
        tune(HALVING, scripted, out=folder)
    assert tune(HALVING, out=folder, fresh=True)["status"] == "complete"


def test_a_later_format_is_refused(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.open({"format": FORMAT + 1})
    journal.close()
    with pytest.raises(HalvetuneError, match="from a later halvetune"):
        journal.header()


def test_records_come_back_exactly(tmp_path):
    scores = (0.1 + 0.2, math.inf, -math.inf, math.nan)
    results = [
        Result(Job(0, 1, 2), scores, (0.0,), 1.5, 0.25, rounds=3, warnings=("é\n\u2028",)),
        Result(Job(-1, 1, 0), error="ValueError: \udc80", stunted=True),
    ]
    fidelities = [Fidelity(100, 1 / 3, thinning=0.1), Fidelity(7, resource="epochs", amount=3)]
    records = [
        *(
            Fit(r, {"a": [1, 1.0, None]}, 2.0, "ab", f)
            for r, f in zip(results, fidelities, strict=True)
        ),
        Entered({(0, 0): (1,), (3, 0): (1,), (0, 1): (0, 1)}, {3: 0}, True, {"ab": None, "cd": 0}),
        Entered({(1, 0): (0,)}),
        Ended((0, 1)),
        Ended(None),
    ]
    journal = Journal(tmp_path / "journal.jsonl")
    for record in records:
        journal.open({})
        journal.append(record)
        journal.close()
    assert repr(list(journal.records())) == repr(records)


def test_the_stored_run_reads_back():
    folder = RunFolder(STORED)
    header, fits, summary = folder.journal.header(), list(folder.journal.fits()), folder.summary()
    assert (header["format"], header["plan"]["method"]) == (1, "halving")
    assert list(header["fingerprint"]) == ["spec", "data", "modules", "versions"]
    assert len(fits) == summary["n_fits"] == 9
    assert (fits[0].result.job, fits[0].params) == (Job(0, 60, 0), {"x": 3})
    errors = [fit.result.error for fit in fits if fit.result.error]
    assert errors == ["ValueError: x of 5 is no good"] * 3
    assert [fit.result.score for fit in fits[-2:]] == STORED_SCORES
    assert sum(STORED_SCORES) / 2 == summary["best_score"]


def test_the_stored_fits_resume_to_the_stored_results(tune, tmp_path):
    spec = (STORED / "spec.yaml").read_text()
    # The header and the fits' keys are taken from a run of today's.
    today = RunFolder(tune(spec, scripted).folder).journal
    keyed = {fit.result.job: fit for fit in today.fits()}
    (tmp_path / "stored").mkdir()
    journal = Journal(tmp_path / "stored" / "journal.jsonl")
    journal.open(today.header())
    for fit in RunFolder(STORED).journal.fits():
        journal.append(replace(keyed[fit.result.job], result=fit.result))
    journal.close()
    run = tune(spec, out=tmp_path / "stored")
    stored = pd.read_csv(STORED / "cv_results.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(run.folder / "cv_results.csv")[stored.columns], stored
    )
    assert len(journalled(run.folder)) == len(journalled(STORED))
    assert run.keys() >= RunFolder(STORED).summary().keys()
