"""From another model's tokens to whole words."""

import codecs
from collections.abc import Iterable, Sequence

import regex

from ..errors import SatError
from .decoding import MAX_NAME_LENGTH

MAX_TOKENS = 1000
_SPECIAL = regex.compile(r"<\|\w+\|>|</?\w+>|\[[A-Z]+\]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")  # scripts that put no space between words
# Byte-level tokenizers write each byte that does not print as a letter from U+0100 on, so a space is Ġ.
_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_TO_BYTES = {256 + place: byte for place, byte in enumerate(_UNPRINTABLE)}


def words_of(tokens: str | Iterable[str]) -> list[tuple[str, list[int]]]:
    """Each word, with the tokens whose maps are its own. Without a tokenizer's marks, each token is a word."""
    listed = tokens.split() if isinstance(tokens, str) else list(tokens)
    if not 1 <= len(listed) <= MAX_TOKENS:
        raise SatError(f"There are {len(listed):,} words, and a trace holds 1 to {MAX_TOKENS:,}.")
    for token in listed:
        if not isinstance(token, str):
            raise SatError(f"Each word must be text, not {type(token).__name__}. Decode token numbers first.")
        if len(token) > MAX_NAME_LENGTH:
            raise SatError(f"A word has {len(token):,} characters. The limit is {MAX_NAME_LENGTH}.")
    pieces = None if isinstance(tokens, str) else _unmarked(listed)
    if pieces is None:
        return [(str(token), [place]) for place, token in enumerate(listed)]
    return joined([f" {piece} " if _SPECIAL.fullmatch(piece) else piece for piece in pieces])


def _unmarked(tokens: Sequence[str]) -> list[str] | None:
    """The tokens as plain text, with a space wherever their marks mean one. None if they have no marks."""
    if any(token.endswith("</w>") for token in tokens):
        return _from_bytes([token.replace("</w>", "Ġ") for token in tokens])
    if any(token.startswith(("Ġ", "Ċ")) for token in tokens):
        return _from_bytes(tokens)
    if any(token.startswith(("▁", " ")) for token in tokens):
        return [token.replace("▁", " ") for token in tokens]
    if any(regex.match(r"##\w", token) for token in tokens):
        return [token[2:] if token.startswith("##") else f" {token}" for token in tokens]
    if any(token.endswith("@@") for token in tokens):
        return [token[:-2] if token.endswith("@@") else f"{token} " for token in tokens]
    return None


def _from_bytes(tokens: Sequence[str]) -> list[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")  # A character may span tokens.
    return [decoder.decode(token.translate(_TO_BYTES).encode("latin-1", "replace")) for token in tokens]


def joined(pieces: Sequence[str]) -> list[tuple[str, list[int]]]:
    """Pieces of running text as words. Punctuation stays with its word, but its map, often a sink, is left out."""
    runs: list[list[int]] = []
    ended = True
    for place, piece in enumerate(pieces):
        if piece.strip():
            if ended or piece[0].isspace() or _UNSPACED.match(piece):
                runs.append([])
            runs[-1].append(place)
        ended = piece[-1].isspace() if piece else ended
    if not runs:
        raise SatError("The answer has no words.")
    return [
        (
            "".join("".join(pieces[place] for place in run).split())[:MAX_NAME_LENGTH],
            [place for place in run if any(map(str.isalnum, pieces[place]))] or run,
        )
        for run in runs
    ]


def bare(word: str) -> str:
    """The word without the punctuation round it, unless that is all of it."""
    return word.strip(" \"'“”‘’()*.,;:!?。，") or word
