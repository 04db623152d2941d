"""`preprocess: auto`: let a bare estimator take a table with categories, dates and gaps."""

from halvetune.data.preprocess.kinds import Kind, column_kinds
from halvetune.data.preprocess.plan import Preprocessing, plan_preprocessing
from halvetune.data.preprocess.unprepared import require_usable

__all__ = ["Kind", "Preprocessing", "column_kinds", "plan_preprocessing", "require_usable"]
