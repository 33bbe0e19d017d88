"""A training run: data in, the best epoch's checkpoint out, resumable at any point."""

import hashlib
import math
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from ..catalog import SUFFIX, locate, read_header
from ..checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from ..data.datasets import Dataset, load_datasets
from ..data.features import FeatureCache, Features
from ..device import choose_device, explain_out_of_memory, keep_freed_memory
from ..encoders.networks import Encoder
from ..errors import CheckpointError, DataError, SatError
from ..evaluation.captions import cider_per_photo, require_scorers, write_captions
from ..files import write_atomically
from ..model import Decoder
from ..trace import Decoding
from ..vocab import END, Vocabulary
from .batches import epoch_order
from .recipe import Recipe
from .team import Team, join_team
from .trainer import RUN_FORMAT, RUN_VERSION, Trainer, new_decoder

STATE_FILE = "training.state"
SAVE_EVERY_SECONDS = 60
GREEDY = Decoding(beam=1, block_repeats=False)  # A model that loops should score badly.
MAX_VALIDATION_PHOTOS = 2000  # per data set; COCO's val2014 has 40,000


def to_stderr(message: str) -> None:
    tqdm.write(message, sys.stderr)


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
) -> Path:
    """Train in the folder `out`, or resume the run that is there. Returns the checkpoint's path."""
    require_scorers()
    keep_freed_memory()
    with join_team(choose_device(device)) as team, explain_out_of_memory("Lower --batch-photos"):
        if not team.leads:
            report = lambda _: None  # noqa: E731
        datasets = load_datasets(data)
        for dataset in datasets:
            report(dataset.summary())
        start = load_checkpoint(locate(start_from), team.device) if start_from else None
        encoder = Encoder(recipe.encoder, team.device, encoder_dir)
        if start:
            start.require_encoder(encoder.name, encoder.fingerprint)
        training, validation = _encode(datasets, FeatureCache(encoder, cache), team, report)
        names = [dataset.name for dataset in datasets]
        run = Run(out, recipe, names, training, validation, encoder.fingerprint, start, team, report)
        del encoder, datasets
        return run.finish()


def _encode(
    datasets: Sequence[Dataset], cache: FeatureCache, team: Team, report: Callable[[str], None]
) -> tuple[Features, list[Features]]:
    splits = [[example for dataset in datasets for example in dataset.splits["train"]]]
    splits += [dataset.splits["val"][:MAX_VALIDATION_PHOTOS] for dataset in datasets]
    if team.size > 1:
        share = [example for split in splits for example in split][team.rank :: team.size]
        cache.fill(share)
        team.wait()
    training, *validation = (cache.features(split, report) for split in splits)
    if not training or not any(validation):
        raise DataError("Training needs readable photos in both the train and the val split.")
    training.keep_on_gpu_if_they_fit()
    return training, [features for features in validation if features]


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
    ) -> None:
        self.out, self.recipe, self.team, self.report = out, recipe, team, report
        self.training, self.validation, self.encoder_fingerprint = training, validation, encoder_fingerprint
        self.checkpoint = out / f"{out.resolve().name}{SUFFIX}"
        self.caption_counts = [len(example.captions) for example in training.examples]
        self.steps_per_epoch = math.ceil(len(epoch_order(self.caption_counts, 0, 0)) / recipe.batch_photos)
        self.about = {
            "data": list(data_names),
            "data_digest": _digest([training, *validation]),
            "photos": len(training),
            "captions": sum(self.caption_counts),
            "started_from": start and {"name": start.info.name, "weights": start.info.weights},
        }
        captions = (caption.split() for example in training.examples for caption in example.captions)
        self.vocabulary = start.vocabulary if start else Vocabulary.build(captions, recipe.min_count)
        if len(self.vocabulary) <= 3:
            raise DataError(f"No word occurs {recipe.min_count} times in the captions. Lower --min-count.")
        self.trainer = Trainer(self._first_decoder(start), recipe, recipe.epochs * self.steps_per_epoch, team)
        self.curve: list[dict[str, float]] = []
        if (out / STATE_FILE).exists():
            self._resume()
        elif self.checkpoint.exists():
            raise CheckpointError(f"{self.checkpoint} exists and is not part of a run. Choose another --out.")
        team.wait()

    def finish(self) -> Path:
        trainer, size = self.trainer, self.recipe.batch_photos
        self._save()
        saved = time.monotonic()
        pace: dict[str, Any] = {"mininterval": 2, "smoothing": 0.02, "disable": not self.team.leads}
        with tqdm(desc="Training", unit="step", total=trainer.total_steps, initial=trainer.step, **pace) as bar:
            for epoch in range(len(self.curve), self.recipe.epochs):
                order = epoch_order(self.caption_counts, self.recipe.seed, epoch).tolist()
                for first in range((trainer.step - epoch * self.steps_per_epoch) * size, len(order), size):
                    photos = order[first : first + size]
                    trainer.update(self.training, [(photo, self._captions(photo)) for photo in photos])
                    bar.update()
                    if time.monotonic() - saved > SAVE_EVERY_SECONDS:
                        self._save()
                        saved = time.monotonic()
                self._end_epoch(epoch + 1)
        return self.checkpoint

    def _first_decoder(self, start: Checkpoint | None) -> Decoder:
        decoder = new_decoder(self.recipe, len(self.vocabulary), self.training.load([0]).shape[-1])
        if start:
            if start.decoder.config != decoder.config:
                raise CheckpointError(f"{start.info.name} has other sizes: {start.decoder.config}.")
            decoder.load_state_dict(start.decoder.state_dict())
        return decoder

    def _captions(self, photo: int) -> list[list[int]]:
        # A caption that was cut gets no <end>, since it did not end there.
        captions = self.training.examples[photo].captions
        return [[*self.vocabulary.encode(text.split()), END][: self.recipe.max_words + 1] for text in captions]

    def _end_epoch(self, epoch: int) -> None:
        loss = self.trainer.take_epoch_loss()
        if not math.isfinite(loss):
            raise SatError("Training diverged. Start a new run with a lower --learning-rate.")
        cider = self._validate() if self.team.leads else 0.0
        self.curve.append({"epoch": epoch, "train_loss": loss, "val_cider": cider})
        self.report(f"Epoch {epoch}: {loss:.3f} nats per word, validation CIDEr {cider:.1f}")
        if self.team.leads:
            # A tie goes to the later epoch: with one validation photo, CIDEr is always zero.
            best = max(reversed(self.curve), key=lambda point: point["val_cider"])["epoch"]
            # The checkpoint is written every epoch, so that it carries the whole curve.
            kept = (
                self.trainer.average if best == epoch else load_checkpoint(self.checkpoint, torch.device("cpu")).decoder
            )
            history = {**self.about, "best_epoch": best, "curve": self.curve}
            save_checkpoint(
                self.checkpoint, kept, self.vocabulary, self.encoder_fingerprint, asdict(self.recipe), history
            )
            rows: list[Iterable[object]] = [self.curve[0].keys(), *(point.values() for point in self.curve)]
            write_atomically(self.out / "curve.csv", "".join(",".join(map(str, row)) + "\n" for row in rows).encode())
        self._save()

    def _validate(self) -> float:
        """CIDEr of the model's own greedy captions, over all validation photos."""
        scores: list[float] = []
        for features in self.validation:
            captions = write_captions(self.trainer.average, self.vocabulary, self.recipe.attention, features, GREEDY)
            scores.extend(cider_per_photo(captions, features.examples))
        return float(sum(scores) / len(scores))

    def _identity(self) -> dict[str, Any]:
        started_from = self.about["started_from"]
        inputs = {"data": self.about["data_digest"], "encoder weights": self.encoder_fingerprint}
        return {**asdict(self.recipe), **inputs, "starting checkpoint": started_from}

    def _save(self) -> None:
        if self.team.leads:
            self.trainer.save(self.out / STATE_FILE, {"identity": self._identity(), "curve": self.curve})

    def _resume(self) -> None:
        header = read_header(self.out / STATE_FILE, RUN_FORMAT, RUN_VERSION)
        before = header["identity"]
        if changes := [
            f"{key} was {before.get(key)}" for key, now in self._identity().items() if before.get(key) != now
        ]:
            raise CheckpointError(
                f"{self.out} holds a different run ({'; '.join(changes)}). "
                "Repeat its options to resume it, or choose another --out."
            )
        self.trainer.restore(self.out / STATE_FILE)
        self.curve = header["curve"]
        self.report(f"Resuming at step {self.trainer.step} of {self.trainer.total_steps}.")


def _digest(splits: Sequence[Features]) -> str:
    digest = hashlib.sha256()
    for features in splits:
        for file, example in zip(features.files, features.examples, strict=True):
            digest.update("\n".join([file.stem, *example.captions]).encode())
    return digest.hexdigest()[:16]
