"""Loading each model and encoder once, and running several models on one photo."""

import os
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import torch

from .captioner import Captioner, run_together
from .catalog import find_checkpoints, locate
from .encoders.cache import AnyPhoto, shared_encoder
from .machine.device import choose_device, explain_out_of_memory, full_precision
from .speed.decoder import FastDecoders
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
    with _loading, explain_out_of_memory(), full_precision(), torch.inference_mode(False):
        return _captioner(path, path.stat().st_mtime_ns, choose_device(device), encoder_dir and str(encoder_dir), fast)


@lru_cache(maxsize=32)
def _captioner(path: Path, modified: int, device: torch.device, encoder_dir: str | None, fast: bool) -> Captioner:
    checkpoint = load_checkpoint(path, device)
    captioner = Captioner(checkpoint, shared_encoder(checkpoint.info.encoder, device, encoder_dir, fast), fast)
    captioner.path.packed()  # The check is paid for now, and not by the first photo.
    return captioner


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
    decoding, words = (Decoding(beam), []) if sentence is None else following(sentence, captioners[0].vocabulary)
    decoding = replace(decoding, seed=seed, sharpness=sharpness)
    packed = {model: model.path.packed() for model in dict.fromkeys(captioners)}
    batches: dict[Hashable, list[Captioner]] = defaultdict(list)
    for model in packed:
        alike = (
            model.photos,
            model.max_words,
            model.decoder.config,
            model.vocabulary.words,
            model.vocabulary.small_words,
        )
        batches[alike if packed[model] else model].append(model)
    encoded = {photos: photos.encode(photo) for photos in {model.photos for model in captioners}}
    traces: dict[Captioner, CaptionTrace] = {}
    for batch in batches.values():
        first, weights = batch[0], [found for model in batch if (found := packed[model])]
        stepper = FastDecoders(weights) if weights else first.decoder
        shared = decoding if words else replace(decoding, max_words=first.max_words)
        results = run_together(batch, stepper, encoded[first.photos], shared, words)
        traces.update(zip(batch, results, strict=True))
    return [traces[model] for model in captioners]
