"""A plan as plain values: what `plan --json` prints, and what every view is drawn from."""

from dataclasses import asdict, replace
from typing import Any

from scipy import sparse

from halvetune.data.dataset import feature_names
from halvetune.data.folds import is_shuffled
from halvetune.models.pipelines import is_plain_pipeline
from halvetune.models.wrapper import is_skipped
from halvetune.planning.plan import Plan


def describe(plan: Plan) -> dict[str, Any]:
    schedule, problem = plan.schedule, plan.problem
    rungs, largest = schedule.rungs, schedule.rungs[-1].n_resources
    work = sum(n * rung.n_resources for n, rung in zip(schedule.new_fits, rungs, strict=True))
    return {
        "name": plan.origin.name,
        "spec_folder": str(plan.origin.folder),
        "method": schedule.method,
        "n_fits": sum(schedule.new_fits),
        "rungs": [asdict(rung) for rung in rungs],
        "expected": schedule.adaptive,
        "n_probed": plan.method.n_probed(schedule),
        "open_ended": schedule.open_ended,
        "resource": problem.resource,
        "factor": float(schedule.factor),
        "n_candidates": rungs[0].n_candidates,
        "share_of_full_search": work / (rungs[0].n_candidates * schedule.n_folds * largest),
        "time_budget": plan.settings.time_budget,
        "estimator": _estimator(problem.estimator),
        "scoring": list(problem.scorers),
        "space": plan.candidates.space.describe(),
        "folds": _folds(plan),
        "data": _data(plan),
        "notes": [*plan.origin.notes, *plan.notes],
    }


def precedent_for_new_rows(plan: Plan) -> dict[str, Any]:
    """Only of the columns that the model uses: no identifier or group is written to the run."""
    precedent, preprocessing = plan.origin.precedent, plan.problem.preprocessing
    names = feature_names(plan.problem.data.X)
    used = set(map(str, names if isinstance(names, list) else [names]))
    used -= set(preprocessing.left_out if preprocessing else ())
    columns = {name: each for name, each in precedent.columns.items() if name in used}
    if not isinstance(names, list):  # A lone column goes to a vectorizer, and has no categories.
        columns = {name: each._replace(categories=None) for name, each in columns.items()}
    return replace(precedent, columns=columns).to_json()


def _estimator(estimator: Any) -> str:
    steps = [step for _, step in estimator.steps] if is_plain_pipeline(estimator) else [estimator]
    return " > ".join(str(step) if is_skipped(step) else type(step).__name__ for step in steps)


def _folds(plan: Plan) -> dict[str, Any]:
    n_trained, n_scored = (sum(map(len, side)) for side in zip(*plan.problem.folds, strict=True))
    return {
        "splitter": type(plan.method.splitter).__name__,
        "n_folds": plan.schedule.n_folds,
        "shuffled": is_shuffled(plan.method.splitter),
        "scored_per_trained": n_scored / n_trained,
    }


def _data(plan: Plan) -> dict[str, Any]:
    origin, problem, data = plan.origin, plan.problem, plan.problem.data
    return {
        "source": origin.source,
        "test_file": origin.test_file,
        "row_shape": list(getattr(data.X, "shape", ())[1:]),
        "is_sparse": sparse.issparse(data.X),
        "n_rows": len(data),
        "n_test_rows": len(problem.test or ()),
        "n_features": data.n_features,
        "n_classes": data.n_classes or None,
        "rarest_share": None if data.strata is None else data.rarest_share,
        **origin.roles,
        "features": feature_names(data.X),
        "treatments": problem.preprocessing.treatments if problem.preprocessing else {},
    }
