"""A training run, from top to bottom: data in, a checkpoint out, resumable at any point."""

import math
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import distributed
from tqdm import tqdm

from ..catalog import SUFFIX, locate, read_header
from ..data.datasets import load_datasets
from ..data.features import FeatureCache
from ..encoders import Encoder
from ..errors import CheckpointError, SatError
from ..evaluation.captions import cider_per_photo, nats_per_word, require_scorers, write_captions
from ..grid import COLOUR_BINS
from ..machine.allocator import keep_freed_memory
from ..machine.device import choose_device, explain_out_of_memory
from ..machine.terminal import to_stderr
from ..model import Decoder
from ..storage import migrations
from ..storage.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from ..storage.files import write_atomically
from ..trace import Decoding
from ..vocab import END
from . import fine_tuning
from .batches import epoch_order, mixed_in
from .plan import Inputs, Options, Plan, Report, encode, new_plan, stored_plan, training_words
from .recipe import Recipe
from .trainer import RUN_FORMAT, RUN_VERSION, Trainer, new_decoder
from .unroll import fused_path_agrees, unroll, unroll_by_steps

# The checkpoint appears only when the run has finished. Until then, the best epoch waits under another name.
STATE_FILE, BEST_FILE, CURVE_FILE = "training.state", "best-epoch.state", "curve.csv"
SAVE_EVERY_SECONDS = 60
_FIRST_SNAPSHOT = 1 / 300  # Before this much of a run, the rate is still too low for anything to change.


def train(
    data: Sequence[Path],
    out: Path,
    recipe: Recipe | Options,
    *,
    start_from: str | Path | None = None,
    cache: Path | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    report: Report = to_stderr,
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
        _process_group(choose_device(device)) as where,
        explain_out_of_memory("Lower --batch-photos"),
        _locked(out),
    ):
        if not _is_rank_0():
            report = lambda _: None  # noqa: E731
        stored = _stored_run(out, force)
        parent = load_checkpoint(locate(start_from), where) if start_from else None
        datasets = migrations.datasets_as_first_read(data) if stored and stored["old_reading"] else load_datasets(data)
        for dataset in datasets:
            report(dataset.summary())

        encoder = Encoder(parent.info.encoder if parent else asked.encoder, where, encoder_dir)
        if parent:
            parent.require_encoder(encoder.name, encoder.fingerprint)
        precision = fastest_precision(where) if fast and (not stored or stored["precision"] != "float32") else "float32"
        store = FeatureCache(encoder, cache, precision)
        inputs = encode(datasets, asked.drop_judgements, store, report)
        shown = fine_tuning.photos_to_show(inputs.training, inputs.validation, store) if parent else {}
        del store, encoder, datasets

        if stored:
            run = Run(out, stored_plan(out, stored, given, inputs, parent, force), inputs, None, report, fast)
            run.resume(stored["curve"])
        else:
            run = Run(out, new_plan(given, inputs, parent, report), inputs, parent, report, fast)
        if distributed.is_initialized():
            distributed.barrier()  # Rank 0 must not write the state before the others have read it.
        run.train(snapshot_steps(snapshots, run.trainer.total_steps))
        if _is_rank_0():
            run.finish()
            # An upgrade may have replaced the parent.
            if parent and (run.plan.started_from or {}).get("weights") == parent.info.weights:
                fine_tuning.report_before_and_after(shown, parent, load_checkpoint(run.checkpoint, where), report)
        return run.checkpoint


def fastest_precision(device: torch.device) -> str:
    """bfloat16 where the processor has instructions for it. Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # An older torch does not say.
        native = device.type == "cpu" and capabilities.get("avx512_bf16", False)
    return "bfloat16" if native else "float32"


def checkpoint_in(out: Path) -> Path:
    return out / f"{out.resolve().name}{SUFFIX}"


def snapshot_steps(count: int, total_steps: int) -> set[int]:
    """Step 0, and then steps that are evenly spaced on a log scale up to the last."""
    if count < 1:
        return set()
    later = np.geomspace(total_steps, max(1, total_steps * _FIRST_SNAPSHOT), count - 1)
    return {0, *later.round().astype(int).tolist()}


def _stored_run(out: Path, force: bool) -> dict[str, Any] | None:
    if (out / STATE_FILE).exists():
        return read_header(out / STATE_FILE, RUN_FORMAT, RUN_VERSION)
    for path in (checkpoint_in(out), out / CURVE_FILE, out / BEST_FILE):
        if path.exists() and not force:
            raise CheckpointError(f"{path} exists and is not part of a run. Choose another --out, or pass --force.")
        if _is_rank_0():
            path.unlink(missing_ok=True)
    return None


@contextmanager
def _process_group(device: torch.device) -> Iterator[torch.device]:
    """Joins the other ranks under torchrun, and gives this rank's device."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    else:
        device = torch.device("cpu")  # No distributed back end can reach MPS.
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def _is_rank_0() -> bool:
    """Only rank 0 reports, validates and writes."""
    return not distributed.is_initialized() or distributed.get_rank() == 0


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = FileLock(out / ".lock", blocking=False)  # The system releases it if the process dies.
    try:
        if _is_rank_0():
            lock.acquire()
    except Timeout:
        raise SatError(f"Another `sat train` is running in {out}. Let it finish, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


class Run:
    def __init__(
        self, out: Path, plan: Plan, inputs: Inputs, parent: Checkpoint | None, report: Report, fast: bool
    ) -> None:
        self.out, self.plan, self.inputs, self.report = out, plan, inputs, report
        self.checkpoint, self.best = checkpoint_in(out), out / BEST_FILE
        self.recipe, self.vocabulary = plan.recipe, plan.vocabulary
        self.photos = fine_tuning.WithRehearsal(inputs.training) if plan.rehearsed else inputs.training
        self.caption_counts = [len(example.captions) for example in inputs.training.examples]
        self.steps_per_epoch = math.ceil(len(self._order(0)) / self.recipe.batch_photos)
        if not self.steps_per_epoch:
            raise SatError("--weights leaves no photo to train on.")
        if not inputs.validation and self.recipe.keep == "best":
            report("No data set has a val split, so the last epoch will be kept.")

        colour_bins = COLOUR_BINS if self.recipe.colour else 0
        width = self.photos.load([0]).shape[-1] - COLOUR_BINS + colour_bins
        decoder = new_decoder(self.recipe, len(self.vocabulary), width, colour_bins)
        if parent:
            first = range(min(len(inputs.training), fine_tuning.FEW_PHOTOS))
            fine_tuning.take_weights(decoder, parent, inputs.training, list(map(self._captions, first)))
        fused = fast and fused_path_agrees(decoder)
        if fast and not fused:
            report("The fused loop does not compute this model's Decoder.step, so training runs the plain code.")
        path = (unroll, getattr(torch, inputs.precision)) if fused else (unroll_by_steps, torch.float32)
        total_steps = self.recipe.epochs * self.steps_per_epoch
        self.trainer = Trainer(decoder.to(self.photos.device), self.recipe, total_steps, *path)
        self.curve: list[dict[str, Any]] = []
        self.saved = time.monotonic()

    def resume(self, curve: Sequence[Mapping[str, Any]]) -> None:
        trainer, self.curve = self.trainer, list(map(dict, curve))
        trainer.restore(self.out / STATE_FILE)
        first = len(curve) * self.steps_per_epoch
        # After --force the data may give epochs of another length, so the step is kept within its own epoch.
        trainer.step = min(max(trainer.step, first), first + self.steps_per_epoch, trainer.total_steps)
        self.report(f"Resuming at step {trainer.step} of {trainer.total_steps}.")
        if _is_rank_0() and len(curve) < self.recipe.epochs:
            migrations.set_aside_unfinished(self.checkpoint, self.best)

    def train(self, snapshots: set[int]) -> None:
        trainer, size = self.trainer, self.recipe.batch_photos
        self._save()
        if trainer.step in snapshots:
            self._snapshot()
        pace: dict[str, Any] = {"mininterval": 2, "smoothing": 0.02, "disable": not _is_rank_0()}
        with tqdm(desc="Training", unit="step", total=trainer.total_steps, initial=trainer.step, **pace) as bar:
            for epoch in range(len(self.curve), self.recipe.epochs):
                order = self._order(epoch)
                trainer.lam = self.recipe.lam_in(epoch + 1)
                for first in range((trainer.step - epoch * self.steps_per_epoch) * size, len(order), size):
                    photos = order[first : first + size]
                    trainer.update(self.photos, [(photo, self._captions(photo)) for photo in photos])
                    bar.update()
                    if trainer.step in snapshots:
                        self._snapshot()
                    if time.monotonic() - self.saved > SAVE_EVERY_SECONDS:
                        self._save()
                self._end_epoch(epoch + 1)
        self._save()

    def finish(self) -> None:
        if self.checkpoint.exists():
            return
        decoder, epoch = self.trainer.average, len(self.curve)
        if best := self._best_so_far():
            decoder, epoch = load_checkpoint(self.best, torch.device("cpu")).decoder, best["epoch"]
        self._write(self.checkpoint, decoder, best_epoch=epoch)

    def _order(self, epoch: int) -> list[int]:
        recipe, rehearsed = self.recipe, np.flatnonzero([bool(caption) for caption in self.plan.rehearsed])
        order = epoch_order(self.caption_counts, recipe.seed, epoch, self.inputs.set_sizes, recipe.weights)
        if len(rehearsed) and len(order):
            order = mixed_in(order, len(self.caption_counts) + rehearsed, recipe.rehearse, recipe.seed, epoch)
        return order.tolist()

    def _captions(self, photo: int) -> list[list[int]]:
        own = self.inputs.training.examples
        if photo < len(own):
            captions = training_words(own[photo], self.recipe.whole_words)
        else:
            captions = [self.plan.rehearsed[photo - len(own)].split()]
        # A caption that was cut gets no <end>, since it did not end there.
        return [[*self.vocabulary.encode(words), END][: self.recipe.max_words + 1] for words in captions]

    def _end_epoch(self, epoch: int) -> None:
        loss = self.trainer.take_epoch_loss()
        if not math.isfinite(loss):
            raise SatError("Training diverged. Start a new run with a lower --learning-rate.")
        cider = self._validate() if _is_rank_0() else None
        self.curve.append({"epoch": epoch, "train_loss": loss, "val_cider": cider})
        if not _is_rank_0():
            return
        scored = "" if cider is None else f", validation CIDEr {cider:.1f}"
        self.report(f"Epoch {epoch}: {loss:.3f} nats per word{scored}")
        self._write_curve()
        first, best = self.recipe.first_epoch_to_keep, self._best_so_far().get("val_cider")
        if first <= epoch and first < self.recipe.epochs and (cider or 0) >= (best or 0):  # the later, in a tie
            self._write(self.best, self.trainer.average, best_epoch=epoch)

    def _validate(self) -> float | None:
        """CIDEr of the model's own greedy captions, over all validation photos. A model that loops scores badly."""
        greedy = Decoding(beam=1, max_words=max(Decoding.max_words, self.recipe.max_words + 1), block_repeats=False)
        scores: list[float] = []
        for features in self.inputs.validation:
            if len(features) > 1:  # CIDEr weighs a word by how few photos have it, so one photo alone scores zero.
                said = write_captions(self.trainer.average, self.vocabulary, self.recipe.attention, features, greedy)
                scores.extend(cider_per_photo(said, features.examples))
        return float(sum(scores) / len(scores)) if scores else None

    def _best_so_far(self) -> dict[str, Any]:
        """The point of the curve whose weights are in the best epoch's file."""
        if not self.best.exists():
            return {}
        training = read_header(self.best)["training"]
        epoch = training["best_epoch"]
        return training["curve"][epoch - 1] if epoch >= self.recipe.first_epoch_to_keep else {}

    def _snapshot(self) -> None:
        if _is_rank_0():
            step, decoder = self.trainer.step, self.trainer.average
            photos = (self.inputs.validation or [self.inputs.training])[0]
            loss = nats_per_word(decoder, self.vocabulary, self.recipe.attention, photos)
            self._write(self.out / "snapshots" / f"step-{step:07}{SUFFIX}", decoder, step=step, loss=loss)

    def _write(self, path: Path, decoder: Decoder, **history: Any) -> None:
        plan = self.plan
        training = {
            "data": self.inputs.names,
            "data_digest": plan.data_digest,
            "photos": len(self.caption_counts),
            "captions": sum(self.caption_counts),
            "started_from": plan.started_from,
            "precision": plan.precision,
            **history,
            "curve": self.curve,
        }
        recipe = asdict(self.recipe)
        save_checkpoint(path, decoder, self.vocabulary, plan.encoder_fingerprint, recipe, training, plan.trained_on)

    def _write_curve(self) -> None:
        path, heading = self.out / CURVE_FILE, ",".join(self.curve[0]).encode()
        rows = (",".join("" if value is None else str(value) for value in point.values()) for point in self.curve)
        try:
            if path.exists() and not path.read_bytes().startswith(heading):
                self.report(f"{path} is not this run's curve, so it is left alone. The checkpoint keeps the curve.")
            else:
                write_atomically(path, b"\n".join([heading, *map(str.encode, rows), b""]))
        except PermissionError:  # Windows locks a file that is open in a spreadsheet.
            self.report("curve.csv is open in another program, and was not updated. The checkpoint keeps the curve.")

    def _save(self) -> None:
        if _is_rank_0():
            self.trainer.save(self.out / STATE_FILE, {**self.plan.to_header(), "curve": self.curve})
        self.saved = time.monotonic()
