"""Score models' captions and attention on a data set."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sat_model.catalog import find_checkpoints, locate
from sat_model.storage.files import write_atomically

from . import add_beam_option, add_data_options, add_machine_options
from .outputs import require_place_for_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--model", action="append", help="a name or a file; may be repeated (default: all shipped)")
    parser.add_argument("--split", choices=("val", "test"), default="val", help="(default: %(default)s)")
    parser.add_argument("--entities", type=Path, metavar="DIR", help="Flickr30k Entities, to score attention")
    parser.add_argument("--naming", type=Path, metavar="DIR", help="photos with a names.csv, to score naming")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write all scores and intervals as JSON")
    add_beam_option(parser)
    add_machine_options(parser)


def run(options: argparse.Namespace) -> None:
    from sat_model.evaluation.report import evaluate

    if options.out:
        require_place_for_scores(options.out)
    scores = evaluate(
        options.data,
        [locate(model) for model in options.model or find_checkpoints()],
        split=options.split,
        entities=options.entities,
        beam=options.beam,
        cache=options.cache,
        device=options.device,
        encoder_dir=options.encoder_dir,
        names=options.naming,
    )
    print("\n".join(_summary(scores)))
    if options.out:
        write_atomically(options.out, (json.dumps(scores, indent=1) + "\n").encode())


def _summary(scores: dict[str, Any]) -> Iterator[str]:
    def boxes(entry: dict[str, Any]) -> str:
        return f"correctness {entry['correctness']['value']:.3f}, pointing {entry['pointing']['value']:.3f}"

    for model in scores["models"]:
        yield f"{model['name']} ({scores['split']} split, beam {scores['beam']})"
        for name, entry in model["captions"].items():
            with_penalty, without = (
                " ".join(f"{score['value']:.1f}" for score in entry[key]) for key in ("bleu", "bleu_no_brevity_penalty")
            )
            meteor = f"{entry['meteor']['value']:.1f}" if entry["meteor"] else "left out"
            yield (
                f"  {name}: BLEU-1..4 {with_penalty} (no brevity penalty: {without}), "
                f"CIDEr {entry['cider']['value']:.1f}, METEOR {meteor}; "
                f"{entry['stutters']} of {entry['photos']} captions stutter"
            )
        yield f"  entropy {model['entropy']['value']:.2f}, penalty above its floor {model['penalty']['value']:.3f}"
        before, attended, random = (entry["value"] for entry in model["deletion"].values())
        yield (
            f"  deletion: a word's probability, {before:.3f} on average, falls by {attended:.3f} without its "
            f"{scores['blocked_cells']} most attended cells and by {random:.3f} without random ones"
        )
        if "boxes" in model:
            yield f"  {boxes(model['boxes'])} (another photo's maps: {boxes(model['another_photo'])})"
            yield f"  half of a boxed phrase's attention is on {model['region']['value']:.0%} of the photo"
        if removal := model.get("removal"):
            steered, hidden, *controls = (f"{entry['value']:.0%}" for entry in list(removal.values())[:4])
            yield (
                f"  an object's noun leaves the caption in {steered} of {removal['photos']} photos if attention may "
                f"not go to its box, and in {hidden} if the box is hidden (a random region: {' and '.join(controls)})"
            )
        for group, entry in model.get("naming", {}).items():
            yield f"  naming: {entry['value']:.1%} of {entry['photos']} {group}"
        for group, entry in model.get("portraits", {}).items():
            yield f"  portraits of {group}: the wrong word for {entry['wrong']} of {entry['photos']}"
    for kind, entry in scores["controls"].items():
        yield f"control, {kind}: {boxes(entry)}"
