"""The keys of a spec. Descriptions become hover help through the JSON Schema."""

from typing import Annotated, Literal

from pydantic import Field

from halvetune.keys.kinds import (
    Arguments,
    Character,
    Column,
    ColumnList,
    Columns,
    Encoding,
    Flag,
    Form,
    Fraction,
    Natural,
    OneColumn,
    Quote,
    SearchSpace,
    Section,
    Separator,
    Text,
    expecting,
)
from halvetune.methods.settings import EarlyStopping, Settings

_Marker = str | int | float


class ReadOptions(Section):
    """Overrides for reading a table, as in pandas."""

    sep: Annotated[Separator | None, expecting("text such as ';', or a regular expression")] = (
        Field(default=None, description="The text between fields.")
    )
    decimal: Annotated[Character | None, expecting("one character, such as ','")] = Field(
        default=None, description="The decimal mark. Default: the one that the values show."
    )
    thousands: Annotated[Character | None, expecting("one character, such as ','")] = Field(
        default=None, description="The mark between thousands."
    )
    dayfirst: Flag | None = Field(
        default=None, description="Whether the day comes first in dates such as 01/02/2024."
    )
    yearfirst: Flag | None = Field(
        default=None, description="Whether the year comes first in dates such as 24/01/02."
    )
    first_year: Annotated[
        Annotated[int, Field(ge=1700, le=2100)] | None, expecting("a year such as 1930")
    ] = Field(default=None, description="The first of the 100 years that two digits stand for.")
    encoding: Annotated[Encoding | None, expecting("a name such as utf-8 or latin-1")] = Field(
        default=None, description="The file's text encoding."
    )
    header: Annotated[
        Natural | Literal["infer"] | None, expecting("a row number from 0, or null for no header")
    ] = Field(
        default="infer", description="The row that holds the column names; null if none does."
    )
    skiprows: Annotated[
        Natural | list[Natural] | None, expecting("a number of lines or a list of line numbers")
    ] = Field(default=None, description="How many lines to skip at the top, or which ones.")
    names: Annotated[list[Column] | None, expecting("a list of column names")] = Field(
        default=None, description="Names for the columns."
    )
    na_values: Annotated[
        _Marker | list[_Marker] | dict[Column, _Marker | list[_Marker]] | None,
        expecting("a value, a list, or a list for each column; quote 'null' and 'None'"),
    ] = Field(default=None, description="Further values that mean a gap.")
    keep_default_na: Flag = Field(
        default=True, description="Whether NA, null and their kin mean a gap."
    )
    dtype: Annotated[
        Text | dict[Column, Text] | None, expecting("a type such as str, or one for each column")
    ] = Field(default=None, description="The type of all columns, or of those named.")
    quoting: Annotated[int, Field(ge=0, le=3), expecting("0, 1, 2, or 3 for no quoting")] = Field(
        default=0, description="A quoting mode of Python's csv module; 3 reads quotes as text."
    )
    quotechar: Annotated[Quote, expecting('one ASCII character, such as "\'"')] = Field(
        default='"', description="The quote around values. Default: the one that the file shows."
    )
    sheet_name: Annotated[Text | Natural | None, expecting("a sheet's name or position")] = Field(
        default=None, description="The sheet of a workbook. Default: the largest."
    )


class DataSpec(Section):
    """Where the data come from, and what their columns are for."""

    path: Annotated[Text | None, expecting("a file's path")] = Field(
        default=None, description="The table's file, relative to the spec."
    )
    target: Columns = Field(
        default=None, description="The column or columns to predict; absent if unsupervised."
    )
    loader: Annotated[Text | None, expecting("a function's import path")] = Field(
        default=None, description="Instead of a file, a function that gives X and y."
    )
    params: Arguments = Field(default={}, description="The loader's arguments.")
    features: Columns = Field(
        default=None,
        description="The columns to use. One name, with no list, hands over that column.",
    )
    drop: ColumnList = Field(default=[], description="Columns to leave out.")
    dropna: ColumnList = Field(
        default=[], description="Leave out the rows that have a gap in one of these columns."
    )
    groups: OneColumn = Field(
        default=None, description="The column of groups that no fold may split."
    )
    weights: OneColumn = Field(
        default=None, description="The column of weights for fits and scores."
    )
    time: OneColumn = Field(
        default=None, description="The column that orders rows; folds run forward."
    )
    positive: Annotated[bool | int | float | str | None, expecting("one label")] = Field(
        default=None, description="The positive label, for f1, average_precision and their kin."
    )
    test: Annotated[
        Text | Fraction | None, expecting("a file's path or a fraction between 0 and 1")
    ] = Field(
        default=None, description="A file or a fraction of rows on which to score the winner once."
    )
    read: ReadOptions = Field(
        default_factory=ReadOptions,
        description="Overrides for reading, as in pandas.",
    )


class _Forms(Section):
    """The keys that stand for live objects."""

    data: DataSpec = Field(description="Where the data come from.")
    estimator: Annotated[Form, expecting("an import path, {class, params} or {steps}")] = Field(
        description="An import path, {class, params}, or {steps} for a pipeline."
    )
    param_grid: SearchSpace = Field(
        default=None, description="A list of values for each parameter, or a list of such grids."
    )
    param_distributions: SearchSpace = Field(
        default=None, description="Like param_grid, but a value may be a distribution or a range."
    )
    scoring: Annotated[
        Form | Annotated[list[Form], Field(min_length=1)] | None,
        expecting("a scorer's name, {function: path} or a list of them"),
    ] = Field(
        default=None, description="A scorer, or a list whose first decides. Default: `score`."
    )
    cv: Annotated[
        Annotated[int, Field(ge=2, le=2**53)] | Form | None,
        expecting("a number of folds from 2, or a splitter as {class, params}"),
    ] = Field(
        default=None,
        description="A number of unshuffled folds or a splitter. Default: 5, shuffled.",
    )
    fit_params: Arguments = Field(default={}, description="Arguments for the estimator's fit.")


# Pydantic lists the keys of the last base first.
class Spec(Settings, _Forms):
    """A search: the data, the estimator, the values to try and how to choose among them."""


SECTIONS: dict[tuple[str, ...], type[Section]] = {
    (): Spec,
    ("data",): DataSpec,
    ("data", "read"): ReadOptions,
    ("early_stopping",): EarlyStopping,
}
