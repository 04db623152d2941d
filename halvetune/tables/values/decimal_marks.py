"""Whether a comma or a point marks the decimals."""

import pyarrow.compute as pc

from halvetune.errors import quoted
from halvetune.tables.number_styles import Style, styles_for
from halvetune.tables.reading import Reading, setting
from halvetune.tables.values.column import Column
from halvetune.tables.values.units import fits_span


def shown_decimal(columns: list[Column], reading: Reading) -> str | None:
    """The mark that the options set, or else that of all columns that fit one style only."""
    styles = set(styles_for(reading.options))
    if len(styles) > 1:
        written = (c for c in columns if c.stored_as != "numbers")
        # In a later file, versions in a column of text say nothing of the numbers.
        is_later = bool(reading.precedent and reading.precedent.columns)
        amounts = (c for c in written if not is_later or (c.known and c.known.holds == "numbers"))
        styles = {column.styles[0] for column in amounts if len(column.styles) == 1}
    return styles.pop().decimal if len(styles) == 1 else None


def chosen_style(styles: list[Style], column: Column) -> Style | None:
    """Both styles fit values such as 1,234."""
    marked = column.cells.filter(pc.match_substring_regex(column.cells, "[.,]"))
    if not len(marked):
        return styles[0]
    value = marked[0].as_py()
    mark = "," if "," in value else "."
    if decimal := _likely_decimal(styles, mark, column):
        return next(style for style in styles if style.decimal == decimal)
    column.refuse_if_used(
        value,
        f"holds {quoted(value)}, where {mark!r} may mark decimals or thousands; set ",
        setting(decimal=mark),
        " or ",
        setting(thousands=mark),
    )
    return None


def _likely_decimal(styles: list[Style], mark: str, column: Column) -> str | None:
    """By the rest of the file, and else by how it and the training file are saved."""
    reading, span = column.reading, column.known and column.known.span
    if column.stored_as == "numbers":
        return "."
    if shown := reading.shown.get("decimal"):
        return str(shown)
    before = reading.hint("decimal")
    if mark == before and reading.is_saved_alike:
        return mark
    fitting = [s for s in styles if span and fits_span(s.parse(column.cells).to_numpy(), span)]
    by_size = fitting[0].decimal if len(fitting) == 1 else None
    if reading.is_saved_alike and before in (".", ","):
        return by_size or str(before)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if mark == "." and reading.shown.get("sep") != ";":
        return mark if by_size in (None, mark) else None
    return by_size
