import pytest

from sat_model.vocab import SPECIAL_WORDS, Vocabulary, join_words, spell, tokenize
from tests.support.helpers import DOG


@pytest.mark.parametrize(
    "text", ["A dog's T-shirt isn't red.", "a dog 's t shirt is n't red", "A DOG’S tshirt isn’t red"]
)
def test_spellings_of_one_sentence_give_the_same_words(text):
    assert spell(text) == ["a", "dog", "'s", "t-shirt", "isn't", "red"]
    assert join_words(spell(text)) == "a dog's t-shirt isn't red"


@pytest.mark.parametrize("text", ["pes s míčem", "the letter 's' on a shirt", "that shirt", "l'homme", "一只狗"])
def test_other_text_is_split_as_it_is_for_scoring(text):
    assert spell(text) == tokenize(text)


def test_a_vocabulary_that_learned_the_pieces_is_given_the_pieces():
    vocabulary = Vocabulary([*SPECIAL_WORDS, "dog", "s", "t", "shirt"])
    assert vocabulary.split("dog's t-shirt isn't") == ["dog", "s", "t", "shirt", "isn't"]


def test_a_typed_possessive_and_t_shirt_are_known_words(captioner):
    trace = captioner.follow(DOG, "A dog's t shirt")
    assert (trace.words, trace.text) == (("a", "dog", "'s", "t-shirt", "<end>"), "a dog's t-shirt")
    assert not trace.unknown.any()
