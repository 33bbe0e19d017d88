"""The public face of the model: photos in, `CaptionTrace`s out."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from . import beams, experiments, model, search
from .catalog import ModelInfo
from .encoders.cache import AnyPhoto, CachingEncoder, EncodedPhoto
from .errors import PhotoError, SatError
from .gaze import Gaze
from .grid import CELLS, GRID
from .machine.device import inference
from .model import Annotations, Decoder
from .packing import can_pack, packed_copy
from .photos import photos_in
from .storage.checkpoint import Checkpoint
from .storage.step_record import record_step, step_has_changed
from .trace import END_WORD, MAX_WORDS, CaptionTrace, Decoding, Steering, require_whole_number
from .trace.decoding import cell_numbers, following
from .vocab import UNKNOWN

ALTERNATIVES = 5
CPU_BATCH, GPU_BATCH = 8, 32  # photos


class Captioner:
    """One trained model. It keeps nothing about a request, so threads may share it.

    `photo` is always a path, a file's bytes, a PIL image, an array or the result of `encode`.
    `seed` makes hard attention sample its cells; soft attention has nothing to sample and ignores it.
    `sharpness` multiplies the attention scores; a model without attention has none and ignores it.
    With `fast`, a CPU runs a packed copy of the decoder, until `decoder` is used or model.py's code is redefined.
    """

    def __init__(self, checkpoint: Checkpoint, encoder: CachingEncoder, fast: bool = True) -> None:
        checkpoint.require_encoder(encoder.encoder.name, encoder.encoder.fingerprint)
        self._checkpoint, self.vocabulary = checkpoint, checkpoint.vocabulary
        self.max_words = min(max(Decoding.max_words, checkpoint.max_words + 1), MAX_WORDS + 1)  # with <end>
        self.photos, self.device = encoder, encoder.encoder.device
        self._decoder, self._attention = checkpoint.decoder, checkpoint.info.attention
        self._record = record_step(self._decoder, self._attention)
        self._definitions, self._handed_out = _model_definitions(), False
        packs = fast and can_pack(self.device)
        self._packed = packed_copy(self._decoder, self._attention, self._record) if packs else None

    def __reduce__(self) -> tuple[object, ...]:
        checkpoint = replace(self._checkpoint, info=self.info, decoder=self._decoder)
        return Captioner, (checkpoint, self.photos, self.packed)

    @property
    def decoder(self) -> Decoder:
        """The plain decoder. The caller may change it at any time, so from now on it is the one that runs."""
        self._handed_out = True
        return self._decoder

    @decoder.setter
    def decoder(self, decoder: Decoder) -> None:
        self._decoder, self._handed_out = decoder, True

    @property
    def info(self) -> ModelInfo:
        """It says `edited` while the step is not the one that was trained."""
        if self._may_have_changed() and step_has_changed(self._decoder, self._attention, self._record):
            return replace(self._checkpoint.info, edited=True)
        return self._checkpoint.info

    @property
    def packed(self) -> bool:
        return self._running is self._packed

    @property
    def _running(self) -> Decoder:
        return self._decoder if self._packed is None or self._may_have_changed() else self._packed

    def _may_have_changed(self) -> bool:
        return self._handed_out or _model_definitions() != self._definitions

    def encode(self, photo: AnyPhoto) -> EncodedPhoto:
        return self.photos.encode(photo)

    def caption(
        self,
        photo: AnyPhoto,
        beam: int = Decoding.beam,
        *,
        seed: int | None = None,
        sharpness: float = Decoding.sharpness,
        max_words: int | None = None,
        block_repeats: bool = Decoding.block_repeats,
    ) -> CaptionTrace:
        """Write a caption by beam search. A width of 1 is greedy search."""
        decoding = self._decoding(beam, max_words, block_repeats=block_repeats, seed=seed, sharpness=sharpness)
        return self._search([self.encode(photo)], decoding)[0]

    def caption_all(
        self,
        photos: Iterable[AnyPhoto] | str | os.PathLike[str],
        beam: int = Decoding.beam,
        *,
        seed: int | None = None,
        sharpness: float = Decoding.sharpness,
        max_words: int | None = None,
        block_repeats: bool = Decoding.block_repeats,
    ) -> Iterator[CaptionTrace | PhotoError]:
        """Caption many photos, or a folder, a batch at a time. An unreadable one yields its error in its place."""
        decoding = self._decoding(beam, max_words, block_repeats=block_repeats, seed=seed, sharpness=sharpness)
        if isinstance(photos, str | os.PathLike):
            photos = photos_in(Path(photos)) if Path(photos).is_dir() else [photos]
        waiting, size = iter(photos), CPU_BATCH if self.device.type == "cpu" else GPU_BATCH
        while batch := self.photos.encode_many(islice(waiting, size), remember=False):
            good = [photo for photo in batch if isinstance(photo, EncodedPhoto)]
            traces = iter(self._search(good, decoding) if good else ())
            yield from (next(traces) if isinstance(photo, EncodedPhoto) else photo for photo in batch)

    def captions(
        self,
        photo: AnyPhoto,
        beam: int = Decoding.beam,
        *,
        seed: int | None = None,
        sharpness: float = Decoding.sharpness,
    ) -> list[CaptionTrace]:
        """All of the beam's finished captions, best first. Each has its `score`."""
        return list(self.beam_search(photo, beam, seed=seed, sharpness=sharpness).captions)

    @inference()
    def beam_search(
        self,
        photo: AnyPhoto,
        beam: int = Decoding.beam,
        *,
        seed: int | None = None,
        sharpness: float = Decoding.sharpness,
    ) -> beams.BeamSearch:
        """The finished captions, and every branch that the search kept for a while."""
        encoded, decoding = self.encode(photo), self._decoding(beam, seed=seed, sharpness=sharpness)
        history = list(self._expand([encoded], decoding))
        finished = torch.tensor(beams.finished_beams(history), device=self.device)
        decoded = search.walk_back(history, torch.zeros_like(finished), finished)
        captions = tuple(self._trace(encoded, decoded, decoding, row=row) for row in range(len(finished)))
        return beams.BeamSearch(captions, beams.branches(history, self.vocabulary))

    def stream(
        self, photo: AnyPhoto, *, seed: int | None = None, max_words: int | None = None
    ) -> Iterator[CaptionTrace]:
        """Greedy search, yielding the caption so far after every word."""
        decoding = self._decoding(1, max_words, seed=seed)
        encoded, history = self.encode(photo), []
        expansions = self._expand([encoded], decoding)
        while expansion := inference()(next)(expansions, None):  # The caller's own code runs between the words.
            history.append(expansion)
            yield self._trace(encoded, search.best_captions(history), decoding)

    def follow(
        self,
        photo: AnyPhoto,
        sentence: str | Sequence[str],
        *,
        seed: int | None = None,
        sharpness: float = Decoding.sharpness,
    ) -> CaptionTrace:
        """Make the model say `sentence`, and record where it looks and how likely it finds each word."""
        decoding, words = following(sentence, self.vocabulary)
        return self.follow_words(photo, words, replace(decoding, seed=seed, sharpness=sharpness))

    @inference()
    def follow_words(self, photo: AnyPhoto, words: Sequence[str], decoding: Decoding) -> CaptionTrace:
        """`follow` for a sentence that is already split, so that models with other vocabularies get the same words."""
        encoded, decoding = self.encode(photo), self._own(decoding)
        annotations = self._annotate(encoded, decoding)
        decoded = search.follow(self._running, annotations, self._numbers(words), self._gaze(decoding))
        return self._trace(encoded, decoded, decoding, words)

    def steer(self, photo: AnyPhoto, trace: CaptionTrace, step: int, allowed: ArrayLike) -> CaptionTrace:
        """Keep the words before `step`, and write the rest while attending only to the `allowed` cells."""
        before = self._decoding_of(trace, step)
        cells = cell_numbers("allowed", allowed)
        if not set(cells) - set(before.hidden):
            raise SatError("Attention must go somewhere: allow at least one cell that is not hidden.")
        steering = [earlier for earlier in before.steering if earlier.step < step]
        if steering or len(cells) < CELLS:
            steering.append(Steering(int(step), cells))
        decoding = replace(before, sentence=None, steering=tuple(steering))
        return self._search([self.encode(photo)], decoding, trace.words[:step])[0]

    def hide(
        self, photo: AnyPhoto, hidden: ArrayLike, beam: int = Decoding.beam, *, seed: int | None = None
    ) -> CaptionTrace:
        """Write a caption with the `hidden` cells kept from the encoder as well as from attention."""
        cells = cell_numbers("hidden", hidden)
        if len(cells) == CELLS:
            raise SatError("The whole photo is hidden. Leave at least one cell to be seen.")
        return self._search([self.encode(photo)], self._decoding(beam, seed=seed, hidden=cells))[0]

    @inference()
    def self_attention(self, photo: AnyPhoto, cell: int) -> experiments.SelfAttention:
        """Which cells the row-major `cell` read inside the encoder, in each layer and head."""
        require_whole_number("The cell", cell, 0, CELLS - 1)
        if not self.photos.encoder.spec.transformer:
            raise SatError(f"The encoder {self.photos.encoder.name} is convolutional, and has no self-attention.")
        layers: list[Tensor] = []
        self.photos.encoder.network(self.encode(photo).pixels[None].to(self.device, torch.float32), record=layers)
        weights = torch.cat([alpha[:, :, 1 + cell] for alpha in layers]).cpu()
        return experiments.SelfAttention(
            int(cell), weights[..., 1:].unflatten(-1, (GRID, GRID)).numpy(), weights[..., 0].numpy()
        )

    @inference()
    def open_step(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.OpenStep:
        """Every quantity between the scores e and the probabilities of `trace.words[step]`."""
        decoding = self._decoding_of(trace, step)
        annotations = self._annotate(self.encode(photo), decoding)
        return experiments.open_step(self._step_inputs(annotations, self._gaze(decoding), trace, step))

    @inference()
    def what_if(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.WhatIf:
        """What the model would say at `step` on reading each single cell, and three ways to average that."""
        decoding = self._decoding_of(trace, step)
        annotations, gaze = self._annotate(self.encode(photo), decoding), self._gaze(decoding)
        inputs = self._step_inputs(annotations, gaze, trace, step)
        softly = self._step_inputs(annotations, replace(gaze, hard=False), trace, step) if gaze.hard else inputs
        return experiments.what_if(inputs, softly, self.vocabulary.encode(trace.words)[step])

    def _decoding(self, beam: int, max_words: int | None = None, **settings: Any) -> Decoding:
        return self._own(Decoding(beam, self.max_words if max_words is None else max_words, **settings))

    def _own(self, decoding: Decoding) -> Decoding:
        """Without the settings that have no effect on this model, so that its traces do not claim them."""
        seed = decoding.seed if self._attention == "hard" else None
        return replace(decoding, seed=seed, sharpness=1 if self._attention == "none" else decoding.sharpness)

    def _annotate(self, encoded: EncodedPhoto, decoding: Decoding) -> Annotations:
        if not decoding.hidden:
            return self._running.annotate(encoded.features)
        hidden = torch.as_tensor(np.isin(np.arange(CELLS), decoding.hidden), device=self.device)
        return experiments.hide_cells(
            self._running, self.photos.encoder.cells_without(encoded.pixels.float(), hidden), hidden
        )

    def _numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([[self.vocabulary.encode(words)]], device=self.device)

    def _gaze(self, decoding: Decoding) -> Gaze:
        return Gaze.of(self._attention, decoding, self.device)

    def _expand(
        self, photos: Sequence[EncodedPhoto], decoding: Decoding, prefix: Sequence[str] = ()
    ) -> Iterator[search.Expansion]:
        a, keys = zip(*(self._annotate(photo, decoding) for photo in photos), strict=True)
        annotations, gaze = Annotations(torch.cat(a), torch.cat(keys)), self._gaze(decoding)
        yield from search.expand_by(decoding, self._running, self.vocabulary, annotations, gaze, prefix)

    @inference()
    def _search(
        self, photos: Sequence[EncodedPhoto], decoding: Decoding, prefix: Sequence[str] = ()
    ) -> list[CaptionTrace]:
        decoded = search.best_captions(list(self._expand(photos, decoding, prefix)))
        return [self._trace(photo, decoded, decoding, prefix, row) for row, photo in enumerate(photos)]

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
            location=None if location is None else location[row, :count].cpu().numpy(),
            beta=decoded.beta[row, :count].cpu().numpy(),
            log_prob=log_probs.gather(1, decoded.words[row, :count, None])[:, 0].cpu().numpy(),
            unknown=np.equal(numbers[:count], UNKNOWN),
            alternatives=experiments.likeliest(log_probs.exp(), self.vocabulary, ALTERNATIVES),
            model=self.info,
            decoding=decoding,
            image=encoded.name,
            photo=encoded.jpeg,
            photo_size=encoded.size,
        )

    def _decoding_of(self, trace: CaptionTrace, step: int) -> Decoding:
        """The settings of a trace that this model can take up at `step`."""
        if trace.decoding is None:
            raise SatError(f"This trace holds only the maps of {trace.model.name}. It cannot be run again.")
        require_whole_number("The step", step, 0, len(trace.words) - 1)
        made_by, own = trace.model, self._checkpoint.info
        same_weights = made_by.weights == own.weights
        if made_by.attention != own.attention or not (same_weights or made_by.name == own.name):
            raise SatError(f"This trace was made by {made_by.name}, whose weights are not {own.name}'s.")
        if not same_weights:
            warnings.warn(
                f"This trace was made by other weights of {own.name}. Its words are followed with today's "
                "weights, so the maps will differ from the stored ones.",
                stacklevel=3,
            )
        return trace.decoding

    def _step_inputs(
        self, annotations: Annotations, gaze: Gaze, trace: CaptionTrace, step: int
    ) -> experiments.StepInputs:
        steps = search.teacher_force(self._running, annotations, self._numbers(trace.words), gaze)
        y, state, _ = next(islice(steps, step, None))
        return experiments.StepInputs(self._running, self.vocabulary, annotations, y, state, gaze.at(step))


def _model_definitions() -> list[object]:
    """The functions and constants of model.py, which a notebook can replace."""
    values = (*vars(model).values(), *vars(Decoder).values())
    return [value for value in values if callable(value) or isinstance(value, int | float)]
