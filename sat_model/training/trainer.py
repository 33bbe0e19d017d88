"""A decoder being trained: a batch's loss, one update, and its whole state on disk."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed

from .. import losses
from ..catalog import read_header
from ..data.features import Features
from ..errors import CheckpointError
from ..model import Decoder, DecoderConfig, Dropout
from ..storage.checkpoint import read_tensors, write_tensors
from ..storage.step_record import record_step, step_has_changed
from .batches import Batch, pack
from .recipe import Recipe
from .unroll import Glimpses, Unroll, unroll

RUN_FORMAT, RUN_VERSION = "sat-run", 4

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


class _SmoothedLogProbability(torch.autograd.Function):
    """log p(y), and (1 − ε) log p(y) + ε · the mean of log p, which alone has a gradient.

    The (N, K) logits are a step's largest array, and autograd would make six more of that size. This makes one.
    It avoids `mean` and `scatter_add_`, which copy a bfloat16 array to float32.
    """

    @staticmethod
    def forward(ctx: Any, logits: Tensor, y: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
        ctx.p, ctx.y, ctx.epsilon = logits.softmax(1), y[:, None], epsilon
        # The likeliest word gives the normaliser, since its probability cannot underflow.
        log_sum = logits.amax(1).float() - ctx.p.amax(1).float().log()
        log_p = logits.gather(1, ctx.y)[:, 0] - log_sum
        ctx.mark_non_differentiable(log_p)
        return log_p, torch.lerp(log_p, logits.sum(1) / logits.shape[1] - log_sum, epsilon)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        d, p, epsilon = gradients[1][:, None].to(ctx.p.dtype), ctx.p, ctx.epsilon
        d_logits = p.sub_(epsilon / p.shape[1]).mul_(-d)
        d_logits[torch.arange(len(p), device=p.device)[:, None], ctx.y] += (1 - epsilon) * d
        return d_logits, None, None


class Trainer:
    """Under torchrun, each rank takes its share of every batch, and the ranks sum their gradients."""

    def __init__(
        self,
        decoder: Decoder,
        recipe: Recipe,
        total_steps: int,
        unroll: Unroll = unroll,
        precision: torch.dtype = torch.float32,
    ) -> None:
        self.decoder, self.device = decoder.train(), decoder.E.device
        self.recipe, self.total_steps, self.unroll, self.precision = recipe, total_steps, unroll, precision
        self.average = copy.deepcopy(decoder).eval().requires_grad_(False)
        self.weights = list(decoder.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.weights if weight.ndim > 1]},
            {"params": [weight for weight in self.weights if weight.ndim == 1], "weight_decay": 0},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True)
        self.step, self.lam = 0, recipe.lam  # The run sets λ for each epoch.
        self.baseline = torch.zeros((), device=self.device)  # for the paper's reward
        self.log_likelihood_and_words = torch.zeros(2, device=self.device)  # over this epoch

    def update(self, features: Features, examples: Sequence[tuple[int, Captions]]) -> None:
        """One update on (photo number, its captions) pairs."""
        # With the longest captions' photos first, late words need only the first few photos' features.
        photos, captions = zip(*sorted(examples, key=lambda example: -max(map(len, example[1]))), strict=True)
        recipe, caption_count = self.recipe, sum(map(len, captions))
        rank, ranks = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
        # Seeding each step means that resuming needs no stored random state.
        torch.manual_seed(int(np.random.SeedSequence([recipe.seed, self.step, rank]).generate_state(1)[0]))
        has_work = rank < len(photos)  # A rank with none still joins the others, with weight zero.
        mine = slice(rank if has_work else 0, None, ranks)
        batch = pack(captions[mine], self.device)
        loss, log_p = self.loss(features.load(photos[mine], self.precision), batch)

        self.optimizer.zero_grad()
        (loss.sum() * (has_work / caption_count)).backward()
        totals = torch.stack([log_p.sum(), batch.mask.sum()]) * has_work
        if ranks > 1:
            for values in (totals, *(weight.grad for weight in self.weights if weight.grad is not None)):
                distributed.all_reduce(values)
        torch.nn.utils.clip_grad_norm_(self.weights, recipe.clip)
        for group in self.optimizer.param_groups:
            group["lr"] = recipe.rate_at((self.step + 0.5) / self.total_steps)
        self.optimizer.step()
        self.step += 1

        decay = min(recipe.average_decay, self.step / (self.step + 9))  # Forget the first weights quickly.
        for average, weight in zip(self.average.parameters(), self.weights, strict=True):
            average.lerp_(weight.detach(), 1 - decay)
        self.log_likelihood_and_words += totals
        self.baseline.copy_(losses.next_baseline(self.baseline, totals[0] / caption_count))

    def loss(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each caption's loss (B,), and each word's log-probability (B, C)."""
        recipe = self.recipe
        if recipe.attention != "hard":
            logits, alpha, _ = self.unroll(self.decoder, features, batch, None, recipe.attention == "soft")
            log_p, smoothed = self._log_probabilities(logits, batch)
            return losses.soft_loss(smoothed, batch.pad(alpha), batch.mask, self.lam), log_p

        glimpses = self.draw_glimpses(features.shape[1], batch)
        if recipe.reward == "word":
            # The forked generator gives both passes the same dropout, so that only the glimpses differ.
            cards = [] if self.device.type == "cpu" else [self.device]
            with torch.no_grad(), torch.random.fork_rng(cards, device_type=self.device.type):
                soft = self.unroll(self.decoder, features, batch, None, True)
                log_p_soft, _ = self._log_probabilities(soft.logits, batch)
        logits, alpha, s = self.unroll(self.decoder, features, batch, glimpses, True)
        log_p, smoothed = self._log_probabilities(logits, batch)
        if recipe.reward == "word":
            reward = losses.word_reward(log_p, log_p_soft)
        else:
            reward = losses.sentence_reward(log_p, batch.mask, self.baseline)
        choices = (batch.pad(alpha), batch.pad(s), batch.pad(glimpses.sampled))
        return losses.hard_loss(smoothed, *choices, batch.mask, reward, recipe.lambda_r, recipe.lambda_e), log_p

    def draw_glimpses(self, cells: int, batch: Batch) -> Glimpses:
        """The paper's coin decides between a sample and α for a whole caption. Departure: or for each word."""
        words = len(batch.target)
        if self.recipe.tosses_per_caption:
            coins = torch.rand(len(batch.mask), device=self.device)[batch.where[0]]
        else:
            coins = torch.rand(words, device=self.device)
        return Glimpses(coins >= self.recipe.expectation_rate, self.baseline.new_empty(words, cells).exponential_())

    def _log_probabilities(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each word's log-probability (B, C), plain and with label smoothing."""
        log_p, smoothed = _SmoothedLogProbability.apply(logits, batch.target, self.recipe.label_smoothing)
        return batch.pad(log_p), batch.pad(smoothed)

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
            **self.decoder.state_dict(prefix="decoder."),
            **self.average.state_dict(prefix="average."),
            "baseline": self.baseline,
            "epoch_totals": self.log_likelihood_and_words,
        }
