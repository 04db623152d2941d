"""A run of release 0.1.0 recorded no precedent, but its plan and its model tell most of it.

That plan holds some facts only as the words of its notes and treatments, so they are read here.
The words are those that the release wrote, and cannot change.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from halvetune.errors import HalvetuneError, quoted
from halvetune.results.folder import SPEC
from halvetune.spec import load_spec
from halvetune.tables.precedent import Precedent, Profile
from halvetune.tables.values.units import DURATION, FRACTION

_TWO_DIGIT_YEARS = (1969, 2068)  # Where pandas puts them, and that release left them.
_PERCENTAGES = (0, 100)


def precedent_of_release_0_1(folder: Path, plan: dict[str, Any], model: Any) -> Precedent:
    if not (folder / SPEC).exists():
        fix = "put a copy of the run's spec there, which says how to read its data"
        raise HalvetuneError(f"{folder / SPEC} is missing; {fix}")
    data, categories = plan["data"], dict(_categories(model))
    features = data["features"]
    if not isinstance(features, list):
        features = [] if features is None else [features]
    columns = {
        name: _profile(name, plan, categories.get(name))
        for name in map(str, features)
        if not data["treatments"].get(name, "").endswith("left out")
    }
    options = load_spec(folder / SPEC).spec.data.read.model_dump(exclude_unset=True)
    shown = {"sep": ";"} if (data["read_as"] | options).get("decimal") == "," else {}
    return Precedent(options, shown | data["read_as"], columns=columns)


def _profile(name: str, plan: dict[str, Any], categories: list[str] | None) -> Profile:
    data = plan["data"]
    treatment = data["treatments"].get(name, "")
    # A note lists six columns at most, and may be about this one if it has "and 3 more".
    notes = [note for note in plan["notes"] if note.startswith(f"{Path(data['source']).name}: ")]
    own = " ".join(note for note in notes if quoted(name) in note.rpartition(": read ")[0])
    unlisted = " ".join(note for note in notes if " more: read " in note)
    if treatment.startswith("date") or "as dates" in own:
        return Profile("dates", span=_TWO_DIGIT_YEARS if "%y" in own + unlisted else None)
    if name in data["text_columns"] or categories:
        return Profile("text", categories=categories)
    if treatment.startswith("duration"):
        return Profile("numbers", "duration", DURATION)
    if symbol := re.search("without the '(.)'", own):
        return Profile("numbers", unit=symbol[1], span=_PERCENTAGES if symbol[1] == "%" else None)
    # That release read the percent cells of a workbook as fractions.
    unit = FRACTION if ".xls" in data["source"].lower() else ""
    holds_numbers = treatment.startswith(("number", "category", "native"))
    return Profile(
        "numbers" if holds_numbers else "other", unit=None if "without" in unlisted else unit
    )


def _categories(step: Any, names: Any = None) -> Iterator[tuple[str, list[str]]]:
    """The words that the model's encoders know, which may be padded or look like gaps."""
    if isinstance(step, Pipeline):
        for _, each in step.steps:
            yield from _categories(each, names)
    elif isinstance(step, ColumnTransformer):
        for _, each, columns in step.transformers_:
            yield from _categories(each, columns)
    elif hasattr(step, "categories_"):
        names = getattr(step, "feature_names_in_", names if isinstance(names, list) else ())
        if len(names) == len(step.categories_):
            for name, values in zip(names, step.categories_, strict=True):
                yield name, [value for value in values.tolist() if isinstance(value, str)]
