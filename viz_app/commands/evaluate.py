"""Score models' captions and attention on a data set."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sat_model.catalog import find_checkpoints, locate

from . import add_beam_option, add_data_options, add_force_option, add_machine_options
from .outputs import require_place, write_output

Entry = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--model", action="append", help="a name or a file; may be repeated (default: all shipped)")
    parser.add_argument("--split", choices=("val", "test"), default="val", help="(default: %(default)s)")
    parser.add_argument("--entities", type=Path, metavar="DIR", help="Flickr30k Entities, to score attention")
    parser.add_argument(
        "--naming",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="photos with a names.csv; may be repeated",
    )
    parser.add_argument("--pairs", type=Path, metavar="DIR", help="photos of several subjects, with a subjects.csv")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write all scores and intervals as JSON")
    add_force_option(parser)
    add_beam_option(parser)
    add_machine_options(parser)


def run(options: argparse.Namespace) -> None:
    if options.out:
        require_place(options.out, options.force)
    from sat_model.evaluation.report import evaluate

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
        pairs=options.pairs,
    )
    print("\n".join(summary(scores)))
    if options.out:
        write_output(options.out, (json.dumps(scores, indent=1) + "\n").encode(), options.force)


def summary(scores: Entry) -> Iterator[str]:
    for model in scores["models"]:
        yield f"{model['name']}{', edited' * model['edited']} ({scores['split']} split, beam {scores['beam']})"
        yield from (f"  {line}" for line in (*_captions(model), *_attention(model, scores["blocked_cells"])))
    for kind, entry in scores["controls"].items():
        yield f"control, {kind}: {_boxes(entry)}"
    if gain := scores["attention_gain"]:
        yield f"what attention buys: {gain['soft']} less {gain['none']}, with 95% intervals"
        for name, entry in gain["captions"].items():
            cider, invented = _change(entry["cider"]), _change(entry["invented"], 100)
            yield f"  {name}: CIDEr {cider}, invented objects {invented} points"
        yield from (f"  {label}: {_change(entry, 100)} points" for label, entry in _shares_named(gain))


def _captions(model: Entry) -> Iterator[str]:
    for name, entry in model["captions"].items():
        with_penalty, without = (
            " ".join(f"{score['value']:.1f}" for score in entry[key]) for key in ("bleu", "bleu_no_brevity_penalty")
        )
        meteor = f"{entry['meteor']['value']:.1f}" if entry["meteor"] else "left out"
        yield (
            f"{name}: BLEU-1..4 {with_penalty} (no brevity penalty: {without}), "
            f"CIDEr {entry['cider']['value']:.1f}, METEOR {meteor}"
        )
        yield (
            f"  of {entry['photos']} captions, {entry['invented']['value']:.1%} have an object that no reference has, "
            f"and {entry['doubled']['value']:.1%} say a thing twice"
        )
        yield from (f"  photos of {line}" for line in _wrong_gender(entry["gender"]))
        if said := entry["couples"]["said"]:
            yield f'  "a man and a woman": without support in {entry["couples"]["unsupported"]} of {said} captions'
    for label, entry in _shares_named(model):
        yield f"{label}: {entry['value']:.1%} of {entry['photos']} {entry.get('split', '')}".rstrip() + " photos"
    yield from (f"portraits of {line}" for line in _wrong_gender(model.get("portraits", {})))


def _attention(model: Entry, blocked_cells: int) -> Iterator[str]:
    if half := model.get("side_by_side", {}).get("own_half"):
        yield f"side by side, a noun has {half['value']:.1%} of its attention on its own half ({half['nouns']} nouns)"
    if "deletion" in model:
        yield f"entropy {model['entropy']['value']:.2f}, penalty above its floor {model['penalty']['value']:.3f}"
        before, attended, random = (entry["value"] for entry in model["deletion"].values())
        yield (
            f"deletion: a word's probability, {before:.1%} on average, falls by {100 * attended:.1f} points without "
            f"its {blocked_cells} most attended cells and by {100 * random:.1f} without random ones"
        )
    if "boxes" in model:
        yield f"{_boxes(model['boxes'])} (another photo's maps: {_boxes(model['another_photo'])})"
        yield f"half of a boxed phrase's attention is on {model['region']['value']:.0%} of the photo"
    if removal := model.get("removal"):
        steered, hidden, *controls = (f"{entry['value']:.0%}" for entry in list(removal.values())[:4])
        yield (
            f"an object's noun leaves the caption in {steered} of {removal['photos']} photos if attention may "
            f"not go to its box, and in {hidden} if the box is hidden (a random region: {' and '.join(controls)})"
        )


def _shares_named(model: Entry) -> list[tuple[str, Entry]]:
    shares = {
        **{f"naming, {name}": entry for name, entry in model.get("naming", {}).items()},
        "every subject named": model.get("pairs"),
        "both named, side by side": model.get("side_by_side", {}).get("both_named"),
    }
    return [(label, entry) for label, entry in shares.items() if entry]


def _wrong_gender(groups: Entry) -> list[str]:
    return [f"{who}: the wrong word for {n['wrong']} of {n['photos']}" for who, n in groups.items() if n["photos"]]


def _boxes(entry: Entry) -> str:
    return f"correctness {entry['correctness']['value']:.1%}, pointing {entry['pointing']['value']:.1%}"


def _change(estimate: Entry, scale: int = 1) -> str:
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(scale * estimate[key] for key in ("value", "low", "high")))
