"""A loaded spec to a request of live objects, and on to its plan."""

from typing import Any

from sklearn.utils import get_tags

from halvetune.errors import Fix, Message, Mistake, MistakeCollector, Mistakes
from halvetune.planning.abilities import Demands, check_abilities
from halvetune.planning.examples import examples_of
from halvetune.planning.plan import Plan
from halvetune.planning.planner import make_plan
from halvetune.planning.request import NAMED_ROLES, Origin, Request
from halvetune.spec import LoadedSpec, Spec, import_paths
from halvetune.spec.building.inputs import Inputs
from halvetune.spec.building.objects import build
from halvetune.spec.building.scorers import build_scorers
from halvetune.spec.building.spec_space import spec_space, winner_as_subspace


def plan_spec(loaded: LoadedSpec, earlier_winner: dict[str, Any] | None = None) -> Plan:
    """Call it, and use the plan, within `importable(loaded.folder)`."""
    with loaded.locating():
        request = _request(loaded, loaded.spec, earlier_winner)
        try:
            return make_plan(request)
        except Mistakes as error:
            raise _with_whole_drop(error, loaded.spec.data.drop) from error


def _with_whole_drop(error: Mistakes, dropped: list[str]) -> Mistakes:
    """A fix replaces the spec's `data.drop`, so each has to list all that belongs there."""
    fixes = [fix for fix in error.explanation.fixes if fix.key == "data.drop"]
    names = dict.fromkeys([*dropped, *(name for fix in fixes for name in fix.value)])
    whole = Fix("data.drop", list(names))

    def mended(mistake: Mistake) -> Mistake:
        parts = (whole if part in fixes else part for part in Message(mistake.explanation).parts)
        return Mistake(mistake.key, Message(*parts))

    return Mistakes(*map(mended, error.mistakes))


def _request(loaded: LoadedSpec, spec: Spec, winner: dict[str, Any] | None) -> Request:
    found, inputs = MistakeCollector(), Inputs(spec.data, loaded.folder, spec.random_state)
    with found.check():
        estimator = build(spec.estimator, ("estimator",), "estimator")
        space = spec_space(spec, estimator)
        examples = examples_of(estimator, space, spec.random_state)
        inputs.has_classes = get_tags(examples[0]).estimator_type not in ("regressor", None)
        # Planning checks this too, but a mistake below would keep it from being reached.
        check_abilities(_demands(spec), examples, space.names)
    with found.check():
        scorers = build_scorers(spec.scoring)
    with found.check():
        cv = spec.cv if isinstance(spec.cv, int | None) else build(spec.cv, ("cv",), "splitter")
    with found.check():
        fit_params = build(spec.fit_params, ("fit_params",))
    with found.check():
        data = inputs.load()
    found.raise_if_any()
    test = inputs.test(data)
    return Request(
        estimator=estimator,
        space=space,
        data=data,
        scorers=scorers,
        settings=spec,
        test=test,
        cv=cv,
        fit_params=fit_params,
        positive=spec.data.positive,
        earlier_winner=None if winner is None else winner_as_subspace(winner, spec, estimator),
        padded=inputs.padded,
        examples=examples,
        origin=_origin(loaded, inputs),
    )


def _demands(spec: Spec) -> Demands:
    return Demands(
        spec,
        spec.fit_params,
        has_weights=spec.data.weights is not None,
        has_groups=spec.data.groups is not None,
        has_test_or_time=bool(spec.data.test or spec.data.time),
    )


def _origin(loaded: LoadedSpec, inputs: Inputs) -> Origin:
    data = loaded.spec.data
    return Origin(
        name=loaded.name,
        folder=loaded.folder,
        source=data.path or data.loader,
        test_file=data.test if isinstance(data.test, str) else None,
        roles=data.model_dump(include=set(NAMED_ROLES)),
        notes=inputs.notes,
        precedent=inputs.precedent,
        contents=inputs.sources,
        import_paths=import_paths(loaded.spec),
        spec_text=loaded.to_yaml,
    )
