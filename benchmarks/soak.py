"""Kills real runs at random moments, and checks that no fit is lost and no result changes."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import pandas as pd
import psutil

import halvetune

JOBS = {"race": 2, "halving": 2, "asha": 1, "full": 2}
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
MOMENTS = {"start-up": 1, "search": 8, "refit and writing": 1}
PATIENCE = 120
MODULE = """
import os
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    def score(self, X, y):
        score = super().score(X, y)
        if not hasattr(self, "is_counted_"):  # A low rung of race scores a fit twice.
            self.is_counted_ = True
            with open(os.environ["SOAK_LEDGER"], "ab") as ledger:
                ledger.write(b".")
        return score
"""
SPEC = """
data: {loader: make_classification, params: {n_samples: 3000, n_features: 8}}
estimator: counted.Tree
param_distributions: {min_samples_leaf: {randint: [1, 100]}, ccp_alpha: {loguniform: [1e-5, 0.01]}}
n_candidates: 40
cv: 3
"""


class Search:
    """One run folder, killed again and again, beside that of the same search left in peace."""

    def __init__(self, home: Path, number: int) -> None:
        method = list(JOBS)[number % len(JOBS)]
        self.jobs, self.spec = JOBS[method], home / f"{number}.yaml"
        self.spec.write_text(f"{SPEC}method: {method}\nrandom_state: {number}\n")
        self.out, self.peaceful = home / f"killed{number}", home / f"peaceful{number}"
        self.ledger = Path(os.environ["SOAK_LEDGER"])  # A byte for each fit that a worker ends.
        self.expected = halvetune.run(self.spec, out=self.peaceful, jobs=self.jobs)

    def lines(self) -> list[bytes]:
        with suppress(FileNotFoundError):
            records = (self.out / "journal.jsonl").read_bytes().split(b"\n")[1:-1]
            return [line for line in records if b'"fold":' in line]
        return []

    def kill(self, random: Random, temporary: Path, figures: Counter[str]) -> bool:
        """Whether the search has fits left."""
        before, n_fits = self.lines(), self.expected["n_fits"]
        self.ledger.write_bytes(b"")
        (moment,) = random.choices(list(MOMENTS), list(MOMENTS.values()))
        number, send = random.choice(SIGNALS), random.choice((os.kill, os.killpg))
        process = self._start(temporary)
        if moment == "start-up":
            wait_until(lambda: len(session(process.pid)) > 1)
            time.sleep(random.uniform(0, 1))
        else:
            step = random.randint(1, n_fits // 4) if moment == "search" else n_fits
            goal = min(n_fits, len(before) + step)
            wait_until(lambda: len(self.lines()) >= goal or has_ended(process))
            time.sleep(random.uniform(0, 0.01 if moment == "search" else 0.06))
        send(process.pid, number)
        sent = time.monotonic()
        code = process.wait(PATIENCE)
        figures["slowest stop, ms"] = max(
            figures["slowest stop, ms"], round(1000 * (time.monotonic() - sent))
        )
        errors = process.communicate(timeout=PATIENCE)[1]
        assert code in (0, -number, 128 + number) and "Traceback" not in errors, errors
        wait_until(lambda: not session(process.pid))

        after = self.lines()
        assert after[: len(before)] == before, "a journalled fit was lost"
        n_in_flight = self.ledger.stat().st_size - (len(after) - len(before))
        assert n_in_flight <= self.jobs, f"{n_in_flight} finished fits were not journalled"
        if code:
            figures.update(["kills", f"kills by {number.name}", f"kills during {moment}"])
            figures["fits in flight, repeated"] += max(0, n_in_flight)
        return bool(code) and len(after) < n_fits

    def finish(self) -> int:
        summary = halvetune.run(self.spec, out=self.out, jobs=self.jobs)
        for key in ("status", "best_params", "best_score"):
            assert summary[key] == self.expected[key], f"{key} changed"
        pd.testing.assert_frame_equal(results(self.out), results(self.peaceful), check_exact=True)
        records = [json.loads(line)["record"] for line in self.lines()]
        jobs = {(each["candidate"], each["resource"], each["fold"]) for each in records}
        assert len(jobs) == len(records), "a journalled fit was repeated"
        return len(jobs)

    def _start(self, temporary: Path) -> subprocess.Popen[str]:
        options = ["--out", str(self.out), "--jobs", str(self.jobs), "--quiet"]
        return subprocess.Popen(
            [sys.executable, "-m", "halvetune", "run", str(self.spec), *options],
            env=os.environ | {"TMPDIR": str(temporary)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )


def has_ended(process: subprocess.Popen[str]) -> bool:
    """Without reaping it, so that its id stays safe to signal."""
    return psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE


def session(leader: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                members.append(pid)
    return members


def wait_until(condition) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "a run stalled, or a process outlived it"
        time.sleep(0.005)


def results(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder / "cv_results.parquet").filter(regex="^(?!.*_time)")


def soak(home: Path, n_kills: int, random: Random) -> Counter[str]:
    figures: Counter[str] = Counter()
    temporary = home / "tmp"
    temporary.mkdir()
    (home / "counted.py").write_text(MODULE)
    os.environ["SOAK_LEDGER"] = str(home / "ledger")
    numbers = count()
    while figures["kills"] < n_kills:
        search = Search(home, next(numbers))
        while figures["kills"] < n_kills and search.kill(random, temporary, figures):
            pass
        figures.update({"searches": 1, "fits": search.finish()})
        print(f"{figures['kills']} of {n_kills} kills", file=sys.stderr)
    figures["temporary folders left"] = len(list(temporary.iterdir()))
    assert figures["temporary folders left"] <= 1, "temporary folders pile up"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        figures = soak(Path(home), arguments.kills, Random(arguments.seed))
    for name, figure in sorted(figures.items()):
        print(f"{name:<32}{figure:>8,}")
    print(f"No finished fit lost and no result changed, in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
