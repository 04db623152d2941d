"""The kinds of value that keys take, each with the one sentence that says what to write."""

import math
import re
import reprlib
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from halvetune.errors import KeyPath, did_you_mean

_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_DURATION_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(ms|sec|min|[smhd]) ?")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


def expecting(wanted: str) -> WrapValidator:
    """Replace pydantic's error for each member of a union with one that gives the fix."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            shown = "null" if value is None else reprlib.repr(value)
            raise ValueError(f"got {shown}; use {wanted}{_nearest_word(value, error)}") from error

    return WrapValidator(validate)


def _nearest_word(value: Any, error: ValidationError) -> str:
    expected = " ".join(str(each.get("ctx", {}).get("expected", "")) for each in error.errors())
    return did_you_mean(value, re.findall(r"'(\w+)'", expected)) if isinstance(value, str) else ""


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise ValueError(name) from error
    return name


def _usable_separator(separator: str) -> str:
    try:
        is_usable = len(separator) == 1 or not re.match(separator, "")
    except re.error:
        is_usable = False
    if not is_usable or separator in ("\n", "\r"):
        raise ValueError(separator)
    return separator


def _numbers_as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers_as_text(item) for item in value]
    return str(value) if type(value) is int else value


def _whole_float_as_int(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_seconds(value: Any) -> Any:
    if not isinstance(value, str) or not value or _DURATION_PART.sub("", value):
        return value
    return sum(float(n) * _SECONDS_PER_UNIT[unit] for n, unit in _DURATION_PART.findall(value))


def _one_nan(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    # Always the same object, or a spec would not equal itself.
    is_nan = isinstance(value, str | float) and str(value).lower() in ("nan", "np.nan")
    return math.nan if is_nan else handler(value)


WHOLE = BeforeValidator(_whole_float_as_int)
# Up to 2**53, a float holds every whole number exactly.
Count = Annotated[int, Field(ge=1, le=2**53), WHOLE]
Natural = Annotated[int, Field(ge=0, le=2**53), WHOLE]
Fraction = Annotated[float, Field(gt=0, lt=1)]
Text = Annotated[str, Field(min_length=1)]
Form = Text | dict[str, Any]
Flag = Annotated[bool, expecting("true or false")]
Character = Annotated[str, Field(min_length=1, max_length=1)]
Quote = Annotated[str, Field(pattern=r"^[!-~]$")]
Encoding = Annotated[Text, AfterValidator(_known_encoding)]
Separator = Annotated[Text, AfterValidator(_usable_separator)]
Arguments = Annotated[dict[str, Any], expecting("a mapping of names to values")]
Column = Annotated[
    str, BeforeValidator(_numbers_as_text, json_schema_input_type=str | int), Field(min_length=1)
]
OneColumn = Annotated[Column | None, expecting("one column's name")]
Columns = Annotated[
    Column | Annotated[list[Column], Field(min_length=1)] | None,
    expecting("a column's name or a list of names, quoted if they read as null or true"),
]
ColumnList = Annotated[
    list[Column],
    BeforeValidator(
        lambda value: [value] if isinstance(value, str | int) else value,
        json_schema_input_type=list[str | int] | str | int,
    ),
    expecting("a list of column names"),
]
Seconds = Annotated[
    Annotated[float, Field(gt=0, allow_inf_nan=False)] | None,
    BeforeValidator(_as_seconds, json_schema_input_type=float | str | None),
    expecting("a duration such as 90s, 10m or 1h30m"),
]
ErrorScore = Annotated[
    Literal["raise"] | float,
    WrapValidator(_one_nan, json_schema_input_type=Literal["raise", "nan"] | float),
    expecting("a number, nan or raise"),
]
SearchSpace = Annotated[
    dict[str, Any] | Annotated[list[dict[str, Any]], Field(min_length=1)] | None,
    expecting("a mapping of parameter names to values, or a list of such mappings"),
]


def subspaces_of(space: Any, key: KeyPath) -> list[tuple[KeyPath, Any]]:
    """The mappings of a grid or of distributions, each with its key."""
    if isinstance(space, list):
        return [((*key, index), each) for index, each in enumerate(space)]
    return [(key, space)]
