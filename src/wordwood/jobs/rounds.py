"""A round is the part of a run that can be planned from the results that exist at its start."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from wordwood.home import STUDY_JOBS
from wordwood.jobs import temporary
from wordwood.jobs.artefact import Artefact, ancestry
from wordwood.jobs.batches import Batch
from wordwood.jobs.core_shares import ALONE, QueuePlace, queue_places
from wordwood.jobs.integrity import Status, inspect_result, mark_unfinished
from wordwood.jobs.schedule import pending
from wordwood.jobs.stage import Input, Job, Stage


class EndRound(Stage, rule="round", output="done.json"):
    """Ends once these results are made. The plan then goes on from what they say."""

    ACTIVITY = "planning the next steps"

    results: Sequence[Input]

    def run(self, job: Job) -> None:
        job.write_json(len(self.results))


def checkpoint_after(results: Sequence[Input]) -> Artefact:
    """Plan the job that ends a round."""
    return Artefact(EndRound(results=list(results)), STUDY_JOBS, "plan")


class Round:
    """The jobs that lead to the `wanted` results, and to the `checkpoint` if a round follows.

    The results at the `forced` paths are made even if they exist.
    """

    def __init__(
        self,
        wanted: Sequence[Artefact],
        checkpoint: Artefact | None = None,
        forced: Collection[Path] = (),
    ) -> None:
        self.checkpoint = checkpoint
        self.forced = forced
        self.wanted = [*wanted, checkpoint] if checkpoint else list(wanted)
        self.pending = pending(self.wanted, forced)  # parents come first
        self.batches: list[Artefact] = []
        self.batch_of: dict[Path, Artefact] = {}  # by the path of each result that a batch makes
        self.prerequisites: dict[Path, list[Artefact]] = {}  # by the path of the job that waits

    def add_prerequisites(self, jobs_by_path: Mapping[Path, list[Artefact]]) -> None:
        """Have the pending jobs at these paths wait for jobs that are not among their inputs.

        A prerequisite may take as inputs only what the job that waits for it takes too.
        """
        self.prerequisites |= jobs_by_path
        in_order = {}
        for job in self.pending:
            for earlier in jobs_by_path.get(job.path, ()):
                in_order[earlier.path] = earlier
            in_order[job.path] = job
        self.pending = list(in_order.values())

    def make_now(self, jobs: Iterable[Artefact], make: Callable[[Artefact], None]) -> None:
        """Call `make` for each of these pending jobs, which leaves them out of the workflow."""
        made = set()
        for job in jobs:
            make(job)
            made.add(job.path)
        self.pending = [job for job in self.pending if job.path not in made]

    def add_batches(self, batches: Iterable[Batch]) -> None:
        """Have these batches run in place of their members."""
        for batch in list(batches):  # A generator of batches may still be reading `batch_of`.
            self.batches.append(batch.job)
            for member in batch.members:
                self.batch_of[member.path] = batch.job

    def prepare(self) -> None:
        """Write the specs and the lists of samples that the jobs will read."""
        for node in ancestry([*self.wanted, *self.pending, *self.batches]):
            node.prepare()

    def damaged_files(self) -> list[Path]:
        """List the damaged files that this round makes again."""
        inspections = (inspect_result(job.path) for job in self.pending)
        return [inspection.damaged_file for inspection in inspections if inspection.damaged_file]

    def begin(self) -> None:
        """Mark the pending jobs as under way, so that the next run knows if they are cut short."""
        for job in self.pending:
            # Without its manifest, what is left of a broken result could pass for a whole one.
            is_broken = inspect_result(job.path).status in (Status.DAMAGED, Status.DELETED)
            # Snakemake removes a job's earlier output, but knows nothing of a batch's members.
            if is_broken or job.path in self.batch_of:
                job.path.unlink(missing_ok=True)
            mark_unfinished(job.path.parent)

    def claim_intermediates(self, leftovers: Iterable[Path]) -> None:
        """Claim the intermediate results that this round reads, and delete unneeded `leftovers`."""
        claims = [(result, folder) for folder, results in self._reads.items() for result in results]
        # A result that is asked for by its path stays. So does what a named cell reads, if a later
        # round may read it too, because Snakemake would not make it a second time.
        held = [job for job in self.wanted if job is not self.checkpoint]
        if self.checkpoint:
            held = [node for node in ancestry(held) if isinstance(node, Artefact)]
        claims += [(job.path, Path()) for job in held if job.stage.IS_TEMPORARY]

        needed = {result for result, _ in claims}
        for result in needed:
            temporary.drop_claims(result)
        for result, folder in claims:
            temporary.claim(result, folder)
        temporary.delete_unneeded(leftovers, needed)

    def release_inputs(self, folder: Path) -> None:
        """Delete the temporary results that only the finished job of this folder still needed."""
        for result, job in self._reads.get(folder, {}).items():
            if job.stage.IS_TEMPORARY:
                temporary.release(result, folder)

    def is_spared(self, folder: Path, result: str) -> bool:
        """Tell whether this folder's job is done, and its intermediate input is made for another.

        Snakemake would run the job again if it knew of that input.
        """
        return Path(result) in self._remade_intermediates and folder not in self._pending_folders

    def file_to_await(self, result: str | Input) -> str:
        """Return the file to ask Snakemake for: the output of the result's batch, if it has one."""
        return str(self.batch_of.get(Path(result), result))

    def awaited_by(self, folder: Path) -> list[str]:
        """List the results of the prerequisites of this folder's job."""
        return self._awaited_by_folder.get(folder, [])

    def runs_again(self, folder: Path) -> bool:
        """Tell whether the job of this folder has to run although its output exists."""
        return folder in self._folders_with_output

    def threads_for(self, folder: Path, cores: int, most_side_by_side: int) -> int:
        """Return the share of a machine's cores that is due to this folder's job."""
        place = self._queue_places.get(folder, ALONE)
        return place.share_of(cores, most_side_by_side)

    @cached_property
    def _started_jobs(self) -> list[Artefact]:
        """The jobs that Snakemake starts: the batches, and the pending jobs outside them."""
        return [job for job in self.pending if job.path not in self.batch_of] + self.batches

    @cached_property
    def _awaited_by_folder(self) -> dict[Path, list[str]]:
        return {path.parent: list(map(str, jobs)) for path, jobs in self.prerequisites.items()}

    @cached_property
    def _pending_folders(self) -> set[Path]:
        return {job.path.parent for job in [*self.pending, *self.batches]}

    @cached_property
    def _remade_intermediates(self) -> set[Path]:
        """The intermediate results that may be newer than what was made from them."""
        jobs = [node for node in ancestry(self.wanted) if isinstance(node, Artefact)]
        return {
            job.path
            for job in jobs
            if job.stage.IS_INTERMEDIATE
            and (job.path.parent in self._pending_folders or job.path.exists())
        }

    @cached_property
    def _reads(self) -> dict[Path, dict[Path, Artefact]]:
        """The intermediate results that each started job reads, by its folder and their paths."""
        reads: dict[Path, dict[Path, Artefact]] = defaultdict(dict)
        for job in self.pending:
            folder = self.batch_of.get(job.path, job).path.parent
            for parent in job.parents:
                if isinstance(parent, Artefact) and parent.stage.IS_INTERMEDIATE:
                    reads[folder][parent.path] = parent
        return reads

    @cached_property
    def _folders_with_output(self) -> set[Path]:
        return {job.path.parent for job in self._started_jobs if job.path.exists()}

    @cached_property
    def _queue_places(self) -> dict[Path, QueuePlace]:
        return queue_places(self._started_jobs)
