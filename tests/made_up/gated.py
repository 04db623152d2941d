"""Fits for a cluster. It is copied into the package `helpers`, along with `scripted`.

On a cluster the module is a copy, so `helpers.late` names the test's folder.
"""

import time

import numpy as np
import psutil

from .scripted import Scripted, load


def load_wide():
    X, y = load()
    return X + np.arange(7000), y


class Gated(Scripted):
    def fit(self, X, y):
        from helpers import late

        host = psutil.Process().parent().parent()
        if (late.FOLDER / "gate").exists() and len(X) >= 30 and self.x == 4:
            (late.FOLDER / "waiting").write_text(str(host.ppid()))
            while (late.FOLDER / "gate").exists():
                time.sleep(0.01)
        return super().fit(X, y)

    def dawdles(self):
        time.sleep(0.7)

    def kills_host(self):
        host = psutil.Process().parent().parent()
        assert "halvetune.workers.cluster.host" in host.cmdline()
        host.kill()
        time.sleep(600)
