import itertools

import pytest
import torch

from sat_model import search
from sat_model.vocab import END, START, UNKNOWN
from tests.support.helpers import tiny_decoder


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def setting(seed=0, photos=1):
    decoder = tiny_decoder(words=6, seed=seed)
    return decoder, decoder.annotate(torch.randn(photos, 4, 5, dtype=torch.float64))


def best(decoder, annotations, gaze, beam, max_words=4, length_penalty=0.0):
    return search.best_captions(list(search.expand_beams(decoder, annotations, gaze, beam, max_words, length_penalty)))


def until_end(words):
    words = words.tolist()
    return words[: words.index(END) + 1] if END in words else words


@pytest.mark.parametrize("length_penalty", [0.0, 1.0, 2.0])
@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_equals_exhaustive_search(seed, length_penalty):
    decoder, annotations = setting(seed)

    def score(words):
        log_probs = search.follow(decoder, annotations, torch.tensor([[words]]), search.Gaze()).log_probs[0]
        return log_probs[range(len(words)), words].sum() / len(words) ** length_penalty

    every = [[*words, END] for length in (1, 2, 3) for words in itertools.product((3, 4, 5), repeat=length)]
    found = best(decoder, annotations, search.Gaze(), 200, length_penalty=length_penalty)
    assert until_end(found.words[0]) == max(every, key=score)


@pytest.mark.parametrize("kind", ["soft", "argmax", "sampled"])
@pytest.mark.parametrize("seed", range(4))
def test_following_the_winner_reproduces_what_search_recorded(seed, kind):
    decoder, annotations = setting(seed)
    gaze = search.Gaze(kind != "soft", torch.empty(8, 4).double().exponential_() if kind == "sampled" else None)
    found = best(decoder, annotations, gaze, 3, 8, length_penalty=2.0)
    again, count = search.follow(decoder, annotations, found.words[None], gaze), len(until_end(found.words[0]))
    for name in ("alpha", "beta", "log_probs", *["location"] * gaze.hard):
        torch.testing.assert_close(getattr(found, name)[:, :count], getattr(again, name)[:, :count])


def test_a_caption_that_never_ends_still_returns_and_holds_no_special_word():
    decoder, annotations = setting()
    decoder.b_o[END], decoder.b_o[UNKNOWN], decoder.b_o[START] = -1e4, 100, 100
    words = best(decoder, annotations, search.Gaze(), 3, 9).words[0].tolist()
    assert len(words) == 9
    assert set(words) <= {3, 4, 5}


def test_photos_in_one_batch_do_not_disturb_each_other():
    decoder, annotations = setting(photos=5)
    together = best(decoder, annotations, search.Gaze(), 3, 8, 1.5).words
    for photo, words in enumerate(together):
        alone = type(annotations)(*(part[photo : photo + 1] for part in annotations))
        assert until_end(best(decoder, alone, search.Gaze(), 3, 8, 1.5).words[0]) == until_end(words)


def said(decoder, annotations, block, prefix=(), small_words=()):
    history = search.expand_beams(decoder, annotations, search.Gaze(), 1, 6, 0.0, block, prefix, small_words)
    return until_end(search.best_captions(list(history)).words[0])


def test_no_word_comes_twice_unless_it_is_small_or_was_given():
    decoder, annotations = setting()
    decoder.b_o[:] = torch.tensor([0, -1e4, 0, 3e3, 2e3, 1e3])  # It wants word 3, then 4, then 5, and never to end.
    assert said(decoder, annotations, False) == [3] * 6
    assert said(decoder, annotations, True, small_words=[3]) == [3] * 6
    assert said(decoder, annotations, True, small_words=[4]) == [3, 4, 4, 4, 4, 4]
    assert said(decoder, annotations, True, prefix=[3, 3, 4], small_words=[5]) == [3, 3, 4, 5, 5, 5]
