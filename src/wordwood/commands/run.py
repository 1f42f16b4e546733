"""`wordwood run`: the shipped workflow, in the current folder."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from wordwood.home import HOME

HELP = "run a config; results and reports are written under the current folder"
DETAILED = {"-n", "--dry-run", "--dryrun", "-p", "--printshellcmds", "--verbose"}
PROFILES = HOME / "workflow" / "profiles"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG")
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        metavar="...",
        help="Snakemake's options, such as --cores 4, --dry-run or --profile slurm",
    )


def run(args: argparse.Namespace) -> int:
    from wordwood import config

    config.load([args.config])  # Snakemake would not say on which line a file is not YAML
    os.execv(sys.executable, snakemake_command(args.config, args.options))


def snakemake_command(config: Path, options: Sequence[str]) -> list[str]:
    given = [
        part
        for option in options
        for part in (option.split("=", 1) if option.startswith("--profile=") else [option])
    ]
    for index, name in enumerate(given[1:], 1):
        shipped = PROFILES / name
        if given[index - 1] == "--profile" and not os.path.isdir(name) and shipped.is_dir():
            given[index] = str(shipped)
    # A later --cores overrides this one. On a cluster it would cap the whole run.
    elsewhere = any(option.startswith(("--profile", "--executor", "-e")) for option in given)
    return [
        *(sys.executable, "-P", "-m", "snakemake"),  # -P: import nothing from the data folder
        # Ten lines for each job would bury the results.
        *([] if elsewhere or DETAILED & set(given) else ["--quiet", "rules"]),
        *("--configfile", os.path.abspath(config), "--snakefile", str(HOME / "Snakefile")),
        *([] if elsewhere else ["--cores", "all"]),
        *given,
    ]
