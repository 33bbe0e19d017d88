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

from . import beams, experiments, search
from .catalog import ModelInfo
from .encoders.cache import AnyPhoto, CachingEncoder, EncodedPhoto
from .errors import PhotoError, SatError
from .gaze import Gaze, Gazes
from .grid import CELLS, GRID
from .machine.device import inference
from .model import Annotations, Decoder
from .photos import photos_in
from .speed.chooser import PathChooser
from .storage.checkpoint import Checkpoint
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
    With `fast=False`, every word comes from `Decoder.step` itself.
    """

    def __init__(self, checkpoint: Checkpoint, encoder: CachingEncoder, fast: bool = True) -> None:
        checkpoint.require_encoder(encoder.encoder.name, encoder.encoder.fingerprint)
        self._checkpoint, self.vocabulary = checkpoint, checkpoint.vocabulary
        self.max_words = min(max(Decoding.max_words, checkpoint.max_words + 1), MAX_WORDS + 1)  # with <end>
        self.path = PathChooser(checkpoint.decoder, checkpoint.info, fast)
        self.photos, self.device = encoder, encoder.encoder.device

    def __reduce__(self) -> tuple[object, ...]:
        return Captioner, (replace(self._checkpoint, info=self.info, decoder=self.decoder), self.photos, self.path.fast)

    @property
    def info(self) -> ModelInfo:
        """It says `edited` while the decoder is not the one that was trained."""
        self.path.packed()
        return self.path.info

    @property
    def decoder(self) -> Decoder:
        return self.path.decoder

    @decoder.setter
    def decoder(self, decoder: Decoder) -> None:
        self.path.decoder = decoder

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
        decoding = replace(decoding, seed=seed, sharpness=sharpness)
        return run_together([self], self.path.stepper(), self.encode(photo), decoding, words)[0]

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
            raise SatError(f"The encoder {self.path.info.encoder} is convolutional, and has no self-attention.")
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
        return experiments.open_step(self._moment(annotations, self._gaze(decoding), trace, step))

    @inference()
    def what_if(self, photo: AnyPhoto, trace: CaptionTrace, step: int) -> experiments.WhatIf:
        """What the model would say at `step` on reading each single cell, and three ways to average that."""
        decoding = self._decoding_of(trace, step)
        annotations, gaze = self._annotate(self.encode(photo), decoding), self._gaze(decoding)
        moment = self._moment(annotations, gaze, trace, step)
        softly = self._moment(annotations, replace(gaze, hard=False), trace, step) if gaze.hard else moment
        return experiments.what_if(moment, softly, self.vocabulary.encode(trace.words)[step])

    def _decoding(self, beam: int, max_words: int | None = None, **settings: Any) -> Decoding:
        return self._own(Decoding(beam, self.max_words if max_words is None else max_words, **settings))

    def _own(self, decoding: Decoding) -> Decoding:
        """Without the settings that have no effect on this model, so that its traces do not claim them."""
        seed = decoding.seed if self.path.info.attention == "hard" else None
        return replace(decoding, seed=seed, sharpness=1 if self.path.info.attention == "none" else decoding.sharpness)

    def _annotate(self, encoded: EncodedPhoto, decoding: Decoding) -> Annotations:
        if not decoding.hidden:
            return self.decoder.annotate(encoded.features)
        hidden = torch.as_tensor(np.isin(np.arange(CELLS), decoding.hidden), device=self.device)
        return experiments.hide_cells(
            self.decoder, self.photos.encoder.cells_without(encoded.pixels.float(), hidden), hidden
        )

    def _numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([[self.vocabulary.encode(words)]], device=self.device)

    def _gaze(self, decoding: Decoding) -> Gaze:
        return Gaze.of(self.path.info.attention, decoding, self.device)

    def _expand(
        self, photos: Sequence[EncodedPhoto], decoding: Decoding, prefix: Sequence[str] = ()
    ) -> Iterator[search.Expansion]:
        a, keys = zip(*(self._annotate(photo, decoding) for photo in photos), strict=True)
        annotations, gaze = Annotations(torch.cat(a), torch.cat(keys)), self._gaze(decoding)
        yield from search.expand_by(decoding, self.path.stepper(), self.vocabulary, annotations, gaze, prefix)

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
            location=None
            if location is None or self.path.info.attention != "hard"
            else location[row, :count].cpu().numpy(),
            beta=decoded.beta[row, :count].cpu().numpy(),
            log_prob=log_probs.gather(1, decoded.words[row, :count, None])[:, 0].cpu().numpy(),
            unknown=np.equal(numbers[:count], UNKNOWN),
            alternatives=experiments.likeliest(log_probs.exp(), self.vocabulary, ALTERNATIVES),
            model=self.path.info,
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
        made_by, same_weights = trace.model, trace.model.weights == self.path.info.weights
        if made_by.attention != self.path.info.attention or not (same_weights or made_by.name == self.path.info.name):
            raise SatError(f"This trace was made by {made_by.name}, whose weights are not {self.path.info.name}'s.")
        if not same_weights:
            warnings.warn(
                f"This trace was made by other weights of {self.path.info.name}. Its words are followed with today's "
                "weights, so the maps will differ from the stored ones.",
                stacklevel=3,
            )
        return trace.decoding

    def _moment(self, annotations: Annotations, gaze: Gaze, trace: CaptionTrace, step: int) -> experiments.Moment:
        steps = search.teacher_force(self.path.stepper(), annotations, self._numbers(trace.words), gaze)
        y, state, _ = next(islice(steps, step, None))
        return experiments.Moment(self.decoder, self.vocabulary, annotations, y, state, gaze.at(step))


@inference()
def run_together(
    models: Sequence[Captioner], stepper: search.Stepper, encoded: EncodedPhoto, shared: Decoding, words: Sequence[str]
) -> list[CaptionTrace]:
    """One photo through the models that `stepper` steps as one batch. They follow `words`, if there are any."""
    first, decodings = models[0], [model._own(shared) for model in models]
    a, keys = zip(*(model._annotate(encoded, shared) for model in models), strict=True)
    same = all(torch.equal(a[0], other) for other in a[1:])  # One copy stays in the CPU's cache, and six would not.
    annotations = Annotations(a[0].expand(len(a), -1, -1) if same else torch.cat(a), torch.cat(keys))
    gazes = [model._gaze(decoding) for model, decoding in zip(models, decodings, strict=True)]
    gaze = gazes[0] if len(models) == 1 else Gazes(gazes)
    if words:
        decoded = search.follow(stepper, annotations, first._numbers(words).expand(len(models), 1, -1), gaze)
    else:
        decoded = search.best_captions(list(search.expand_by(shared, stepper, first.vocabulary, annotations, gaze)))
    return [model._trace(encoded, decoded, decodings[row], words, row) for row, model in enumerate(models)]
