"""Write a Hugging Face Space, or a static site."""

import argparse
import os
import shlex
import subprocess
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
        deploy.write_site(options.folder, added, options.device, options.encoder_dir, options.fast)
    print(f"Wrote {options.folder}. To publish it on a free Hugging Face account, put your name for USER and run:")
    for command in _publishing_commands(options.kind, options.folder):
        print(" ", subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command))
    return 1 if problems else 0


def _publishing_commands(kind: str, folder: Path) -> list[list[str]]:
    # Left to itself, `hf upload` would create a Gradio Space on CPU hardware, which needs a paid plan.
    free = ["--space-sdk", "static"] if kind == "site" else ["--space-sdk", "gradio", "--flavor", "zero-a10g"]
    space = "USER/show-attend-tell"
    return [
        ["hf", "auth", "login"],
        ["hf", "repos", "create", space, "--repo-type", "space", *free, "--exist-ok"],
        ["hf", "upload", space, str(folder), ".", "--repo-type", "space"],
    ]
