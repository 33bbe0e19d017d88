"""The decoder and its losses, against the paper's equations written out in NumPy."""

import itertools

import numpy as np
import pytest
import torch

from sat_model import losses, search
from sat_model.model import choose_cell, phi_hard, phi_soft
from sat_model.trace import excess_penalty
from tests.support.helpers import tiny_decoder


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def numpy_caption(decoder, features, words, hard):
    w = {name: value.numpy() for name, value in decoder.state_dict().items()}

    def affine(name, x):
        return w[f"{name}.weight"] @ x + w.get(f"{name}.bias", 0)

    a = np.array([(cell - cell.mean()) / np.sqrt(cell.var() + 1e-5) for cell in features])
    h, c = np.tanh(affine("f_init_h", a.mean(0))), np.tanh(affine("f_init_c", a.mean(0)))
    T = np.hstack([4 * w["T_y.weight"], w["T_h.weight"], w["T_z.weight"]])
    for previous in [0, *words[:-1]]:
        alpha = softmax(np.array([w["v"] @ np.tanh(affine("W_a", a_i) + affine("W_h", h)) for a_i in a]))
        beta = sigmoid(affine("f_beta", h))
        z = beta * (a[alpha.argmax()] if hard else sum(weight * a_i for weight, a_i in zip(alpha, a, strict=True)))
        Ey = w["E"][previous]
        i, f, o, g = np.split(T @ np.concatenate([Ey, h, z]) + w["T_y.bias"], 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        yield alpha, beta[0], softmax(w["E"] @ (affine("L_y", Ey) + affine("L_h", h) + affine("L_z", z)) + w["b_o"])


@pytest.mark.parametrize("hard", [False, True])
@torch.no_grad()
def test_step_equals_the_equations(hard):
    decoder, words = tiny_decoder(), [3, 5, 4, 1]
    features = torch.randn(1, 9, 5, dtype=torch.float64)
    got = search.follow(decoder, decoder.annotate(features), torch.tensor([[words]]), search.Gaze(hard))
    for t, (alpha, beta, p) in enumerate(numpy_caption(decoder, features[0].numpy(), words, hard)):
        np.testing.assert_allclose(got.alpha[0, t], alpha, atol=1e-10)
        np.testing.assert_allclose(got.beta[0, t], beta, atol=1e-10)
        np.testing.assert_allclose(got.log_probs[0, t].exp(), p, atol=1e-10)


def test_penalty_is_summed_over_cells_and_is_a_floor_plus_the_excess():
    alpha = torch.rand(1, 12, 196, dtype=torch.float64).mul(9).softmax(-1)
    mask = torch.ones(1, 12, dtype=torch.bool)
    penalty = losses.doubly_stochastic_penalty(alpha, mask).item()
    assert penalty == pytest.approx(sum((1 - alpha[0, :, i].sum().item()) ** 2 for i in range(196)))
    assert penalty == pytest.approx((196 - 12) ** 2 / 196 + excess_penalty(alpha[0].numpy()))
    assert losses.soft_loss(-torch.ones(1, 12), alpha, mask, lam=3).item() == pytest.approx(12 + 3 * penalty)


def test_padding_changes_neither_loss():
    torch.manual_seed(0)
    log_p, alpha, s = -torch.rand(1, 6), torch.rand(1, 6, 4).softmax(-1), torch.randint(4, (1, 6))
    mask, sampled = torch.arange(6)[None] < 4, torch.ones(1, 6, dtype=torch.bool)

    def both(length):
        log_p_, alpha_, s_, sampled_, mask_ = (x[:, :length] for x in (log_p, alpha, s, sampled, mask))
        reward = losses.sentence_reward(log_p_, mask_, torch.tensor(-1.0))
        hard = losses.hard_loss(log_p_, alpha_, s_, sampled_, mask_, reward, 1, 0.1)
        return torch.cat([losses.soft_loss(log_p_, alpha_, mask_, 2), hard])

    torch.testing.assert_close(both(6), both(4))


@pytest.mark.parametrize("baseline", [0.0, -3.0])
def test_the_papers_estimator_is_unbiased(baseline):
    """Its expectation over all 3³ paths of glimpses equals the gradient of Σ_s p(s|a) log p(y|s,a)."""
    decoder, words = tiny_decoder(), [3, 4, 1]
    features, mask = torch.randn(1, 3, 5, dtype=torch.float64), torch.ones(1, 3, dtype=torch.bool)
    exact = estimated = 0
    for path in itertools.product(range(3), repeat=3):
        noise = torch.ones(3, 3, dtype=torch.float64)
        noise[range(3), path] = 0  # forces these cells
        got = search.follow(decoder, decoder.annotate(features), torch.tensor([[words]]), search.Gaze(True, noise))
        assert tuple(got.location[0].tolist()) == path
        log_p, p_path = got.log_probs[:, range(3), words], got.alpha[0, range(3), path].prod()
        reward = losses.sentence_reward(log_p, mask, torch.tensor(baseline))
        exact = exact - p_path * log_p.sum()
        estimated = estimated + p_path.detach() * losses.hard_loss(
            log_p, got.alpha, got.location, mask, mask, reward, 1, 0
        )
    weights = list(decoder.parameters())
    wanted = torch.autograd.grad(exact, weights, retain_graph=True)
    torch.testing.assert_close(torch.autograd.grad(estimated, weights), wanted)
    assert any(gradient.abs().max() > 0.01 for gradient in wanted)


def test_the_entropy_term_rewards_flat_maps_and_the_baseline_moves_a_tenth():
    zero, yes = torch.zeros(1, 1), torch.ones(1, 1, dtype=torch.bool)
    loss = losses.hard_loss(zero, torch.full((1, 1, 4), 0.25), zero.long(), yes, yes, zero, 1, 0.5)
    assert loss.item() == pytest.approx(-0.5 * np.log(4))
    assert losses.next_baseline(torch.tensor(-10.0), torch.tensor(-20.0)).item() == pytest.approx(-11)


def test_hard_glimpses_are_drawn_from_alpha_and_average_to_the_soft_context():
    torch.manual_seed(0)
    a, alpha = torch.randn(1, 4, 3), torch.tensor([0.1, 0.6, 0.0, 0.3]).expand(1, 40_000, 4)
    noise = torch.empty(1, 40_000, 4).exponential_()
    shares = choose_cell(alpha, noise).flatten().bincount() / 40_000
    torch.testing.assert_close(shares, alpha[0, 0], atol=0.01, rtol=0)
    torch.testing.assert_close(phi_hard(a, alpha, noise)[0].mean(1), phi_soft(a, alpha)[0][:, 0], atol=0.03, rtol=0)


def test_the_word_reward_is_the_log_ratio_to_soft_attention():
    sampled, soft = torch.tensor([[0.4, 0.1]]), torch.tensor([[0.2, 0.4]])
    torch.testing.assert_close(losses.word_reward(sampled.log(), soft.log()).exp(), torch.tensor([[2, 0.25]]))
