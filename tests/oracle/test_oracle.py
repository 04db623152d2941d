"""A model is treated alike wherever it stands. `ORACLE=all` runs the whole design, not a sample."""

import os

import pytest

import halvetune
from tests.oracle import design
from tests.oracle.properties import PROPERTIES, Trial
from tests.oracle.refusals import refusals_of
from tests.oracle.zoo import COLUMNS, MODELS, ROLES, WRAPPERS

CASES = design.whole() if os.environ.get("ORACLE") == "all" else design.sample()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_case_is_refused_or_holds(case, spec_of, search, request):
    pytest.importorskip(case.path.partition(".")[0])
    if refusals := refusals_of(case):
        with pytest.raises(halvetune.HalvetuneError) as caught:
            halvetune.plan(spec_of(case))
        message = str(caught.value)
        causes = [each.cause for each in refusals if each.word in message]
        assert causes, f"it is refused for another cause: {message}"
        assert "; " in message, f"no fix follows the cause: {message}"
        request.node.user_properties.append(("refused", causes[0]))
        return

    trial, broken = Trial(case, search), []
    assert trial.run["n_candidates"] == 2
    for check in PROPERTIES:
        try:
            check(trial)
        except Exception as error:  # One broken property should not hide the others.
            error.add_note(f"in {check.__name__}")
            broken.append((check.__name__, error))
    if broken:
        names, errors = zip(*broken, strict=True)
        raise ExceptionGroup(", ".join(names), errors)


def test_the_cases_that_run_cover_the_zoo():
    running = [case for case in CASES if not refusals_of(case)]
    assert {case.model for case in running} == set(MODELS)
    assert {case.wrapper for case in running} == set(WRAPPERS)
    assert {case.role for case in running} == set(ROLES)
    assert {case.columns for case in running} == set(COLUMNS)
