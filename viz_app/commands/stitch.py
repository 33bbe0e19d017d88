"""Make training pictures of two subjects side by side, which teach attention to move on."""

import argparse
from pathlib import Path

from sat_model.data.datasets import load_datasets
from sat_model.data.stitching import PICTURES, write_stitched


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="+",
        type=Path,
        metavar="DATA",
        help="data sets with English captions; their train splits are used",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--pictures", type=int, default=PICTURES, metavar="N", help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives other pictures")


def run(options: argparse.Namespace) -> None:
    examples = [example for dataset in load_datasets(options.data) for example in dataset.splits["train"]]
    used = write_stitched(examples, options.folder, options.pictures, options.seed)
    print(f"Wrote {options.pictures} pictures, stitched from {used} photos of one subject, to {options.folder}.")
