"""Writes each shape's training and test rows once."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_classification

N_TEST_ROWS = 5000
WORDS_A_COLUMN = 2500  # So the usual 20 columns stand for a vocabulary of 50,000.
WORDS_A_TEXT = 60


def prepare(shape):
    if shape.path("test").exists():
        return
    shape.path("test").parent.mkdir(parents=True, exist_ok=True)
    make = {"numbers": _numbers, "mixed": _mixed, "counts": _counts}[shape.table]
    X, y = make(shape, shape.n_rows + N_TEST_ROWS, np.random.default_rng(0))
    for part, rows in (("train", slice(shape.n_rows)), ("test", slice(shape.n_rows, None))):
        if shape.is_sparse:
            kept = X[rows]
            parts = {"data": kept.data, "indices": kept.indices, "indptr": kept.indptr}
            np.savez(shape.path(part), y=y[rows], shape=kept.shape, **parts)
        else:
            table = X.join(pd.Series(y, name=shape.target))
            table[rows].to_csv(shape.path(part), index=False)


def _numbers(shape, n_rows, random):
    X, y = make_classification(
        n_rows,
        shape.n_columns,
        n_informative=12,
        n_classes=shape.n_classes,
        flip_y=0.05,
        random_state=0,
    )
    return pd.DataFrame(X.round(4)).add_prefix("number"), y


def _mixed(shape, n_rows, random):
    """A quarter of the columns are words, the others have gaps, and the labels are text."""
    X, y = _numbers(shape, n_rows, random)
    names = X.columns[::4]
    words = X[names].round().clip(-4, 4).astype(int).astype(str).radd("level ")
    X = X.drop(columns=names)
    X = X.mask(random.random(X.shape) < 0.02).join(words.add_prefix("word_"))
    return X, np.char.add("class ", y.astype(str))


def _counts(shape, n_rows, random):
    """Words by Zipf's law, of which each class spells a few in its own way."""
    n_words, y = shape.n_columns * WORDS_A_COLUMN, random.integers(shape.n_classes, size=n_rows)
    words = (n_words ** random.random((n_rows, WORDS_A_TEXT))).astype(int)
    is_own = random.random(words.shape) < 0.05
    words = (words + is_own * 97 * y[:, None]) % n_words
    rows = np.repeat(np.arange(n_rows), WORDS_A_TEXT)
    counts = (np.ones(words.size), (rows, words.ravel()))
    return sparse.csr_matrix(counts, shape=(n_rows, n_words)), y
