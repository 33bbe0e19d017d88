"""Words, and their numbers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

START, END, UNKNOWN = 0, 1, 2
SPECIAL_WORDS = ("<start>", "<end>", "<unk>")

# Chinese is written without spaces, so each Han character is a word. Marks stay with their letters.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*", regex.V1)

_SPELLED = regex.compile(rf"t-shirts?\b|\p{{L}}+n't\b|(?<=[\p{{L}}\p{{N}}])'s\b|{_WORD.pattern}", regex.V1)
_T_SHIRT = regex.compile(r"\bt[ -]*(?=shirts?\b)")
_DETACHED_ENDING = regex.compile(r" (?='s\b(?!')|n't\b)")  # Flickr8k writes "dog 's" and "does n't".
POSSESSIVE = "'s"
ARTICLES = ("a", "an", "the")


def tokenize(text: str) -> list[str]:
    """Lower-cased runs of letters and digits, in any script."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


def spell(text: str) -> list[str]:
    """The words that a model reads and writes: like `tokenize`, but "t-shirt", "don't" and "'s" stay whole."""
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    return _SPELLED.findall(_T_SHIRT.sub("t-", _DETACHED_ENDING.sub("", plain)))


def join_words(words: Iterable[str]) -> str:
    return " ".join(words).replace(f" {POSSESSIVE}", POSSESSIVE)


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        if tuple(words[: len(SPECIAL_WORDS)]) != SPECIAL_WORDS:
            raise ValueError(f"a vocabulary must begin with {SPECIAL_WORDS}")
        self.words = tuple(words)
        self._numbers = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def build(cls, captions: Iterable[Sequence[str]], min_count: int) -> "Vocabulary":
        counts = Counter(word for caption in captions for word in caption)
        kept = [word for word, count in counts.items() if count >= min_count]
        return cls([*SPECIAL_WORDS, *sorted(kept, key=lambda word: (-counts[word], word))])

    def extended(self, captions: Iterable[Sequence[str]], min_count: int) -> "Vocabulary":
        """These words under the same numbers, and then the captions' new ones."""
        return Vocabulary([*self.words, *(word for word in self.build(captions, min_count).words if word not in self)])

    def split(self, text: str) -> list[str]:
        """`text` in this vocabulary's words. One that learned "dog's" as "dog s" is given it that way."""
        return [part for word in spell(text) for part in self._pieces(word)]

    def _pieces(self, word: str) -> list[str]:
        pieces = [word] if word in self else tokenize(word)
        return pieces if all(piece in self for piece in pieces) else [word]

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.words[number] for number in numbers]

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def __len__(self) -> int:
        return len(self.words)
