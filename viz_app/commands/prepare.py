"""Download the encoder and check every model, so that the app then runs without the internet."""

import argparse

import sat_model

from . import add_checkpoints_option, add_machine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checkpoints_option(parser)
    add_machine_options(parser)


def run(options: argparse.Namespace) -> None:
    checkpoints = sat_model.find_checkpoints(options.checkpoints)
    for path in checkpoints.values():
        sat_model.load(path, device=options.device, encoder_dir=options.encoder_dir, fast=options.fast)
    print(f"Ready to run offline: {', '.join(checkpoints)}.")
