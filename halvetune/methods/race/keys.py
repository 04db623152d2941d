"""The keys that `race` takes."""

from halvetune.methods.takes import RUNG_KEYS, Takes

TAKES = Takes(RUNG_KEYS)
