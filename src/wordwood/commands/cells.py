"""`wordwood cells`: the names of a study's cells, and how far each has come."""

import argparse
from pathlib import Path

HELP = "list a config's cells with their state and score; `run CONFIG CELL` makes one"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG")


def run(args: argparse.Namespace) -> int:
    from tabulate import tabulate

    from wordwood import config
    from wordwood.evaluation.stored import read_metrics
    from wordwood.jobs.schedule import pending
    from wordwood.report.terminal import score_line
    from wordwood.study.plan import plan_study

    settings = config.resolve(config.load([args.config]), args.config.name)
    cells = plan_study(settings, args.config.stem).cells
    missing, rows = {node.path for node in pending(cells.values())}, []
    for name, cell in cells.items():
        if cell.path not in missing:
            rows.append([name, "done", score_line(read_metrics(cell))])
        else:
            rows.append([name, "to do" if cell.inputs["model"].path in missing else "trained", ""])
    print(tabulate(rows, ["Cell", "State", "Score (95% interval)"], "plain"))
    return 0
