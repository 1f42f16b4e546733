"""`wordwood run`: the shipped workflow, in the current folder."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from wordwood.home import HOME

HELP = "run a config; results and reports are written under the current folder"
# With any of these, `--cores all` would cap a cluster's whole run, or override `--jobs`.
_OWN_CORES = re.compile(r"--(profile|executor|jobs|cores)\b|-[a-z]*[ejc](\d+|all)?$")
PROFILES = HOME / "workflow" / "profiles"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG")
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        metavar="...",
        help="names of cells; --verbose; Snakemake's options, such as --cores 4 or --dry-run",
    )


def run(args: argparse.Namespace) -> int:
    from wordwood import config

    config.load([args.config])  # Snakemake would not say on which line a file is not YAML
    os.execv(sys.executable, snakemake_command(args.config, args.options))


def snakemake_command(config: Path, options: Sequence[str]) -> list[str]:
    given = [
        part
        for option in options
        for part in (
            option.split("=", 1) if re.match("--(profile|executor)=", option) else [option]
        )
    ]
    for index, name in enumerate(given[1:], 1):
        shipped = PROFILES / name
        if given[index - 1] == "--profile" and not os.path.isdir(name) and shipped.is_dir():
            given[index] = str(shipped)
    pairs = set(pairwise(given))
    local = {("--executor", "local"), ("-e", "local")} & pairs
    asked = {found[1] or found[0][1:] for found in map(_OWN_CORES.match, given) if found}
    return [
        *(sys.executable, "-P", "-m", "snakemake"),  # -P: import nothing from the data folder
        *([] if "--verbose" in given else ["--logger", "wordwood"]),
        *([] if asked - ({"executor", "e"} if local else set()) else ["--cores", "all"]),
        *("--configfile", os.path.abspath(config), "--snakefile", str(HOME / "Snakefile")),
        *(option for option in given if option != "--verbose"),
    ]
