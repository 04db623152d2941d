"""The summary of a run that has not written one, from its journal alone."""

from typing import Any

from halvetune.results.history import History
from halvetune.results.summary import Ending, summarize
from halvetune.results.tally import Tally


def interim_summary(header: dict[str, Any], history: History, status: str) -> dict[str, Any]:
    ladder, fits, tally = history.ladder, history.fits, Tally()
    for result in ladder.results.values():
        tally.add(result)
    forms = {(job.candidate, job.resource): fit.params for job, fit in fits.items()}
    seconds = max((fit.at for fit in fits.values()), default=0.0)
    ending = Ending(ladder.leader(history.winner), seconds, interrupted=True)
    summary = summarize(ending, ladder, tally, lambda job: forms[job[:2]], header)
    return summary | {"status": status}
