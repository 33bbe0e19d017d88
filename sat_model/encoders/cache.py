"""Encoding each photo once, however many questions are asked about it."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import torch
from cachetools import LRUCache
from torch import Tensor

from ..errors import PhotoError, SatError
from ..machine.device import one_thread_in_a_worker, torch_defaults
from ..photos import Photo, PhotoSource, display_copy, full_size, open_photo
from .networks import Encoder

CACHE_BYTES = 64 * 2**20  # about 100 photos


@dataclass(frozen=True, eq=False)
class EncodedPhoto:
    name: str
    features: Tensor = field(repr=False)  # (1, L, D): what `Encoder.cells` gives
    jpeg: bytes = field(repr=False)  # a screen-sized copy
    size: tuple[int, int]  # the upright original's width and height
    encoder_fingerprint: str
    pixels: Tensor = field(repr=False)  # what the encoder saw, as float16

    @property
    def nbytes(self) -> int:
        return self.features.nbytes + self.pixels.nbytes + len(self.jpeg)


AnyPhoto = PhotoSource | Photo | EncodedPhoto


class CachingEncoder:
    """An encoder that remembers recent photos by content. Threads may share it."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.recent: LRUCache[str, EncodedPhoto] = LRUCache(CACHE_BYTES, lambda photo: photo.nbytes)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A copy in another process reads the weights from disk once, and is not sent them with every task."""
        return _in_this_process, (self.encoder.name, self.encoder.device, self.encoder.folder, self.encoder.fast)

    def encode(self, photo: AnyPhoto, remember: bool = True) -> EncodedPhoto:
        (result,) = self.encode_many([photo], remember)
        if isinstance(result, PhotoError):
            raise result
        return result

    @torch_defaults()
    def encode_many(self, photos: Iterable[AnyPhoto], remember: bool = True) -> list[EncodedPhoto | PhotoError]:
        """One encoder pass for all. A photo that cannot be read gives its error in its place."""
        results: dict[int, EncodedPhoto | PhotoError] = {}
        waiting: list[tuple[int, Photo, Tensor, bytes, tuple[int, int]]] = []
        for number, source in enumerate(photos):
            if isinstance(source, EncodedPhoto):
                if source.encoder_fingerprint != self.encoder.fingerprint:
                    raise SatError(f"{source.name} was encoded by another encoder. Pass the photo itself.")
                results[number] = source
                continue
            try:
                photo = open_photo(source)
                with self._lock:
                    known = self.recent.get(photo.digest)
                if known:
                    results[number] = replace(known, name=photo.name)  # not the name that another person gave it
                else:
                    pixels = photo.decode()
                    seen = self.encoder.preprocess(pixels)
                    waiting.append((number, photo, seen, display_copy(pixels), full_size(pixels)))
            except PhotoError as error:
                results[number] = error
        if waiting:
            features = self.encoder.cells([seen for _, _, seen, _, _ in waiting])
            for (number, photo, seen, jpeg, size), cells in zip(waiting, features, strict=True):
                encoded = EncodedPhoto(
                    photo.name, cells[None].clone(), jpeg, size, self.encoder.fingerprint, seen.half()
                )
                results[number] = encoded
                if remember:
                    with self._lock:
                        self.recent[photo.digest] = encoded
        return [results[number] for number in range(len(results))]


@cache
def shared_encoder(name: str, device: torch.device, folder: str | Path | None, fast: bool) -> CachingEncoder:
    return CachingEncoder(Encoder(name, device, folder, fast))


def _in_this_process(name: str, device: torch.device, folder: str | Path | None, fast: bool) -> CachingEncoder:
    one_thread_in_a_worker()
    return shared_encoder(name, device, folder, fast)
