"""A training run: data in, the best epoch's checkpoint out, resumable at any point."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache as once
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from ..catalog import SUFFIX, locate, read_header
from ..data.features import FeatureCache
from ..encoders import Encoder
from ..errors import CheckpointError, SatError
from ..evaluation.captions import cider_per_photo, nats_per_word, require_scorers, write_captions
from ..machine.allocator import keep_freed_memory
from ..machine.device import choose_device, explain_out_of_memory
from ..machine.terminal import to_stderr
from ..model import Decoder
from ..storage.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from ..trace import Decoding
from ..vocab import END
from .batches import epoch_order, mixed_in
from .before_after import photos_to_show, report_before_and_after
from .curve import write_curve
from .inputs import Inputs, encode, read_data
from .origin import Options, Origin, named, new_origin, stored_origin, take_weights, training_words
from .plain import choose_unroll
from .recipe import Recipe
from .rehearsal import WithRehearsal
from .snapshots import snapshot_path, snapshot_steps
from .team import Team, join_team
from .trainer import RUN_FORMAT, RUN_VERSION, Trainer, new_decoder

STATE_FILE = "training.state"
SAVE_EVERY_SECONDS = 60


def train(
    data: Sequence[Path],
    out: Path,
    recipe: Recipe | Options,
    *,
    start_from: str | Path | None = None,
    cache: Path | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    report: Callable[[str], None] = to_stderr,
    fast: bool = True,
    snapshots: int = 0,
    force: bool = False,
) -> Path:
    """Train in the folder `out`, or resume the run that is there. Returns the checkpoint's path.

    A `Recipe` fixes every option. A mapping gives some, and leaves the rest to defaults that fit the data.
    """
    require_scorers()
    keep_freed_memory()
    given = asdict(recipe) if isinstance(recipe, Recipe) else recipe
    asked = Recipe(**given)
    if asked.weights and len(asked.weights) != len(data):
        raise SatError(f"--weights needs one number for each of the {len(data)} data sets, not {len(asked.weights)}.")
    with (
        join_team(choose_device(device)) as team,
        explain_out_of_memory("Lower --batch-photos"),
        _alone_in(out, team),
    ):
        if not team.leads:
            report = lambda _: None  # noqa: E731
        stored = _stored_run(out)
        start = load_checkpoint(locate(start_from), team.device) if start_from else None
        datasets = read_data(data, asked.drop_judgements, bool(stored and stored["first_reading"]))
        for dataset in datasets:
            report(dataset.summary())
        store = FeatureCache(Encoder(start.info.encoder if start else asked.encoder, team.device, encoder_dir), cache)
        if start:
            start.require_encoder(store.encoder.name, store.encoder.fingerprint)
        inputs = encode(datasets, store, team, report)
        shown = photos_to_show(inputs, store) if start and team.leads else None
        del store, datasets
        if stored:
            origin = stored_origin(out, stored, given, inputs, start, force)
        else:
            origin = new_origin(given, inputs, start, report)
        run = Run(out, origin, inputs, None if stored else start, team, report, fast, snapshots, force)
        if stored:
            run.resume(stored["curve"])
        team.wait()
        checkpoint = run.finish()
        if start and shown and origin.started_from == named(start):  # An upgrade may have replaced the parent.
            report_before_and_after(shown, start, load_checkpoint(checkpoint, team.device), report)
        return checkpoint


def checkpoint_in(out: Path) -> Path:
    return out / f"{out.resolve().name}{SUFFIX}"


def _stored_run(out: Path) -> dict[str, Any] | None:
    if (out / STATE_FILE).exists():
        return read_header(out / STATE_FILE, RUN_FORMAT, RUN_VERSION)
    if checkpoint_in(out).exists():
        raise CheckpointError(f"{checkpoint_in(out)} exists and is not part of a run. Choose another --out.")
    return None


@contextmanager
def _alone_in(out: Path, team: Team) -> Iterator[None]:
    lock = FileLock(out / ".lock", blocking=False)  # The system releases it if the process dies.
    try:
        if team.leads:
            lock.acquire()
    except Timeout:
        raise SatError(f"Another `sat train` is running in {out}. Let it finish, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


class Run:
    def __init__(
        self,
        out: Path,
        origin: Origin,
        inputs: Inputs,
        first_weights: Checkpoint | None,
        team: Team,
        report: Callable[[str], None],
        fast: bool,
        snapshots: int,
        force: bool,
    ) -> None:
        self.out, self.origin, self.inputs, self.team, self.force = out, origin, inputs, team, force
        self.report = once(report)  # What is true after every epoch is said after the first.
        self.checkpoint, self.state = checkpoint_in(out), out / STATE_FILE
        self.recipe, self.vocabulary = origin.recipe, origin.vocabulary
        self.photos = WithRehearsal(inputs.training) if origin.rehearsed else inputs.training
        self.caption_counts = [len(example.captions) for example in inputs.training.examples]
        self.steps_per_epoch = math.ceil(len(self._order(0)) / self.recipe.batch_photos)
        if not self.steps_per_epoch:
            raise SatError("--weights leaves no photo to train on.")
        if not inputs.validation and self.recipe.keep == "best":
            report("No data set has a val split, so the last epoch will be kept.")

        decoder = self._first_decoder(first_weights)
        total_steps = self.recipe.epochs * self.steps_per_epoch
        self.trainer = Trainer(decoder, self.recipe, total_steps, team, choose_unroll(decoder, fast, report))
        self.snapshot_steps = snapshot_steps(snapshots, total_steps) if team.leads else set()
        self.curve: list[dict[str, Any]] = []
        self.saved = time.monotonic()

    def resume(self, curve: Sequence[Mapping[str, Any]]) -> None:
        trainer, self.curve = self.trainer, list(map(dict, curve))
        trainer.restore(self.state)
        first = len(curve) * self.steps_per_epoch
        # After --force the data may give epochs of another length, so the step is kept within its own epoch.
        trainer.step = min(max(trainer.step, first), first + self.steps_per_epoch, trainer.total_steps)
        self.report(f"Resuming at step {trainer.step} of {trainer.total_steps}.")
        if self.team.leads and curve and not self.checkpoint.exists():
            best = self._best_epoch(range(1, len(curve) + 1))
            if best >= self.recipe.first_epoch_to_keep and trainer.step != best * self.steps_per_epoch:
                self.report(f"{self.checkpoint} is gone, and with it the weights of epoch {best}, the best so far.")
            if len(curve) == self.recipe.epochs:
                self._write_kept(trainer.average, len(curve))
                self.report(f"Wrote {self.checkpoint} again, from epoch {len(curve)}.")

    def finish(self) -> Path:
        trainer, size = self.trainer, self.recipe.batch_photos
        self._save()
        self._keep_snapshot()
        pace: dict[str, Any] = {"mininterval": 2, "smoothing": 0.02, "disable": not self.team.leads}
        with tqdm(desc="Training", unit="step", total=trainer.total_steps, initial=trainer.step, **pace) as bar:
            for epoch in range(len(self.curve), self.recipe.epochs):
                order = self._order(epoch)
                trainer.objective.lam = self.recipe.lam_in(epoch + 1)
                for first in range((trainer.step - epoch * self.steps_per_epoch) * size, len(order), size):
                    photos = order[first : first + size]
                    trainer.update(self.photos, [(photo, self._captions(photo)) for photo in photos])
                    bar.update()
                    self._keep_snapshot()
                    if time.monotonic() - self.saved > SAVE_EVERY_SECONDS:
                        self._save()
                self._end_epoch(epoch + 1)
        return self.checkpoint

    def _order(self, epoch: int) -> list[int]:
        recipe, rehearsed = self.recipe, len(self.origin.rehearsed)
        order = epoch_order(self.caption_counts, recipe.seed, epoch, self.inputs.set_sizes, recipe.weights)
        if rehearsed and len(order):
            numbers = len(self.caption_counts) + np.arange(rehearsed)
            order = mixed_in(order, numbers, recipe.rehearse, recipe.seed, epoch)
        return order.tolist()

    def _first_decoder(self, start: Checkpoint | None) -> Decoder:
        colour_bins = self.photos.colour_bins if self.recipe.colour else 0
        width = self.photos.load([0]).shape[-1] - self.photos.colour_bins + colour_bins
        decoder = new_decoder(self.recipe, len(self.vocabulary), width, colour_bins)
        if start:
            take_weights(decoder, start)
        return decoder

    def _captions(self, photo: int) -> list[list[int]]:
        own = self.inputs.training.examples
        if photo < len(own):
            captions = training_words(own[photo], self.recipe)
        else:
            captions = [self.origin.rehearsed[photo - len(own)].split()]
        # A caption that was cut gets no <end>, since it did not end there.
        return [[*self.vocabulary.encode(words), END][: self.recipe.max_words + 1] for words in captions]

    def _end_epoch(self, epoch: int) -> None:
        loss = self.trainer.take_epoch_loss()
        if not math.isfinite(loss):
            raise SatError("Training diverged. Start a new run with a lower --learning-rate.")
        cider = self._validate() if self.team.leads else None
        self.curve.append({"epoch": epoch, "train_loss": loss, "val_cider": cider})
        scored = "" if cider is None else f", validation CIDEr {cider:.1f}"
        self.report(f"Epoch {epoch}: {loss:.3f} nats per word{scored}")
        if self.recipe.keep == "last" and 1 < epoch < self.recipe.epochs:
            return  # The state is still saved each minute. A small fine-tune would spend half of its time on files.
        if self.team.leads:
            # The checkpoint is written every epoch, so that it carries the whole curve.
            kept = read_header(self.checkpoint)["training"]["best_epoch"] if self.checkpoint.exists() else epoch
            if self._best_epoch([min(kept, epoch), epoch]) == epoch:
                self._write_kept(self.trainer.average, epoch)
            else:
                self._write_kept(load_checkpoint(self.checkpoint, torch.device("cpu")).decoder, kept)
        self._save()

    def _best_epoch(self, epochs: Sequence[int]) -> int:
        candidates = [epoch for epoch in epochs if epoch >= self.recipe.first_epoch_to_keep] or epochs[-1:]
        return max(reversed(candidates), key=lambda epoch: self.curve[epoch - 1]["val_cider"] or 0)  # later, in a tie

    def _write_kept(self, decoder: Decoder, epoch: int) -> None:
        self._write_checkpoint(self.checkpoint, decoder, best_epoch=epoch)
        write_curve(self.out, self.curve, self.force, self.report)

    def _write_checkpoint(self, path: Path, decoder: Decoder, **history: Any) -> None:
        origin = self.origin
        training = {
            "data": self.inputs.names,
            "data_digest": origin.data_digest,
            "photos": len(self.caption_counts),
            "captions": sum(self.caption_counts),
            "started_from": origin.started_from,
            **history,
            "curve": self.curve,
        }
        recipe = asdict(self.recipe)
        save_checkpoint(path, decoder, self.vocabulary, origin.encoder_fingerprint, recipe, training, origin.trained_on)

    def _keep_snapshot(self) -> None:
        if (step := self.trainer.step) in self.snapshot_steps:
            decoder, photos = self.trainer.average, (self.inputs.validation or [self.inputs.training])[0]
            loss = nats_per_word(decoder, self.vocabulary, self.recipe.attention, photos)
            self._write_checkpoint(snapshot_path(self.out, step), decoder, step=step, loss=loss)

    def _validate(self) -> float | None:
        """CIDEr of the model's own greedy captions, over all validation photos. A model that loops scores badly."""
        greedy = Decoding(beam=1, max_words=max(Decoding.max_words, self.recipe.max_words + 1), block_repeats=False)
        scores: list[float] = []
        for features in self.inputs.validation:
            if len(features) > 1:  # CIDEr weighs a word by how few photos have it, so one photo alone scores zero.
                said = write_captions(self.trainer.average, self.vocabulary, self.recipe.attention, features, greedy)
                scores.extend(cider_per_photo(said, features.examples))
        return float(sum(scores) / len(scores)) if scores else None

    def _save(self) -> None:
        if self.team.leads:
            self.trainer.save(self.state, {**self.origin.to_header(), "curve": self.curve})
        self.saved = time.monotonic()
