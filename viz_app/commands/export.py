"""Write a Hugging Face Space, or a static site."""

import argparse
import os
import shlex
import subprocess
from pathlib import Path

from sat_model import SatError

from . import add_checkpoints_option, add_force_option, add_machine_options

_ACCOUNTS = {
    "site": "Any free Hugging Face account can publish it.",
    "space": "A free Hugging Face account can publish it once it has a verified email and is over 30 days old.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    space = kinds.add_parser("space", help="the live app, for CPU or ZeroGPU hardware")
    site = kinds.add_parser("site", help="a site that needs no server: one page, or with --live the models too")
    for kind in (space, site):
        kind.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
        add_force_option(kind)
    site.add_argument("photos", type=Path, nargs="*", metavar="PHOTO", help="photos or folders to add")
    site.add_argument("--lesson", type=Path, metavar="FILE", help="teach this lesson, and not the shipped one")
    site.add_argument("--live", action="store_true", help="run the models in the visitor's browser")
    add_checkpoints_option(site)
    site.add_argument(
        "--runtime-dir", type=Path, metavar="DIR", help="the unpacked onnxruntime-web package (default: ask npm)"
    )
    add_machine_options(site)


def run(options: argparse.Namespace) -> int:
    from ..examples import own_examples
    from ..export import deploy

    if getattr(options, "runtime_dir", None) and not options.live:
        raise SatError("--runtime-dir is for a live site. Add --live.")
    added, problems = own_examples(getattr(options, "photos", []))
    if options.kind == "space":
        deploy.write_space(options.folder, options.force)
    else:
        chosen = {name: getattr(options, name) for name in ("force", "checkpoints", "lesson", "live", "runtime_dir")}
        deploy.write_site(options.folder, added, options.device, options.encoder_dir, options.fast, **chosen)
        if options.live:
            print("To try it on this machine, run:")
            _print_command(["sat", "preview", str(options.folder)])
    print_how_to_publish(options.kind, options.folder)
    return 1 if problems else 0


def print_how_to_publish(kind: str, folder: Path) -> None:
    # Left to itself, `hf upload` would create a Gradio Space on CPU hardware, which needs a paid plan.
    free = ["--space-sdk", "static"] if kind == "site" else ["--space-sdk", "gradio", "--flavor", "zero-a10g"]
    space = "USER/show-attend-tell" + ("-site" if kind == "site" else "")  # so that neither replaces the other
    print(f"Wrote {folder}. {_ACCOUNTS[kind]} Put its name for USER and run:")
    _print_command(["hf", "auth", "login"])
    _print_command(["hf", "repos", "create", space, "--repo-type", "space", *free, "--exist-ok"])
    _print_command(["hf", "upload", space, str(folder), ".", "--repo-type", "space"])


def _print_command(command: list[str]) -> None:
    print(" ", subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command))
