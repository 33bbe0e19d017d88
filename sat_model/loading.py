"""Loading each model and encoder once, and running several models on one photo."""

import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import torch

from .captioner import Captioner
from .catalog import find_checkpoints, locate
from .encoders.cache import AnyPhoto, shared_encoder
from .machine.device import choose_device, explain_out_of_memory, torch_defaults
from .storage.checkpoint import load_checkpoint
from .trace import CaptionTrace, Decoding
from .trace.decoding import following

Model = str | Path | Captioner

_loading = threading.Lock()


def load(
    model: str | Path | None = None,
    *,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    fast: bool = True,
) -> Captioner:
    """A shipped model by name, or a checkpoint by path. Each file, and each encoder, is read once."""
    path = locate(model).absolute()
    with _loading, explain_out_of_memory(), torch_defaults(), torch.inference_mode(False):
        return _captioner(path, path.stat().st_mtime_ns, choose_device(device), encoder_dir and str(encoder_dir), fast)


@lru_cache(maxsize=32)
def _captioner(path: Path, modified: int, device: torch.device, encoder_dir: str | None, fast: bool) -> Captioner:
    checkpoint = load_checkpoint(path, device)
    return Captioner(checkpoint, shared_encoder(checkpoint.info.encoder, device, encoder_dir, fast), fast)


def compare(
    photo: AnyPhoto,
    sentence: str | Sequence[str] | None = None,
    *,
    models: Model | Iterable[Model] | None = None,
    beam: int = Decoding.beam,
    seed: int | None = None,
    sharpness: float = Decoding.sharpness,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    fast: bool = True,
) -> list[CaptionTrace]:
    """Run several models (by default all shipped ones) on one pass of each encoder that they use.

    Each writes its own caption, or all follow `sentence`, so that word t is the same word in every trace.
    """
    if isinstance(models, str | os.PathLike | Captioner):
        models = [models]
    captioners = [
        model if isinstance(model, Captioner) else load(model, device=device, encoder_dir=encoder_dir, fast=fast)
        for model in (find_checkpoints() if models is None else models)
    ]
    if not captioners:
        return []
    encoded = {photos: photos.encode(photo) for photos in {model.photos for model in captioners}}
    if sentence is None:
        return [model.caption(encoded[model.photos], beam, seed=seed, sharpness=sharpness) for model in captioners]
    decoding, words = following(sentence, captioners[0].vocabulary)
    decoding = replace(decoding, seed=seed, sharpness=sharpness)
    return [model.follow_words(encoded[model.photos], words, decoding) for model in captioners]
