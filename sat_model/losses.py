"""The two training objectives. Symbols are those of model.py.

Per-word tensors are (B, C, ...) for B captions padded to C words. `mask` (B, C) is true on real words,
<end> included. Each function returns one value per caption: summed over words and cells, as in the paper.
"""

import torch
from torch import Tensor

BASELINE_DECAY = 0.9


def doubly_stochastic_penalty(alpha: Tensor, mask: Tensor) -> Tensor:
    """Σ_i (1 − Σ_t α_ti)²"""
    coverage = (alpha * mask[..., None]).sum(1)  # (B, L)
    return (1 - coverage).square().sum(-1)


def soft_loss(log_p: Tensor, alpha: Tensor, mask: Tensor, lam: float) -> Tensor:
    """−log p(y|a) + λ Σ_i (1 − Σ_t α_ti)²"""
    return -(log_p * mask).sum(1) + lam * doubly_stochastic_penalty(alpha, mask)


def hard_loss(
    log_p: Tensor,
    alpha: Tensor,
    s: Tensor,
    sampled: Tensor,
    mask: Tensor,
    reward: Tensor,
    lambda_r: float,
    lambda_e: float,
) -> Tensor:
    """A surrogate whose gradient is −[∇log p(y|s,a) + λ_r · reward · ∇log p(s|a) + λ_e ∇H[s]].

    `sampled` (B, C) is false where α took the sample's place: no choice was made there.
    """
    log_alpha = alpha.clamp_min(torch.finfo(alpha.dtype).tiny).log()  # (B, C, L)
    log_p_s = torch.take_along_dim(log_alpha, s[..., None], dim=-1)[..., 0]  # (B, C)
    H = -(alpha * log_alpha).sum(-1)  # (B, C)
    objective = log_p + lambda_r * reward.detach() * log_p_s * sampled + lambda_e * H
    return -(objective * mask).sum(1)


def sentence_reward(log_p: Tensor, mask: Tensor, b: Tensor) -> Tensor:
    """The paper's reward, shared by all of a caption's glimpses: log p(y|s,a) − b."""
    return (log_p * mask).sum(1, keepdim=True) - b  # (B, 1)


def next_baseline(b: Tensor, log_likelihood: Tensor) -> Tensor:
    """b ← 0.9 b + 0.1 log p(y|s,a)"""
    return BASELINE_DECAY * b + (1 - BASELINE_DECAY) * log_likelihood


def word_reward(log_p: Tensor, log_p_soft: Tensor) -> Tensor:
    """Departure: how much likelier a glimpse made its own word than soft attention does.

    It is biased, as it ignores the glimpse's effect on later words, but it says which glimpse helped.
    """
    return log_p - log_p_soft  # (B, C)
