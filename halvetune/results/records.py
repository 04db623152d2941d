"""What the journal's lines after the header say, and their form in JSON."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from halvetune.engine.fit_keys import Fidelity, FitKey
from halvetune.engine.jobs import Job, Result


@dataclass(frozen=True, slots=True)
class Fit:
    result: Result
    params: dict[str, Any]
    at: float  # Seconds of running, over all the commands that worked on this run.
    params_digest: str = ""  # Release 0.1.0 recorded neither this nor the fidelity.
    fidelity: Fidelity | None = None

    def key(self, problem: str) -> FitKey | None:
        """`problem` is the digest in its journal's header."""
        if self.fidelity is None:
            return None
        return FitKey(problem, self.params_digest, self.fidelity, self.result.job.fold)


@dataclass(frozen=True)
class Entered:
    """Candidates have entered rungs, or are to be judged there on more folds."""

    entries: dict[tuple[int, int], tuple[int, ...]]  # The folds, by candidate and rung.
    twins: dict[int, int] = field(default_factory=dict)  # The first equal of each repeated one.
    # A new engine has replayed the fits, and these entries take the place of all earlier ones.
    anew: bool = False
    # With `anew`, by their digest: parameters that now have another number, or none.
    renumbered: dict[str, int | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Ended:
    """A command has ended, and writes its outputs from the records so far."""

    winner: tuple[int, int] | None  # The candidate and its rung.


Record = Fit | Entered | Ended


def as_json(record: Record) -> dict[str, Any]:
    match record:
        case Fit():
            return _fit_as_json(record)
        case Entered():
            return _entered_as_json(record)
        case Ended():
            return {"ended": True, "winner": record.winner}


def from_json(stored: dict[str, Any]) -> Record:
    if "entered" in stored:
        return _entered_from(stored)
    if "ended" in stored:
        return Ended(tuple(stored["winner"]) if stored["winner"] else None)
    return _fit_from(stored)


def _fit_as_json(fit: Fit) -> dict[str, Any]:
    result = fit.result
    values = {name: getattr(result, name) for name in Result.__slots__ if name != "job"}
    fidelity = fit.fidelity and _without_empty(fit.fidelity._asdict())
    return {
        **result.job._asdict(),
        "params": fit.params,
        **_without_empty({"params_digest": fit.params_digest, "fidelity": fidelity, **values}),
        "at": round(fit.at, 3),
    }


def _fit_from(stored: dict[str, Any]) -> Fit:
    job = Job(*(stored.pop(name) for name in Job._fields))
    params, at, digest = stored.pop("params"), stored.pop("at"), stored.pop("params_digest", "")
    fidelity = None
    if "fidelity" in stored:
        fidelity = Fidelity(**{"n_validation_rows": 0} | stored.pop("fidelity"))
    for name in ("scores", "train_scores"):
        stored[name] = tuple(map(_score, stored.get(name, ())))
    stored |= {name: tuple(stored.get(name, ())) for name in ("warnings", "names")}
    return Fit(Result(job, **stored), params, at, digest, fidelity)


def _entered_as_json(record: Entered) -> dict[str, Any]:
    together = defaultdict(list)
    for (candidate, rung), folds in record.entries.items():
        together[rung, folds].append(candidate)
    groups = [
        {"rung": rung, "folds": folds, "candidates": candidates}
        for (rung, folds), candidates in together.items()
    ]
    rest = {"twins": record.twins, "anew": record.anew, "renumbered": record.renumbered}
    return {"entered": groups, **_without_empty(rest)}


def _entered_from(stored: dict[str, Any]) -> Entered:
    entries = {
        (candidate, group["rung"]): tuple(group["folds"])
        for group in stored["entered"]
        for candidate in group["candidates"]
    }
    twins = {int(twin): first for twin, first in stored.get("twins", {}).items()}
    return Entered(entries, twins, stored.get("anew", False), stored.get("renumbered", {}))


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _score(stored: float | str | None) -> float:
    if isinstance(stored, str):
        return float(stored.replace(".", ""))
    return math.nan if stored is None else stored
