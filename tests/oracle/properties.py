"""What holds for every case that `plan` accepts. Each check takes a `Trial`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pytest import approx
from sklearn.pipeline import Pipeline

from tests.oracle import reference, saved
from tests.oracle.case import MOST_ROUNDS, N_FOLDS, Case
from tests.oracle.spies import sightings
from tests.oracle.tables import coded_table

# Calibration and logistic regression end within a tolerance, on a path that label order changes.
ROUNDING = 5e-5
# How much worse a mean score may be where the reference cannot draw the same rows or weights.
CLOSE = 0.15
CLOSE_UNDER_TIME = 0.25  # The first folds stop on a handful of rows.
REWRITINGS = {
    "is_renamed": "renaming the labels",
    "has_identifier": "adding an identifier",
    "is_aliased": "writing aliases",
    "is_fixed": "fixing the searched setting",
}


@dataclass
class Trial:
    case: Case
    search: object  # Takes a case and gives its run.

    @cached_property
    def run(self):
        return self.search(self.case)

    @property
    def is_exact(self):
        return self.case.model != "skorch" and not self.case.has("early_stopping")

    @property
    def margin(self):
        return CLOSE_UNDER_TIME if self.case.has("time") else CLOSE

    @property
    def values(self):
        return self.case.setting(labels=[0, 1])[1]


def scores_of(run):
    """A row for each candidate, and a column for each fold."""
    table = run.table.sort_values("candidate")
    return table[[f"split{fold}_test_score" for fold in range(N_FOLDS)]].to_numpy()


def equals_scikit_learn(trial):
    case, scores = trial.case, scores_of(trial.run)
    expected = [
        np.array([reference.fold_scores(case, value, treatment) for value in trial.values])
        for treatment in reference.treatments(case)
    ]
    nearest = min(expected, key=lambda each: np.abs(each - scores).max())
    if trial.is_exact:
        assert scores == approx(nearest, abs=ROUNDING)
    else:
        assert (scores.mean(axis=1) > nearest.mean(axis=1) - trial.margin).all(), (scores, nearest)


def stops_early(trial):
    if trial.case.has("early_stopping"):
        assert trial.run.table.mean_rounds.between(1, MOST_ROUNDS, inclusive="left").all()
        assert 1 <= trial.run["best_rounds"] < MOST_ROUNDS


def scores_the_same_however_written(trial):
    """One more search tries all rewritings at once; only a difference is worth one for each."""
    case = trial.case

    def differs(*rewritings):
        rewritten = replace(case, **dict.fromkeys(rewritings, True))
        # Without an exact reference, only a process of its own shows a missing seed.
        run = trial.search(rewritten, as_command=case.has("early_stopping"))
        return scores_of(run)[-1] != approx(scores_of(trial.run)[-1], abs=ROUNDING)

    if differs(*REWRITINGS):
        assert not differs(), "a second command gives other scores"
        causes = [phrase for each, phrase in REWRITINGS.items() if differs(each)]
        raise AssertionError(f"the scores change on {' and on '.join(causes) or 'all together'}")


def sees_nothing_that_it_is_scored_on(trial):
    case = trial.case
    if not (case.has("groups") or case.has("time")):
        return
    # The wrappers draw the rows, so the quickest spy can stand in for all but the boosters.
    model = case.model if case.is_booster else "linear"
    spied = replace(case, model=model, columns="numbers", is_spied=True)
    seen = sightings(trial.search(spied))
    site = coded_table(spied).sort_values("day").site.to_numpy()

    def leaks(earlier, later):
        if case.has("groups"):
            return bool(set(site[earlier]) & set(site[later]))
        return bool(earlier and later) and max(earlier) >= min(later)

    predictions = [each for each in seen if "scored" in each]
    assert len(predictions) >= N_FOLDS, "the spy saw too little"
    assert any(each["stopped"] for each in seen) == case.has("early_stopping")
    for rows, other_rows, sightings_with_both in [
        ("fitted", "scored", predictions),
        ("fitted", "stopped", seen),
        ("stopped", "scored", predictions),
    ]:
        n_leaks = sum(leaks(each[rows], each[other_rows]) for each in sightings_with_both)
        assert not n_leaks, f"{n_leaks} times, the {rows} rows give away the {other_rows} rows"


def saves_the_winner(trial):
    case, model = trial.case, trial.run.model
    score = reference.score(case, reference.answering_in_codes(case, model), coded_table(case))
    if case.labels:
        assert list(model.classes_) == sorted(case.labels)
    if trial.is_exact:
        winner = trial.values[trial.run["best_candidate"]]
        scores = [reference.refit_score(case, winner, each) for each in reference.treatments(case)]
        assert any(score == approx(each, abs=ROUNDING) for each in scores), (score, scores)
    else:  # On the rows that it has learnt, it does about as well as on new ones, or better.
        assert score > trial.run["best_score"] - trial.margin


def saves_the_feature_names(trial):
    case, model = trial.case, trial.run.model
    assert list(model.feature_names_in_) == case.features
    if "pipeline_in" in case.wrapper and not isinstance(model, Pipeline):
        return  # It needed nothing in front.
    names = list(case.features)
    if "kind" in names and reference.treatments(case) != ["native"]:
        names[-1:] = [f"kind_{each}" for each in sorted(set(coded_table(case).kind))]
    assert list(model[:-1].get_feature_names_out()) == names
    if case.wrapper == "bare" and case.is_booster:
        assert saved.own_feature_names(saved.last_model(model)) == names


def loads_without_halvetune(trial):
    case = trial.case
    may_be_coded = case.labels not in ([], [0, 1]) and (
        case.model in ("xgboost", "catboost", "skorch")
        or case.wrapper == "tuned_threshold"
        or case.setting()[0] == "scale_pos_weight"
    )
    allowed = {"halvetune.fitting.labels"} if may_be_coded else set()
    assert saved.modules_of_halvetune(trial.run.model) <= allowed


PROPERTIES = [
    equals_scikit_learn,
    stops_early,
    scores_the_same_however_written,
    sees_nothing_that_it_is_scored_on,
    saves_the_winner,
    saves_the_feature_names,
    loads_without_halvetune,
]
