"""Caption photos or folders, and draw where the model looked."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm

import sat_model
from sat_model import CaptionTrace, PhotoError, SatError
from sat_model.machine.terminal import printable, to_stderr, well_formed
from sat_model.photos import SUFFIXES

from ..examples import expand_folders
from ..figures.files import COMPARISONS, FORMATS, compared, format_of, render
from ..scenes import Scene, compute_scene
from . import add_beam_option, add_force_option, add_machine_options
from .folders import Sidecars, Table
from .outputs import require_place, write_output

TABLES = (".csv", ".jsonl")
# Each of the first options asks for something that those after it cannot be part of.
_CLASHES = {
    "all_captions": ("compare", "follow", "out", "sidecars"),
    "compare": ("out", "sidecars", "summary"),
    "follow": ("out", "sidecars"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="a photo, or a folder of them")
    parser.add_argument("--model", help="a shipped model's name, or a checkpoint file")
    parser.add_argument("--json", action="store_true", help="print one whole trace per line")
    parser.add_argument("--out", type=Path, metavar="FILE", help="add the captions to a table (csv, jsonl)")
    parser.add_argument("--sidecars", action="store_true", help="write each caption in a .txt beside its photo")
    parser.add_argument(
        "--figure",
        type=Path,
        metavar="FILE",
        help=f"write a figure ({', '.join(FORMATS)}); with several photos, each one's name is added",
    )
    parser.add_argument("--summary", action="store_true", help="make the figure one picture of each named thing")
    parser.add_argument("--compare", choices=COMPARISONS, help="put several models side by side")
    parser.add_argument("--follow", metavar="SENTENCE", help="make the model say this")
    parser.add_argument("--seed", type=int, metavar="N", help="make hard attention sample its cells")
    parser.add_argument(
        "--sharpness", type=float, default=1, metavar="X", help="multiply the attention scores; 0 reads the mean cell"
    )
    parser.add_argument(
        "--all-captions", action="store_true", help="print each caption that the beam finished, after its score"
    )
    add_beam_option(parser)
    add_force_option(parser)
    add_machine_options(parser)


def run(options: argparse.Namespace) -> int:
    _require_sense(options)
    paths = list({path.parent.resolve() / path.name: path for path in expand_folders(options.photos)}.values())
    figures = _figure_paths(options, paths) if options.figure else {}
    stores: list[Table | Sidecars] = [Table(options.out, paths, options.force)] if options.out else []
    stores += [Sidecars(paths, options.force)] if options.sidecars else []
    model = _load(options.model, options)
    # A photo is captioned for the files that lack it. What is printed or drawn needs every photo.
    printing, status = options.json or not stores, 0
    waiting = [path for path in paths if printing or figures or any(path not in store.kept for store in stores)]

    with ExitStack() as stack:
        for store in stores:
            stack.callback(store.save)
        progress = tqdm(waiting, unit="photo", disable=len(waiting) < 2, delay=0 if stores else 1)
        for path, result in zip(stack.enter_context(progress), _results(model, waiting, options), strict=True):
            if isinstance(result, PhotoError):
                to_stderr(f"sat: {result}")
                status = 1
                continue
            scene, traces = result
            for store in stores:
                if path not in store.kept:
                    store.add(path, traces[0].text)
            for trace in traces if printing else ():
                tqdm.write(_line(trace, path, options, named=len(paths) > 1), sys.stdout)
            if figures:
                figure = render(scene, format_of(options.figure), model.info.name, options.compare, options.summary)
                write_output(figures[path], figure, options.force)
    for store in stores:
        to_stderr(
            f"{store.name}: captioned {store.added} of {len(paths)} photos, and kept {len(store.kept)} as before."
        )
    return status


def _require_sense(options: argparse.Namespace) -> None:
    given = {name for name, value in vars(options).items() if value not in (None, False)}
    for name in given & _CLASHES.keys():
        for other in given.intersection(_CLASHES[name]):
            raise SatError(f"--{name} cannot go with --{other}.".replace("_", "-"))
    if options.out and options.out.suffix.lower() not in TABLES:
        raise SatError(f"--out writes a table, so its name must end in {' or '.join(TABLES)}. --figure writes figures.")
    if options.figure:
        format_of(options.figure, bool(options.compare), options.summary)
    elif options.summary:
        raise SatError("--summary is a kind of figure. Name its file with --figure.")


def _load(name: str | None, options: argparse.Namespace) -> "sat_model.Captioner":
    return sat_model.load(name, device=options.device, encoder_dir=options.encoder_dir, fast=options.fast)


def _results(
    model: "sat_model.Captioner", paths: Sequence[Path], options: argparse.Namespace
) -> Iterator[tuple[Scene, Sequence[CaptionTrace]] | PhotoError]:
    """For each photo, the scene that its figure is drawn from, and the traces to print."""
    reading = {"seed": options.seed, "sharpness": options.sharpness}
    if not (options.compare or options.all_captions or options.follow is not None):
        for result in model.caption_all(paths, beam=options.beam, **reading):
            yield result if isinstance(result, PhotoError) else (Scene([result]), [result])
        return
    for path in paths:
        try:
            yield _experiment(model, path, options, reading)
        except PhotoError as error:
            yield error


def _experiment(
    model: "sat_model.Captioner", path: Path, options: argparse.Namespace, reading: dict[str, Any]
) -> tuple[Scene, Sequence[CaptionTrace]]:
    if options.compare:
        models = {name: _load(name, options) for name in sat_model.find_checkpoints()} | {model.info.name: model}
        scene = compute_scene(path, list(models.values()), options.beam, options.follow, **reading)
        return scene, compared(scene, options.compare, model.info.name, own=not options.json)
    if options.all_captions:
        traces = model.captions(path, options.beam, **reading)
    else:
        traces = [model.follow(path, options.follow, **reading)]
    return Scene(traces[:1]), traces


def _line(trace: CaptionTrace, path: Path, options: argparse.Namespace, named: bool) -> str:
    if options.json:
        score = {"score": trace.score} if options.all_captions else {}
        return json.dumps({**trace.to_dict(), "image": well_formed(path), **score})
    model = trace.model.name + " (edited)" * trace.model.edited
    labels = [str(path)] * named + [model] * bool(options.compare)
    labels += [f"{trace.score:.3f}"] if options.all_captions else []
    return printable(": ".join([*labels, trace.text + " … (cut short)" * trace.truncated]))


def _figure_paths(options: argparse.Namespace, photos: Sequence[Path]) -> dict[Path, Path]:
    figure = options.figure
    paths = {photos[0]: figure}
    if len(photos) > 1:
        unique = len({photo.stem.casefold() for photo in photos}) == len(photos)
        paths = {
            photo: figure.with_stem(f"{figure.stem}-{photo.stem}" + ("" if unique else f"-{number}"))
            for number, photo in enumerate(photos, 1)
        }
    if clash := {path.resolve() for path in paths.values()} & {photo.resolve() for photo in photos}:
        raise SatError(f"The figure would overwrite the photo {clash.pop()}. Choose another name.")
    for folder in options.photos if figure.suffix.lower() in SUFFIXES else ():
        if folder.resolve() in figure.resolve().parents:
            raise SatError(f"Save the figure outside {folder}, or the next run would take it for a photo.")
    for path in paths.values():
        require_place(path, options.force)
    return paths
