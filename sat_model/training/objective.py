"""A batch's loss, as a module so that DistributedDataParallel can wrap it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .. import losses
from ..model import Decoder
from .batches import Batch
from .recipe import Recipe
from .unroll import Glimpses, unroll


class Losses(NamedTuple):
    """Sums over the batch's captions."""

    total: Tensor
    log_likelihood: Tensor


class Objective(nn.Module):
    baseline: Tensor

    def __init__(self, decoder: Decoder, recipe: Recipe) -> None:
        super().__init__()
        self.decoder, self.recipe = decoder, recipe
        self.register_buffer("baseline", torch.zeros(()))

    def forward(self, features: Tensor, batch: Batch) -> Losses:
        recipe = self.recipe
        if recipe.attention == "soft":
            logits, alpha, _ = unroll(self.decoder, features, batch)
            log_p, smoothed = self._log_probabilities(logits, batch)
            loss = losses.soft_loss(smoothed, batch.pad(alpha), batch.mask, recipe.lam)
            return Losses(loss.sum(), log_p.detach().sum())

        words, device = len(batch.target), features.device
        glimpses = Glimpses(
            sampled=torch.rand(words, device=device) >= recipe.expectation_rate,
            noise=features.new_empty(words, features.shape[1]).exponential_(),
        )
        dropout_seed = int(torch.randint(2**31, ()))
        torch.manual_seed(dropout_seed)
        logits, alpha, s = unroll(self.decoder, features, batch, glimpses)
        log_p, smoothed = self._log_probabilities(logits, batch)
        if recipe.reward == "sentence":
            reward = losses.sentence_reward(log_p, batch.mask, self.baseline)
        else:
            torch.manual_seed(dropout_seed)  # The same dropout, so that only the glimpses differ.
            with torch.no_grad():
                log_p_soft, _ = self._log_probabilities(unroll(self.decoder, features, batch).logits, batch)
            reward = losses.word_reward(log_p, log_p_soft)
        choices = (batch.pad(alpha), batch.pad(s), batch.pad(glimpses.sampled))
        loss = losses.hard_loss(smoothed, *choices, batch.mask, reward, recipe.lambda_r, recipe.lambda_e)
        return Losses(loss.sum(), log_p.detach().sum())

    def _log_probabilities(self, logits: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each word's log-probability (B, C), plain and with label smoothing."""
        log_probs = logits.log_softmax(-1, dtype=self.baseline.dtype)
        log_p = log_probs.gather(1, batch.target[:, None])[:, 0]
        uniform = log_probs.sum(1) / log_probs.shape[1]
        return batch.pad(log_p), batch.pad(torch.lerp(log_p, uniform, self.recipe.label_smoothing))
