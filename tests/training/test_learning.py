"""A planted task: one marked cell, somewhere in the grid, holds the word to say."""

import pytest
import torch

from sat_model import search
from sat_model.training.trainer import Trainer, new_decoder
from sat_model.vocab import END
from tests.support.helpers import small_recipe

CELLS, KINDS, FIRST_WORD = 9, 4, 3


class Planted:
    def __init__(self, count, seed):
        random = torch.Generator().manual_seed(seed)
        # Every cell shows some kind, so the mean feature says little: the model has to find the mark.
        kinds = torch.randint(KINDS, (count, CELLS), generator=random)
        self.cell = torch.randint(CELLS, (count,), generator=random)
        self.word = kinds[range(count), self.cell] + FIRST_WORD
        marks = torch.eye(2)[torch.eye(CELLS, dtype=torch.long)[self.cell]]
        self.features = torch.cat([torch.eye(KINDS)[kinds], marks], -1)

    def load(self, numbers, dtype):
        return self.features[list(numbers)]


def shares_right(**options):
    """After training: how often the word is right, how often α peaks on the planted cell, and that cell's mean α."""
    recipe, steps, size = small_recipe(learning_rate=0.01, lambda_e=0.1, **options), 300, 32
    training, unseen = Planted(steps * size, 0), Planted(200, 1)
    trainer = Trainer(new_decoder(recipe, FIRST_WORD + KINDS, KINDS + 2), recipe, steps)
    for photos in torch.arange(steps * size).view(steps, size).tolist():
        trainer.update(training, [(photo, [[int(training.word[photo]), END]]) for photo in photos])
    decoder, gaze = trainer.average, search.Gaze.plain(recipe.attention)
    said = search.best_captions(list(search.expand_beams(decoder, decoder.annotate(unseen.features), gaze, 1, 3)))
    alpha = said.alpha[:, 0]
    shares = said.words[:, 0] == unseen.word, alpha.argmax(-1) == unseen.cell, alpha[range(len(alpha)), unseen.cell]
    return [float(share.float().mean()) for share in shares]


@pytest.mark.parametrize(
    "options",
    [{}, {"attention": "hard", "reward": "word"}, {"attention": "hard", "reward": "sentence"}],
    ids=["soft", "hard-word-reward", "hard-paper"],
)
def test_it_learns_the_word_and_attends_to_the_planted_cell(options):
    assert min(shares_right(**options)[:2]) > 0.95


def test_without_attention_it_cannot_find_the_word():
    words, _, attention = shares_right(attention="none")
    assert words < 0.6
    assert attention == pytest.approx(1 / CELLS)


@pytest.mark.parametrize("reward", ["word", "sentence"])
def test_hard_attention_finds_the_cell_by_its_reward_alone_and_not_without(reward):
    # Where α stands in for the sample, ordinary gradients reach it. With that off, only REINFORCE is left.
    only_samples = {"attention": "hard", "reward": reward, "expectation_rate": 0.0}
    assert shares_right(**only_samples)[1] > 0.95
    _, peaks, attention = shares_right(**only_samples, lambda_r=0.0)
    assert peaks < 0.95
    assert attention == pytest.approx(1 / CELLS, abs=0.01)
