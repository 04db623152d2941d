import bz2
import gzip
import lzma
import pickle
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from halvetune.errors import Mistakes
from halvetune.tables import read_table
from tests.reading import refusal, suggestions

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = """age,income,city,day,member,label
31,1200.5,Zürich,2024-01-05,True,yes
45,,São Paulo,2024-01-20,False,no
28,310.25,,2024-02-03,True,no
52,98000.75,Zürich,2024-03-30,False,yes
"""
FRAME = pd.DataFrame(
    {
        "age": [31, 45, 28, 52],
        "income": [1200.5, np.nan, 310.25, 98000.75],
        "city": ["Zürich", "São Paulo", np.nan, "Zürich"],
        "day": ["2024-01-05", "2024-01-20", "2024-02-03", "2024-03-30"],
        "member": [True, False, True, False],
        "label": ["yes", "no", "no", "yes"],
    }
)
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")


SILENT_FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "space before quotes": FRAME.to_csv(index=False, quoting=1).replace(",", ", "),
    "single quotes": FRAME.to_csv(index=False, quoting=1, quotechar="'"),
    "zero bytes": CLEAN.replace("no\n", "no\0\0\n"),
    "capitals": CLEAN.replace("True", "TRUE").replace("False", "FALSE"),
    "separator after values": HEADER + "\n" + BODY.replace("\n", ",\n"),
}
ANNOUNCED_FORMS = {
    "windows-1252": CLEAN.encode("cp1252"),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "between thousands": CLEAN.replace("98000.75", '"98,000.75"'),
    "without the '$'": CLEAN.replace("98000.75", "$98000.75"),
    "'Survey, 2024'": "Survey, 2024\n\n" + CLEAN,
    "'Survey'": "Survey,,,,,\n,,,,,\n" + CLEAN,
    "'sep='": "sep=;\n" + SEMICOLONS,
    "empty rows: lines 3, 4": CLEAN.replace("45,", "\n,,,,,\n45,"),
    "repeats of the header: line 3": CLEAN.replace("45,", f"{HEADER}\n45,"),
    "dashes": f"{HEADER}\n-,-,-,-,-,-\n{BODY}",
    "'Source: us': line 6": CLEAN + "Source: us\n",
    "'Total, 99511.5'": CLEAN + "Total,99511.5,,,,\n",
    "'?' as a gap": CLEAN.replace(",,", ",?,"),
    "'NA' as a gap": CLEAN.replace(",,", ",NA,"),
    "'***' as a gap": CLEAN.replace("45,,", "45,***,"),
    "column 1, a saved index": FRAME.to_csv(),
    "saved index": HEADER + "\n" + FRAME.set_axis([1, 2, 3, 4]).to_csv(header=False),
    "no name and no values": CLEAN.replace("\n", ",\n"),
    "%d/%m/%Y": re.sub(r"2024-(..)-(..)", r"\2/\1/2024", CLEAN),
    "%m/%d/%Y": re.sub(r"2024-(..)-(..)", r"\1/\2/2024", CLEAN),
}


@pytest.mark.parametrize("form", SILENT_FORMS)
def test_forms_that_need_no_note(read, form):
    table = read(SILENT_FORMS[form])
    assert_frame_equal(table.frame, FRAME, check_index_type=True)
    assert table.notes == ()


@pytest.mark.parametrize("note", ANNOUNCED_FORMS)
def test_forms_that_are_announced(read, note):
    table = read(ANNOUNCED_FORMS[note])
    assert_frame_equal(table.frame, FRAME, check_index_type=True)
    assert note in "\n".join(table.notes)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression(read, suffix, module):
    assert_frame_equal(read(module.compress(CLEAN.encode()), name=f"t.csv.{suffix}").frame, FRAME)


@pytest.mark.parametrize(
    ("content", "cause", "rows"),
    [
        ("1,2.5\n7,3.5\n", "line 1: '1, 2.5' looks like data", [[1, 2.5], [7, 3.5]]),
        ("ham\thi\nham\tho\n", "looks like data", [["ham", "hi"], ["ham", "ho"]]),
        ("a,b\nkg,cm\n1,2\n3,4\n", "line 2: 'kg, cm'", [[1, 2], [3, 4]]),
        ("a,a\n1,2\n", "columns 1 and 2 share the name 'a'", [[1, 2]]),
        ("a,b\n1,2\n1,2,3\n4,5\n6,7\n", "line 3: '1, 2, 3'", [[1, 2], [4, 5], [6, 7]]),
        ("a,b,c\n1,2,3\n1,2\n4,5,6\n", "2 values for 3 columns", [[1, 2, 3], [4, 5, 6]]),
        ('a,b\n1,"x\n2,y\n', "line 2: a quote", [[1, '"x'], [2, "y"]]),
        ('a,b\n1,"x\n2,y"\n3,z\n', "line 2: a quote", [[1, '"x'], [2, 'y"'], [3, "z"]]),
        ('a,b\n1,"x" y\n', "line 2: a quote", [[1, '"x" y']]),
        (
            "a,b\n1,x\nlow,y\n3,z\n4,z\n",
            "line 3: column 'a'",
            [[1, "x"], [0, "y"], [3, "z"], [4, "z"]],
        ),
        ("a;b\n1,234;x\n5;y\n", "decimals or thousands", [[1.234, "x"], [5, "y"]]),
        ("a;b\n1.234;x\n5;y\n", "decimals or thousands", [[1.234, "x"], [5, "y"]]),
        ("a,b\n01/02/2024,1\n", "day or the month", [["2024-02-01", 1]]),
        ("a b  c\n1 2  3\n", "one column", [[1, 2, 3]]),
        ("a,b\n1,2\n".encode("utf-16-le"), "encoding", [[1, 2]]),
    ],
)
def test_a_doubt_names_its_cause_and_its_first_suggestion_settles_it(read, content, cause, rows):
    message = refusal(read, content)
    assert "table.csv" in message
    assert cause in message
    options = suggestions(message)[0]
    if options.get("quoting") == 0:
        options = suggestions(message)[1]
    assert read(content, options).frame.fillna(0).to_numpy(dtype=object).tolist() == rows


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "t.csv", "no rows"),
        (b"a,b\n", "t.csv", "no rows"),
        (b"<!DOCTYPE html><p>404", "t.csv", "HTML"),
        (b"% Iris\n% Fisher\n\n@RELATION iris\n@attribute a real\n", "t.arff", "an ARFF file"),
        (b"+1 1:0.5 7:1e-3\n-1 2:1\n", "t.txt", "a libsvm file"),
        (b'{"a": 1}\n{"a": 2}\n', "t.jsonl", "JSON lines"),
        (pickle.dumps(FRAME), "t.pkl", "a pickle"),
        (b"a,b\n1,2\n", "t.csv.gz", "unpacked"),
        (gzip.compress(CLEAN.encode(), mtime=0), "t.csv", "no table in a known format"),
        (b"PAR1 and no more", "t.parquet", "not a readable Parquet"),
        (b"PAR1 damaged PAR1", "t.parquet", "not a readable Parquet"),
        (b"PK\x03\x04 damaged", "t.xlsx", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "t.xls", "(.xls)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_not_tables(read, content, name, cause):
    assert cause in refusal(read, content, name=name)


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "adult.csv").touch()
    with pytest.raises(Mistakes, match=r"data\.path: .*did you mean 'adult\.csv'"):
        read_table(tmp_path / "adlt.csv")


def test_a_value_may_span_lines_and_later_lines_keep_their_numbers(read):
    content = 'n,text\n1,"dear sir,\nhello"\n2,b\n3,c\n'
    assert read(content).frame["text"].tolist() == ["dear sir,\nhello", "b", "c"]
    assert "line 6" in refusal(read, content + "x,d\n")


def test_one_word_far_down_a_column_of_numbers_is_found(read):
    assert "line 3002" in refusal(read, "a,b\n" + "1.5,x\n" * 3000 + "oops,x\n" + "2,y\n" * 99)


def test_rows_may_stop_before_a_column_that_is_empty_throughout(read):
    assert read("a,b,c\n1,2,\n3,4\n5,6\n").frame["b"].tolist() == [2, 4, 6]


def test_none_and_na_survive_as_labels(read):
    table = read("x,y\nNone,None\nNA,NA\nb,?\n", labels=["y"])
    assert table.frame.fillna("gap").to_dict("list") == {
        "x": ["None", "gap", "b"],
        "y": ["None", "NA", "gap"],
    }
    assert "'None'" in refusal(read, "x,y\n1,1\n2,None\n3,2\n4,2\n", labels=["y"])


def test_doubts_about_unused_columns_refuse_nothing(read):
    content = (
        "keep,dirty,twin,twin,day\n1,1,1,1,01/02/2024\n2,x,2,2,01/03/2024\n3,3,3,3,\n4,4,4,4,\n"
    )
    assert read(content, used=lambda name: name == "keep").frame["keep"].tolist() == [1, 2, 3, 4]


def test_long_identifiers_lose_no_digits(read):
    frame = read("a,b\n9007199254740993,123456789012345678901\n,2\n").frame
    assert frame.iloc[0].tolist() == [9007199254740993, "123456789012345678901"]


def test_a_code_for_gaps_is_pointed_out_and_matches_however_it_is_written(read):
    content = "a;b\n2,5;1\n-200;2\n-200,0;3\n"
    (options,) = suggestions(" ".join(read(content).notes))
    assert read(content, options).frame["a"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x\ny\na,b\n1,2\n", {"skiprows": 2}, {"a": [1], "b": [2]}),
        ("x,y\n\na,b\n1,2\n", {"header": 1}, {"a": [1], "b": [2]}),
        ("1,2\n", {"names": ["a", "b"]}, {"a": [1], "b": [2]}),
        ('a  b\n 1  "red  car" \n', {"sep": r"\s+"}, {"a": [1], "b": ["red  car"]}),
        ('a b\n1 "x ""y"""\n', {"sep": " "}, {"a": [1], "b": ['x "y"']}),
        ("a,b\n1,|x,y|\n", {"quotechar": "|"}, {"a": [1], "b": ["x,y"]}),
        ("a§b\n1§2\n", {"sep": "§"}, {"a": [1], "b": [2]}),
        ("a::b\n1::2\n", {"sep": "::"}, {"a": [1], "b": [2]}),
        ("a;b\n1.234;2\n", {"thousands": "."}, {"a": [1234], "b": [2]}),
        ("a,b\n01,2\n", {"dtype": {"a": "str", "b": "float32"}}, {"a": ["01"], "b": [2.0]}),
        ("a,b\nNA,2\n", {"keep_default_na": False}, {"a": ["NA"], "b": [2]}),
        ("a,b\nюл,2\n".encode("cp1251"), {"encoding": "cp1251"}, {"a": ["юл"], "b": [2]}),
        ("0,1,2\n5,3,4\n", {}, {"0": [5], "1": [3], "2": [4]}),
    ],
)
def test_options(read, content, options, expected):
    assert read(content, options).frame.to_dict("list") == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": {"Age": "float"}}, "did you mean 'age'"),
        ({"dtype": {"age": "integer!"}}, "cannot be read as"),
        ({"dtype": {"income": "int"}}, "cannot be read as"),
        ({"dtype": {"city": "float"}}, "'Zürich'"),
        ({"sep": ";"}, '{sep: ","}'),
        ({"header": 99}, "no header row 99"),
        ({"names": list("abcdef")}, "looks like a header"),
    ],
)
def test_wrong_options(read, options, cause):
    assert cause in refusal(read, CLEAN, options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("values", [["é", "€5", "é"], ["x²", "µg/m³"], ["ÅÄÖ", "ß"]], ids="".join)
def test_signs_and_short_accented_words_are_decoded(read, encoding, values):
    content = "n,word\n" + "".join(f"{n},{value}\n" for n, value in enumerate(values * 5))
    assert read(content.encode(encoding)).frame["word"].tolist() == values * 5


def test_a_file_of_several_blocks_keeps_its_order_and_is_checked_to_its_end(read):
    content = "n,half,word\n" + "".join(f"{n},{n}.5,{'w' * 30}\n" for n in range(120_000))
    frame = read(content).frame
    np.testing.assert_array_equal(frame["n"], np.arange(120_000))
    np.testing.assert_array_equal(frame["half"], np.arange(120_000) + 0.5)
    assert "line 120002: column 'half'" in refusal(read, content + "1,oops,w\n")


def test_a_wide_table_keeps_the_order_and_types_of_its_columns(read):
    wide = pd.concat([FRAME.add_suffix(f" {n}") for n in range(12)], axis=1)
    assert_frame_equal(read(wide.to_csv(index=False)).frame, wide)


def test_labels_with_a_plus_sign_are_integers(read):
    frame = read("label,change\n-1,+1\n+1,+2.5\n").frame
    assert_frame_equal(frame, pd.DataFrame({"label": [-1, 1], "change": [1, 2.5]}))
