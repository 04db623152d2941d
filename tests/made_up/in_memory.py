"""Estimators for `SearchCV`."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from threadpoolctl import threadpool_info


class Merit(RegressorMixin, BaseEstimator):
    """Scores its `merit`, notes each fit in the file `log`, and plays a `trick` at merit 3."""

    def __init__(self, merit=0, trick=None, log=None):
        self.merit = merit
        self.trick = trick
        self.log = log

    def fit(self, X, y):
        self.pid_, self.n_threads_ = os.getpid(), max(p["num_threads"] for p in threadpool_info())
        if self.log:
            with Path(self.log).open("a") as file:
                print(self.merit, os.getpid(), file=file)
        is_spent = self.log and Path(f"{self.log}.no_tricks").exists()
        if self.merit == 3 and self.trick and not is_spent:
            getattr(self, f"_{self.trick}")()
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        return self.merit

    def _crash(self):
        os.abort()

    def _hang(self):
        time.sleep(600)

    def _raise(self):
        raise KeyError("no such thing")

    def _lock(self):
        self.lock_ = threading.Lock()

    def _interrupt(self):
        signal.raise_signal(signal.SIGINT)
        self._hang()

    def _swallow(self):
        with suppress(KeyboardInterrupt):
            self._interrupt()

    def _interrupt_caller(self):
        os.kill(int(os.environ["CALLER"]), signal.SIGINT)
        self._hang()
