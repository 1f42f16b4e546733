"""Add one stage to a cascade, unless its training has stopped."""

from wordwood.detection.checkpoint import Checkpoint
from wordwood.stages.job import Job


def run(job: Job) -> None:
    state = Checkpoint.load(job.inputs["before"]) if "before" in job.inputs else None
    if state is None or not state.stopped:
        # Imported late, so that the jobs left over after the last stage end at once.
        from wordwood.detection.training import Targets, add_stage
        from wordwood.stages.detector_examples import read_job

        empty, examples, recipe = read_job(job)
        targets = Targets(**{key: job.settings[key] for key in Targets.__dataclass_fields__})
        state = add_stage(state or Checkpoint(empty), examples, recipe, targets, job.threads)
    print(state.records[-1], state.stopped, sep="\n")
    state.save(job.output)
