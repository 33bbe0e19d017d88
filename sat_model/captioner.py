"""The public face of the model: photos in, `CaptionTrace`s out."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from . import beams, experiments, search
from .catalog import find_checkpoints, locate
from .encoders import Encoder, PatchTokens
from .encoders.cache import AnyPhoto, CachingEncoder, EncodedPhoto
from .errors import PhotoError, SatError
from .gaze import Gaze, Gazes
from .grid import CELLS, GRID
from .machine.device import choose_device, explain_out_of_memory
from .model import Annotations, Decoder
from .speed.decoder import FastDecoders, PathChooser
from .speed.encoder import speed_up_encoder
from .storage.checkpoint import Checkpoint, load_checkpoint
from .trace import (
    END_WORD,
    MAX_NAME_LENGTH,
    MAX_TEXT_LENGTH,
    MAX_WORDS,
    CaptionTrace,
    Decoding,
    Steering,
    require_whole_number,
)
from .vocab import UNKNOWN, Vocabulary, tokenize

ALTERNATIVES = 5


class Captioner:
    """One trained model. It keeps nothing about a request, so threads may share it.

    `photo` is always a path, a file's bytes, a PIL image, an array or the result of `encode`.
    `seed` makes hard attention sample its cells; soft attention has nothing to sample and ignores it.
    With `fast=False`, every word comes from `Decoder.step` itself.
    """

    def __init__(self, checkpoint: Checkpoint, encoder: CachingEncoder, fast: bool = True) -> None:
        checkpoint.require_encoder(encoder.encoder.name, encoder.encoder.fingerprint)
        self.info, self.vocabulary = checkpoint.info, checkpoint.vocabulary
        self.path = PathChooser(checkpoint.decoder, self.info.name, fast)
        self.photos, self.device = encoder, encoder.encoder.device

    @property
    def decoder(self) -> Decoder:
        return self.path.decoder

    @decoder.setter
    def decoder(self, decoder: Decoder) -> None:
        self.path = PathChooser(decoder, self.info.name, self.path.fast)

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

    def captions(self, photo: AnyPhoto, beam: int = Decoding.beam, *, seed: int | None = None) -> list[CaptionTrace]:
        """All of the beam's finished captions, best first. Each has its `score`."""
        return list(self.beam_search(photo, beam, seed=seed).captions)

    @torch.inference_mode()
    @explain_out_of_memory()
    def beam_search(self, photo: AnyPhoto, beam: int = Decoding.beam, *, seed: int | None = None) -> beams.BeamSearch:
        """The finished captions, and every branch that the search kept for a while."""
        encoded, decoding = self.encode(photo), Decoding(beam, seed=self._seed(seed))
        history = list(self._expand(encoded, decoding))
        finished = torch.tensor(beams.finished_beams(history), device=self.device)
        decoded = search.walk_back(history, torch.zeros_like(finished), finished)
        captions = tuple(self._trace(encoded, decoded, decoding, row=row) for row in range(len(finished)))
        return beams.BeamSearch(captions, beams.branches(history, self.vocabulary))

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

    def follow(self, photo: AnyPhoto, sentence: str, *, seed: int | None = None) -> CaptionTrace:
        """Make the model say `sentence`, and record where it looks and how likely it finds each word."""
        return _run_together([self], self.encode(photo), sentence, Decoding.beam, seed)[0]

    def steer(self, photo: AnyPhoto, trace: CaptionTrace, step: int, allowed: ArrayLike) -> CaptionTrace:
        """Keep the words before `step`, and write the rest while attending only to the `allowed` cells."""
        self._require_own_step(trace, step)
        cells = _cell_numbers("allowed", allowed)
        if not set(cells) - set(trace.decoding.hidden):
            raise SatError("Attention must go somewhere: allow at least one cell that is not hidden.")
        steering = [earlier for earlier in trace.decoding.steering if earlier.step < step]
        if steering or len(cells) < CELLS:
            steering.append(Steering(int(step), cells))
        decoding = replace(trace.decoding, sentence=None, steering=tuple(steering))
        return self._search(self.encode(photo), decoding, trace.words[:step])

    def hide(
        self, photo: AnyPhoto, hidden: ArrayLike, beam: int = Decoding.beam, *, seed: int | None = None
    ) -> CaptionTrace:
        """Write a caption with the `hidden` cells kept from the encoder as well as from attention."""
        cells = _cell_numbers("hidden", hidden)
        if len(cells) == CELLS:
            raise SatError("The whole photo is hidden. Leave at least one cell to be seen.")
        return self._search(self.encode(photo), Decoding(beam, seed=self._seed(seed), hidden=cells))

    @torch.inference_mode()
    @explain_out_of_memory()
    def self_attention(self, photo: AnyPhoto, cell: int) -> experiments.SelfAttention:
        """Which cells the row-major `cell` read inside the encoder, in each layer and head."""
        require_whole_number("The cell", cell, 0, CELLS - 1)
        if not isinstance(network := self.photos.encoder.module, PatchTokens):
            raise SatError(f"The encoder {self.info.encoder} is convolutional, and has no self-attention.")
        weights = network.attention_from(self.encode(photo).seen()[None].to(self.device), cell).cpu()
        return experiments.SelfAttention(
            int(cell), weights[..., 1:].unflatten(-1, (GRID, GRID)).numpy(), weights[..., 0].numpy()
        )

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

    def _annotate(self, encoded: EncodedPhoto, decoding: Decoding) -> Annotations:
        if not decoding.hidden:
            return self.decoder.annotate(encoded.features)
        hidden = torch.as_tensor(np.isin(np.arange(CELLS), decoding.hidden), device=self.device)
        return experiments.hide_cells(self.decoder, self.photos.encoder.cells_without(encoded.seen(), hidden), hidden)

    def _numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([[self.vocabulary.encode(words)]], device=self.device)

    def _gaze(self, decoding: Decoding) -> Gaze:
        return Gaze.of(self.info.attention, decoding, self.device)

    def _expand(
        self, encoded: EncodedPhoto, decoding: Decoding, prefix: Sequence[str] = ()
    ) -> Iterator[search.Expansion]:
        annotations, gaze = self._annotate(encoded, decoding), self._gaze(decoding)
        return search.expand_by(decoding, self.path.stepper(), self.vocabulary, annotations, gaze, prefix)

    @torch.inference_mode()
    @explain_out_of_memory()
    def _search(self, encoded: EncodedPhoto, decoding: Decoding, prefix: Sequence[str] = ()) -> CaptionTrace:
        history = list(self._expand(encoded, decoding, prefix))
        return self._trace(encoded, search.best_captions(history), decoding, prefix)

    def _trace(
        self,
        encoded: EncodedPhoto,
        decoded: search.Decoded,
        decoding: Decoding,
        given: Sequence[str] = (),
        row: int = 0,
    ) -> CaptionTrace:
        """`given` are the first words as they were typed, which the vocabulary may not hold."""
        numbers = decoded.words[row].tolist()
        words = [*given, *self.vocabulary.decode(numbers[len(given) :])]
        count = words.index(END_WORD) + 1 if END_WORD in words else len(words)
        log_probs, location = decoded.log_probs[row, :count], decoded.location
        return CaptionTrace(
            words=tuple(words[:count]),
            alpha=decoded.alpha[row, :count].reshape(count, GRID, GRID).cpu().numpy(),
            location=None if location is None or self.info.attention == "soft" else location[row, :count].cpu().numpy(),
            beta=decoded.beta[row, :count].cpu().numpy(),
            log_prob=log_probs.gather(1, decoded.words[row, :count, None])[:, 0].cpu().numpy(),
            unknown=np.equal(numbers[:count], UNKNOWN),
            alternatives=experiments.likeliest(log_probs.exp(), self.vocabulary, ALTERNATIVES),
            model=self.info,
            decoding=decoding,
            image=encoded.name,
            photo=encoded.jpeg,
        )

    def _require_own_step(self, trace: CaptionTrace, step: int) -> None:
        require_whole_number("The step", step, 0, len(trace.words) - 1)
        if trace.model.weights == self.info.weights:
            return
        if (trace.model.name, trace.model.attention) != (self.info.name, self.info.attention):
            raise SatError(f"This trace was made by {trace.model.name}, whose weights are not {self.info.name}'s.")
        warnings.warn(
            f"This trace was made by other weights of {self.info.name}. Its words are followed with today's weights, "
            "so the maps will differ from the stored ones.",
            stacklevel=3,
        )

    def _moment(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.Moment:
        self._require_own_step(trace, step)
        annotations, gaze = self._annotate(self.encode(photo), trace.decoding), self._gaze(trace.decoding)
        steps = search.teacher_force(self.path.stepper(), annotations, self._numbers(trace.words), gaze)
        y, state, _ = next(islice(steps, step, None))
        return experiments.Moment(self.decoder, self.vocabulary, annotations, y, state, *gaze.at(step))


def _cell_numbers(name: str, region: ArrayLike) -> tuple[int, ...]:
    cells = np.asarray(region)
    if cells.shape != (GRID, GRID) or not np.isin(cells, (0, 1)).all():
        raise SatError(f"`{name}` must be {GRID}×{GRID} booleans, not {cells.dtype} of shape {cells.shape}.")
    return tuple(np.flatnonzero(cells).tolist())


def words_to_follow(sentence: str, vocabulary: Vocabulary | None = None) -> list[str]:
    if not isinstance(sentence, str) or not (words := (vocabulary.split if vocabulary else tokenize)(sentence)):
        raise SatError("The sentence is empty. Type at least one word.")
    if len(words) > MAX_WORDS:
        raise SatError(f"The sentence has {len(words)} words. The most that can be followed is {MAX_WORDS}.")
    if len(sentence) > MAX_TEXT_LENGTH or max(map(len, words)) > MAX_NAME_LENGTH:
        raise SatError(f"A sentence may have {MAX_TEXT_LENGTH} characters, and one word {MAX_NAME_LENGTH}.")
    return words


@torch.inference_mode()
@explain_out_of_memory()
def _run_together(
    models: Sequence[Captioner],
    encoded: EncodedPhoto,
    sentence: str | None,
    beam: int,
    seed: int | None,
    words: Sequence[str] = (),
) -> list[CaptionTrace]:
    """One model, or several on the fast path with the same sizes and vocabulary, as one batch."""
    first = models[0]
    shared = Decoding(beam) if sentence is None else Decoding(max_words=MAX_WORDS + 1, sentence=sentence)
    decodings = [replace(shared, seed=model._seed(seed)) for model in models]
    a, keys = zip(*(model._annotate(encoded, shared) for model in models), strict=True)
    same = all(torch.equal(a[0], other) for other in a[1:])  # One copy stays in the CPU's cache, and five would not.
    annotations = Annotations(a[0].expand(len(a), -1, -1) if same else torch.cat(a), torch.cat(keys))
    gazes = [model._gaze(decoding) for model, decoding in zip(models, decodings, strict=True)]
    gaze = gazes[0] if len(models) == 1 else Gazes(gazes)
    packed = [weights for model in models if (weights := model.path.packed())]
    stepper = FastDecoders(packed) if packed else first.decoder
    if sentence is None:
        decoded = search.best_captions(list(search.expand_by(shared, stepper, first.vocabulary, annotations, gaze)))
    else:
        words = [*(words or words_to_follow(sentence, first.vocabulary)), END_WORD]
        decoded = search.follow(stepper, annotations, first._numbers(words).expand(len(models), 1, -1), gaze)
    return [model._trace(encoded, decoded, decodings[row], words, row) for row, model in enumerate(models)]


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
    with _loading, explain_out_of_memory(), torch.inference_mode(False):
        return _captioner(path, path.stat().st_mtime_ns, choose_device(device), encoder_dir and str(encoder_dir), fast)


@lru_cache(maxsize=32)
def _captioner(path: Path, modified: int, device: torch.device, encoder_dir: str | None, fast: bool) -> Captioner:
    checkpoint = load_checkpoint(path, device)
    captioner = Captioner(checkpoint, _encoder(checkpoint.info.encoder, device, encoder_dir, fast), fast)
    captioner.path.packed()  # The check is paid for now, and not by the first photo.
    return captioner


@cache
def _encoder(name: str, device: torch.device, folder: str | None, fast: bool) -> CachingEncoder:
    encoder = Encoder(name, device, folder)
    return CachingEncoder(speed_up_encoder(encoder) if fast else encoder)


def compare(
    photo: AnyPhoto,
    sentence: str | None = None,
    *,
    models: Sequence[str | Path | Captioner] | None = None,
    beam: int = Decoding.beam,
    seed: int | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    fast: bool = True,
) -> list[CaptionTrace]:
    """Run several models (by default all shipped ones) on one pass of each encoder that they use.

    Each writes its own caption, or all follow `sentence`, so that word t is the same word in every trace.
    """
    captioners = [
        model if isinstance(model, Captioner) else load(model, device=device, encoder_dir=encoder_dir, fast=fast)
        for model in (find_checkpoints() if models is None else models)
    ]
    batches: dict[Hashable, list[Captioner]] = defaultdict(list)
    for model in dict.fromkeys(captioners):
        alike = model.photos, model.decoder.config, model.vocabulary.words
        batches[alike if model.path.packed() else model].append(model)
    words = words_to_follow(sentence, captioners[0].vocabulary) if captioners and sentence is not None else ()
    encoded = {photos: photos.encode(photo) for photos in {model.photos for model in captioners}}
    traces: dict[Captioner, CaptionTrace] = {}
    for batch in batches.values():
        traces.update(
            zip(batch, _run_together(batch, encoded[batch[0].photos], sentence, beam, seed, words), strict=True)
        )
    return [traces[model] for model in captioners]
