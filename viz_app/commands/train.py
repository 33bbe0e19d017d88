"""Train a captioner. Run the same command again to resume."""

import argparse
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from sat_model.training.recipe import Recipe

from . import add_data_options, add_machine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the run's folder; the model is named after it"
    )
    parser.add_argument("--start-from", metavar="MODEL", help="begin with this model's weights, sizes and words")
    parser.add_argument(
        "--snapshots", type=int, default=0, metavar="N", help="keep N copies of the model, at log-spaced steps from 0"
    )
    add_machine_options(parser)
    parser.add_argument("--force", action="store_true", help="replace a checkpoint or curve.csv that is not a run's")
    recipe = parser.add_argument_group("recipe")
    for option in fields(Recipe):
        flag = "--lambda" if option.name == "lam" else "--" + option.name.replace("_", "-")
        recipe.add_argument(flag, dest=option.name, default=argparse.SUPPRESS, **_parsing(option))


def _parsing(option: Field[Any]) -> dict[str, Any]:
    kind, about = type(option.default), option.metadata["help"]
    if kind is tuple:
        return {"type": _numbers, "metavar": "X,X,...", "help": about}
    fitted = f"; {option.metadata['fitted']}" if "fitted" in option.metadata else ""
    about += f" (default: {option.default}{fitted})"
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": about}
    metavar = {int: "N", float: "X"}.get(kind)
    return {"type": kind, "choices": option.metadata.get("choices"), "metavar": metavar, "help": about}


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError("give numbers with commas between them, such as 1,0.5") from None


def run(options: argparse.Namespace) -> None:
    from sat_model.training.loop import train

    given = {option.name: getattr(options, option.name) for option in fields(Recipe) if option.name in options}
    checkpoint = train(
        options.data,
        options.out,
        given,
        start_from=options.start_from,
        cache=options.cache,
        device=options.device,
        encoder_dir=options.encoder_dir,
        fast=options.fast,
        snapshots=options.snapshots,
        force=options.force,
    )
    print(checkpoint)
