"""`preprocess: auto`: let a bare estimator take a table with categories, dates and gaps."""

from halvetune.data.preprocess.kinds import Kind, column_kinds
from halvetune.data.preprocess.plan import Preprocessing, plan_preprocessing

__all__ = ["Kind", "Preprocessing", "column_kinds", "plan_preprocessing"]
