"""The scores in the README's and the model card's tables are those of `assets/scores.json`."""

import json
import re
from functools import reduce
from operator import getitem

import pytest

from tests.support.helpers import ROOT

SCORES = json.loads((ROOT / "assets" / "scores.json").read_bytes())
ROWS = {model["name"]: model for model in SCORES["models"]} | {
    "A uniform map": {"boxes": SCORES["controls"]["uniform"]},
    "The centre": {"boxes": SCORES["controls"]["centre"]},
}
COLUMNS = {
    "BLEU-1": ("captions", "flickr8k", "bleu", 0),
    "BLEU-4": ("captions", "flickr8k", "bleu", 3),
    "METEOR": ("captions", "flickr8k", "meteor"),
    "CIDEr": ("captions", "flickr8k", "cider"),
    "COCO CIDEr": ("captions", "coco", "cider"),
    "Naming": ("naming", "objects"),
    "Everyday naming": ("naming", "everyday-naming"),
    "Every subject": ("pairs",),
    "Both, side by side": ("side_by_side", "both_named"),
    "Own half": ("side_by_side", "own_half"),
    "Invented": ("captions", "coco", "invented"),
    "Doubled": ("captions", "flickr8k", "doubled"),
    "Correctness": ("boxes", "correctness"),
    "Attention inside the object's box": ("boxes", "correctness"),
    "With another photo's maps": ("another_photo", "correctness"),
    "Pointing": ("boxes", "pointing"),
    "Region": ("region",),
    "Entropy": ("entropy",),
    "Penalty": ("penalty",),
    "Deletion: attended": ("deletion", "attended"),
    "Deletion: random": ("deletion", "random"),
    "Steered away": ("removal", "steered"),
    "Steered, control": ("removal", "steered_control"),
    "Hidden": ("removal", "hidden"),
    "Hidden, control": ("removal", "hidden_control"),
}


def figures(page):
    """(row, column, text) for every filled cell that is about one of our models or controls."""
    for table in re.findall(r"(?:^\|.*\n)+", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE):
        (_, *columns), _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines())
        for label, *cells in rows:
            row = label.split("`")[1] if "`" in label else label
            if row in ROWS and columns[0] in COLUMNS:
                yield from ((row, column, text) for column, text in zip(columns, cells, strict=True) if text)


@pytest.mark.parametrize(("page", "least"), [("README.md", 16), ("docs/model-card.md", 90)])
def test_every_figure_is_the_measured_one_rounded(page, least):
    found = list(figures(page))
    assert len(found) >= least
    for row, column, text in found:
        measured = reduce(getitem, COLUMNS[column], ROWS[row])["value"]
        decimals = len(text.rstrip("%").partition(".")[2])
        assert text == format(measured, f".{decimals}{'%' if text.endswith('%') else 'f'}"), (row, column)
