"""Train a captioner. Run the same command again to resume."""

import argparse
from dataclasses import fields
from pathlib import Path

from sat_model.training.recipe import Recipe

from . import add_data_options, add_machine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the run's folder; the model is named after it"
    )
    parser.add_argument("--start-from", metavar="MODEL", help="begin with this model's weights and vocabulary")
    add_machine_options(parser)
    recipe = parser.add_argument_group("recipe")
    for option in fields(Recipe):
        recipe.add_argument(
            "--lambda" if option.name == "lam" else "--" + option.name.replace("_", "-"),
            dest=option.name,
            type=type(option.default),
            default=option.default,
            choices=option.metadata.get("choices"),
            metavar={int: "N", float: "X"}.get(type(option.default)),
            help=option.metadata["help"] + " (default: %(default)s)",
        )


def run(options: argparse.Namespace) -> None:
    from sat_model.training.loop import train

    recipe = Recipe(**{option.name: getattr(options, option.name) for option in fields(Recipe)})
    checkpoint = train(
        options.data,
        options.out,
        recipe,
        start_from=options.start_from,
        cache=options.cache,
        device=options.device,
        encoder_dir=options.encoder_dir,
    )
    print(checkpoint)
