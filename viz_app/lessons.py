"""A lecturer's own lesson, checked before anybody sees it.

The views, their settings and the controls are those of the viewer itself, which `npm run bundle` lists in screens.json.
"""

import difflib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sat_model import SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.storage.migrations import up_to_date
from sat_model.trace import MAX_BEAM, MAX_WORDS, Decoding
from sat_model.vocab import spell, tokenize

from .examples import Example
from .export.live import QUESTIONS
from .pages import STATIC

LESSON_FORMAT, LESSON_VERSION = "sat-lesson", 1
Json = dict[str, Any]
SceneOf = Callable[[Example, int, bool], Json]  # at a beam width, and with the added models if asked
_OWN_KEYS = ("title", "question", "answer", "id", "needs", "controls", "example", "view", "sentence", "word")
_OWN_SETTINGS = {"formerly": {"least": 1, "most": 999}, "play": {"choices": ["true", "false"]}}
# With one of these, the view has the model write another caption, which only the running page knows.
_OTHER_CAPTIONS = {"rank", "width", "seed", "sharpness", "snapshot"}


def read_lesson(
    file: Path, examples: Sequence[Example], opening: Example, models: Sequence[str], scene_of: SceneOf
) -> list[Json]:
    """The steps as the page takes them. The error lists every step that has a mistake."""
    checker = _Checker(examples, opening, models, scene_of)
    steps, mistakes = [], []
    for number, step in enumerate(_written_steps(file), 1):
        try:
            steps.append(checker.checked(step, number))
        except _Mistake as mistake:
            title = step.get("title") if isinstance(step, dict) else None
            mistakes.append(f"{file}, step {number}{f' ({title})' if title else ''}{mistake}")
    if mistakes:
        raise SatError("\n".join(mistakes))
    return steps


def needs_a_model(step: Json) -> bool:
    """Whether a page with no live model leaves the step out."""
    screens = _screens()
    return bool(
        step.get("needs") or screens["views"][step["view"]]["needs"] or set(step) & set(screens["keysThatNeedAModel"])
    )


class _Mistake(Exception):
    pass


class _Checker:
    def __init__(self, examples: Sequence[Example], opening: Example, models: Sequence[str], scene_of: SceneOf) -> None:
        self._examples, self._opening, self._models, self._scene_of = examples, opening, models, scene_of
        self._screens = _screens()
        decoding = {"model": {"choices": models}, "beam": {"least": 1, "most": MAX_BEAM}}
        self._shared_settings = {**_OWN_SETTINGS, **decoding, **self._screens["look"]}
        self._ids: set[str] = set()

    def checked(self, written: object, number: int) -> Json:
        if not isinstance(written, dict):
            raise _Mistake(': a step is an object, such as {"question": "…", "answer": "…"}.')
        step = {"title": f"Step {number}", "view": next(iter(self._screens["views"])), **written}
        for key in ("title", "question", "answer", "view", *sorted({"id", "example", "sentence"} & set(step))):
            with _about(key):
                if not isinstance(step.get(key), str) or not step[key].strip():
                    raise ValueError("it must be text, and not blank." if key in step else "it is missing.")
        with _about("view"):
            view = self._screens["views"][_one_of(step["view"], self._screens["views"])]
        settings = {**self._shared_settings, **view["settings"]}
        for key, value in step.items():
            with _about(key):
                if key == "photo":
                    raise ValueError('an upload cannot be kept. Add it to the examples, and name it in "example".')
                if _one_of(key, [*_OWN_KEYS, *settings]) in settings:
                    self._check_setting(_as_text(value), settings[key])
        for key, known in (("needs", QUESTIONS), ("controls", self._screens["controls"])):
            with _about(key):
                if not isinstance(step.get(key, []), list):
                    raise ValueError("it must be a list of names.")
                for name in step.get(key, []):
                    _one_of(_as_text(name), known)
        if "id" in step:
            with _about("id"):
                if step["id"].isdecimal() or step["id"] in self._ids:
                    raise ValueError("it must differ from every other step's, and must not be a number.")
            self._ids.add(step["id"])
        with _about("sentence"):
            if "sentence" in step and not 0 < len(tokenize(step["sentence"])) <= MAX_WORDS:
                raise ValueError(f"it must have from 1 to {MAX_WORDS} words.")
        with _about("example"):
            example = self._example(step["example"]) if "example" in step else self._opening
        if "word" in step:
            captions = self._captions(step, example)
            with _about("word"):
                step["word"] = _word(_as_text(step["word"]), captions, step["view"] == "explore")
        typed = {key: json.loads(_as_text(step[key])) for key in _OWN_SETTINGS if key in step}
        return step | typed | {"example": example.id}

    def _check_setting(self, text: str, accepts: Json) -> None:
        if accepts.get("models"):
            for name in text.split("/"):
                _one_of(name, self._models)
            return
        allowed = list(accepts.get("choices", []))
        fits = text in allowed
        if "most" in accepts:
            fits |= bool(re.fullmatch("0|[1-9][0-9]*", text)) and accepts["least"] <= int(text) <= accepts["most"]
            allowed.append(f"a whole number from {accepts['least']} to {accepts['most']}")
        if "pattern" in accepts:
            fits |= bool(re.fullmatch(accepts["pattern"], text))
            allowed.append(accepts.get("means", "any text"))
        if not fits:
            raise ValueError(_unknown(text, allowed))

    def _example(self, name: str) -> Example:
        def names(example: Example) -> set[str]:
            return {_folded(example.id), _folded(example.path.stem)}

        found = [example for example in self._examples if _folded(name) in names(example)]
        if len(found) > 1:
            raise ValueError(
                f"{name!r} could be {' or '.join(repr(example.id) for example in found)}. "
                "Write your photo's name with its extension, or rename it."
            )
        if not found:
            raise ValueError(_unknown(name, [example.id for example in self._examples]))
        return found[0]

    def _captions(self, step: Json, example: Example) -> list[list[str]] | None:
        """Those that the step's view may move through, or None if they cannot be known yet."""
        if "sentence" in step:
            return [[*split(step["sentence"]), "<end>"] for split in (spell, tokenize)]
        if _OTHER_CAPTIONS & set(step):
            return None
        model = step.get("model", DEFAULT_MODEL)
        scene = self._scene_of(example, int(step.get("beam", Decoding.beam)), "model" in step)
        own = [trace for trace in scene["own"] if trace["model"]["name"] == model]
        return [trace["words"] for trace in own + (scene["shared"][:1] if step["view"] != "explore" else [])]


def _word(text: str, captions: list[list[str]] | None, has_a_summary: bool) -> str:
    """A word's number counts from 1, as on the page."""
    word = text.strip().lower()
    if not captions or (word == "all" and has_a_summary):
        return word
    if not any(word in words or (word.isdecimal() and 1 <= int(word) <= len(words)) for words in captions):
        raise ValueError(f"the caption has no word {text!r}. It is: {' '.join(captions[0])}")
    return word


def _written_steps(file: Path) -> list[Any]:
    try:
        document = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise SatError(f"The lesson {file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SatError(f"The lesson {file} is not in UTF-8. Save it again in that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise SatError(f"The lesson {file} is not valid JSON: {error}.") from None
    if not isinstance(document, list):
        document = up_to_date(document, LESSON_FORMAT, LESSON_VERSION, file).get("steps")
    if not isinstance(document, list) or not document:
        raise SatError(f"The lesson {file} has no steps.")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'"{key}" is given twice in the step that begins "{pairs[0][0]}": {pairs[0][1]!r}')
    return dict(pairs)


def _screens() -> Json:
    return json.loads((STATIC / "bundle" / "screens.json").read_bytes())


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _Mistake(f', "{key}": {error}') from None


def _as_text(value: object) -> str:
    """As the page would write it in a link."""
    if not isinstance(value, str | int | float):
        raise ValueError("it must be text, a number, true or false.")
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()  # macOS keeps accents apart from their letters.


def _one_of(name: str, known: Collection[str]) -> str:
    if name not in known:
        raise ValueError(_unknown(name, known))
    return name


def _unknown(name: str, known: Iterable[str]) -> str:
    known = list(known)
    hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
    return f"{name!r} is not known here.{hint} Choose from: {', '.join(known)}."
