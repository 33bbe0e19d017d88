"""A model's scores on Flickr8k's test photos, beside the paper's: python -m sat_model.evaluation.paper DATA MODEL"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .report import evaluate

# Table 1 of Xu et al. (2015), whose BLEU has no brevity penalty: BLEU-1 to BLEU-4, and METEOR.
PUBLISHED = {"soft": (67, 44.8, 29.9, 19.5, 18.93), "hard": (67, 45.7, 31.4, 21.3, 20.30)}


def table(model: dict[str, Any]) -> Iterator[str]:
    """`model` is an entry of a file of scores."""
    (scores,) = model["captions"].values()
    meteor = scores["meteor"]["value"] if scores["meteor"] else None
    rows = {
        f"The paper, {model['attention']}": PUBLISHED[model["attention"]],
        f"Ours, {model['encoder']}": (*(score["value"] for score in scores["bleu_no_brevity_penalty"]), meteor),
        "  with brevity penalty": (*(score["value"] for score in scores["bleu"]), meteor),
    }
    yield f"{scores['photos']} test photos".ljust(24) + "  BLEU-1  BLEU-2  BLEU-3  BLEU-4  METEOR"
    for label, values in rows.items():
        yield f"{label:24}" + "".join("–".rjust(8) if value is None else f"{value:8.1f}" for value in values)


if __name__ == "__main__":
    data, checkpoint = map(Path, sys.argv[1:])
    print(*table(evaluate([data], [checkpoint], split="test")["models"][0]), sep="\n")
