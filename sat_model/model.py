"""The decoder of Show, Attend and Tell (Xu et al., 2015), in the paper's symbols.

    a      annotation vectors, one per cell     L  cells            D  their width
    y      a word's number                      K  vocabulary size  m  embedding width
    h, c   the LSTM's output and memory         n  LSTM units       A  attention width
    e, α   attention scores and weights         s  the cell that hard attention reads
    β, z   the context gate, the context ẑ      C  words in a caption

Every tensor has two batch axes: P photos, and B captions (or beams) for each photo.
Lines marked "Departure" differ from the paper.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Departure: E is also the output layer, so its entries are small. The LSTM learns faster on larger inputs.
EMBEDDING_GAIN = 4.0


@dataclass(frozen=True)
class DecoderConfig:
    vocabulary_size: int  # K
    feature_width: int  # D
    embedding_width: int = 256  # m
    lstm_units: int = 512  # n
    attention_width: int = 128  # A
    colour_bins: int = 0  # how many of the D numbers are the cell's colour histogram
    score: str = "additive"  # or "dot"


@dataclass(frozen=True)
class Dropout:
    """Rates, used only in training."""

    initial: float = 0.0
    embedding: float = 0.0
    context: float = 0.0
    hidden: float = 0.0
    output: float = 0.0


class Annotations(NamedTuple):
    a: Tensor  # (P, L, D)
    keys: Tensor  # (P, L, A): W_a a, which is the same for every word


class State(NamedTuple):
    h: Tensor  # (P, B, n)
    c: Tensor  # (P, B, n)


class Step(NamedTuple):
    """Everything computed on the way to one word."""

    e: Tensor  # (P, B, L)
    alpha: Tensor  # (P, B, L)
    s: Tensor | None  # (P, B), or None for soft attention
    beta: Tensor  # (P, B)
    z: Tensor  # (P, B, D)
    gates: tuple[Tensor, Tensor, Tensor, Tensor]  # i, f, o, g, each (P, B, n)
    state: State
    logits: Tensor  # (P, B, K)


# φ turns the annotations and their weights into one vector, and says which cell it read.
Phi = Callable[[Tensor, Tensor], tuple[Tensor, Tensor | None]]


def phi_soft(a: Tensor, alpha: Tensor) -> tuple[Tensor, None]:
    """Σ_i α_i a_i"""
    return alpha @ a, None  # (P, B, D)


def phi_hard(a: Tensor, alpha: Tensor, noise: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """a_s. With Exponential(1) `noise`, s ~ Categorical(α); without, s is the most attended cell."""
    s = choose_cell(alpha, noise)  # (P, B)
    return torch.take_along_dim(a, s[..., None], dim=1), s  # (P, B, D)


def choose_cell(alpha: Tensor, noise: Tensor | None) -> Tensor:
    # The Gumbel-max trick. The caller owns the noise, so a seed reproduces the draw.
    return (alpha if noise is None else alpha / noise.clamp_min(1e-20)).argmax(-1)


class Decoder(nn.Module):
    def __init__(self, config: DecoderConfig, dropout: Dropout | None = None) -> None:
        super().__init__()
        self.config = config
        self.dropout = dropout or Dropout()
        K, D = config.vocabulary_size, config.feature_width
        m, n, A = config.embedding_width, config.lstm_units, config.attention_width

        self.f_init_c = nn.Linear(D, n)
        self.f_init_h = nn.Linear(D, n)

        self.W_a = nn.Linear(D, A)
        self.W_h = nn.Linear(n, A, bias=False)
        self.v = nn.Parameter(torch.randn(A) * A**-0.5)
        self.f_beta = nn.Linear(n, 1)

        # The paper's T, split by what it multiplies: T·[E y; h; z] = T_y E y + T_h h + T_z z.
        self.E = nn.Parameter(torch.randn(K, m) * 0.06)
        self.T_y = nn.Linear(m, 4 * n)
        self.T_h = nn.Linear(n, 4 * n, bias=False)
        self.T_z = nn.Linear(D, 4 * n, bias=False)

        self.L_y = nn.Linear(m, m)
        self.L_h = nn.Linear(n, m, bias=False)
        self.L_z = nn.Linear(D, m, bias=False)
        self.b_o = nn.Parameter(torch.zeros(K))

    def annotate(self, features: Tensor) -> Annotations:
        """The work done once per photo, on the encoder's (P, L, D) features."""
        D, bins = self.config.feature_width, self.config.colour_bins
        a = F.layer_norm(features[..., : D - bins], (D - bins,))  # Departure: any encoder gives the same scale.
        if bins:  # Departure: the cell's colours follow. A model without them leaves them unread.
            a = torch.cat([a, features[..., D - bins :]], -1)
        return Annotations(a, self.W_a(a))

    def initial_state(self, a: Tensor) -> State:
        mean = self.drop(a.mean(1, keepdim=True), self.dropout.initial)  # (P, 1, D)
        return State(h=torch.tanh(self.f_init_h(mean)), c=torch.tanh(self.f_init_c(mean)))

    def step(
        self,
        annotations: Annotations,
        y: Tensor,
        state: State,
        phi: Phi = phi_soft,
        allowed: Tensor | None = None,
        sharpness: float | Tensor = 1.0,
    ) -> Step:
        """From the previous word `y` (P, B) and state to the next. Attention is zero outside `allowed`.

        The paper's `sharpness` is 1. At 0, α is even and every word reads the mean cell: a model without attention.
        """
        a, keys = annotations
        h, c = state

        # Attend. α_t comes from h_{t-1}, which has not yet seen y.
        e = sharpness * self.f_att(keys, h)  # (P, B, L)
        if allowed is not None:
            e = e.masked_fill(~allowed, -torch.inf)
        alpha = e.softmax(-1)

        # Read. Departure: hard attention is gated too, as in the authors' code.
        glimpse, s = phi(a, alpha)  # (P, B, D)
        beta = torch.sigmoid(self.f_beta(h))  # (P, B, 1)
        z = self.drop(beta * glimpse, self.dropout.context)

        # Remember.
        Ey = self.embed(y)  # (P, B, m)
        i, f, o, g = self.T(EMBEDDING_GAIN * Ey, h, z).chunk(4, -1)  # (P, B, n)
        i, f, o, g = i.sigmoid(), f.sigmoid(), o.sigmoid(), g.tanh()
        c = f * c + i * g
        h = o * c.tanh()

        # Tell.
        return Step(e, alpha, s, beta[..., 0], z, (i, f, o, g), State(h, c), self.deep_output(Ey, h, z))

    def f_att(self, keys: Tensor, h: Tensor) -> Tensor:
        query = self.W_h(h)  # (P, B, A)
        if self.config.score == "dot":  # Departure, by choice: a Transformer's QKᵀ/√d.
            return query @ keys.transpose(1, 2) / self.config.attention_width**0.5  # (P, B, L)
        return torch.tanh(keys[:, None] + query[:, :, None]) @ self.v  # (P, B, L, A) → (P, B, L)

    def embed(self, y: Tensor) -> Tensor:
        return self.drop(F.embedding(y, self.E), self.dropout.embedding)

    def T(self, Ey: Tensor, h: Tensor, z: Tensor) -> Tensor:
        return self.T_y(Ey) + self.T_h(h) + self.T_z(z)  # (..., 4n)

    def deep_output(self, Ey: Tensor, h: Tensor, z: Tensor) -> Tensor:
        mixed = self.mix(Ey, self.drop(h, self.dropout.hidden), z)
        return self.L_o(self.drop(mixed, self.dropout.output))  # (..., K)

    def mix(self, Ey: Tensor, h: Tensor, z: Tensor) -> Tensor:
        # Departure: L_y, which stops a word from predicting itself through the tied L_o.
        return self.L_y(Ey) + self.L_h(h) + self.L_z(z)  # (..., m)

    def L_o(self, x: Tensor) -> Tensor:
        return F.linear(x, self.E, self.b_o)  # Departure: L_o is E, which keeps a checkpoint small.

    def drop(self, x: Tensor, rate: float) -> Tensor:
        return F.dropout(x, rate) if self.training else x
