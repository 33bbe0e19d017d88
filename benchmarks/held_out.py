"""How often a checkpoint's record finds a copy of a training photo, and how often it takes another photo for one."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from sat_model.data.datasets import load_datasets
from sat_model.data.trained_on import found_in, perceptual_hash, record_of
from sat_model.photos import Photo, open_photo

COPIES = 1000


def measure(data: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """The first data set's photos are looked for in a record of all the others' training photos."""
    new, *others = load_datasets(data)
    trained = [example.photo for dataset in others for example in dataset.splits["train"]]
    record = record_of(perceptual_hash(open_photo(path).decode()) for path in trained)

    def found(photos: Sequence[Photo]) -> str:
        digests, hashes = [photo.digest for photo in photos], [perceptual_hash(photo.decode()) for photo in photos]
        matches = found_in(record, digests, hashes)
        return f"{sum(digest in matches for digest in digests)} of {len(photos)}"

    unseen = [open_photo(example.photo) for split in new.splits.values() for example in split]
    yield f"Other photos taken for one of {len(trained)}", found(unseen)
    for size, quality in (((640, 480), 90), ((224, 224), 75), ((128, 96), 50)):
        copies = [_copy(path, size, quality) for path in trained[:: max(1, len(trained) // COPIES)][:COPIES]]
        yield f"Copies found, at {size[0]}×{size[1]} and JPEG quality {quality}", found(copies)


def _copy(path: Path, size: tuple[int, int], quality: int) -> Photo:
    file = io.BytesIO()
    open_photo(path).decode().resize(size, Image.Resampling.LANCZOS).save(file, "JPEG", quality=quality)
    return open_photo(file.getvalue())
