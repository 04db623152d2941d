"""Two different values never become one, and none changes its meaning."""

import pandas as pd
import pytest

from tests.reading import csv_of, refusal, suggestions, values

pytestmark = pytest.mark.filterwarnings("error")

LABEL, QUANTITY = {"labels": ["a"]}, {"labels": ["a"], "quantities": ["a"]}
AGES = [str(age) for age in range(20, 60)]


@pytest.fixture
def column(read):
    def column(cells, options=None, **roles):
        return values(read(csv_of(a=cells, b="x" * len(cells)), options, **roles).frame["a"])

    return column


@pytest.mark.parametrize(
    ("cells", "roles"),
    [
        (["01", "1", "001", "02"], LABEL),
        (["01", "1", "001", "02"], {}),
        (["1"] * 500 + ["01"] + ["2"] * 500, LABEL),
        (["10115"] * 501 + ["01067"] + ["20095"] * 500, {}),
        (["01067", "10115", "20095", "SW1A"], {}),
        (["1.1", "1.10", "1.2"], LABEL),
        (["1E5", "2E3", "17"], LABEL),
        (["10:00", "11:00"], LABEL),
        (["10%", "20%"], LABEL),
        ([f"{n}{sign}" for n in range(1, 7) for sign in ("", "-", "+")], {}),
        ([f"{n}.5K" for n in range(20)] + ["900"], {}),
        (["US", "NA", "DE"], {}),
        (["Plus", "plus", "PLUS"], {}),
        ([str(10**18), str(10**18 + 1)], {}),
        (["4006381333931", "4006381333948"], {}),
        ([str(10**20), str(10**20 + 1)], LABEL),
    ],
)
def test_codes_keep_their_spelling(column, cells, roles):
    assert column(cells, **roles) == cells


@pytest.mark.parametrize(
    ("cells", "roles", "expected"),
    [
        (["01", "2.50", "2.5"], QUANTITY, [1, 2.5, 2.5]),
        (["007", "010"], QUANTITY, [7, 10]),
        (["9.9", "9.90"], {}, [9.9, 9.9]),
        (["1", "1.0", "2"], {}, [1, 1, 2]),
        (["07", "101", *AGES], {}, [7, 101, *range(20, 60)]),
        ([10**18, 10**18 + 1, ""], LABEL, [10**18, 10**18 + 1, None]),
        ([f"{age} kg" for age in AGES], {}, list(range(20, 60))),
        (["(12.5)", "3-", *AGES], {}, [-12.5, -3, *range(20, 60)]),
        (["1:30:00", "2 days 00:00:01", "-0:00:30"], {}, [5400, 172_801, -30]),
        (["08:15", "23:00"], {}, [29_700, 82_800]),
        (["12%", "0", "30"], {}, [12, 0, 30]),
    ],
)
def test_amounts_are_numbers(column, cells, roles, expected):
    assert column(cells, **roles) == expected


@pytest.mark.parametrize(
    ("cells", "roles", "outcomes"),
    [
        (["1", "1.0", "0"], LABEL, [["1", "1.0", "0"], [1, 1, 0]]),
        (["1.1", "1.10", "1.9"], {}, [["1.1", "1.10", "1.9"], [1.1, 1.1, 1.9]]),
        (["07", "7", *AGES], {}, [["07", "7", *AGES], [7, 7, *range(20, 60)]]),
        ([-999, 3, -999, 4], QUANTITY, [[None, 3, None, 4], [-999, 3, -999, 4]]),
    ],
)
def test_a_doubt_is_refused_and_each_suggestion_works(column, cells, roles, outcomes):
    fixes = suggestions(refusal(column, cells, **roles))
    assert [column(cells, fix, **roles) for fix in fixes] == outcomes


@pytest.mark.parametrize(
    ("cells", "cause"), [(["12%", "0.5"], "fraction"), (["59:30", "1:02:03"], "hours or minutes")]
)
def test_mixed_units_are_refused(column, cells, cause):
    assert cause in refusal(column, cells)


def test_a_label_is_doubted_where_the_file_writes_its_gaps_so(read):
    content = "a,n\nyes,1\nNA,2\nno,NA\n"
    fixes = suggestions(refusal(read, content, **LABEL))
    assert [values(read(content, fix, **LABEL).frame["a"])[1] for fix in fixes] == [None, "NA"]


def test_a_firm_named_total_is_no_row_of_totals(read):
    assert len(read("firm,n,size\nShell,1,big\nTotal,2,big\n").frame) == 2


@pytest.mark.parametrize("form", ["%m/%d/%y", "%d-%b-%y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("first", "last"), [(1960, 1999), (1930, 2020), (1995, 2005)])
def test_order_settles_the_century(column, form, step, first, last):
    days = pd.date_range(f"{first}-01-13", f"{last}-12-31", freq="200D")[::step]
    assert column(days.strftime(form)) == days.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize("years", [[95, 62, 80, 61], [61, 62, 63], [49, 70, 49]])
def test_an_open_century_is_refused(column, years):
    cells = [f"12/31/{year}" for year in years]
    (fix,) = suggestions(refusal(column, cells))
    assert column(cells, fix) == [f"19{year}-12-31" for year in years]


@pytest.mark.parametrize("form", ["%y.%m.%d", "%y/%m/%d", "%d.%m.%y", "%d/%m/%y"])
def test_order_shows_whether_the_year_comes_first(column, form):
    days = pd.date_range("2022-01-01", periods=100, freq="7D")
    assert column(days.strftime(form)) == days.strftime("%Y-%m-%d").tolist()


def test_a_year_that_may_come_first_is_refused(column):
    days = pd.Series(pd.date_range("2022-01-01", periods=100, freq="7D")).sample(
        frac=1, random_state=0
    )
    cells = days.dt.strftime("%y.%m.%d")
    fix = suggestions(refusal(column, cells))[0]
    assert column(cells, fix) == days.dt.strftime("%Y-%m-%d").tolist()
