"""What a fit is, by content: two fits with one key have the same scores, in whatever search."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple


class Fidelity(NamedTuple):
    """How much of a full fit a job is. Each field changes the score."""

    n_validation_rows: int
    row_share: float = 1.0  # Of the fold's training rows.
    resource: str | None = None  # A parameter's name or `epochs`, if that grows in place of rows.
    amount: int | None = None  # Of `resource`.
    thinning: float | None = None  # The share for which an ensemble is thinned.


class FitKey(NamedTuple):
    problem: str  # A digest of all that every fit of the search shares.
    params: str  # From `params_digest`, or a baseline's name.
    fidelity: Fidelity
    fold: int


def params_digest(forms: Mapping[str, Any]) -> str:
    # Not of their JSON, in which NaN is null and {0: 1} is {"0": 1}.
    text = ascii(sorted(forms.items()))
    # With 64 bits, two of a million candidates share a digest once in 30 million searches.
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
