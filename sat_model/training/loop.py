"""A training run: data in, the best epoch's checkpoint out, resumable at any point."""

import hashlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from ..catalog import SUFFIX, locate, read_header
from ..data.datasets import Dataset, load_datasets
from ..data.features import FeatureCache, Features
from ..encoders import Encoder
from ..errors import CheckpointError, DataError, SatError
from ..evaluation.captions import cider_per_photo, nats_per_word, require_scorers, write_captions
from ..machine.allocator import keep_freed_memory
from ..machine.device import choose_device, explain_out_of_memory
from ..machine.terminal import to_stderr
from ..model import Decoder
from ..storage.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from ..storage.files import write_atomically
from ..trace import Decoding
from ..vocab import END
from .batches import epoch_order
from .origin import new_origin, require_same_run, stored_origin, take_weights, training_words
from .plain import choose_unroll
from .recipe import Recipe
from .snapshots import snapshot_path, snapshot_steps
from .team import Team, join_team
from .trainer import RUN_FORMAT, RUN_VERSION, Trainer, new_decoder

STATE_FILE = "training.state"
SAVE_EVERY_SECONDS = 60
GREEDY = Decoding(beam=1, block_repeats=False)  # A model that loops should score badly.
MAX_VALIDATION_PHOTOS = 2000  # per data set; COCO's val2014 has 40,000


def train(
    data: Sequence[Path],
    out: Path,
    recipe: Recipe,
    *,
    start_from: str | Path | None = None,
    cache: Path | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    report: Callable[[str], None] = to_stderr,
    fast: bool = True,
    snapshots: int = 0,
) -> Path:
    """Train in the folder `out`, or resume the run that is there. Returns the checkpoint's path."""
    require_scorers()
    keep_freed_memory()
    if recipe.weights and len(recipe.weights) != len(data):
        raise SatError(f"--weights needs one number for each of the {len(data)} data sets, not {len(recipe.weights)}.")
    with (
        join_team(choose_device(device)) as team,
        explain_out_of_memory("Lower --batch-photos"),
        _alone_in(out, team),
    ):
        if not team.leads:
            report = lambda _: None  # noqa: E731
        datasets = load_datasets(data)
        for dataset in datasets:
            report(dataset.summary())
        start = load_checkpoint(locate(start_from), team.device) if start_from else None
        encoder = Encoder(start.info.encoder if start else recipe.encoder, team.device, encoder_dir)
        if start:
            start.require_encoder(encoder.name, encoder.fingerprint)
        parts, validation = _encode(datasets, FeatureCache(encoder, cache), team, report)
        training, names = Features.joined(parts), [dataset.name for dataset in datasets]
        training.keep_on_gpu_if_they_fit()
        options: dict[str, Any] = {"set_sizes": [len(part) for part in parts], "fast": fast, "snapshots": snapshots}
        run = Run(out, recipe, names, training, validation, encoder.fingerprint, start, team, report, **options)
        del encoder, datasets
        return run.finish()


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


def _encode(
    datasets: Sequence[Dataset], cache: FeatureCache, team: Team, report: Callable[[str], None]
) -> tuple[list[Features], list[Features]]:
    """Each data set's training photos, and the validation photos of those that have any."""
    splits = [dataset.splits["train"] for dataset in datasets]
    splits += [dataset.splits["val"][:MAX_VALIDATION_PHOTOS] for dataset in datasets]
    if team.size > 1:
        share = [example for split in splits for example in split][team.rank :: team.size]
        cache.fill(share)
        team.wait()
    encoded = [cache.features(split, report) for split in splits]
    training, validation = encoded[: len(datasets)], [features for features in encoded[len(datasets) :] if features]
    if not any(training):
        raise DataError("Training needs readable photos in a train split.")
    if not validation:
        report("No data set has a val split, so the last epoch will be kept.")
    return training, validation


class Run:
    def __init__(
        self,
        out: Path,
        recipe: Recipe,
        data_names: Sequence[str],
        training: Features,
        validation: Sequence[Features],
        encoder_fingerprint: str,
        start: Checkpoint | None,
        team: Team,
        report: Callable[[str], None],
        *,
        set_sizes: Sequence[int] = (),
        fast: bool = True,
        snapshots: int = 0,
    ) -> None:
        """`set_sizes` says how many of the training photos each data set gave, in order."""
        self.out, self.team, self.report = out, team, report
        self.training, self.validation, self.encoder_fingerprint = training, validation, encoder_fingerprint
        self.checkpoint, self.state = out / f"{out.resolve().name}{SUFFIX}", out / STATE_FILE
        stored = read_header(self.state, RUN_FORMAT, RUN_VERSION) if self.state.exists() else None
        if not stored and self.checkpoint.exists():
            raise CheckpointError(f"{self.checkpoint} exists and is not part of a run. Choose another --out.")
        recipe = replace(recipe, colour=recipe.colour and training.colour_bins > 0)
        if stored:
            origin = stored_origin(stored, recipe, training.examples, start)
        else:
            origin = new_origin(recipe, training.examples, start, report)
        self.recipe, self.vocabulary, self.predates = origin.recipe, origin.vocabulary, origin.predates

        self.set_sizes = set_sizes
        self.caption_counts = [len(example.captions) for example in training.examples]
        self.steps_per_epoch = math.ceil(len(self._order(0)) / recipe.batch_photos)
        if not self.steps_per_epoch:
            raise SatError("--weights leaves no photo to train on.")
        self.about = {
            "data": list(data_names),
            "data_digest": _digest([training, *validation]),
            "photos": len(training),
            "captions": sum(self.caption_counts),
            "started_from": origin.started_from,
        }
        if stored:
            require_same_run(out, stored["identity"], self._identity())

        decoder = self._first_decoder(None if stored else start)
        total_steps = recipe.epochs * self.steps_per_epoch
        self.trainer = Trainer(decoder, self.recipe, total_steps, team, choose_unroll(decoder, fast, report))
        self.snapshot_steps = snapshot_steps(snapshots, total_steps) if team.leads else set()
        self.curve: list[dict[str, Any]] = stored["curve"] if stored else []
        if stored:
            self.trainer.restore(self.state)
            report(f"Resuming at step {self.trainer.step} of {total_steps}.")
        team.wait()

    def finish(self) -> Path:
        trainer, size = self.trainer, self.recipe.batch_photos
        self._save()
        self._keep_snapshot()
        saved = time.monotonic()
        pace: dict[str, Any] = {"mininterval": 2, "smoothing": 0.02, "disable": not self.team.leads}
        with tqdm(desc="Training", unit="step", total=trainer.total_steps, initial=trainer.step, **pace) as bar:
            for epoch in range(len(self.curve), self.recipe.epochs):
                order = self._order(epoch)
                trainer.objective.lam = self.recipe.lam_in(epoch + 1)
                for first in range((trainer.step - epoch * self.steps_per_epoch) * size, len(order), size):
                    photos = order[first : first + size]
                    trainer.update(self.training, [(photo, self._captions(photo)) for photo in photos])
                    bar.update()
                    self._keep_snapshot()
                    if time.monotonic() - saved > SAVE_EVERY_SECONDS:
                        self._save()
                        saved = time.monotonic()
                self._end_epoch(epoch + 1)
        return self.checkpoint

    def _order(self, epoch: int) -> list[int]:
        return epoch_order(self.caption_counts, self.recipe.seed, epoch, self.set_sizes, self.recipe.weights).tolist()

    def _first_decoder(self, start: Checkpoint | None) -> Decoder:
        colour_bins = self.training.colour_bins if self.recipe.colour else 0
        width = self.training.load([0]).shape[-1] - self.training.colour_bins + colour_bins
        decoder = new_decoder(self.recipe, len(self.vocabulary), width, colour_bins)
        if start:
            take_weights(decoder, start)
        return decoder

    def _captions(self, photo: int) -> list[list[int]]:
        # A caption that was cut gets no <end>, since it did not end there.
        captions = training_words(self.training.examples[photo], self.recipe)
        return [[*self.vocabulary.encode(words), END][: self.recipe.max_words + 1] for words in captions]

    def _end_epoch(self, epoch: int) -> None:
        loss = self.trainer.take_epoch_loss()
        if not math.isfinite(loss):
            raise SatError("Training diverged. Start a new run with a lower --learning-rate.")
        cider = self._validate() if self.team.leads and self.validation else None
        self.curve.append({"epoch": epoch, "train_loss": loss, "val_cider": cider})
        scored = "" if cider is None else f", validation CIDEr {cider:.1f}"
        self.report(f"Epoch {epoch}: {loss:.3f} nats per word{scored}")
        if self.team.leads:
            candidates = self.curve[min(self.recipe.first_epoch_to_keep, epoch) - 1 :]
            best = max(reversed(candidates), key=lambda point: point["val_cider"] or 0)["epoch"]  # the later, in a tie
            # The checkpoint is written every epoch, so that it carries the whole curve.
            kept = (
                self.trainer.average if best == epoch else load_checkpoint(self.checkpoint, torch.device("cpu")).decoder
            )
            self._write_checkpoint(self.checkpoint, kept, best_epoch=best, curve=self.curve)
            self._write_curve()
        self._save()

    def _write_checkpoint(self, path: Path, decoder: Decoder, **history: Any) -> None:
        recipe = asdict(self.recipe)
        save_checkpoint(path, decoder, self.vocabulary, self.encoder_fingerprint, recipe, {**self.about, **history})

    def _write_curve(self) -> None:
        rows: list[Iterable[object]] = [self.curve[0].keys(), *(point.values() for point in self.curve)]
        text = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
        try:
            write_atomically(self.out / "curve.csv", text.encode())
        except PermissionError:  # Windows locks a file that is open in a spreadsheet.
            self.report("curve.csv is open in another program, and was not updated. The checkpoint has the curve.")

    def _keep_snapshot(self) -> None:
        if (step := self.trainer.step) in self.snapshot_steps:
            decoder, photos = self.trainer.average, (self.validation or [self.training])[0]
            loss = nats_per_word(decoder, self.vocabulary, self.recipe.attention, photos)
            self._write_checkpoint(snapshot_path(self.out, step), decoder, step=step, loss=loss, curve=self.curve)

    def _validate(self) -> float:
        """CIDEr of the model's own greedy captions, over all validation photos."""
        scores: list[float] = []
        for features in self.validation:
            captions = write_captions(self.trainer.average, self.vocabulary, self.recipe.attention, features, GREEDY)
            scores.extend(cider_per_photo(captions, features.examples))
        return float(sum(scores) / len(scores))

    def _identity(self) -> dict[str, Any]:
        inputs = {"data": self.about["data_digest"], "encoder weights": self.encoder_fingerprint}
        options = {name: value for name, value in asdict(self.recipe).items() if name not in self.predates}
        return {**options, **inputs, "starting checkpoint": self.about["started_from"]}

    def _save(self) -> None:
        if self.team.leads:
            notes = {"identity": self._identity(), "curve": self.curve, "vocabulary": self.vocabulary.words}
            self.trainer.save(self.state, notes)


def _digest(splits: Sequence[Features]) -> str:
    digest = hashlib.sha256()
    for features in splits:
        for file, example in zip(features.files, features.examples, strict=True):
            digest.update("\n".join([file.stem, *example.captions]).encode())
    return digest.hexdigest()[:16]
