"""Fewer trees for a row subset."""

from typing import Any

from halvetune.fitting.ensembles import Family


def thin(model: Any, family: Family, share: float) -> None:
    pass
