"""Made-up tables, and the forms and sums that the tests of misuse share."""

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score

LOGISTIC = "sklearn.linear_model.LogisticRegression"
RIDGE = "sklearn.linear_model.Ridge"


def form(path, **params):
    return {"class": path, "params": params}


def lightgbm(kind="Classifier", **params):
    return form(f"lightgbm.LGBM{kind}", **{"n_estimators": 10, "verbose": -1} | params)


def scaled(model):
    return {"steps": {"scale": "sklearn.preprocessing.StandardScaler", "model": model}}


def amounts(n_rows=300):
    """`y` rises with `u` and falls with `v`; `w` is noise."""
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(n_rows, 3)), columns=["u", "v", "w"])
    return table.assign(y=2 * table.u - table.v + random.normal(size=n_rows))


def classes(positive=1, negative=0, share=0.3, n_rows=300):
    """The largest of `amounts` are positive."""
    table = amounts(n_rows)
    return table.assign(y=np.where(table.y > table.y.quantile(1 - share), positive, negative))


def soils(n_rows=400):
    """Only the soil tells the class. Its number does too, but not by its size."""
    random = np.random.default_rng(2)
    soil = random.integers(8, size=n_rows)
    names = np.array(["chalk", "clay", "gravel", "loam", "marl", "peat", "sand", "silt"])
    y = (soil % 2) ^ (random.random(n_rows) < 0.05)
    return pd.DataFrame({"u": random.normal(size=n_rows), "soil": names[soil], "y": y})


def means(run):
    """The candidates' mean scores, in the grid's order."""
    return run.table.sort_values("candidate").mean_test_score.tolist()


def plain_score(model, table, scoring=None, cv=3, **keywords):
    X = table.drop(columns="y")
    return cross_val_score(model, X, table.y, scoring=scoring, cv=cv, **keywords).mean()
