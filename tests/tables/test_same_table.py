"""The same table gives the same predictions, in whichever form it is trained on or predicted."""

from datetime import date, timedelta
from io import BytesIO

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import halvetune
from halvetune.commands.predict.predictions import write_predictions
from tests.reading import workbook_of

# Within a kind, no two values may be taken for one.
KINDS = {
    "code": ["007", "070", "700", "012"],
    "clashing": ["1", "01", "001", "10"],
    "long": [10**18, 10**18 + 1, 10**18 + 2, 10**18 + 3],
    "word": ["plus", "Plus", "Zürich", "a, b; c"],
    "country": ["US", "NA", "DE", "FR"],
    "amount": [1.234, 2.125, 1234.5, 0.5],
    "percent": [7, 12.5, 80, 100],
    "day": [date(1999, 1, 2), date(1999, 2, 1), date(2024, 12, 31), date(2024, 3, 4)],
    "duration": [timedelta(seconds=s) for s in (30, 5400, 5401, 108_000)],
    "truth": [True, False],
}
LABELS = ["01", "1", "001", "02"]
LOCALES = {
    "plain": (",", ".", "%Y-%m-%d", "utf-8", ""),
    "padded": (",", ".", "%Y-%m-%d", "utf-8-sig", " "),
    "american": ("\t", ".", "%m/%d/%Y", "utf-16", ""),
    "german": (";", ",", "%d.%m.%Y", "cp1252", ""),
    "french": ("|", ",", "%d/%m/%y", "utf-8", " "),
}
FORMS = [*LOCALES, "parquet", "padded parquet", "xlsx"]


def as_csv(columns, separator, decimal, date_format, encoding, padding):
    def cell(kind, value):
        if value is None:
            return ""
        if kind in ("amount", "percent"):
            return f"{value:g}".replace(".", decimal) + "%" * (kind == "percent")
        text = value.strftime(date_format) if kind == "day" else str(value)
        return f'"{text}"' if separator in text else text

    cells = [[kind, *(cell(kind, each) for each in values)] for kind, values in columns.items()]
    lines = ((separator + padding).join(row) + "\r\n" for row in zip(*cells, strict=True))
    return "".join(lines).encode(encoding)


def as_parquet(columns, padding):
    def cell(kind, value):
        if value is not None and kind == "percent":
            return f"{value}%"
        return padding + value if isinstance(value, str) else value

    cells = {kind: [cell(kind, each) for each in values] for kind, values in columns.items()}
    content = BytesIO()
    pd.DataFrame(cells, dtype=object).to_parquet(content)
    return content.getvalue()


def as_workbook(columns):
    def cell(kind, value):
        # A spreadsheet keeps 15 digits, so people store longer numbers as text.
        converters = {"percent": lambda each: each / 100, "code": int, "long": str}
        return converters[kind](value) if value is not None and kind in converters else value

    cells = [[kind, *(cell(kind, each) for each in values)] for kind, values in columns.items()]
    forms = {"percent": "0.0%", "code": "000", "duration": "[h]:mm:ss"}
    formats = {chr(ord("A") + i): forms[kind] for i, kind in enumerate(columns) if kind in forms}
    return workbook_of(zip(*cells, strict=True), formats)


def saved(columns, form):
    if form in LOCALES:
        return as_csv(columns, *LOCALES[form])
    return as_workbook(columns) if form == "xlsx" else as_parquet(columns, " " * ("padded" in form))


@settings(max_examples=16)
@given(
    kinds=st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=4, unique=True),
    form=st.sampled_from(FORMS),
    others=st.lists(st.sampled_from(FORMS), min_size=3, max_size=3, unique=True),
    has_gaps=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_train_on_any_form_and_predict_from_any_other(
    tmp_path_factory, kinds, form, others, has_gaps, seed
):
    folder, random, n_rows = tmp_path_factory.mktemp("forms"), np.random.default_rng(seed), 60
    places = {kind: random.permutation(n_rows) % len(KINDS[kind]) for kind in kinds}
    columns = {"id": [f"row {n}" for n in range(n_rows)]}
    for kind in kinds:
        is_gap = (random.random(n_rows) < 0.15) & has_gaps & (kind != kinds[0])
        columns[kind] = [
            None if gap else KINDS[kind][n] for n, gap in zip(places[kind], is_gap, strict=True)
        ]
    # Only a model that tells all values of the first column apart gets every label right.
    labels = [LABELS[n] for n in places[kinds[0]]]
    (folder / "train").write_bytes(saved(columns | {"y": labels}, form))
    spec = {
        "data": {"path": str(folder / "train"), "target": "y"},
        "estimator": "sklearn.ensemble.ExtraTreesClassifier",
        "param_grid": {"n_estimators": [3]},
        "cv": 2,
    }
    halvetune.run(spec, out=folder / "run", jobs=1)

    def predict(rows, other):
        (folder / "new").write_bytes(saved(rows, other))
        write_predictions(folder / "run", folder / "new", folder / "out.parquet", proba=True)
        return pd.read_parquet(folder / "out.parquet")

    expected = predict(columns, form)
    assert expected["prediction"].tolist() == labels
    few = {kind: values[:2] for kind, values in columns.items()}
    for other in others:
        pd.testing.assert_frame_equal(predict(columns, other), expected)
        try:  # Two rows may be too few to show how they are written.
            pd.testing.assert_frame_equal(predict(few, other), expected[:2])
        except halvetune.HalvetuneError as error:
            assert any(c in str(error) for c in ("day or the month", "decimals or thousands"))
