"""Encoding each photo once, however many questions are asked about it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cachetools import LRUCache
from torch import Tensor

from ..errors import PhotoError, SatError
from ..machine.device import explain_out_of_memory
from ..photos import Photo, PhotoSource, display_copy, open_photo
from .networks import Encoder

CACHE_BYTES = 64 * 2**20  # about 100 photos


@dataclass(frozen=True, eq=False)
class EncodedPhoto:
    name: str
    features: Tensor = field(repr=False)  # (1, L, D): what `Encoder.cells` gives
    jpeg: bytes = field(repr=False)  # a screen-sized copy
    encoder_fingerprint: str
    pixels: Tensor | None = field(default=None, repr=False)  # what the encoder saw, as float16

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self.features, self.pixels) if part is not None) + len(self.jpeg)

    def seen(self) -> Tensor:
        if self.pixels is None:
            raise SatError(f"{self.name} was encoded without its pixels. Pass the photo itself.")
        return self.pixels.float()


AnyPhoto = PhotoSource | Photo | EncodedPhoto


class CachingEncoder:
    """An encoder that remembers recent photos by content. Threads may share it."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.recent: LRUCache[str, EncodedPhoto] = LRUCache(CACHE_BYTES, lambda photo: photo.nbytes)
        self._lock = threading.Lock()

    def encode(self, photo: AnyPhoto, remember: bool = True) -> EncodedPhoto:
        (result,) = self.encode_many([photo], remember)
        if isinstance(result, PhotoError):
            raise result
        return result

    def encode_many(self, photos: Sequence[AnyPhoto], remember: bool = True) -> list[EncodedPhoto | PhotoError]:
        """One encoder pass for all. A photo that cannot be read gives its error in its place."""
        results: dict[int, EncodedPhoto | PhotoError] = {}
        waiting: list[tuple[int, Photo, Tensor, bytes]] = []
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
                    waiting.append((number, photo, self.encoder.preprocess(pixels), display_copy(pixels)))
            except PhotoError as error:
                results[number] = error
        if waiting:
            with explain_out_of_memory():
                features = self.encoder.cells([pixels for _, _, pixels, _ in waiting])
            for (number, photo, seen, jpeg), cells in zip(waiting, features, strict=True):
                encoded = EncodedPhoto(photo.name, cells[None].clone(), jpeg, self.encoder.fingerprint, seen.half())
                results[number] = encoded
                if remember:
                    with self._lock:
                        self.recent[photo.digest] = encoded
        return [results[number] for number in range(len(photos))]
