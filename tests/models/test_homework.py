"""The homework notebook with its solutions, and its checks on the mistakes that students make."""

import ast
import inspect

import nbformat
import numpy as np
import pytest
import torch

from sat_model.homework import Homework, Mismatch
from tests.support.helpers import DOG, EXAMPLES, ROOT

CELLS = [cell for cell in nbformat.read(ROOT / "docs/homework.ipynb", as_version=4).cells if cell.cell_type == "code"]


def score(a, h, W_a, b_a, W_h, v):
    return torch.tanh(a @ W_a.T + b_a + W_h @ h) @ v


def attend(e, a):
    e -= e.max()  # in place, as a student may
    alpha = torch.exp(e) / torch.exp(e).sum()
    return alpha, alpha @ a


def gate(h, blend, w_beta, b_beta):
    beta = torch.sigmoid(w_beta @ h + b_beta)
    return beta, beta * blend


def penalty(alpha, lam):
    return lam * ((1 - alpha.sum(0)) ** 2).sum()


SOLUTIONS = {solution.__name__: solution for solution in (score, attend, gate, penalty)}


@pytest.fixture(scope="module")
def homework():
    return Homework(DOG)


def test_the_notebook_runs_with_the_solutions_and_a_viewer_follows_each_check(capsys):
    names, viewers = {}, []
    for cell in CELLS:
        program = ast.parse(cell.source)
        last = program.body.pop().value if isinstance(program.body[-1], ast.Expr) else None
        exec(ast.unparse(program), names)
        if cell.id in SOLUTIONS:
            assert inspect.signature(names[cell.id]) == inspect.signature(SOLUTIONS[cell.id])
            with pytest.raises(NotImplementedError):
                getattr(names["homework"], f"check_{cell.id}")(names[cell.id])
            names[cell.id] = SOLUTIONS[cell.id]
        elif hasattr(shown := eval(ast.unparse(last), names), "_repr_html_"):
            viewers.append("mountSatViewer" in shown._repr_html_())
    assert viewers == [True] * 4
    assert capsys.readouterr().out.count(" is right") == 4
    plain, spread = (float(penalty(torch.tensor(trace.alpha).flatten(1), 1)) for trace in names["traces"])
    assert 0.95 * plain < spread < plain  # "The two penalties are close, though the maps are not."
    assert np.abs(names["traces"][0].alpha - names["traces"][1].alpha).sum((1, 2)).mean() / 2 > 0.25


def test_the_questions_are_true_of_the_notebooks_photo(homework):
    assert "giraffes.jpg" in CELLS[0].source
    giraffes = Homework(EXAMPLES / "giraffes.jpg")

    def travel(trace):
        """The most attention that moves from one word to the next."""
        return np.abs(np.diff(trace.alpha, axis=0)).sum((1, 2)).max() / 2

    assert travel(giraffes.play(score)) > 0.25
    assert travel(giraffes.play(lambda a, h, *weights: score(a, 0 * h, *weights))) == 0
    np.testing.assert_allclose(giraffes.play(score, lambda e, a: attend(0 * e, a)).alpha, 1 / 196, rtol=1e-5)
    assert np.median(giraffes.play(score, lambda e, a: attend(100 * e, a)).alpha.max((1, 2))) > 0.95
    shut = [each.play(score, attend, lambda h, blend, *_: (0, 0 * blend)).text for each in (giraffes, homework)]
    assert shut[0] != shut[1]


def test_the_decoder_runs_on_the_students_functions(homework):
    expected = homework.captioner.caption(DOG, 1, block_repeats=False)
    for functions in ([score], [score, attend], [score, attend, gate]):
        played = homework.play(*functions)
        assert played.words == expected.words
        np.testing.assert_allclose(played.alpha, expected.alpha, atol=1e-4)

    def maps(*functions):
        return homework.play(*functions, sentence=expected.text).alpha

    np.testing.assert_allclose(maps(lambda *given: 0 * score(*given)), 1 / 196, rtol=1e-5)
    assert np.abs(maps(score, attend, lambda h, blend, *_: (0, 0 * blend)) - expected.alpha).max() > 0.01


def test_other_right_answers_pass(homework, capsys):
    homework.check_score(lambda *given: score(*(each.double() for each in given)).numpy())
    homework.check_attend(lambda e, a: [e.softmax(0), sum(w * row for w, row in zip(e.softmax(0), a, strict=True))])
    homework.check_gate(lambda h, blend, w, b: gate(h, blend, w[None], b))
    homework.check_penalty(lambda alpha, lam: float(penalty(alpha, lam)))
    assert capsys.readouterr().out.count(" is right") == 4


MISTAKES = [
    ("score", lambda a, h, W, b, U, v: None, "`return` missing"),
    ("score", lambda a, h, W, b, U, v: torch.tanh(a @ W.T + b + U @ h) * v, r"shape \(196, \d+\)"),
    ("score", lambda a, h, W, b, U, v: torch.tanh(a @ W.T + b) @ v, "must depend on h"),
    ("score", lambda a, h, W, b, U, v: (a @ W.T + b + U @ h) @ v, "inside the tanh"),
    ("score", lambda a, h, W, b, U, v: (torch.tanh(a @ W.T + b) + torch.tanh(U @ h)) @ v, "same amount"),
    ("score", lambda a, h, W, b, U, v: torch.tanh(a @ W.T + U @ h) @ v, r"Your e\[\d+\] is .* for word 1.*b_a"),
    ("score", lambda *given: score(*given) / 2, "Every entry is 0.5 times"),
    ("attend", lambda e, a: attend(e, a)[1], "Return two things"),
    ("attend", lambda e, a: ((e - e.mean()) / 196, a[0]), "negative"),
    ("attend", lambda e, a: (e.sigmoid(), e.sigmoid() @ a), "sums to"),
    ("attend", lambda e, a: attend(-e, a), "exp of its score"),
    ("attend", lambda e, a: (e.softmax(0), a.mean(0)), "plain mean"),
    ("attend", lambda e, a: (e.softmax(0), (e.softmax(0)[:, None] * a).mean(0)), "0.005102 times"),
    ("attend", lambda e, a: (alpha := e.exp() / e.exp().sum(), alpha @ a), "overflows"),
    ("gate", lambda h, blend, w, b: (torch.sigmoid(w * h + b), blend), "be one number"),
    ("gate", lambda h, blend, w, b: (w @ h + b, (w @ h + b) * blend), "sigmoid"),
    ("gate", lambda h, blend, w, b: gate(h, blend, w, 0), "b_β"),
    ("gate", lambda h, blend, w, b: (gate(h, blend, w, b)[0], blend), "Multiply it by β"),
    ("penalty", lambda alpha, lam: penalty(alpha.T, lam), "over the words"),
    ("penalty", lambda alpha, lam: lam * (1 - alpha.sum(0)).sum(), "Square each"),
    ("penalty", lambda alpha, lam: penalty(alpha, lam) / 196, "sum over the cells"),
    ("penalty", lambda alpha, lam: penalty(alpha, 1), "does not change with λ"),
    ("penalty", lambda alpha, lam: penalty(alpha, lam**2), "once"),
    ("penalty", lambda alpha, lam: penalty(alpha, lam) / 0, "infinity"),
]


@pytest.mark.parametrize(("name", "mistake", "advice"), MISTAKES, ids=[advice for *_, advice in MISTAKES])
def test_a_check_says_what_is_off(homework, name, mistake, advice):
    with pytest.raises(Mismatch, match=advice):
        getattr(homework, f"check_{name}")(mistake)
