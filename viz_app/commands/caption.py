"""Caption photos, and draw where the model looked."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

import sat_model
from sat_model import CaptionTrace, PhotoError, SatError
from sat_model.machine.terminal import printable, well_formed
from sat_model.storage.files import write_atomically

from ..examples import expand_folders
from ..export.files import COMPARISONS, FORMATS, compared, render, require_format
from ..scenes import Scene, compute_scene
from . import add_beam_option, add_machine_options
from .outputs import is_figure, marked, require_place_for_figure

PHOTOS_PER_BATCH = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="a photo, or a folder of them")
    parser.add_argument("--model", help="a shipped model's name, or a checkpoint file")
    parser.add_argument("--json", action="store_true", help="print one whole trace per line")
    parser.add_argument(
        "--figure",
        type=Path,
        metavar="FILE",
        help=f"write a figure ({', '.join(FORMATS)}); with several photos, each one's name is added",
    )
    parser.add_argument("--compare", choices=COMPARISONS, help="put several models on one sentence")
    parser.add_argument("--follow", metavar="SENTENCE", help="make the model say this")
    parser.add_argument("--seed", type=int, metavar="N", help="make hard attention sample its cells")
    parser.add_argument(
        "--all-captions", action="store_true", help="print each caption that the beam finished, after its score"
    )
    add_beam_option(parser)
    add_machine_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.all_captions and (options.compare or options.follow is not None):
        raise SatError("--all-captions lists one model's own captions, so it cannot go with --compare or --follow.")
    paths = expand_folders(options.photos)
    suffix = options.figure.suffix.lower().lstrip(".") if options.figure else ""
    if options.figure:
        require_format(suffix, options.compare)
        paths = [path for path in paths if path in options.photos or not _is_earlier_figure(path, options.figure)]
        if not paths:
            raise SatError(f"{options.photos[0]} holds no photos.")
    figures = _figure_paths(options.figure, paths) if options.figure else {}

    machine = {"device": options.device, "encoder_dir": options.encoder_dir, "fast": options.fast}
    chosen = sat_model.load(options.model, **machine)
    failed = False
    for path, encoded in tqdm(_encode(chosen, paths), total=len(paths), unit="photo", disable=len(paths) < 2, delay=1):
        if isinstance(encoded, PhotoError):
            tqdm.write(printable(f"sat: {encoded}"), sys.stderr)
            failed = True
            continue
        if options.compare:
            models = {name: sat_model.load(name, **machine) for name in sat_model.find_checkpoints()}
            everyone = list((models | {chosen.info.name: chosen}).values())
            scene = compute_scene(path, everyone, options.beam, options.follow, options.seed)
            traces = compared(scene.shared if options.json else scene.own, options.compare, chosen.info.name)
        elif options.all_captions:
            traces = chosen.captions(encoded, options.beam, seed=options.seed)
            scene = Scene(traces[:1])
        else:
            traces = sat_model.compare(encoded, options.follow, models=[chosen], beam=options.beam, seed=options.seed)
            scene = Scene(traces)
        for trace in traces:
            tqdm.write(_line(trace, path, options, named=len(paths) > 1), sys.stdout)
        if figures:
            write_atomically(figures[path], marked(render(scene, suffix, chosen.info.name, options.compare), suffix))
    return int(failed)


def _encode(
    captioner: "sat_model.Captioner", paths: Sequence[Path]
) -> Iterator[tuple[Path, "sat_model.EncodedPhoto | PhotoError"]]:
    for first in range(0, len(paths), PHOTOS_PER_BATCH):
        batch = paths[first : first + PHOTOS_PER_BATCH]
        yield from zip(batch, captioner.encode_many(batch), strict=True)


def _line(trace: CaptionTrace, path: Path, options: argparse.Namespace, named: bool) -> str:
    if options.json:
        score = {"score": trace.score} if options.all_captions else {}
        return json.dumps({**trace.to_dict(), "image": well_formed(path), **score})
    labels = (
        [str(path)] * named + [trace.model.name] * bool(options.compare) + [f"{trace.score:.3f}"] * options.all_captions
    )
    return printable(": ".join([*labels, trace.text + " … (cut short)" * trace.truncated]))


def _is_earlier_figure(path: Path, figure: Path) -> bool:
    """Figures that were written among the photos must not be captioned when the command is run again."""
    named_so = path.stem == figure.stem or path.stem.startswith(f"{figure.stem}-")
    return named_so and path.parent.resolve() == figure.parent.resolve() and is_figure(path)


def _figure_paths(figure: Path, photos: Sequence[Path]) -> dict[Path, Path]:
    paths = {photos[0]: figure}
    if len(photos) > 1:
        unique = len({photo.stem.casefold() for photo in photos}) == len(photos)
        paths = {
            photo: figure.with_stem(f"{figure.stem}-{photo.stem}" + ("" if unique else f"-{number}"))
            for number, photo in enumerate(photos, 1)
        }
    if clash := {path.resolve() for path in paths.values()} & {photo.resolve() for photo in photos}:
        raise SatError(f"The figure would overwrite the photo {clash.pop()}. Choose another name.")
    for path in paths.values():
        require_place_for_figure(path)
    return paths
