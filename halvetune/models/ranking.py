"""The default score of a ranker."""

from typing import Any

import numpy as np
import pandas as pd

_HIGHEST_GRADE = 31  # Larger values are amounts, which no library takes as exponents.


def mean_ndcg(model: Any, X: Any, y: Any, groups: Any, sample_weight: Any = None) -> float:
    """Over the queries, as LightGBM and XGBoost define it. Tied rows share their places."""
    gain = np.exp2(y) - 1 if y.max() <= _HIGHEST_GRADE else y
    rows = pd.DataFrame({"query": groups, "gain": gain, "score": np.ravel(model.predict(X))})
    rows["weight"] = 1.0 if sample_weight is None else sample_weight

    def discounted_gain(order: str) -> "pd.Series[float]":
        place = rows.groupby("query")[order].rank(method="first", ascending=False)
        discount = pd.Series(1 / np.log2(place + 1))
        shared = discount.groupby([rows["query"], rows[order]]).transform("mean")
        return (rows["gain"] * shared).groupby(rows["query"]).sum()

    # A query without any relevant row cannot be ranked wrongly.
    by_query = (discounted_gain("score") / discounted_gain("gain")).fillna(1)
    return float(np.average(by_query, weights=rows.groupby("query")["weight"].mean()))
