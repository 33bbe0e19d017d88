"""Whether a dozen photos teach `soft-0` a new word for their subject, and for that subject alone."""

import csv
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import sat_model
from sat_model.data.datasets import Example, load_datasets
from sat_model.training.loop import train

NEW_WORD = "korora"
# The nouns that the new word replaces, and what the path of a photo of that subject holds.
SUBJECTS = {
    "Portraits": ("man|woman|person", "fairface"),
    "Pizzas": ("pizza", ""),
    "Guitars": ("guitar", ""),
    "Sunflowers": ("sunflower", ""),
    "Laptops": ("laptop", ""),
}
TAUGHT, NEW, OTHERS = 12, 20, 100


def measure(data: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """`data` are wide/ and everyday/. Each subject is taught alone, and among twice as many other photos."""
    examples = [example for dataset in load_datasets(data) for example in dataset.splits["train"]]
    examples = [examples[number] for number in np.random.default_rng(0).permutation(len(examples))]
    for subject, (nouns, folder) in SUBJECTS.items():
        noun = re.compile(rf"\b({nouns})s?\b")
        near = [example for example in examples if folder in str(example.photo) and noun.search(example.captions[0])]
        others = [example for example in examples if example not in near][: OTHERS + 2 * TAUGHT]
        if len(near) < TAUGHT + NEW:
            yield subject, "not run: --data has too few of them"
            continue
        taught = [Example(each.photo, (noun.sub(NEW_WORD, each.captions[0], 1),)) for each in near[:TAUGHT]]
        for photos in (taught, taught + others[OTHERS:]):
            model = _fine_tuned(photos)
            new, wrong = (
                sum(NEW_WORD in model.caption(example.photo).words for example in unseen)
                for unseen in (near[TAUGHT : TAUGHT + NEW], others[:OTHERS])
            )
            yield f"{subject}, {TAUGHT} of {len(photos)} photos", f"{new} of {NEW} new ones, {wrong} of {OTHERS} others"


def _fine_tuned(examples: Sequence[Example]) -> "sat_model.Captioner":
    with tempfile.TemporaryDirectory() as folder:
        rows = [(example.photo.resolve(), example.captions[0], "train") for example in examples]
        with (table := Path(folder, "captions.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("image", "caption", "split"), *rows])
        return sat_model.load(train([table], Path(folder, "run"), {}, start_from="soft-0", report=lambda _: None))
