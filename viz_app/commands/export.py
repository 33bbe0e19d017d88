"""Write a Hugging Face Space, or a static site."""

import argparse
import sys
from pathlib import Path

from . import add_machine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    space = kinds.add_parser("space", help="the live app, for CPU or ZeroGPU hardware")
    site = kinds.add_parser("site", help="precomputed photos in one page that needs no server")
    for kind in (space, site):
        kind.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    site.add_argument("photos", type=Path, nargs="*", metavar="PHOTO", help="photos or folders to add")
    add_machine_options(site)


def run(options: argparse.Namespace) -> int:
    from ..examples import own_examples
    from ..export import deploy

    added, problems = own_examples(getattr(options, "photos", []))
    for problem in problems:
        print(f"sat: left out: {problem}", file=sys.stderr)
    if options.kind == "space":
        deploy.write_space(options.folder)
    else:
        deploy.write_site(options.folder, added, options.device, options.encoder_dir)
    print(f"Wrote {options.folder}. To publish it: hf upload USER/SPACE {options.folder} . --repo-type space")
    return 1 if problems else 0
