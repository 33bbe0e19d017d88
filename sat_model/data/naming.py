"""Photos with a label and the words that count as naming it. They are for scoring only."""

import csv
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError
from ..vocab import tokenize
from .datasets import Example

TABLE = "names.csv"
PORTRAITS = {"portrait of a woman": "women", "portrait of a man": "men"}


class Named(NamedTuple):
    photo: Path
    group: str  # "objects", "women" or "men"
    names: tuple[str, ...]

    def as_example(self) -> Example:
        return Example(self.photo, self.names)


def read_names(folder: Path, split: str) -> list[Named]:
    """The rows of one split of `names.csv`, whose columns are image, label, words (joined by |) and split."""
    try:
        with (folder / TABLE).open(encoding="utf-8-sig", newline="") as table:
            rows = [row for row in csv.DictReader(table, restval="") if row["split"] == split]
        named = [
            Named(
                folder / row["image"],
                PORTRAITS.get(row["label"], "objects"),
                tuple(" ".join(words) for name in row["words"].split("|") if (words := tokenize(name))),
            )
            for row in rows
        ]
    except (KeyError, UnicodeDecodeError, csv.Error) as error:
        raise DataError(
            f"{folder / TABLE} must be UTF-8 CSV with the columns image, label, words and split."
        ) from error
    if not named:
        raise DataError(f"{folder / TABLE} has no rows in its {split} split.")
    return named
