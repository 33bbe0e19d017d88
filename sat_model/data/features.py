"""Encoder features, cached on disk.

There is one float16 file per photo, named by the photo's content, in a folder named by the encoder's
weights. So a changed photo or encoder never meets stale features, and memory does not grow with the data.
"""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ..encoders.networks import Encoder
from ..errors import DataError, PhotoError
from ..grid import CELLS, COLOUR_BINS
from ..photos import open_photo
from ..storage.files import write_atomically
from .datasets import Example

CACHE_VERSION = 2  # Raise it when a photo would get other features.
_SHARE_OF_FREE_GPU_MEMORY = 0.5


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sat" / "features"


class Features:
    """Examples, and their features by number."""

    def __init__(self, examples: list[Example], files: list[Path], device: torch.device, colour_bins: int = 0) -> None:
        self.examples, self.files, self.device = examples, files, device
        self.colour_bins = colour_bins  # how many numbers at the end of each cell are its colour histogram
        self._resident: Tensor | None = None

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        examples, files = [e for part in parts for e in part.examples], [f for part in parts for f in part.files]
        return cls(examples, files, parts[0].device, parts[0].colour_bins)

    def only(self, numbers: Sequence[int]) -> "Features":
        examples, files = [self.examples[n] for n in numbers], [self.files[n] for n in numbers]
        return Features(examples, files, self.device, self.colour_bins)

    @property
    def digests(self) -> list[str]:
        """Of each photo's content."""
        return [file.stem for file in self.files]

    def __len__(self) -> int:
        return len(self.files)

    def load(self, numbers: Sequence[int]) -> Tensor:
        if self._resident is not None:
            return self._resident[list(numbers)].float()
        arrays = np.stack([_read(self.files[number]) for number in numbers])
        return torch.from_numpy(arrays).to(self.device).float()

    def keep_on_gpu_if_they_fit(self) -> None:
        if self.device.type != "cuda":
            return
        first = _read(self.files[0])
        if first.nbytes * len(self) < torch.cuda.mem_get_info(self.device)[0] * _SHARE_OF_FREE_GPU_MEMORY:
            self._resident = torch.empty(len(self), *first.shape, dtype=torch.float16, device=self.device)
            for number, file in enumerate(self.files):
                self._resident[number].copy_(torch.from_numpy(_read(file)))


class FeatureCache:
    def __init__(self, encoder: Encoder, folder: Path | None = None) -> None:
        self.encoder = encoder
        self.folder = (folder or default_cache()) / f"{encoder.name}-{encoder.fingerprint}-v{CACHE_VERSION}"

    def features(self, examples: Sequence[Example], report: Callable[[str], None]) -> Features:
        """Encode what is not yet cached. Unreadable photos are left out and reported."""
        files, problems = self.fill(examples)
        if problems:
            report(f"Unreadable photos left out: {len(problems)}. " + " ".join(problems[:5]))
        kept = [examples[number] for number in files]
        return Features(kept, list(files.values()), self.encoder.device, COLOUR_BINS)

    def fill(self, examples: Sequence[Example]) -> tuple[dict[int, Path], list[str]]:
        files: dict[int, Path] = {}
        problems: list[str] = []
        waiting: dict[Path, Tensor] = {}
        batch_size = 4 if self.encoder.device.type == "cpu" else 64
        for number, example in enumerate(tqdm(examples, "Encoding photos", unit="photo", delay=2, mininterval=1)):
            try:
                photo = open_photo(example.photo)
                file = self.folder / f"{photo.digest}.npy"
                if not self._is_whole(file):
                    waiting[file] = self.encoder.preprocess(photo.decode())
                files[number] = file
            except PhotoError as error:
                problems.append(str(error))
            if len(waiting) == batch_size:
                self._encode(waiting)
        if waiting:
            self._encode(waiting)
        return files, problems

    def _is_whole(self, file: Path) -> bool:
        return file.is_file() and file.stat().st_size > CELLS * (self.encoder.spec.width + COLOUR_BINS) * 2

    def _encode(self, waiting: dict[Path, Tensor]) -> None:
        for file, features in zip(waiting, self.encoder.cells(list(waiting.values())).half().cpu(), strict=True):
            data = io.BytesIO()
            np.save(data, features.contiguous().numpy())
            write_atomically(file, data.getvalue())
        waiting.clear()


def _read(file: Path) -> np.ndarray:
    try:
        return np.load(file)
    except (OSError, ValueError, EOFError) as error:
        raise DataError(f"The cached features in {file} cannot be read. Delete that file and run again.") from error
