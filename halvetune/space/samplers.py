"""Ways to choose candidates from a space."""

import math
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterSampler

from halvetune.errors import mistake
from halvetune.keys.limits import MAX_CANDIDATES
from halvetune.space.candidates import Candidates
from halvetune.space.dimensions import Array, Choices
from halvetune.space.space import Space

_HOME = ""  # No parameter has this name.
_SOBOL_BITS = 30
_SPARE_DRAWS = 4


def draw(space: Space, sampler: str, n: int, seed: int, distinct: bool = False) -> Candidates:
    """Every point of a grid, or at most `n` draws. `distinct` drops repeats."""
    sample = {each.__name__: each for each in (grid, random, sobol)}[sampler]
    candidates = sample(space, n, seed)
    if not distinct:
        return candidates
    candidates = candidates.without_twins()
    if sample is sobol and len(candidates) < n < (space.size or math.inf):  # More are cheap.
        return _sobol_points(space, _SPARE_DRAWS * n, seed).without_twins(at_most=n)
    return candidates


def draw_on(candidates: Candidates, sampler: str, n: int, seed: int) -> Candidates:
    """Adds the new ones among `n` draws. A larger `n` only adds further ones."""
    space = candidates.space
    # From lists alone, `ParameterSampler` draws other points whenever it is asked for more.
    return candidates.followed_by(
        draw(space, "sobol" if _is_all_lists(space) else sampler, n, seed)
    )


def grid(space: Space, n: int, seed: int) -> Candidates:
    """Every point, in `ParameterGrid`'s order."""
    size = space.size
    if size is None or size > MAX_CANDIDATES:
        raise mistake(
            space.key,
            f"the grid has more than {MAX_CANDIDATES:,} points; shorten its lists, "
            "or sample it with param_distributions and n_candidates",
        )
    sizes = [subspace.size or 0 for subspace in space.subspaces]
    homes = np.repeat(np.arange(len(sizes)), sizes)
    picks = _empty_picks(space, size)
    for home, subspace in enumerate(space.subspaces):
        rows = np.flatnonzero(homes == home)
        remaining = np.arange(len(rows))
        for column, dimension in reversed(list(enumerate(subspace.dimensions.values()))):
            remaining, positions = np.divmod(remaining, dimension.size or 1)
            picks[rows, column] = dimension.picks_numbered(positions)
    return Candidates(space, homes, picks)


def random(space: Space, n: int, seed: int) -> Candidates:
    """What `ParameterSampler` draws."""
    size = space.size if _is_all_lists(space) else None
    n = min(n, size or n)
    # It numbers a grid's points in 64 bits; past that, a distribution makes it draw each apart.
    is_vast = size is not None and size > np.iinfo(np.int64).max
    # A list of one value takes nothing from the random stream, so the marker changes no draw.
    mappings: list[dict[str, Any]] = [
        {name: dimension.sampled() for name, dimension in subspace.dimensions.items()}
        | {_HOME: stats.randint(home, home + 1) if is_vast else [home]}
        for home, subspace in enumerate(space.subspaces)
    ]
    homes, picks = np.zeros(n, dtype=np.int64), _empty_picks(space, n)
    for row, drawn in enumerate(ParameterSampler(mappings, n, random_state=seed) if n else []):
        homes[row] = drawn[_HOME]
        for column, name in enumerate(space.subspaces[homes[row]].dimensions):
            picks[row, column] = drawn[name]
    return Candidates(space, homes, picks)


def sobol(space: Space, n: int, seed: int) -> Candidates:
    """Scrambled Sobol points. More points begin with the same ones."""
    if space.size is None or space.size > n:
        return _sobol_points(space, n, seed)
    # Sobol's order first, so that any prefix is still well spread; then what it missed.
    first, rest = _sobol_points(space, _SPARE_DRAWS * space.size, seed), grid(space, n, seed)
    homes, picks = np.r_[first.homes, rest.homes], np.r_[first.picks, rest.picks]
    return Candidates(space, homes, picks).without_twins()


def _sobol_points(space: Space, n: int, seed: int) -> Candidates:
    picks = _empty_picks(space, n)
    engine = stats.qmc.Sobol(picks.shape[1] + 1, bits=_SOBOL_BITS, rng=seed)
    # The middle of a cell is never 0, whose quantile can lie outside a distribution.
    points = engine.random_base2((n - 1).bit_length())[:n] + 0.5 ** (_SOBOL_BITS + 1)
    homes = np.searchsorted(_cumulative_shares(space), points[:, -1])
    for home, subspace in enumerate(space.subspaces):
        rows = np.flatnonzero(homes == home)
        for column, dimension in enumerate(subspace.dimensions.values()):
            stream = np.random.RandomState([seed, home, column])
            picks[rows, column] = dimension.picks_at(points[rows, column], stream)
    return Candidates(space, homes, picks)


def _cumulative_shares(space: Space) -> Array:
    """As in `ParameterSampler`: points are equally likely among lists, else sub-spaces are."""
    by_size = _is_all_lists(space)
    weights = [(subspace.size or 1) if by_size else 1 for subspace in space.subspaces]
    total = sum(weights)
    return np.cumsum([weight / total for weight in weights])


def _is_all_lists(space: Space) -> bool:
    return all(
        isinstance(dimension, Choices)
        for subspace in space.subspaces
        for dimension in subspace.dimensions.values()
    )


def _empty_picks(space: Space, n: int) -> Array:
    width = max(len(subspace.dimensions) for subspace in space.subspaces)
    return np.zeros((n, width), dtype=object if space.size is None else np.int64)
