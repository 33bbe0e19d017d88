import pytest

from sat_model.vocab import SMALL_WORDS, SPECIAL_WORDS, Vocabulary, join_words, spell, tokenize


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


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("İki iki I\u0307ki", ["iki"] * 3),
        ("سگ می\u200cدود", ["سگ", "می\u200cدود"]),
        ("ශ්\u200dරී \u200dලංකා\u200c", ["ශ්\u200dරී", "ලංකා"]),
        ("Schäfer\u00adhund a\u200bb", ["schäferhund", "a", "b"]),
    ],
)
def test_invisible_characters_and_capitals_do_not_make_other_words(text, words):
    assert spell(text) == tokenize(text) == words


@pytest.mark.parametrize("text", ["<start> a dog <end>", "startseq a dog ENDSEQ", "[CLS] a dog [SEP]", "<s>a dog</s>"])
def test_typed_markers_are_not_words(text):
    assert Vocabulary(SPECIAL_WORDS).split(text) == ["a", "dog"]


def test_the_words_that_a_models_own_captions_repeat_may_come_twice():
    english = Vocabulary.build([spell("a dog and a cat")] * 200 + [spell("dog eat dog")], 1)
    assert english.small_words == ("a", "and")
    assert english.extended([spell("un chien et un chat")], 1).small_words == ("a", "and", "un")


def test_without_that_record_only_a_vocabulary_that_is_not_english_repeats_its_commonest_words():
    assert Vocabulary([*SPECIAL_WORDS, "dog", *SMALL_WORDS]).small_words == SMALL_WORDS
    assert "un" in Vocabulary([*SPECIAL_WORDS, "un", "chien"]).small_words
