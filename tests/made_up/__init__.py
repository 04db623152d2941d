"""Made-up estimators, scorers, loaders and distributions.

The `tune` and `write_spec` fixtures copy one of these modules beside the spec, as `local.py`. So
`Path(__file__).parent` is the test's own folder, and a module imports nothing from `tests`.
"""

from pathlib import Path


def source(module):
    return Path(module.__file__).read_text(encoding="utf-8")


def edited(module, old, new):
    """The source after a user's edit, which a run's fingerprint sees."""
    text = source(module)
    assert text.count(old) == 1
    return text.replace(old, new)
