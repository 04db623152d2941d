"""A spec's run: from its plan, through its folder, to its gates."""

from typing import Any

from halvetune.errors import Interrupted, NoWinnerError
from halvetune.planning.plan import Plan
from halvetune.results.claim import default_path
from halvetune.results.gates import check_comparable, check_gates, earlier_run
from halvetune.results.plain_json import to_json
from halvetune.running.options import RunOptions, Watcher
from halvetune.running.runner import Summary, header_of, run_in_folder
from halvetune.space.forms import is_plain
from halvetune.spec import LoadedSpec, parse_value
from halvetune.spec.building.fingerprint import fingerprint
from halvetune.spec.building.importing import importable
from halvetune.spec.building.request import plan_spec


def run_spec(loaded: LoadedSpec, options: RunOptions, watcher: Watcher) -> Summary:
    earlier = earlier_run(options.from_run) if options.from_run else None
    with importable(loaded.folder):
        plan = plan_spec(loaded, parse_value(earlier["best_params_yaml"]) if earlier else None)
        header = header_of(plan, fingerprint(loaded, plan))
        if earlier and options.max_drop is not None:
            has_test_score = plan.problem.test is not None and plan.settings.refit
            if doubt := check_comparable(earlier, header, has_test_score):
                watcher.remark(doubt)
        path = options.out or default_path(loaded.name, header["fingerprint"])
        outcome = run_in_folder(path, plan, header, options, watcher)
    summary, plan = outcome.summary, outcome.plan
    if summary["best_params"]:
        summary["best_params"] = _usable(summary["best_params"], summary["best_candidate"], plan)
    for rival in summary["too_close_to_call"]:
        rival["params"] = _usable(rival["params"], rival["candidate"], plan)
    if outcome.signal:
        raise Interrupted(outcome.signal, summary, was_fresh=options.fresh)
    if summary["error"]:
        raise NoWinnerError(summary["error"], summary)
    check_gates(summary, options.min_score, earlier, options.max_drop)
    return summary


def _usable(stored: dict[str, Any], candidate: int, plan: Plan) -> dict[str, Any]:
    """JSON has made text of keys and infinities, and lists of tuples."""
    if candidate >= len(plan.candidates):
        return stored
    forms, values = plan.candidates.forms(candidate), plan.candidates.params(candidate)
    return stored | {
        name: values[name] if is_plain(values[name]) else form
        for name, form in forms.items()
        if to_json(form) == to_json(stored.get(name))
    }
