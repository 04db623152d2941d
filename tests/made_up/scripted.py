"""An estimator that does as its parameters, and the files beside it, say."""

import ctypes
import errno
import math
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator

HERE = Path(__file__).parent
N_ROWS = 180


if (HERE / "noisy").exists():
    print("a")
    os.write(1, b"b")
    os.write(2, b"c")


def load(n_rows=N_ROWS):
    return np.arange(n_rows, dtype=float)[:, None], np.arange(n_rows) % 7 / 7


class Scripted(BaseEstimator):
    def __init__(self, x=0.0, does="fit", from_rows=0):
        self.x, self.does, self.from_rows = x, does, from_rows

    def fit(self, X, y):
        self.seen_ = float(X.sum())
        hold = HERE / "hold"
        if hold.exists() and len(X) >= int(hold.read_text()):
            self.linger()
        if len(X) >= self.from_rows and self.does != "fit":
            getattr(self, self.does)()
        return self

    def predict(self, X):
        return X[:, 0] * self.x

    def score(self, X, y):
        return math.sin(self.seen_ + self.x) / 10 - abs(self.x - 4)

    def linger(self):
        tempfile.mkstemp()
        subprocess.Popen(["sleep", "600"])
        (HERE / "holding").touch()
        ctypes.PyDLL(None).sleep(600)  # With the GIL, as compiled code may.

    def nan(self):
        self.seen_ = math.nan

    def raises(self):
        raise ValueError(f"x of {self.x} is no good")

    def exits(self):
        os._exit(7)

    def quits(self):
        sys.exit(5)

    def segfaults(self):
        ctypes.string_at(0)

    def is_killed(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def orphans(self):
        if os.fork():
            os._exit(7)
        time.sleep(600)

    def hangs(self):
        time.sleep(600)

    def lacks_memory(self):
        raise MemoryError

    def chatters(self):
        print("said by Python")
        os.write(1, b"said by C\n")
        warnings.warn(f"{self.x} did not converge", stacklevel=2)

    def needs_server(self):
        if not os.environ.get("SERVER_IS_UP"):
            raise RuntimeError("the server is down")

    def quotes_the_machine(self):
        raise ValueError(f"unknown categories {os.strerror(errno.ENOSPC)!r} and 'MemoryError'")

    def needs_disk_within(self):
        try:
            self.needs_disk()
        except OSError as error:
            raise RuntimeError("cannot save a checkpoint") from error

    def needs_disk(self):
        if (HERE / "full").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def is_killed_once(self):
        if not (HERE / "killed").exists():
            (HERE / "killed").touch()
            self.is_killed()

    def uses_pool(self):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]

    def grows(self):
        self.weights_ = np.zeros(10**5)


class Hungry(Scripted):
    """With an x of 4 it lacks memory, unless it is fitted alone."""

    def fit(self, X, y):
        mine = HERE / f"busy{os.getpid()}"
        mine.touch()
        try:
            if self.x != 4:
                while not (HERE / "starved").exists():
                    time.sleep(0.01)
                time.sleep(0.1)
                return super().fit(X, y)
            while not (HERE / "starved").exists() and len(list(HERE.glob("busy*"))) < 2:
                time.sleep(0.01)
            if len(list(HERE.glob("busy*"))) > 1:
                (HERE / "starved").touch()
                raise MemoryError
            return super().fit(X, y)
        finally:
            mine.unlink()


class Listed:
    """A distribution that draws what the file `draws` lists."""

    def __init__(self):
        self.values = [int(word) for word in (HERE / "draws").read_text().split()]

    def rvs(self, random_state=None):
        self.values.append(self.values.pop(0))
        return self.values[-1]
