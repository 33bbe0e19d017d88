"""Words, and their numbers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

START, END, UNKNOWN = 0, 1, 2
SPECIAL_WORDS = ("<start>", "<end>", "<unk>")

# Chinese is written without spaces, so each Han character is a word. Marks stay with their letters, and so do the
# joiners that Persian and the scripts of India have inside words.
_JOINER = regex.compile(r"[\u200c\u200d]")
_WORD = regex.compile(
    rf"\p{{Han}}|[[\p{{L}}\p{{N}}]--\p{{Han}}](?:{_JOINER.pattern}*[[\p{{L}}\p{{M}}\p{{N}}]--\p{{Han}}]+)*", regex.V1
)
_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200b-\u200d]]", regex.V1)  # such as a soft hyphen or a mark of direction

_SPELLED = regex.compile(rf"t-shirts?\b|\p{{L}}+n't\b|(?<=[\p{{L}}\p{{N}}])'s\b|{_WORD.pattern}", regex.V1)
_T_SHIRT = regex.compile(r"\bt[ -]*(?=shirts?\b)")
_DETACHED_ENDING = regex.compile(r" (?='s\b(?!')|n't\b)")  # Flickr8k writes "dog 's" and "does n't".
POSSESSIVE = "'s"
# Other captioners' sentences come with their special words already in them.
_MARKERS = regex.compile(
    r"</?(?:start|end|s|sos|bos|eos|pad)>|\[(?:start|end|cls|sep|pad)\]|\b(?:start|end)seq\b", regex.I
)

# Search says no other word twice, unless the model's training captions did so.
SMALL_WORDS = ("a", "an", "the", "and", "of", "in", "on", "with", "to", "is", "are", "at", POSSESSIVE)
_OFTEN = 0.01  # of the captions
_COMMONEST = 20


def without_markers(text: str) -> str:
    suspect = "<" in text or "[" in text or "seq" in text.lower()  # The search is slow, and markers are rare.
    return _MARKERS.sub(" ", text) if suspect else text


def _fold(text: str) -> str:
    """Lower case, with one spelling for text that looks the same."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).lower().replace("i\u0307", "i")  # from Turkish İ


def tokenize(text: str) -> list[str]:
    """Lower-cased runs of letters and digits, in any script."""
    return _WORD.findall(_fold(text))


def spell(text: str) -> list[str]:
    """The words that a model reads and writes: like `tokenize`, but "t-shirt", "don't" and "'s" stay whole."""
    plain = _fold(text).replace("’", "'")
    return _SPELLED.findall(_T_SHIRT.sub("t-", _DETACHED_ENDING.sub("", plain)))


def join_words(words: Iterable[str]) -> str:
    return " ".join(words).replace(f" {POSSESSIVE}", POSSESSIVE)


class Vocabulary:
    """`repeated` are the words that the training captions often say twice, or None if that was not recorded."""

    def __init__(self, words: Sequence[str], repeated: Iterable[str] | None = None) -> None:
        if tuple(words[: len(SPECIAL_WORDS)]) != SPECIAL_WORDS:
            raise ValueError(f"a vocabulary must begin with {SPECIAL_WORDS}")
        self.words = tuple(words)
        self._numbers = {word: number for number, word in enumerate(self.words)}
        if repeated is None:  # Outside English, the small words are among the commonest.
            english = all(word in self for word in SMALL_WORDS if word != POSSESSIVE)
            repeated = () if english else self.words[len(SPECIAL_WORDS) :][:_COMMONEST]
        self.repeated = tuple(sorted(set(repeated)))
        self.small_words = tuple(word for word in dict.fromkeys((*SMALL_WORDS, *self.repeated)) if word in self)

    @classmethod
    def build(cls, sentences: Iterable[Sequence[str]], min_count: int) -> "Vocabulary":
        captions = list(sentences)
        counts = Counter(word for caption in captions for word in caption)
        twice = Counter(word for caption in captions for word in set(caption) if caption.count(word) > 1)
        kept = sorted((word for word in counts if counts[word] >= min_count), key=lambda word: (-counts[word], word))
        return cls([*SPECIAL_WORDS, *kept], (word for word in kept if twice[word] >= _OFTEN * len(captions)))

    def extended(self, captions: Iterable[Sequence[str]], min_count: int) -> "Vocabulary":
        """These words under the same numbers, and then the captions' new ones."""
        other = self.build(captions, min_count)
        new = (word for word in other.words if word not in self)
        return Vocabulary([*self.words, *new], self.repeated + other.repeated)

    def split(self, text: str) -> list[str]:
        """`text` in this vocabulary's words. One that learned "dog's" as "dog s" is given it that way."""
        return [part for word in spell(without_markers(text)) for part in self._pieces(word)]

    def _pieces(self, word: str) -> list[str]:
        pieces = [word] if word in self else tokenize(_JOINER.sub(" ", word))
        return pieces if all(piece in self for piece in pieces) else [word]

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.words[number] for number in numbers]

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def __len__(self) -> int:
        return len(self.words)
