"""The made-up table of a case. Its rows are in no order."""

import numpy as np
import pandas as pd

N_ROWS = 300
N_SITES = 30


def coded_table(case):
    """With the classes as 0, 1, ..., and in `day` each row's place in time."""
    random = np.random.default_rng(0)
    # Every few days hold each class, so that even the first inner fold can be fitted.
    week = [0, 0, 1, 1, 2, 2] if len(case.labels) == 3 else [0, 0, 0, 1, 1]
    y = np.concatenate([random.permutation(week) for _ in range(N_ROWS // len(week))])
    site = random.permutation(N_ROWS) % N_SITES
    noise = random.normal(size=(5, N_ROWS))
    # The kinds that go with a class are no neighbours, so codes taken for numbers do worse.
    kind = 2 * random.integers(2, size=N_ROWS) + ((y == 1) ^ (random.random(N_ROWS) < 0.25))
    table = pd.DataFrame(
        {
            "u": 1.3 * (y - 0.5) + noise[0],
            "v": 0.4 - (y == 1) + noise[1] + 0.4 * noise[4][site],
            "w": noise[2],
            "kind": np.array(["clay", "loam", "peat", "sand"])[kind],
            "cost": random.uniform(0.2, 3, N_ROWS),
            "site": site,
            "day": np.arange(N_ROWS),
            "row": np.arange(N_ROWS, dtype=float),
            "y": y,
        }
    )
    if case.task == "regressor":
        table["y"] = 2 * np.exp(0.2 * table.u - 0.1 * table.v + 0.2 * (kind % 2) + 0.15 * noise[3])
    if case.columns == "gaps":  # They tell of the class, so that filling them changes a score.
        table.loc[random.random(N_ROWS) < np.where(y == 1, 0.25, 0.05), "v"] = np.nan
    return table.iloc[random.permutation(N_ROWS)].reset_index(drop=True)


def written_table(case):
    """As the user has it: in their labels, and with only the columns that the case names."""
    table = coded_table(case)
    if case.labels:
        table["y"] = np.array(case.labels)[table.y]
    roles = {"weights": "cost", "groups": "site", "time": "day"}
    table = table[[*case.features, *(roles[each] for each in roles if case.has(each)), "y"]]
    if case.has_identifier:
        numbers = 1000 + np.arange(N_ROWS)
        table.insert(0, "id", [f"r{n}x" for n in numbers] if case.columns == "gaps" else numbers)
    return table
