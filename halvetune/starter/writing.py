"""Look at a table, draft a spec, check that it plans, and write it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from halvetune.data.files import read_table
from halvetune.data.preprocess import Kind, column_kinds
from halvetune.errors import HalvetuneError, MistakeCollector, did_you_mean
from halvetune.options_advice import advising_set
from halvetune.planning.importing import importable
from halvetune.planning.inputs import Inputs
from halvetune.planning.plan import make_plan
from halvetune.spec import DataSpec, load_spec
from halvetune.spec.overrides import apply_override
from halvetune.spec.places import Places
from halvetune.starter import MODELS, columns
from halvetune.starter.draft import Draft, inline
from halvetune.starter.model import Model

_TASKS = ("classification", "regression")
# Whole numbers are classes if they take at most so many values, each in at least so many rows.
_MOST_NUMBERED_CLASSES, _FEWEST_ROWS_IN_A_CLASS = 30, 10
_RARE = 0.1


def write_spec(
    table: Path,
    target: str,
    out: Path,
    model: str | None,
    task: str | None,
    overrides: Sequence[str],
) -> str:
    """Gives the text that it wrote."""
    for option, given, known in (("--model", model, MODELS), ("--task", task, _TASKS)):
        if given is not None and given not in known:
            fix = f"use one of {', '.join(known)}{did_you_mean(given, known)}"
            raise HalvetuneError(f"{option} is {given!r}; {fix}")
    if os.path.lexists(out):
        raise HalvetuneError(f"{out} exists; name another file with --out, or remove it")
    folder = out.parent.resolve()
    if not folder.is_dir():
        raise HalvetuneError(f"there is no folder {out.parent}; create it, or change --out")
    path = Path(os.path.relpath(table.parent.resolve() / table.name, folder)).as_posix()
    draft = Draft({"data": {"path": path, "target": target}})
    with advising_set():
        _fill_in(draft, _examine(draft, folder, overrides), model, task)
        _override(draft, overrides)
        with importable(folder):
            make_plan(replace(load_spec(draft.keys), folder=folder))
    text = draft.to_yaml()
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise HalvetuneError(f"cannot write {out}: {error.strerror}; change --out") from error
    return text


def _examine(
    draft: Draft, folder: Path, overrides: Sequence[str]
) -> tuple[DataSpec, pd.DataFrame, pd.Series]:
    """The features and the target, as the user's own `data` keys leave them."""
    _override(draft, [each for each in overrides if each.startswith("data.")])
    data = load_spec(draft.keys | {"estimator": "none.yet", "param_grid": {"none": [0]}}).spec.data
    if not isinstance(data.target, str):
        raise HalvetuneError("init takes one target; list the others in the spec afterwards")
    roles = Inputs(data, folder, seed=0).roles
    frame = read_table(
        folder / (data.path or ""),
        data.read.model_dump(exclude_unset=True),
        labels=[data.target, *roles.named("groups")],
        used=roles.is_used,
    ).frame
    if data.target in frame and (n_gaps := frame[data.target].isna().sum()):
        roles = replace(roles, dropna=list(dict.fromkeys([*data.dropna, data.target])))
        draft.put("data.dropna", roles.dropna, f"The target is missing in {n_gaps:,} of the rows.")
    rows = roles.assign(frame)
    return data, pd.DataFrame(rows.X), pd.Series(rows.y)


def _fill_in(
    draft: Draft,
    table: tuple[DataSpec, pd.DataFrame, pd.Series],
    model_name: str | None,
    task: str | None,
) -> None:
    data, X, y = table
    kinds = column_kinds(X)
    is_all_text = set(kinds.values()) - set(columns.NEVER_USEFUL) == {Kind.TEXT}
    model = Model.named(model_name or ("linear" if is_all_text else "hgb"))
    needs_pipeline = model.needs_scaling or is_all_text
    unfit = columns.UNFIT_FOR_PIPELINES if needs_pipeline else columns.UNFIT_FOR_TREES
    reasons = columns.NEVER_USEFUL | unfit
    if dropped := columns.of_kind(kinds, *reasons):
        draft.put("data.drop", [*data.drop, *dropped], *columns.reasons_to_drop(kinds, reasons))
    hints = columns.role_hints(X, kinds, data)
    draft.put("data.test", 0.2, *hints, "Set aside first; only the winner is scored on it.")

    task = task or _task_of(y)
    estimator, space = model.in_pipeline(task, kinds) if needs_pipeline else model.bare(task)
    seen = f"the target has {y.nunique():,} different values"
    draft.put("estimator", estimator, f"{task.capitalize()}: {seen}. init --task chooses.")
    draft.put("param_distributions", space, "Ranges include both ends.")
    draft.put("n_candidates", model.n_candidates, "Or, in its place, time_budget: 10m")
    _choose_scoring(draft, y, task, model, data.positive)
    draft.put("baseline", True, "Also score the untuned model and a dummy.")


def _task_of(y: pd.Series) -> str:
    if y.dtype.kind not in "iuf":
        return "classification"
    counts = y.value_counts()
    is_few = len(counts) <= _MOST_NUMBERED_CLASSES and counts.min() >= _FEWEST_ROWS_IN_A_CLASS
    return "classification" if (y % 1 == 0).all() and (len(counts) <= 2 or is_few) else "regression"


def _choose_scoring(draft: Draft, y: pd.Series, task: str, model: Model, positive: Any) -> None:
    shares = y.value_counts(normalize=True)
    if task == "regression":
        why = "The error in the target's units, negated so that higher is better."
        draft.put("scoring", "neg_root_mean_squared_error", why)
    elif len(shares) > 2:
        draft.put("scoring", model.multiclass_scoring, "Higher is better.")
    elif shares.min() >= _RARE:
        draft.put(
            "scoring", "roc_auc", "How well the classes are ranked: 0.5 is chance, 1 is best."
        )
    else:
        draft.put("scoring", "average_precision", "How well the positive rows are found.")
        if positive is None:
            common, rare = shares.index.tolist()
            why = f"The rarer label, in {shares.min():.1%} of rows; the other is {inline(common)}."
            draft.put("data.positive", rare, why)


def _override(draft: Draft, overrides: Sequence[str]) -> None:
    found, places = MistakeCollector(), Places("--set")
    # The user's own lists are already part of these, with what init has added.
    lists = {key: draft.keys["data"].get(key) for key in ("drop", "dropna")}
    for override in overrides:
        apply_override(draft.keys, override, places, found)
    found.raise_if_any()
    draft.keys["data"] |= {key: names for key, names in lists.items() if names}
