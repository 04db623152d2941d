"""The keys that `race` takes."""

from halvetune.methods.accepted_keys import RUNG_KEYS, AcceptedKeys

ACCEPTED = AcceptedKeys(RUNG_KEYS)
