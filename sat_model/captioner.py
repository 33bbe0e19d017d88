"""The public face of the model: photos in, `CaptionTrace`s out."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from . import experiments, search
from .catalog import find_checkpoints, locate
from .checkpoint import Checkpoint, load_checkpoint
from .device import choose_device, explain_out_of_memory
from .encoders.cache import AnyPhoto, CachingEncoder, EncodedPhoto
from .encoders.fast import speed_up_encoder
from .encoders.networks import GRID, Encoder
from .errors import PhotoError, SatError
from .fast import speed_up
from .model import Annotations
from .trace import END_WORD, MAX_WORDS, CaptionTrace, Decoding, Steering, require_whole_number
from .vocab import UNKNOWN, tokenize

ALTERNATIVES = 5


class Captioner:
    """One trained model. It keeps nothing about a request, so threads may share it.

    `photo` is always a path, a file's bytes, a PIL image, an array or the result of `encode`.
    `seed` makes hard attention sample its cells; soft attention has nothing to sample and ignores it.
    """

    def __init__(self, checkpoint: Checkpoint, encoder: CachingEncoder) -> None:
        checkpoint.require_encoder(encoder.encoder.name, encoder.encoder.fingerprint)
        self.info, self.vocabulary = checkpoint.info, checkpoint.vocabulary
        self.decoder = speed_up(checkpoint.decoder)
        self.photos, self.device = encoder, encoder.encoder.device

    def encode(self, photo: AnyPhoto) -> EncodedPhoto:
        return self.photos.encode(photo)

    def encode_many(self, photos: Sequence[AnyPhoto]) -> list[EncodedPhoto | PhotoError]:
        return self.photos.encode_many(photos)

    def caption(
        self,
        photo: AnyPhoto,
        beam: int = Decoding.beam,
        *,
        seed: int | None = None,
        max_words: int = Decoding.max_words,
        block_repeats: bool = Decoding.block_repeats,
    ) -> CaptionTrace:
        """Write a caption by beam search. A width of 1 is greedy search."""
        decoding = Decoding(beam, max_words, block_repeats=block_repeats, seed=self._seed(seed))
        return self._search(self.encode(photo), decoding)

    @torch.inference_mode()
    def stream(
        self, photo: AnyPhoto, *, seed: int | None = None, max_words: int = Decoding.max_words
    ) -> Iterator[CaptionTrace]:
        """Greedy search, yielding the caption so far after every word."""
        decoding = Decoding(1, max_words, seed=self._seed(seed))
        encoded, history = self.encode(photo), []
        for expansion in self._expand(encoded, decoding):
            history.append(expansion)
            yield self._trace(encoded, search.best_captions(history), decoding)

    @torch.inference_mode()
    @explain_out_of_memory()
    def follow(self, photo: AnyPhoto, sentence: str, *, seed: int | None = None) -> CaptionTrace:
        """Make the model say `sentence`, and record where it looks and how likely it finds each word."""
        words = [*words_to_follow(sentence), END_WORD]
        decoding = Decoding(max_words=MAX_WORDS + 1, seed=self._seed(seed), sentence=sentence)
        encoded = self.encode(photo)
        decoded = search.follow(self.decoder, self._annotate(encoded), self._numbers(words), self._gaze(decoding))
        return self._trace(encoded, decoded, decoding, words)

    def steer(self, photo: AnyPhoto, trace: CaptionTrace, step: int, allowed: ArrayLike) -> CaptionTrace:
        """Keep the words before `step`, and write the rest while attending only to the `allowed` cells."""
        self._require_own_step(trace, step)
        cells = np.asarray(allowed)
        if cells.shape != (GRID, GRID) or not np.isin(cells, (0, 1)).all():
            raise SatError(f"`allowed` must be {GRID}×{GRID} booleans, not {cells.dtype} of shape {cells.shape}.")
        if not cells.any():
            raise SatError("Attention must go somewhere: allow at least one cell.")
        steering = [earlier for earlier in trace.decoding.steering if earlier.step < step]
        if steering or not cells.all():
            steering.append(Steering(int(step), tuple(np.flatnonzero(cells).tolist())))
        decoding = replace(trace.decoding, sentence=None, steering=tuple(steering))
        return self._search(self.encode(photo), decoding, trace.words[:step])

    @torch.inference_mode()
    def open_step(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.OpenStep:
        """Every quantity between the scores e and the probabilities of `trace.words[step]`."""
        return experiments.open_step(self._moment(photo, trace, step))

    @torch.inference_mode()
    def what_if(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.WhatIf:
        """What the model would say at `step` on reading each single cell, and three ways to average that."""
        return experiments.what_if(self._moment(photo, trace, step))

    def _seed(self, seed: int | None) -> int | None:
        return seed if self.info.attention == "hard" else None

    def _annotate(self, encoded: EncodedPhoto) -> Annotations:
        return self.decoder.annotate(encoded.features)

    def _numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([[self.vocabulary.encode(words)]], device=self.device)

    def _gaze(self, decoding: Decoding) -> search.Gaze:
        shape = (decoding.max_words, GRID * GRID)
        noise = allowed = None
        if decoding.seed is not None:  # Drawn by NumPy, so that a seed means the same on every device.
            draws = np.random.default_rng(decoding.seed).standard_exponential(shape, dtype=np.float32)
            noise = torch.from_numpy(draws).to(self.device)
        if decoding.steering:
            mask = np.ones(shape, dtype=bool)
            for steering in decoding.steering:
                mask[steering.step :] = np.isin(np.arange(shape[1]), steering.cells)
            allowed = torch.from_numpy(mask).to(self.device)
        return search.Gaze(self.info.attention == "hard", noise, allowed)

    def _expand(
        self, encoded: EncodedPhoto, decoding: Decoding, prefix: Sequence[str] = ()
    ) -> Iterator[search.Expansion]:
        return search.expand_beams(
            self.decoder,
            self._annotate(encoded),
            self._gaze(decoding),
            decoding.beam,
            decoding.max_words,
            decoding.length_penalty,
            decoding.block_repeats,
            self.vocabulary.encode(prefix),
        )

    @torch.inference_mode()
    @explain_out_of_memory()
    def _search(self, encoded: EncodedPhoto, decoding: Decoding, prefix: Sequence[str] = ()) -> CaptionTrace:
        history = list(self._expand(encoded, decoding, prefix))
        return self._trace(encoded, search.best_captions(history), decoding, prefix)

    def _trace(
        self, encoded: EncodedPhoto, decoded: search.Decoded, decoding: Decoding, given: Sequence[str] = ()
    ) -> CaptionTrace:
        """`given` are the first words as they were typed, which the vocabulary may not hold."""
        numbers = decoded.words[0].tolist()
        words = [*given, *self.vocabulary.decode(numbers[len(given) :])]
        count = words.index(END_WORD) + 1 if END_WORD in words else len(words)
        log_probs = decoded.log_probs[0, :count]
        return CaptionTrace(
            words=tuple(words[:count]),
            alpha=decoded.alpha[0, :count].reshape(count, GRID, GRID).cpu().numpy(),
            location=None if decoded.location is None else decoded.location[0, :count].cpu().numpy(),
            beta=decoded.beta[0, :count].cpu().numpy(),
            log_prob=log_probs.gather(1, decoded.words[0, :count, None])[:, 0].cpu().numpy(),
            unknown=np.equal(numbers[:count], UNKNOWN),
            alternatives=experiments.likeliest(log_probs.exp(), self.vocabulary, ALTERNATIVES),
            model=self.info,
            decoding=decoding,
            image=encoded.name,
            photo=encoded.jpeg,
        )

    def _require_own_step(self, trace: CaptionTrace, step: int) -> None:
        if trace.model.weights != self.info.weights:
            raise SatError(f"This trace was made by {trace.model.name}, whose weights are not {self.info.name}'s.")
        require_whole_number("The step", step, 0, len(trace.words) - 1)

    def _moment(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.Moment:
        self._require_own_step(trace, step)
        annotations, gaze = self._annotate(self.encode(photo)), self._gaze(trace.decoding)
        steps = search.teacher_force(self.decoder, annotations, self._numbers(trace.words), gaze)
        y, state, _ = next(islice(steps, step, None))
        return experiments.Moment(self.decoder, self.vocabulary, annotations, y, state, *gaze.at(step))


def words_to_follow(sentence: str) -> list[str]:
    if not isinstance(sentence, str) or not (words := tokenize(sentence)):
        raise SatError("The sentence is empty. Type at least one word.")
    if len(words) > MAX_WORDS:
        raise SatError(f"The sentence has {len(words)} words. The most that can be followed is {MAX_WORDS}.")
    return words


_loading = threading.Lock()


def load(
    model: str | Path | None = None, *, device: str | None = None, encoder_dir: str | Path | None = None
) -> Captioner:
    """A shipped model by name, or a checkpoint by path. Each file, and each encoder, is read once."""
    path = locate(model).absolute()
    with _loading, explain_out_of_memory(), torch.inference_mode(False):
        return _captioner(path, path.stat().st_mtime_ns, choose_device(device), encoder_dir and str(encoder_dir))


@lru_cache(maxsize=32)
def _captioner(path: Path, modified: int, device: torch.device, encoder_dir: str | None) -> Captioner:
    checkpoint = load_checkpoint(path, device)
    return Captioner(checkpoint, _encoder(checkpoint.info.encoder, device, encoder_dir))


@cache
def _encoder(name: str, device: torch.device, folder: str | None) -> CachingEncoder:
    return CachingEncoder(speed_up_encoder(Encoder(name, device, folder)))


def compare(
    photo: AnyPhoto,
    sentence: str | None = None,
    *,
    models: Sequence[str | Path | Captioner] | None = None,
    beam: int = Decoding.beam,
    seed: int | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
) -> list[CaptionTrace]:
    """Run several models (by default all shipped ones) on one pass of each encoder that they use.

    Each writes its own caption, or all follow `sentence`, so that word t is the same word in every trace.
    """
    encoded: dict[CachingEncoder, EncodedPhoto] = {}
    traces = []
    for model in find_checkpoints() if models is None else models:
        captioner = model if isinstance(model, Captioner) else load(model, device=device, encoder_dir=encoder_dir)
        if captioner.photos not in encoded:
            encoded[captioner.photos] = captioner.encode(photo)
        seen = encoded[captioner.photos]
        if sentence is None:
            traces.append(captioner.caption(seen, beam, seed=seed))
        else:
            traces.append(captioner.follow(seen, sentence, seed=seed))
    return traces
