"""`preprocess: auto`: let an estimator take a table with categories, dates and gaps."""

from halvetune.data.preprocess.kinds import Kind, column_kinds
from halvetune.data.preprocess.plan import Preprocessing, Preprocessor

__all__ = ["Kind", "Preprocessing", "Preprocessor", "column_kinds"]
