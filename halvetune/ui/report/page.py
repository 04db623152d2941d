"""What goes on the page, and the template that lays it out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from halvetune.results.rung_scores import rung_scores
from halvetune.results.stored import StoredRun
from halvetune.ui import summary_words, wording
from halvetune.ui.report.candidates import candidate_params, candidate_table
from halvetune.ui.report.charts import MOST_CHOICES, Charts
from halvetune.ui.report.drawing import house_style
from halvetune.ui.report.effects import effects, paired_scores, rank_correlation, telling_rung

_MOST_PARAMETERS_DRAWN = 18  # Each chart adds to the page's size and drawing time.


def render(run: StoredRun) -> str:
    rungs, params = rung_scores(run.history), candidate_params(run)
    charts = Charts(rungs, run.summary, run.summary["best_candidate"])
    templates = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    with house_style():
        return templates.get_template("report.html").render(
            run=run,
            summary=run.summary,
            plan=run.plan,
            view=summary_words,
            wording=wording,
            charts=charts,
            parameters=_parameters(charts, params, run.plan["rungs"][-1]["n_resources"]),
            agreements=list(_agreements(charts)),
            table=candidate_table(run, params),
        )


def _visible(value: Any) -> Any:
    return wording.printable(value) if type(value) is not Markup else value


def _parameters(
    charts: Charts, params: dict[int, dict[str, Any]], full_resource: int
) -> dict[str, Any] | None:
    rung, is_telling = telling_rung(charts.rungs, full_resource)
    if rung is None or not (found := effects(rung, params)):
        return None
    if not is_telling:
        found = sorted((replace(each, importance=None) for each in found), key=attrgetter("name"))
    panels = [
        {
            "effect": effect,
            "image": charts.effect(effect, rung),
            "n_candidates": len(effect.numbers) + len(effect.choices),
            "is_cut": len(set(map(repr, effect.choices.values()))) > MOST_CHOICES,
        }
        for effect in found[:_MOST_PARAMETERS_DRAWN]
    ]
    return {
        "rung": rung,
        "panels": panels,
        "undrawn": found[_MOST_PARAMETERS_DRAWN:],
        "is_telling": is_telling,
    }


def _agreements(charts: Charts) -> Iterator[dict[str, Any]]:
    for lower, upper in pairwise(charts.rungs):
        pairs, names = paired_scores(lower, upper), (charts.name(lower), charts.name(upper))
        if len(pairs) > 1:
            yield {
                "image": charts.agreement(pairs, names),
                "names": names,
                "n_candidates": len(pairs),
                "correlation": rank_correlation(pairs),
                "shares_folds": lower.n_resources == upper.n_resources,
                "best_came_from": 1 + sum(s > next(iter(pairs.values()))[0] for s in lower.scores),
            }
