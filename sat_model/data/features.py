"""Encoder features, cached on disk.

There is one float16 file per photo, named by the photo's content, in a folder named by the encoder's weights and
precision. So a changed photo or encoder never meets stale features, and memory does not grow with the data.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from ..encoders.networks import Encoder
from ..errors import DataError, PhotoError
from ..grid import CELLS, COLOUR_BINS
from ..photos import open_photo
from ..storage.files import write_atomically
from .datasets import Example
from .trained_on import BITS, perceptual_hash

CACHE_VERSION = 3  # Raise it when a photo would get other features. A file holds its perceptual hash, then its cells.


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sat" / "features"


class Features:
    """Examples, and their features by number."""

    def __init__(self, examples: list[Example], files: list[Path], device: torch.device) -> None:
        self.examples, self.files, self.device = examples, files, device

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        examples, files = [e for part in parts for e in part.examples], [f for part in parts for f in part.files]
        return cls(examples, files, parts[0].device)

    def only(self, numbers: Sequence[int]) -> "Features":
        return Features([self.examples[n] for n in numbers], [self.files[n] for n in numbers], self.device)

    @property
    def digests(self) -> list[str]:
        """Of each photo's content."""
        return [file.stem for file in self.files]

    def perceptual_hashes(self) -> list[np.ndarray]:
        return [np.fromfile(file, np.float16, BITS) for file in self.files]

    def __len__(self) -> int:
        return len(self.files)

    def load(self, numbers: Sequence[int], dtype: torch.dtype = torch.float32) -> Tensor:
        """(P, L, D), where each cell's features are followed by its colour histogram."""
        try:
            cells = np.stack([np.fromfile(self.files[number], np.float16)[BITS:] for number in numbers])
        except (OSError, ValueError) as error:
            raise DataError("The cached features were changed while in use. Run the command again.") from error
        return torch.from_numpy(cells).to(self.device).to(dtype).view(len(cells), CELLS, -1)


class FeatureCache:
    def __init__(self, encoder: Encoder, folder: Path | None = None, precision: str = "float32") -> None:
        self.encoder, self.precision = encoder, precision
        name = f"{encoder.name}-{encoder.fingerprint}-{precision}-v{CACHE_VERSION}"
        self.folder = (folder or default_cache()) / name

    def features(self, examples: Sequence[Example], report: Callable[[str], None]) -> Features:
        """Encode what is not yet cached. Unreadable photos are left out and reported."""
        files: dict[int, Path] = {}
        problems: list[str] = []
        waiting: dict[Path, Image.Image] = {}
        batch_size = 4 if self.encoder.device.type == "cpu" else 32
        # Each process takes the photos in an order of its own, so runs that start together share the encoding.
        order = np.random.default_rng().permutation(len(examples)).tolist()
        for number in tqdm(order, "Encoding photos", unit="photo", delay=2, mininterval=1):
            try:
                photo = open_photo(examples[number].photo)
                file = self.folder / f"{photo.digest}.f16"
                if not self._is_whole(file):
                    waiting[file] = photo.decode()
                files[number] = file
            except PhotoError as error:
                problems.append(str(error))
            if len(waiting) == batch_size:
                self._encode(waiting)
        if waiting:
            self._encode(waiting)
        if problems:
            report(f"Unreadable photos left out: {len(problems)}. " + " ".join(sorted(problems)[:5]))
        kept = sorted(files)
        return Features([examples[n] for n in kept], [files[n] for n in kept], self.encoder.device)

    def _is_whole(self, file: Path) -> bool:
        return file.is_file() and file.stat().st_size == 2 * (BITS + CELLS * (self.encoder.spec.width + COLOUR_BINS))

    @torch.inference_mode()
    def _encode(self, waiting: dict[Path, Image.Image]) -> None:
        encoder = self.encoder
        pixels = torch.stack([encoder.preprocess(photo) for photo in waiting.values()]).to(encoder.device)
        with torch.autocast(encoder.device.type, torch.bfloat16, enabled=self.precision == "bfloat16"):
            features = encoder.network(pixels)
        batch = torch.cat([features, encoder.colours(pixels)], -1).half().cpu().numpy()
        for (file, photo), cells in zip(waiting.items(), batch, strict=True):
            write_atomically(file, perceptual_hash(photo).tobytes() + cells.tobytes())
        waiting.clear()
