"""How an estimator wants its columns. Its adapter says so, and preprocessing obeys."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Intake:
    """The defaults suit any estimator: one-hot categories, no gaps, and a dense array."""

    # Categories come as codes, with at most so many for a column.
    most_codes: int | None = None
    # The codes are integers, with one for a gap and one for an unseen value.
    whole_codes: bool = False
    keeps_gaps: bool = False
    needs_a_value_in_each_column: bool = False
    keeps_integers: bool = True
    single_precision: bool = False
    takes_sparse: bool = False
    # The saved model gets a table with names, in which these characters are replaced.
    unsafe_in_names: str | None = None

    # It picks or encodes columns itself.
    takes_raw_table: bool = False
    is_pairwise: bool = False
    # All its parts are known, so a column that none of its settings names is not asked for.
    is_understood: bool = True

    # A setting that counts columns, so that each must keep its place.
    counted_by: str | None = None
    # A setting that names columns, and all the columns that are named.
    named_by: str | None = None
    named: frozenset[str] = frozenset()
    # The user has said which columns are categories; with `whole_codes`, these.
    declares_categories: bool = False
    categories: frozenset[str] = frozenset()
