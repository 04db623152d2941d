"""`full` has one rung, so it takes none of the rungs' keys."""

from halvetune.methods.accepted_keys import AcceptedKeys

ACCEPTED = AcceptedKeys()
