"""`python in_one_process.py CONFIG` makes a study's results and prints what a run ends on.

It is for tests of results. Snakemake and a Python for each job would be most of their time.
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from wordwood.machine import one_thread_a_library

one_thread_a_library()

from wordwood import config  # noqa: E402
from wordwood.jobs.artefact import SPEC  # noqa: E402
from wordwood.jobs.stage import opened  # noqa: E402
from wordwood.study.naming import claim, study_name  # noqa: E402
from wordwood.study.plan import plan_study  # noqa: E402
from wordwood.study.running import Run  # noqa: E402

file = Path(sys.argv[1])
settings = config.resolve(config.load([file]))
claim(name := study_name(settings, file), file)
while (run := Run(plan_study(settings, name), ["all"])).pending:
    print(*run.study.notes, sep="\n")
    run.prepare()
    for node in run.pending:
        stage, job = opened(node.path.with_name(SPEC), 1)
        with redirect_stdout(None):
            stage.run(job)
    if not run.round:
        break
print(run.result())
