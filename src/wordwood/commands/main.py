"""The `wordwood` command. Each module beside this one is a subcommand.

It has `HELP`, `arguments(parser)` and `run(args) -> int`, and imports its libraries inside `run`.
"""

import argparse
import atexit
import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from wordwood import commands
from wordwood.errors import InputError
from wordwood.machine import collect_seldom, one_thread_a_library


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata  # here, as it is a tenth of a short command's time

        print(metadata.version("wordwood"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "wordwood", description="Image classification with visual words and tree ensembles."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name != "main":
            command = import_module(f"wordwood.commands.{found.name}")
            own = choices.add_parser(found.name, help=command.HELP, description=command.HELP)
            command.arguments(own)
            own.set_defaults(run=command.run)
    args = parser.parse_args(argv)

    one_thread_a_library()  # as in the workflow's jobs, whose numbers a command must repeat
    collect_seldom()
    atexit.register(gc.freeze)  # or unloading the libraries would start a few collections
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        status = args.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as fault:
        print(f"wordwood: {fault}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
