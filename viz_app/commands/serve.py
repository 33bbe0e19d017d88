"""Serve the app."""

import argparse
import os
from pathlib import Path

from . import add_checkpoints_option, add_machine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # A Space says where to listen through Gradio's variables.
    parser.add_argument(
        "--host",
        default=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"),
        help="0.0.0.0 opens the app to the local network (default: %(default)s)",
    )
    parser.add_argument(
        "--port", type=int, default=os.environ.get("GRADIO_SERVER_PORT"), help="(default: the first free from 7860)"
    )
    parser.add_argument("--examples", type=Path, action="append", default=[], metavar="DIR", help="add these photos")
    add_checkpoints_option(parser)
    parser.add_argument("--lesson", type=Path, metavar="FILE", help="teach this lesson, and not the shipped one")
    parser.add_argument("--auth", type=_credentials, metavar="USER:PASSWORD", help="ask visitors to log in")
    parser.add_argument("--share", action="store_true", help="open a public link through Gradio's relay")
    add_machine_options(parser)


def run(options: argparse.Namespace) -> None:
    from ..server.launch import serve

    serve(**{name: value for name, value in vars(options).items() if name != "run"})


def _credentials(text: str) -> tuple[str, str]:
    user, _, password = text.partition(":")
    if not user or not password:
        raise argparse.ArgumentTypeError("give it as USER:PASSWORD")
    return user, password
