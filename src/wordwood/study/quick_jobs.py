"""Makes in the planner's own process the few results that are not worth a job."""

import psutil

from wordwood.features.pack_plans import EncodedRows
from wordwood.features.stages.network import StoreNetwork
from wordwood.features.stages.patches import StorePatchEncoder
from wordwood.features.stages.pixels import StorePixels
from wordwood.files import partial_files, write_text, writer_of
from wordwood.home import LOG
from wordwood.jobs.artefact import Artefact
from wordwood.jobs.integrity import mark_finished
from wordwood.jobs.rounds import Round
from wordwood.jobs.stage import Job

_MOST_PICKING_SECONDS = 2  # of all picks together; more are better shared among the cores


def quick_jobs(current: Round) -> list[Artefact]:
    """Return those of a round's jobs that the planner runs, parents first.

    They are the encoders that it has built anyway, and the picks of rows that are all stored. All
    studies share a network's file, so Snakemake would also refuse to start a second run while the
    first had a job to write it.
    """
    ready = [job for job in current.pending if job.path not in current.prerequisites]
    built = StoreNetwork | StorePatchEncoder | StorePixels
    encoders = [job for job in ready if isinstance(job.stage, built)]
    picks = [job for job in ready if isinstance(job, EncodedRows)]
    if sum(job.needs.seconds for job in picks) > _MOST_PICKING_SECONDS:
        return encoders
    return encoders + picks


def make_now(job: Artefact) -> None:
    """Write a job's result, just as its own process would have."""
    folder = job.path.parent
    for leftover in partial_files(folder):
        # A killed run leaves these, but another run may be writing the same file just now.
        if not psutil.pid_exists(writer_of(leftover)):
            leftover.unlink(missing_ok=True)
    write_text(folder / LOG, "made by the planner\n")
    job.stage.run(Job(job.path))
    mark_finished(folder)
