"""Parquet, Feather and .xlsx."""

import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from halvetune.errors import Mistakes
from halvetune.tables import read_table
from tests.reading import parquet_of, refusal, suggestions, values, workbook_of
from tests.tables.test_files import FRAME

pytestmark = pytest.mark.filterwarnings("error")


def test_workbook_with_a_title_real_dates_and_a_second_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        dated = FRAME.assign(day=pd.to_datetime(FRAME["day"]))
        dated.to_excel(book, sheet_name="data", startrow=2, startcol=1, index=False)
        book.sheets["data"]["A1"] = "Survey"
        pd.DataFrame({"two\nlines": [1.234, 2]}).to_excel(book, sheet_name="more", index=False)
    table = read_table(path)
    assert_frame_equal(table.frame, FRAME)
    more = read_table(path, suggestions(table.notes[0])[0]).frame
    assert more.to_dict("list") == {"two\nlines": [1.234, 2]}
    with pytest.raises(Mistakes, match="only 'data', 'more'"):
        read_table(path, {"sheet_name": "other"})


@pytest.mark.parametrize(
    ("cells", "form", "expected"),
    [
        ([0.07, 0.125, 1], "0%", [7, 12.5, 100]),
        ([7, 12.5], '0.0"%"', [7, 12.5]),
        ([7, 1234], "00000", ["00007", "01234"]),
        ([timedelta(hours=30), timedelta(seconds=90.5)], "[h]:mm:ss", [108_000, 90.5]),
        ([time(1, 30), timedelta(hours=-1)], "[h]:mm:ss", [5400, -3600]),
        ([1.234, 2], "General", [1.234, 2]),
    ],
)
def test_cells_are_read_as_the_sheet_shows_them(read, cells, form, expected):
    content = workbook_of([["a", "comma"], *([cell, "1,5"] for cell in cells)], {"A": form})
    assert values(read(content).frame["a"]) == expected


def test_merged_cells_are_filled_but_not_in_a_title_or_a_remark(read):
    rows = [["Survey"], ["site", "a", "b"], ["north", 1, 2], [None, 3, None], ["south", 5, 6]]
    content = workbook_of([*rows, ["Source: us"]], merged=["A1:C1", "A3:A4", "B4:C4", "A6:C6"])
    expected = {"site": ["north", "north", "south"], "a": [1, 3, 5], "b": [2, 3, 6]}
    assert read(content).frame.to_dict("list") == expected


def test_what_stands_around_a_sheets_table_is_no_data(read):
    rows = [[None, "site", "kind", "n"], [None, "a", "x", 1], [None, "b", "y", 2]]
    rows += [[None, "Total", None, 3], [None, "Source: us"]]
    book, content = openpyxl.load_workbook(BytesIO(workbook_of(rows, merged=["B4:C4"]))), BytesIO()
    hidden = book.create_sheet("old")
    hidden.sheet_state = "hidden"
    for _ in range(9):
        hidden.append([1, 2, 3])
    book.save(content)
    assert read(content.getvalue()).frame["site"].tolist() == ["a", "b"]


def test_a_stray_cell_at_the_edge_adds_one_column(read):
    content = workbook_of([["a", "b"], [1, 2], {"A": 3, "B": 4, "XFD": "x"}, [5, 6], [7, 8]])
    assert len(read(content).notes) == 1


def test_stored_labels_stay_text(read):
    assert values(read(parquet_of({"a": ["1.1", "2"]}), labels=["a"]).frame["a"]) == ["1.1", "2"]


def rewritten(content, old, new):
    """As another program would have saved it."""
    source, copy = zipfile.ZipFile(BytesIO(content)), BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return copy.getvalue()


def with_results(content, result):
    return rewritten(content, b"</f><v />", b"</f><v>%d</v>" % result)


def test_a_whole_number_that_is_stored_with_a_point_is_whole(read):
    content = rewritten(workbook_of([["a"], [7], [12]], {"A": "000"}), b"<v>7<", b"<v>7.0<")
    assert values(read(content).frame["a"]) == ["007", "012"]


def test_formulas_need_their_results(read):
    content = workbook_of([["a", "b"], [1, "=A2*4"], [2, "=A3*2"]])
    for uncomputed in (content, with_results(content, 0)):
        assert "column 'b' holds formulas" in refusal(read, uncomputed)
    assert values(read(content, used="a".__eq__).frame["a"]) == [1, 2]
    assert values(read(with_results(content, 4)).frame["b"]) == [4, 4]


def test_parquet_and_feather_keep_their_types_and_lose_their_index(read, tmp_path):
    saved = FRAME.rename(columns={"age": " age "}).set_axis([9, 4, 7, 1]).to_parquet()
    table = read(saved, name="t.parquet")
    assert_frame_equal(table.frame, FRAME, check_index_type=True)
    assert table.notes == ("left out the saved index",)
    assert_frame_equal(read(FRAME.set_index("age").to_parquet()).frame, FRAME)
    assert values(read(FRAME.rename_axis("n").to_parquet()).frame["n"]) == [0, 1, 2, 3]
    FRAME.to_feather(tmp_path / "t.feather")
    assert_frame_equal(read_table(tmp_path / "t.feather").frame, FRAME)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([" plus", "pro ", "", "?"], {}, ["plus", "pro", None, None]),
        (["1.5", "2"], {}, [1.5, 2]),
        (["250", "250.0", "038.9", "38.9"], {}, ["250", "250.0", "038.9", "38.9"]),
        ([b"\xff\x01"], {}, ["ff01"]),
        (["12%", None], {}, [12, None]),
        ([b"north", None], {}, ["north", None]),
        ([Decimal("0.5"), None], {}, [0.5, None]),
        ([10**18, 10**18 + 1, None], {}, [str(10**18), str(10**18 + 1), None]),
        ([10**18 + 1, 2 * 10**18, None], {}, [10**18 + 1, 2 * 10**18, None]),
        ([7, -9], {"na_values": [-9]}, [7, None]),
        ([7.0, None], {"dtype": {"a": "str"}}, ["7", None]),
        (["10115", "20095", "-200"], {"na_values": [-200]}, ["10115", "20095", None]),
        ([True, False], {"na_values": [0]}, [True, False]),
        (
            [date(9999, 12, 31), date(2024, 1, 1)],
            {"na_values": ["9999-12-31", -1]},
            [None, date(2024, 1, 1)],
        ),
        ([datetime(2024, 1, 1)], {"dtype": {"a": "str"}}, ["2024-01-01"]),
        (
            pa.array(["x ", "none", "x"]).dictionary_encode(),
            {"na_values": "none"},
            ["x", None, "x"],
        ),
        (pa.array(["1", "2"]).dictionary_encode(), {"dtype": {"a": "float"}}, [1, 2]),
    ],
)
def test_stored_columns(read, cells, options, expected):
    assert values(read(parquet_of({"a": cells}), options).frame["a"]) == expected


def test_stored_categories_keep_their_order(read):
    sizes = pd.Categorical(["large", "small"], ["small", "large"], ordered=True)
    assert read(pd.DataFrame({"a": sizes}).to_parquet()).frame["a"].dtype == sizes.dtype


def test_feather_categories_that_are_no_text_are_read_as_their_values(tmp_path):
    pd.DataFrame({"a": pd.Categorical([True, False])}).to_feather(tmp_path / "t.feather")
    assert read_table(tmp_path / "t.feather").frame["a"].tolist() == [True, False]


def test_a_far_date_in_sparks_old_type_is_kept(read):
    content = parquet_of({"a": [datetime(9999, 12, 31)]}, use_deprecated_int96_timestamps=True)
    assert values(read(content).frame["a"]) == [datetime(9999, 12, 31)]


def test_columns_that_pandas_held_in_arrow_are_read(read):
    columns = {"word": pa.array(["x"]).dictionary_encode(), "list": [[1]], "struct": [{"k": 1}]}
    frame = read(pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype).to_parquet()).frame
    assert [frame["word"][0], list(frame["list"][0]), frame["struct"][0]] == ["x", [1], {"k": 1}]
