"""What all stages that write a cell's model share."""

from wordwood.datasets.samples import Samples
from wordwood.machine import peak_memory
from wordwood.models.model import Model
from wordwood.models.saved import SavedModel
from wordwood.stages.job import Job
from wordwood.store import Link, State


def save_cell(
    job: Job,
    model: Model,
    samples: Samples,
    costs: State,
    diagnostics: State | None = None,
    model_state: State | None = None,
) -> None:
    """Write the job's model file. `costs` holds at least `train_seconds` and `model_bytes`."""
    about = {
        "method": job.settings["method"],
        "settings": job.settings,
        "provenance": job.provenance,
        "layout": samples.layout,
    }
    SavedModel(
        model,
        samples.classes,
        job.settings.get("norm", "none"),
        Link(job.inputs["encoder"]) if "encoder" in job.inputs else None,
        about,
        {"train_memory": peak_memory()} | costs,
        diagnostics or {},
    ).save(job.output, model_state)
