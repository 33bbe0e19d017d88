"""Words, and their numbers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

START, END, UNKNOWN = 0, 1, 2
SPECIAL_WORDS = ("<start>", "<end>", "<unk>")

# Chinese is written without spaces, so each Han character is a word. Marks stay with their letters.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*", regex.V1)


def tokenize(text: str) -> list[str]:
    """Lower-cased runs of letters and digits, in any script."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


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

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.words[number] for number in numbers]

    def __len__(self) -> int:
        return len(self.words)
