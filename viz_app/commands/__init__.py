"""The subcommands of `sat`, and the options that they share."""

import argparse
from pathlib import Path

from sat_model.trace import Decoding


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda, cuda:N or mps (default: CUDA, or else the CPU)")
    parser.add_argument(
        "--no-fast", dest="fast", action="store_false", help="run the plain code of model.py, and no fast path"
    )
    parser.add_argument(
        "--encoder-dir", type=Path, metavar="DIR", help="the encoder's files, in DIR/<encoder>/ or in DIR"
    )


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="a data set's folder or caption file")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="for features (default: ~/.cache/sat/features)")


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace files that already exist")


def add_beam_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--beam", type=int, default=Decoding.beam, metavar="N", help="beam width; 1 is greedy (default: %(default)s)"
    )


def add_checkpoints_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checkpoints", type=Path, action="append", default=[], metavar="DIR", help="add these models")
