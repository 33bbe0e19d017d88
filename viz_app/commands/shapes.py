"""Make a small data set of coloured shapes, with captions and boxes, to train on in minutes."""

import argparse
from pathlib import Path

from sat_model.data.shapes import PHOTOS, write_shapes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--photos", type=int, default=PHOTOS, metavar="N", help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives other photos")


def run(options: argparse.Namespace) -> None:
    write_shapes(options.folder, options.photos, options.seed)
    print(f"Wrote {options.photos} photos, with captions and boxes, to {options.folder}.")
