"""A batch's loss, as a module so that DistributedDataParallel can wrap it."""

from contextlib import AbstractContextManager
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .. import losses
from ..machine.terminal import to_stderr
from ..model import Decoder
from ..speed.unroll import Glimpses
from .batches import Batch
from .plain import Unroll, choose_unroll
from .recipe import Recipe


class Losses(NamedTuple):
    """Sums over the batch's captions."""

    total: Tensor
    log_likelihood: Tensor


class Objective(nn.Module):
    baseline: Tensor

    def __init__(self, decoder: Decoder, recipe: Recipe, unroll: Unroll | None = None) -> None:
        super().__init__()
        self.decoder, self.recipe = decoder, recipe
        self.unroll = unroll or choose_unroll(decoder, True, to_stderr)
        self.lam = recipe.lam  # The run sets it for each epoch.
        self.register_buffer("baseline", torch.zeros(()))

    def forward(self, features: Tensor, batch: Batch) -> Losses:
        recipe = self.recipe
        if recipe.attention != "hard":
            logits, alpha, _ = self.unroll(self.decoder, features, batch, None, recipe.attention == "soft")
            log_p, smoothed = self._log_probabilities(logits, batch)
            loss = losses.soft_loss(smoothed, batch.pad(alpha), batch.mask, self.lam)
            return Losses(loss.sum(), log_p.detach().sum())

        glimpses = self.draw_glimpses(features, batch)
        if recipe.reward == "word":
            # The forked generator gives both passes the same dropout, so that only the glimpses differ.
            with torch.no_grad(), _fork_random_numbers(features.device):
                soft = self.unroll(self.decoder, features, batch, None, True)
                log_p_soft, _ = self._log_probabilities(soft.logits, batch)
        logits, alpha, s = self.unroll(self.decoder, features, batch, glimpses, True)
        log_p, smoothed = self._log_probabilities(logits, batch)
        if recipe.reward == "word":
            reward = losses.word_reward(log_p, log_p_soft)
        else:
            reward = losses.sentence_reward(log_p, batch.mask, self.baseline)
        choices = (batch.pad(alpha), batch.pad(s), batch.pad(glimpses.sampled))
        loss = losses.hard_loss(smoothed, *choices, batch.mask, reward, recipe.lambda_r, recipe.lambda_e)
        return Losses(loss.sum(), log_p.detach().sum())

    def draw_glimpses(self, features: Tensor, batch: Batch) -> Glimpses:
        """The paper's coin decides between a sample and α for a whole caption. Departure: or for each word."""
        words, device = len(batch.target), features.device
        if self.recipe.tosses_per_caption:
            coins = torch.rand(len(batch.mask), device=device)[batch.where[0]]
        else:
            coins = torch.rand(words, device=device)
        noise = features.new_empty(words, features.shape[1]).exponential_()
        return Glimpses(coins >= self.recipe.expectation_rate, noise)

    def _log_probabilities(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each word's log-probability (B, C), plain and with label smoothing."""
        log_probs = logits.log_softmax(-1, dtype=self.baseline.dtype)
        log_p = log_probs.gather(1, batch.target[:, None])[:, 0]
        uniform = log_probs.sum(1) / log_probs.shape[1]
        return batch.pad(log_p), batch.pad(torch.lerp(log_p, uniform, self.recipe.label_smoothing))


def _fork_random_numbers(device: torch.device) -> AbstractContextManager[None]:
    if device.type == "cpu":
        return torch.random.fork_rng(devices=[])
    return torch.random.fork_rng(devices=[device], device_type=device.type)
