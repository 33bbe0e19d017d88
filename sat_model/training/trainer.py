"""A decoder being trained: one update at a time, and its whole state on disk."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..catalog import read_header
from ..data.features import Features
from ..errors import CheckpointError
from ..losses import next_baseline
from ..model import Decoder, DecoderConfig, Dropout
from ..storage.checkpoint import read_tensors, write_tensors
from ..storage.step_record import record_step, step_has_changed
from .batches import pack
from .objective import Objective
from .plain import Unroll, unroll_by_steps
from .recipe import Recipe
from .team import Team

RUN_FORMAT, RUN_VERSION = "sat-run", 3

Captions = Sequence[Sequence[int]]


def new_decoder(recipe: Recipe, vocabulary_size: int, feature_width: int, colour_bins: int = 0) -> Decoder:
    torch.manual_seed(recipe.seed)
    sizes = (recipe.embedding_width, recipe.lstm_units, recipe.attention_width)
    dropout = Dropout(
        initial=recipe.dropout_initial,
        embedding=recipe.dropout_embedding,
        context=recipe.dropout_context,
        hidden=recipe.dropout_hidden,
        output=recipe.dropout_output,
    )
    return Decoder(DecoderConfig(vocabulary_size, feature_width, *sizes, colour_bins, recipe.score), dropout)


class Trainer:
    def __init__(
        self, decoder: Decoder, recipe: Recipe, total_steps: int, team: Team, unroll: Unroll | None = None
    ) -> None:
        self.decoder = decoder.to(team.device).train()
        self.recipe, self.total_steps, self.team = recipe, total_steps, team
        self.average = copy.deepcopy(self.decoder).eval().requires_grad_(False)
        self.objective = Objective(self.decoder, recipe, unroll).to(team.device)
        self.shared_objective = team.share(self.objective, self.objective.unroll is unroll_by_steps)
        self.weights = list(self.decoder.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.weights if weight.ndim > 1]},
            {"params": [weight for weight in self.weights if weight.ndim == 1], "weight_decay": 0},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True)
        self.mixed_precision = team.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        self.step = 0
        self.log_likelihood_and_words = torch.zeros(2, device=team.device)  # over this epoch

    def update(self, features: Features, examples: Sequence[tuple[int, Captions]]) -> None:
        """One update on (photo number, its captions) pairs. The team divides them."""
        # With the longest captions' photos first, late words need only the first few photos' features.
        photos, captions = zip(*sorted(examples, key=lambda example: -max(map(len, example[1]))), strict=True)
        recipe, team = self.recipe, self.team
        # Seeding each step means that resuming needs no stored random state.
        torch.manual_seed(int(np.random.SeedSequence([recipe.seed, self.step, team.rank]).generate_state(1)[0]))
        has_work = team.rank < len(photos)  # A process with none still joins the others, with weight zero.
        mine = slice(team.rank if has_work else 0, None, team.size)
        batch = pack(captions[mine], team.device)
        # The cache would keep the casts of hard attention's no_grad pass, and those weights would get no gradient.
        with torch.autocast(team.device.type, torch.bfloat16, enabled=self.mixed_precision, cache_enabled=False):
            loss, log_likelihood = self.shared_objective(features.load(photos[mine]), batch)

        caption_count = sum(map(len, captions))
        self.optimizer.zero_grad()
        (loss * (has_work * team.size / caption_count)).backward()  # DDP averages over the processes.
        torch.nn.utils.clip_grad_norm_(self.weights, recipe.clip)
        for group in self.optimizer.param_groups:
            group["lr"] = recipe.rate_at((self.step + 0.5) / self.total_steps)
        self.optimizer.step()
        self.step += 1

        with torch.no_grad():
            decay = min(recipe.average_decay, self.step / (self.step + 9))  # Forget the first weights quickly.
            for average, weight in zip(self.average.parameters(), self.weights, strict=True):
                average.lerp_(weight, 1 - decay)
            totals = team.sum(torch.stack([log_likelihood, batch.mask.sum()]) * has_work)
            self.log_likelihood_and_words += totals
            self.objective.baseline.copy_(next_baseline(self.objective.baseline, totals[0] / caption_count))

    def take_epoch_loss(self) -> float:
        """Nats per word since the last call."""
        log_likelihood, words = self.log_likelihood_and_words.tolist()
        self.log_likelihood_and_words.zero_()
        return -log_likelihood / words

    def save(self, path: Path, notes: Mapping[str, Any]) -> None:
        tensors = self._tensors()
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{number}.{name}": value for name, value in state.items()}
        header = {"format": RUN_FORMAT, "version": RUN_VERSION, "step": self.step, **notes}
        write_tensors(path, tensors, header | {"step_record": record_step(self.average, self.recipe.attention)})

    def restore(self, path: Path) -> None:
        header = read_header(path, RUN_FORMAT, RUN_VERSION)
        stored = read_tensors(path, header)
        tensors = self._tensors()
        shapes = {name: value.shape for name, value in stored.items() if not name.startswith("optimizer.")}
        fits = shapes == {name: tensor.shape for name, tensor in tensors.items()}
        if fits:
            for name, tensor in tensors.items():
                tensor.copy_(stored.pop(name))
        if not fits or step_has_changed(self.average, self.recipe.attention, header["step_record"]):
            raise CheckpointError(
                f"{path.parent} was trained under other equations than model.py now has. "
                "Put model.py back as it was to resume the run, or choose another --out."
            )
        states: dict[int, dict[str, Tensor]] = {}
        for key, value in stored.items():
            _, number, name = key.split(".")
            states.setdefault(int(number), {})[name] = value.clone()
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": states})
        self.step = header["step"]

    def _tensors(self) -> dict[str, Tensor]:
        return {
            **self.objective.state_dict(),
            **self.average.state_dict(prefix="average."),
            "epoch_totals": self.log_likelihood_and_words,
        }
