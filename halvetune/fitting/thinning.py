"""A quick likeness of an ensemble, for the low rungs of `race`.

Much of a tree's cost does not fall with its rows, so a row subset also gets fewer trees. A booster
takes longer steps to make up for it. The likeness only ranks: no winner is scored or saved so.
"""

import math
from typing import Any

from halvetune.fitting.ensembles import XGBOOST, Family, n_trees

_LEAST_SHARE = 1 / 9
_FEWEST_TREES = 8
# Longer steps rank less surely, so the longest shrinks as the rows grow towards this one.
_LONGEST_STEP_ON_ALL_ROWS = 0.1
_STEPS_DO_NOT_ADD_UP = ("dart", "rf", "random_forest", "gblinear")


def thin(model: Any, family: Family, share: float) -> None:
    """Set an unfitted model for `share` of the rows."""
    if family is XGBOOST and model.booster != "gblinear":
        _spell_out_defaults(model)
        # It is a sum over rows, and so with rare classes a subset could not split at all.
        model.set_params(min_child_weight=model.min_child_weight * math.sqrt(share))
    all_trees = n_trees(model, family)
    fewer = max(_FEWEST_TREES, round(all_trees * max(share, _LEAST_SHARE)))
    if not family.is_booster:
        model.set_params(**{family.trees: min(fewer, all_trees)})
    elif _takes_plain_steps(model):
        # Few rows are overfitted sooner. Going as far on them would favour the slowest learners.
        distance = all_trees * model.learning_rate * math.sqrt(share)
        longest_step = max(model.learning_rate, _LONGEST_STEP_ON_ALL_ROWS / math.sqrt(share))
        fewer = min(all_trees, max(fewer, round(distance / longest_step)))
        model.set_params(**{family.trees: fewer, "learning_rate": distance / fewer})


def _spell_out_defaults(xgboost: Any) -> None:
    params = xgboost.get_params()
    if params["min_child_weight"] is None:
        xgboost.set_params(min_child_weight=1)
    if params["learning_rate"] is None and "eta" not in params:
        xgboost.set_params(learning_rate=0.3)


def _takes_plain_steps(model: Any) -> bool:
    kinds = (getattr(model, name, None) for name in ("boosting_type", "boosting", "booster"))
    is_plain = not any(kind in _STEPS_DO_NOT_ADD_UP for kind in kinds)
    return is_plain and isinstance(model.learning_rate, int | float) and model.learning_rate > 0
