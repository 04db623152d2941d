"""`full` has one rung, so it takes none of the rungs' keys."""

from halvetune.methods.takes import Takes

TAKES = Takes()
