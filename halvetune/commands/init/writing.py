"""Look at a table, draft a spec, check that it plans, and write it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from halvetune.commands.fixes_as_options import fixes_as_options
from halvetune.commands.init import MODELS, columns
from halvetune.commands.init.draft import Draft
from halvetune.commands.init.groups_and_time import RoleGuess, set_groups_or_time
from halvetune.commands.init.model import Model
from halvetune.commands.init.target import TASKS, choose_scoring, task_of
from halvetune.data.preprocess import Kind, column_kinds
from halvetune.errors import Fix, HalvetuneError, Message, MistakeCollector, did_you_mean
from halvetune.spec import DataSpec, load_spec
from halvetune.spec.building.importing import importable
from halvetune.spec.building.inputs import Inputs
from halvetune.spec.building.request import plan_spec
from halvetune.spec.locations import Locations
from halvetune.spec.overrides import apply_override

# Of a plan's checks, groups or time can spoil only those of the folds and the test rows.
_SPOILT_BY_A_ROLE = {("cv",), ("data", "test"), ("data", "groups"), ("data", "time")}


def write_spec(
    table: Path,
    target: str | list[str],
    out: Path,
    model: str | None,
    task: str | None,
    overrides: Sequence[str],
) -> str:
    """Gives the text that it wrote."""
    for option, given, known in (("--model", model, MODELS), ("--task", task, TASKS)):
        if given is not None and given not in known:
            fix = f"use one of {', '.join(known)}{did_you_mean(given, known)}"
            raise HalvetuneError(f"{option} is {given!r}; {fix}")
    if os.path.lexists(out):
        raise HalvetuneError(f"{out} exists; name another file with --out, or remove it")
    if table.is_fifo() or table.is_char_device() or table == Path("/dev/stdin"):
        raise HalvetuneError(f"{table} can be read only once; save the table, and name that file")
    folder = out.parent.resolve()
    if not folder.is_dir():
        raise HalvetuneError(f"there is no folder {out.parent}; create it, or change --out")
    path = Path(os.path.relpath(table.parent.resolve() / table.name, folder)).as_posix()
    draft = Draft({"data": {"path": path, "target": target}})
    with fixes_as_options():
        _override(draft, [each for each in overrides if each.startswith(("data.", "cv=", "cv."))])
        data, X, y, task = _examine(draft, folder, task)
        kinds = column_kinds(X)
        if guessed := set_groups_or_time(draft, X, kinds, data):
            del kinds[guessed.name]
        _fill_in(draft, data, kinds, y, model, task)
        _override(draft, overrides)
        _check(draft, folder, guessed)
    text = draft.to_yaml()
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise HalvetuneError(f"cannot write {out}: {error.strerror}; change --out") from error
    return text


def _examine(
    draft: Draft, folder: Path, task: str | None
) -> tuple[DataSpec, pd.DataFrame, pd.Series, str]:
    """The features, the target and the task, as the user's own `data` keys leave them."""
    data = load_spec(draft.keys | {"estimator": "none.yet", "param_grid": {"none": [0]}}).spec.data
    if not isinstance(data.target, str):
        raise HalvetuneError("init takes one target; list the others in the spec afterwards")
    inputs = Inputs(data, folder, seed=0, has_classes=task == "classification")
    table, roles = inputs.read("data.path", data.path or ""), inputs.roles
    frame = table.frame
    if data.target in frame and (n_gaps := frame[data.target].isna().sum()):
        roles = replace(roles, dropna=list(dict.fromkeys([*data.dropna, data.target])))
    rows = roles.assign(frame)
    y = pd.Series(rows.y)
    found = task or task_of(y, data.target)
    if found == "classification" and not inputs.has_classes and y.dtype.kind in "iuf":
        return _examine(draft, folder, found)  # Read it again: as labels, 01 and 1 differ.
    draft.comments["data", "path"] += (f"Note: {note}" for note in table.notes)
    if n_gaps:
        draft.put("data.dropna", roles.dropna, f"The target is missing in {n_gaps:,} of the rows.")
    return data, pd.DataFrame(rows.X), y, found


def _fill_in(
    draft: Draft,
    data: DataSpec,
    kinds: columns.Kinds,
    y: pd.Series,
    model_name: str | None,
    task: str,
) -> None:
    is_all_text = set(kinds.values()) - set(columns.NEVER_USEFUL) == {Kind.TEXT}
    model = Model.named(model_name or ("linear" if is_all_text else "hgb"))
    needs_pipeline = model.needs_scaling or is_all_text
    unfit = columns.UNFIT_FOR_PIPELINES if needs_pipeline else columns.UNFIT_FOR_TREES
    reasons = columns.NEVER_USEFUL | unfit
    if dropped := columns.of_kind(kinds, *reasons):
        draft.put("data.drop", [*data.drop, *dropped], *columns.reasons_to_drop(kinds, reasons))
    draft.put("data.test", 0.2, "Set aside first; only the winner is scored on it.")

    estimator, space = model.in_pipeline(task, kinds) if needs_pipeline else model.bare(task)
    seen = f"the target has {y.nunique():,} different values"
    draft.put("estimator", estimator, f"{task.capitalize()}: {seen}. init --task chooses.")
    draft.put("param_distributions", space, "Ranges include both ends.")
    draft.put("n_candidates", model.n_candidates, "Or, in its place, time_budget: 10m")
    choose_scoring(draft, y, task, model, data.positive)
    draft.put("baseline", True, "Also score the untuned model and a dummy.")


def _check(draft: Draft, folder: Path, guessed: RoleGuess | None) -> None:
    try:
        with importable(folder):
            plan_spec(replace(load_spec(draft.keys), folder=folder))
    except HalvetuneError as error:
        if guessed is None or _SPOILT_BY_A_ROLE.isdisjoint(each.key for each in error.mistakes):
            raise
        key = f"data.{guessed.role}"
        undo = f"\ninit took {guessed.name!r} for {key}; to use it as a feature instead, add "
        message = Message(error.explanation, undo, Fix(key, None))
        raise HalvetuneError(message, error.mistakes) from error


def _override(draft: Draft, overrides: Sequence[str]) -> None:
    found, locations = MistakeCollector(), Locations("--set")
    # These hold the user's columns and init's, so an override must not reset them to the user's.
    lists = {key: draft.keys["data"].get(key) for key in ("drop", "dropna")}
    for override in overrides:
        apply_override(draft.keys, override, locations, found)
    found.raise_if_any()
    draft.keys["data"] |= {key: names for key, names in lists.items() if names}
