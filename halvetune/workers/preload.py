"""Imported by the fork server alone, so that every worker is born with the libraries loaded."""

import atexit
import gc
import importlib
import os
from contextlib import suppress

from halvetune.workers.launch import PRELOAD_VARIABLE
from halvetune.workers.scratch import remove_abandoned

_OURS = "halvetune.workers.process"

gc.disable()
for _name in (_OURS, *os.environ.pop(PRELOAD_VARIABLE, "").split()):
    with suppress(Exception):  # The parent imports the same, and reports what is wrong.
        importlib.import_module(_name)
gc.freeze()
gc.enable()
# Whoever reads the parent's output waits for this process too, so skip its slow teardown.
atexit.register(os._exit, 0)
atexit.register(remove_abandoned)  # A killed parent's copy of the data may be large.
