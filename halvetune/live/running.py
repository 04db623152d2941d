"""From the arguments to a finished search."""

import json
import time
from typing import Any

import numpy as np

from halvetune.live.fingerprint import fingerprint, versions_only
from halvetune.live.request import request_of
from halvetune.live.settings import options_of, settings_of
from halvetune.live.wording import in_python
from halvetune.models.walking import generators_kept
from halvetune.planning.planner import make_plan
from halvetune.results.progress import Progress
from halvetune.running.options import Place, Watcher
from halvetune.running.runner import Header, Outcome, header_of, run_in_folder, run_in_memory
from halvetune.workers.launch import warm_up


def run_search(search: Any, X: Any, y: Any, params: dict[str, Any]) -> tuple[Header, Outcome]:
    started, arguments = time.monotonic(), search.get_params(deep=False)
    settings = settings_of(arguments)
    options = options_of(arguments, settings, started)
    with generators_kept():  # A user's splitter or distribution may draw from them.
        request = request_of(search, arguments, settings, X, y, params)
        if options.place is Place.WARM_WORKERS and not options.cluster:
            warm_up(request.origin.import_paths)
        plan = make_plan(request)
        is_compared = bool(options.out or options.cluster)  # Large data are slow to digest.
        parts = fingerprint(plan) if is_compared else versions_only(plan)
    header = json.loads(json.dumps(header_of(plan, parts), default=_plain))
    watcher = _watcher(arguments["verbose"])
    if options.out is None:
        return header, run_in_memory(plan, header, options, watcher)
    return header, run_in_folder(options.out, plan, header, options, watcher, needs_loop=True)


def _plain(value: Any) -> Any:
    """A column's name, or a label, may be anything."""
    return value.item() if isinstance(value, np.generic) else str(value)


def _watcher(verbose: Any) -> Watcher:
    watcher = Watcher()
    if verbose:
        from halvetune.ui.progress import progress_watcher  # rich is slow to import.

        watcher = progress_watcher()
    return _Warning(watcher)


class _Warning(Watcher):
    """Shows progress as another does, but remarks are warnings."""

    def __init__(self, shown: Watcher) -> None:
        self._shown = shown

    def begin(self, plan: dict[str, Any], n_recalled: int) -> None:
        self._shown.begin(plan | {"notes": list(map(in_python, plan["notes"]))}, n_recalled)

    def update(self, progress: Progress) -> None:
        self._shown.update(progress)

    def end(self) -> None:
        self._shown.end()

    def remark(self, text: str) -> None:
        super().remark(in_python(text))
