"""Imported by the fork server alone, so that every worker is born with the libraries loaded."""

import atexit
import gc
import importlib
import os
from contextlib import suppress

gc.disable()

from halvetune.models.registry import is_safe_to_fork  # noqa: E402
from halvetune.workers import process  # noqa: E402, F401
from halvetune.workers.launch import PRELOAD_VARIABLE  # noqa: E402
from halvetune.workers.scratch import remove_abandoned  # noqa: E402

for _name in os.environ.pop(PRELOAD_VARIABLE, "").split():
    with suppress(Exception):  # The parent imports the same, and reports what is wrong.
        if is_safe_to_fork(_name.partition(".")[0]):
            importlib.import_module(_name)
gc.freeze()
gc.enable()
# Whoever reads the parent's output waits for this process too, so skip its slow teardown.
atexit.register(os._exit, 0)
atexit.register(remove_abandoned)  # A killed parent's copy of the data may be large.
