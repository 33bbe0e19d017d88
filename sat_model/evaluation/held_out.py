"""Keeping the photos that a model learned from out of its scores."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..catalog import read_header
from ..data.datasets import Example
from ..data.features import FeatureCache, Features
from ..data.trained_on import found_in
from ..storage.migrations import presumed_training_photos


class HeldOut:
    """Leaves out what any of the checkpoints was trained on, so that all are scored on the same photos."""

    def __init__(self, checkpoints: Sequence[Path], data: Sequence[Path], report: Callable[[str], None]) -> None:
        self.report = report
        self.headers = {path: read_header(path) for path in checkpoints}
        self.found: dict[Path, set[str]] = {path: set() for path in checkpoints}  # digests of training photos
        self.presumed = {path: presumed_training_photos(header, data) for path, header in self.headers.items()}
        if names := ", ".join(path.stem for path, header in self.headers.items() if not header["trained_on"]):
            report(f"{names}: no record of the training photos, so a copy of one in another data set is not noticed.")

    def features(self, store: FeatureCache, name: str, examples: Sequence[Example]) -> Features:
        features = store.features(examples, self.report)
        digests, hashes, unfit = features.digests, features.perceptual_hashes(), set()
        for path, header in self.headers.items():
            found = found_in(header["trained_on"], digests, hashes)
            found |= {d for d, e in zip(digests, features.examples, strict=True) if e.photo in self.presumed[path]}
            if found:
                count = sum(digest in found for digest in digests)
                self.report(f"{name}: {path.stem} was trained on {count} of {len(digests)} photos, which are left out.")
            self.found[path] |= found
            unfit |= found
        return features.only([number for number, digest in enumerate(digests) if digest not in unfit])
