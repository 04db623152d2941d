"""Imported by the fork server alone, so that every worker is born with the libraries loaded."""

import atexit
import gc
import importlib
import os
import signal
from contextlib import suppress

from halvetune.workers.launch import PRELOAD_VARIABLE

# Ctrl-C is the parent's to answer.
_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
# Whoever reads the parent's output waits for this process too, so skip its slow teardown.
atexit.register(os._exit, 0)
gc.disable()
for _name in ("halvetune.workers.process", *os.environ.pop(PRELOAD_VARIABLE, "").split()):
    with suppress(Exception):  # The parent imports the same, and reports what is wrong.
        importlib.import_module(_name)
gc.freeze()
gc.enable()
signal.signal(signal.SIGINT, _handler)
