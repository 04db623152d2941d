"""From a run and a table to a file of predictions."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from halvetune.commands.fixes_as_options import fixes_as_options
from halvetune.commands.predict.new_rows import NewRows, Request, read_rows
from halvetune.commands.predict.saved_run import SavedRun
from halvetune.errors import HalvetuneError, listed
from halvetune.models.pipelines import last_step
from halvetune.results import folder as files
from halvetune.results.csv_text import to_csv
from halvetune.results.replacing import replace_file

_FORMATS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".parquet": lambda frame: frame.to_parquet(index=False),
}


def write_predictions(
    folder: Path,
    table: Path,
    out: Path,
    *,
    proba: bool = False,
    keep: Sequence[str] = (),
    overrides: Sequence[str] = (),
    allow_unseen: Sequence[str] = (),
) -> list[str]:
    """Gives the notes that the user should see."""
    run = SavedRun.at(folder)
    _check_destination(run, table, out)
    with run.model() as model:
        _require_methods(model, proba)
        with fixes_as_options():
            request = Request(table, keep, overrides, allow_unseen)
            rows = read_rows(request, run.data, run.precedent(model))
        answers = _answers(model, rows, run.data, proba)
        changed = run.changed_modules()
    if clashes := [name for name in keep if name in answers]:
        raise HalvetuneError(f"--keep: the output has its own {listed(clashes)}; rename the column")
    content = _FORMATS[out.suffix.lower()](pd.concat([rows.kept, answers], axis=1))
    replace_file(out, content, "change --out")
    return [
        *(f"{table.name}: {note}" for note in rows.notes),
        *(f"{path} has changed since the model was fitted" for path in changed),
    ]


def _check_destination(run: SavedRun, table: Path, out: Path) -> None:
    if out.suffix.lower() not in _FORMATS:
        raise HalvetuneError(f"--out is {out}; end the name with {' or '.join(_FORMATS)}")
    inputs = (run.data["source"], run.data["test_file"])
    protected = {table: "the file to predict from"}
    protected |= {run.spec_folder / Path(n).expanduser(): "the run's data" for n in inputs if n}
    protected |= {
        run.path / name: "one of the run's results" for name in (files.CSV, files.PARQUET)
    }
    for path, what in protected.items():
        if os.path.exists(out) and os.path.exists(path) and out.samefile(path):  # noqa: PTH110
            raise HalvetuneError(f"--out: {out} is {what}; name another file")


def _require_methods(model: Any, proba: bool) -> None:
    name = type(last_step(model)).__name__
    if not hasattr(model, "predict"):
        raise HalvetuneError(f"{name} cannot predict; load {files.MODEL} in Python to use it")
    if proba and not hasattr(model, "predict_proba"):
        raise HalvetuneError(f"--proba: this {name} gives no probabilities; leave the option out")


def _answers(model: Any, rows: NewRows, data: dict[str, Any], proba: bool) -> pd.DataFrame:
    try:
        predicted = model.predict(rows.X)
        chances = model.predict_proba(rows.X) if proba else None
    except Exception as error:  # Estimators can raise anything.
        cause = f"{type(error).__name__}: {' '.join(str(error).split()):.300}"
        fix = "give it values like those that it was trained on"
        raise HalvetuneError(f"the model refused the rows ({cause}); {fix}") from error
    answers = pd.DataFrame(predicted.toarray() if sparse.issparse(predicted) else predicted)
    names = data["target"] if isinstance(data["target"], list) else range(answers.shape[1])
    outputs = [""] if answers.shape[1] == 1 else [f"_{name}" for name in names]
    answers.columns = pd.Index([f"prediction{output}" for output in outputs])
    if chances is None:
        return answers
    return pd.concat([answers, *_probabilities(model, chances, outputs)], axis=1)


def _probabilities(model: Any, chances: Any, outputs: list[str]) -> list[pd.DataFrame]:
    if isinstance(chances, list):  # One table of classes for each target.
        parts = zip(chances, model.classes_, outputs, strict=True)
        return [pd.DataFrame(p, columns=c).add_prefix(f"proba{each}_") for p, c, each in parts]
    if len(outputs) > 1:
        return [pd.DataFrame(chances, columns=outputs).add_prefix("proba")]
    labels = getattr(model, "classes_", np.arange(chances.shape[1]))
    return [pd.DataFrame(chances, columns=labels).add_prefix("proba_")]
