"""The `sat` command. Each subcommand is a module in `commands`, and imports torch only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence

from sat_model import SatError
from sat_model.machine.terminal import printable

from .commands import caption, evaluate, export, prepare, preview, serve, shapes, stitch, train
from .commands.terminal import plain_text_output

COMMANDS = (serve, caption, prepare, shapes, stitch, train, evaluate, export, preview)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sat", description="Show, Attend and Tell: see where a captioner looks.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


@plain_text_output()
def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        return options.run(options) or 0
    except BrokenPipeError:  # `sat caption --json ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SatError, OSError) as error:
        about_a_file = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print("sat:", printable(about_a_file or error, keep="\n"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
