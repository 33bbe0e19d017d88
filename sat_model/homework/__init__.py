"""The checks of docs/homework.ipynb. They hold no solution: what is right is whatever `Decoder.step` computed."""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from ..grid import GRID
from ..loading import load
from ..losses import doubly_stochastic_penalty
from ..model import Step, phi_soft
from ..photos import PhotoSource
from ..trace import END_WORD, CaptionTrace
from ..vocab import END, START, UNKNOWN
from .feedback import Mismatch, as_answer, as_pair, expect, is_close, require

__all__ = ["Homework", "Mismatch"]

Score = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]  # a, h, W_a, b_a, W_h, v → e
Attend = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # e, a → α, the blend
Gate = Callable[[Tensor, Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]  # h, the blend, w_β, b_β → β, ẑ
Penalty = Callable[[Tensor, float], Tensor]  # α, λ → the penalty


class Homework:
    """A soft model on one photo. Each `check_…` prints that a function is right, or raises `Mismatch` with what is off.

    A student's function is given copies, so it may change them.
    """

    def __init__(self, photo: PhotoSource, model: str | Path | None = None) -> None:
        self.photo, self.captioner = photo, load(model, device="cpu")
        self.decoder = copy.deepcopy(self.captioner).decoder
        self.annotations = self.decoder.annotate(self.captioner.encode(photo).features.clone())
        self.a = self.annotations.a[0]  # (L, D)
        self.trace = self.captioner.caption(photo)
        self.steps: list[tuple[Tensor, Step]] = []  # for each word, h before it and all that the model computed
        state = self.decoder.initial_state(self.annotations.a)
        for y in [START, *self.captioner.vocabulary.encode(self.trace.words[:-1])]:
            step = self.decoder.step(self.annotations, torch.tensor([[y]]), state)
            self.steps.append((state.h[0, 0], step))
            state = step.state

    def check_score(self, score: Score) -> None:
        first, second = (self._scores(score, h) for h, _ in self.steps[:2])
        require(not is_close(first, second), "Your scores are the same for every word. They must depend on h.")
        require(
            (first - second).std() > 1e-3,
            "Your h moves every cell's score by the same amount, which softmax would undo. "
            "The cell's term and h's term must be added inside the tanh.",
        )
        for where, h, step in self._words():
            hint = "Check that W_a a_i, b_a and W_h h are all inside the tanh, and that v is outside."
            expect("e", self._scores(score, h), step.e[0, 0], where, hint)
        self._praise("score")

    def check_attend(self, attend: Attend) -> None:
        for where, _, step in self._words():
            alpha, blend = self._attention(attend, step.e[0, 0])
            require(alpha.min() >= 0, "Your α has negative weights. Softmax takes exp of the scores first.")
            require(abs(alpha.sum() - 1) < 1e-4, f"Your α sums to {alpha.sum():.4g} over the cells, and not to 1.")
            expect("α", alpha, step.alpha[0, 0], where, "A cell's weight is in proportion to exp of its score.")
            require(not is_close(blend, self.a.mean(0)), "Your blend is the cells' plain mean. Weigh them by α.")
            right = phi_soft(self.annotations.a, step.alpha)[0][0, 0]
            expect("blend", blend, right, where, "It is a sum over all the cells, each weighed by its α.")
        raised = as_pair(attend(step.e[0, 0] + 200, self.a.clone()), "α and the blend")[0]
        require(
            is_close(torch.as_tensor(raised), alpha),
            "Your α is right until 200 is added to every score, which should change nothing. "
            "exp overflows there, so subtract the largest score first.",
        )
        self._praise("attend")

    def check_gate(self, gate: Gate) -> None:
        for where, h, step in self._words():
            blend = phi_soft(self.annotations.a, step.alpha)[0][0, 0]
            beta, z = self._gated(gate, h, blend)
            require(0 <= beta <= 1, f"Your β is {beta:.4g} {where}. A sigmoid keeps it between 0 and 1.")
            expect("β", beta, step.beta[0, 0], where, "Check that w_β·h and b_β are both inside a sigmoid.")
            require(beta > 0.999 or not is_close(z, blend), "Your ẑ is the blend unchanged. Multiply it by β.")
            expect("ẑ", z, step.z[0, 0], where, "It is the blend, multiplied by β.")
        self._praise("gate")

    def check_penalty(self, penalty: Penalty) -> None:
        alpha = torch.cat([step.alpha[0] for _, step in self.steps])  # (C, L)
        right = doubly_stochastic_penalty(alpha[None], torch.ones(1, len(alpha), dtype=torch.bool))[0]
        once, thrice = (as_answer("penalty", penalty(alpha.clone(), lam), ()) for lam in (1.0, 3.0))
        require(
            abs(once) > 1e-3,
            "Your penalty is 0. Each word's α already sums to 1 over the cells. Sum each cell's α over the words.",
        )
        expect("penalty", once, right, "at λ = 1", "Square each cell's shortfall from 1, and then sum over the cells.")
        require(not is_close(once, thrice), "Your penalty does not change with λ.")
        expect("penalty", thrice, 3 * right, "at λ = 3", "λ multiplies the whole sum, once.")
        print(f"penalty is right: {once:.2f} at λ = 1, for “{self.trace.text}”.")

    def play(
        self, score: Score, attend: Attend | None = None, gate: Gate | None = None, sentence: str | None = None
    ) -> CaptionTrace:
        """The decoder runs on your functions, right or wrong, and on its own for those left out.

        It takes the likeliest word at each step, or follows `sentence`.
        """
        vocabulary, decoder = self.captioner.vocabulary, copy.deepcopy(self.decoder)
        if gate:  # The decoder's own gate is held open, so that yours is the only one.
            decoder.f_beta.bias.fill_(torch.inf)
        given = [*vocabulary.split(sentence), END_WORD] if sentence else []
        y, state = START, decoder.initial_state(self.annotations.a)
        words: list[str] = []
        maps: list[Tensor] = []

        def phi(_a: Tensor, _alpha: Tensor) -> tuple[Tensor, None]:
            h = state.h[0, 0]
            e = self._scores(score, h)
            alpha, blend = self._attention(attend, e) if attend else (e.softmax(0), phi_soft(self.a, e.softmax(0))[0])
            maps.append(alpha)
            return (self._gated(gate, h, blend)[1] if gate else blend)[None, None], None

        while y != END and len(words) < (len(given) or self.captioner.max_words):
            step = decoder.step(self.annotations, torch.tensor([[y]]), state, phi)
            likeliest = int(step.logits[0, 0].index_fill(0, torch.tensor([START, UNKNOWN]), -torch.inf).argmax())
            words.append(given[len(words)] if given else vocabulary.words[likeliest])
            y, state = vocabulary.encode(words)[-1], step.state
        name = f"yours, in {self.captioner.info.name}"
        return CaptionTrace.from_maps(self.photo, words, torch.stack(maps), grid=(GRID, GRID), model=name)

    def _words(self) -> Iterator[tuple[str, Tensor, Step]]:
        for t, (h, step) in enumerate(self.steps):
            yield f"for word {t + 1}, “{self.trace.words[t]}”", h, step

    def _praise(self, name: str) -> None:
        print(f"{name} is right: it agrees with the model on every word of “{self.trace.text}”.")

    def _scores(self, score: Score, h: Tensor) -> Tensor:
        given = self.a, h, self.decoder.W_a.weight, self.decoder.W_a.bias, self.decoder.W_h.weight, self.decoder.v
        return as_answer("e", score(*map(torch.clone, given)), self.a.shape[:1])

    def _attention(self, attend: Attend, e: Tensor) -> tuple[Tensor, Tensor]:
        alpha, blend = as_pair(attend(e.clone(), self.a.clone()), "α and the blend")
        return as_answer("α", alpha, e.shape), as_answer("blend", blend, self.a.shape[1:])

    def _gated(self, gate: Gate, h: Tensor, blend: Tensor) -> tuple[Tensor, Tensor]:
        given = h, blend, self.decoder.f_beta.weight[0], self.decoder.f_beta.bias[0]
        beta, z = as_pair(gate(*map(torch.clone, given)), "β and ẑ")
        return as_answer("β", beta, ()), as_answer("ẑ", z, blend.shape)
