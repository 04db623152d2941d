"""A test file, or new rows, mean what the training rows meant."""

import json
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa
import pytest

from halvetune.tables import Precedent
from halvetune.tables.values.profiles import precedent_of
from tests.reading import csv_of, parquet_of, refusal, values, workbook_of

pytestmark = pytest.mark.filterwarnings("error")

COMMAS = "a;b\n0,5;x\n9,25;x\n"
PERCENT = csv_of(a=["12%", "90%"], b="xx")
BERLIN = pd.DatetimeIndex(["2024-01-31 10:00"], tz="Europe/Berlin")
LONDON = pd.date_range("2024-01-01", "2024-12-31", tz="Europe/London")
TALL_HEADER = workbook_of([["a", "b"], [], [5, 6], [7, 8]], merged=["A1:A2", "B1:B2"])
UNITS = "Survey\na,b\nkg,cm\n1,2\n3,4\n"


@pytest.fixture
def after(read):
    def after(training, content, options=None):
        table = read(training, options)
        saved = precedent_of(dict(table.frame.items()), options or {}, table.reading).to_json()
        precedent = Precedent.from_json(json.loads(json.dumps(saved)))
        return read(content, precedent=precedent, keeps_every_row=True).frame

    return after


@pytest.mark.parametrize(
    ("training", "content", "expected"),
    [
        (COMMAS, "a,b\n1.234,x\n", [1.234]),
        (COMMAS, "a;b\n1.234;x\n", [1.234]),
        (COMMAS, "a;b\n1,234;x\n", [1.234]),
        ("a;b\n900,5;x\n2.000;x\n", "a;b\n1.234;x\n", [1234]),
        ("a,b\n900.5,x\n2000,x\n", "a,b\n1.234,x\n", [1.234]),
        ("a,b\n0.5,x\n9,x\n", "a;b\n1,234;x\n", [1.234]),
        (PERCENT, workbook_of([["a", "b"], [0.8, "x"]], {"A": "0%"}), [80]),
        (PERCENT, parquet_of({"a": [0.8, 0.25]}), [80, 25]),
        ("a,b\n1200,x\n10800,x\n", "a;unused\n8.200;2.1\n", [8200]),
        ("a\n08:15\n17:00\n", "a\n09:00:00\n", [32_400]),
        ("a\n2024-01\n", pd.DataFrame({"a": [pd.Period("2024-01")]}).to_parquet(), ["2024-01"]),
        (PERCENT, "a,b\n80,x\n", [80]),
        ("a,b\n0.12,x\n0.9,x\n", "a,b\n80%,x\n", [0.8]),
        (csv_of(a=["007", "042"], b="xx"), "a,b\n7,x\n42.0,x\n", ["007", "042"]),
        (csv_of(a=["007", "042"], b="xx"), "a,b\n7,x\n042,x\n", ["7", "042"]),
        (csv_of(a=["007", "042"], b="xx"), parquet_of({"a": [7.0, None]}), ["007", None]),
        ("a,b\n7,x\n42,x\n", "a,b\n007,x\n", [7]),
        ("a,b\n7,x\n42,x\n", parquet_of({"a": ["7", "7"]}), [7, 7]),
        ("a,b\nTrue,x\nmaybe,x\n", parquet_of({"a": [True]}), ["True"]),
        ("a,b\nUS,x\nNA,x\n", "a,b\nNA,x\n", ["NA"]),
        ("a,b\nUS,x\nDE,x\n", "a,b\nNA,x\nUS,x\n", [None, "US"]),
        ("a,b\n31/01/2024,x\n", "a,b\n01/02/2024,x\n", ["2024-02-01"]),
        ("a,b\n31/01/2024,x\n", "a,b\n01/02/2024,x\n01/13/2024,x\n", ["2024-01-02", "2024-01-13"]),
        ("a,b\n1950-01-01,x\n1999-01-01,x\n", "a,b\n12/31/61,x\n", ["1961-12-31"]),
        ("a,b\n2024-01-01,x\n", parquet_of({"a": [date(2024, 1, 31)]}), ["2024-01-31"]),
        (parquet_of({"a": [date(2024, 1, 1)]}), "a\n31.01.2024\n", [date(2024, 1, 31)]),
        (parquet_of({"a": BERLIN}), "a\n2024-01-31T09:00Z\n", list(BERLIN)),
        (parquet_of({"a": [timedelta(1)]}), "a\n1:00:00\n", [timedelta(hours=1)]),
        ("a\n1:00:00\n", parquet_of({"a": [timedelta(1)]}), [86_400]),
        ("a\nhi you\n", "a\nhi, you\nyes, me\nno, him\n", ["hi, you", "yes, me", "no, him"]),
    ],
    ids=lambda value: "binary" if isinstance(value, bytes) else None,
)
def test_values_mean_what_they_meant_in_training(after, training, content, expected):
    assert values(after(training, content)["a"]) == expected


@pytest.mark.parametrize(
    ("training", "content", "cause"),
    [
        ("a;b\n900,5;x\n2.000;x\n", "a,b\n1.234,x\n", "decimals or thousands"),
        (csv_of(a=["0.5%", "90%"], b="xx"), "a,b\n0.8,x\n", "80 or 0.8"),
        ("a,b\n$5,x\n", "a,b\n€5,x\n", "'€' here, but had '$'"),
        (csv_of(a=[f"{n} kg" for n in range(20)]), "a\n5 lb\n", "'lb' here, but had 'kg'"),
        (csv_of(a=["01", "001"], b="xx"), "a,b\n1,x\n", "any of the training values '01', '001'"),
        ("a,b\n5,x\n", "a,b\nhigh,x\nlow,x\n", "held numbers in training"),
        ("a,b\n31/01/2024,x\n", "a;b\n01/02/2024;x\n", "day or the month"),
        ("a,b\n2024-01-31,x\n", "a,b\n45000,x\n", "held dates in training"),
        (parquet_of({"a": BERLIN}), "a\n2024-01-31 10:00\n", "time zone"),
        ("a\n1920-01-01\n2023-01-01\n", "a\n15/03/32\n", "in 1932 or in 2032"),
        (parquet_of({"a": LONDON}), "a\n2024-07-01 10:00\n", "time zone"),
        ("a\n100\n4900\n", "a\n4.5K\n", "held numbers in training"),
        (csv_of(a=[f"{n}.5K" for n in range(20)]), "a\n4500\n", "no unit here, but had 'K'"),
        (parquet_of({"a": [timedelta(1)]}), "a\n0.5\n", "no unit here"),
        ("a\n10\n60\n", "a\n10 days\n", "had no unit"),
        ("a\n3:45\n5:30\n", "a\n00:03:45\n", "but had 'h:mm'"),
        ("a\n0.01\n0.3\n", "a\n0.2%\n", "80 or 0.8"),
        ("a,b\n1200,x\n10800,x\n", "a\tb\n8.200\tx\n", "decimals or thousands"),
        ("a,b\n31/01/2024,x\n", "a,end\n03/01/2024,03/25/2024\n", "day or the month"),
        ("a\n$5\n", workbook_of([["a"], [5]], {"A": "0.00 [$€-407]"}), "'€' here"),
    ],
    ids=lambda value: "binary" if isinstance(value, bytes) else None,
)
def test_values_that_may_mean_something_else_are_refused(after, training, content, cause):
    assert cause in refusal(after, training, content)


@pytest.mark.parametrize(
    ("training", "options", "content"),
    [
        (UNITS, {"skiprows": [0, 2]}, "Other survey\na,b\nkg,cm\n5,6\n7,8\n"),
        (UNITS, {"skiprows": [0, 2]}, "a,b\n5,6\n7,8\n"),
        ("x,y\na,b\n1,2\n", {"header": 1}, "a,b\n5,6\n7,8\n"),
        ("1,2\n", {"names": ["a", "b"]}, "5,6\n7,8\n"),
        ("1,2\n", {"names": ["a", "b"]}, "b,a\n6,5\n8,7\n"),
        ("x,y\n1,2\n", {"names": ["a", "b"], "skiprows": 1}, "x,y\n5,6\n7,8\n"),
        ("x,y\n1,2\n", {"names": ["a", "b"], "skiprows": 1}, "5,6\n7,8\n"),
        ("x,y\n1,2\n", {"names": ["a", "b"], "header": 0}, "y,x\n6,5\n8,7\n"),
        ("a,b\n1,2\n", {"quotechar": "'"}, '"a","b"\n5,6\n7,8\n'),
        (workbook_of([["a", "b"], [1, 2]]), {"sheet_name": 0}, TALL_HEADER),
        ("a;b\n1,5;2\n", {"sep": ";", "decimal": ","}, "a,b\n5.000,6.0\n7.000,8\n"),
        ("a b\n1 2\n", {"sep": r"\s+"}, "a  b\n5 6\n7 8\n"),
    ],
    ids=lambda value: "binary" if isinstance(value, bytes) else None,
)
def test_the_training_files_settings_cost_no_row_and_move_no_column(
    after, training, options, content
):
    assert after(training, content, options).to_dict("list") == {"a": [5, 7], "b": [6, 8]}


@pytest.mark.parametrize(
    ("rows", "n_rows"),
    [
        ("a;1;2\nb;;\nc;3;4\nd;;\ne;;\n", 5),
        ("-;-;-\nb;1;2\n", 2),
        ("a;1;2\nTotal;1;2\n", 2),
        ("---;---;---\na;1;2\n\nSource: us\n", 1),
    ],
)
def test_every_row_is_kept(after, rows, n_rows):
    assert len(after("id;a;b\nx;1;2\ny;3;4\n", f"id;a;b\n{rows}")) == n_rows


def test_a_bad_line_of_the_training_file_costs_a_table_of_words_no_row(after):
    rows = "a,b\nred,s\nblue,s\nred,m\n"
    assert len(after(f"{rows}x,y,z\n", f"{rows}blue,m\n", {"skiprows": [4]})) == 4


@pytest.mark.parametrize(
    ("marker", "value", "stored"),
    [("999,9", "1,5", 999.9), ("1/2/2099", "31/1/2024", date(2099, 2, 1))],
)
def test_a_declared_gap_is_one_in_any_spelling(after, marker, value, stored):
    training = f"a;b\n{marker};x\n{value};x\n"
    assert values(after(training, parquet_of({"a": [stored]}), {"na_values": marker})["a"]) == [
        None
    ]


def test_a_loaders_categories_keep_their_padding_and_their_mix(read):
    columns = {"a": pd.Series(["x", "x "]), "b": pd.Series([1, "3+"])}
    frame = read("a,b\nx ,1\nx,3+\n", precedent=precedent_of(columns, {}, None)).frame
    assert frame.to_dict("list") == {"a": ["x ", "x"], "b": ["1", "3+"]}


def test_groups_that_are_dates_must_be_spelt_alike(read):
    table = read("a,b\n11/01/2024,x\n", labels=["a"])
    precedent = precedent_of(dict(table.frame.items()), {}, table.reading)
    later = parquet_of({"a": [date(2024, 1, 11)]})
    assert "write them alike" in refusal(read, later, labels=["a"], precedent=precedent)


def test_categories_keep_the_codes_that_they_had(after):
    training = parquet_of({"a": pa.array(["pro", "basic", "plus"]).dictionary_encode()})
    assert after(training, "a\nplus\nnew\npro\n")["a"].cat.codes.tolist() == [2, 3, 0]
