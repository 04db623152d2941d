"""Tune any scikit-learn-compatible model from a YAML spec by successive halving."""

from halvetune.api import plan, run
from halvetune.errors import GateError, HalvetuneError, NoWinnerError

__all__ = ["GateError", "HalvetuneError", "NoWinnerError", "plan", "run"]
