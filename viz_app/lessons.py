"""A lecturer's own lesson, checked before anybody sees it.

The views, their settings and the controls are those of the viewer itself, which `npm run bundle` lists in screens.json.
"""

import difflib
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sat_model import SatError
from sat_model.catalog import DEFAULT_MODEL
from sat_model.data.finding import plain_name
from sat_model.machine.terminal import to_stderr
from sat_model.storage.migrations import up_to_date
from sat_model.trace import MAX_BEAM, MAX_WORDS, Decoding
from sat_model.vocab import spell, tokenize

from .examples import Example
from .pages import STATIC
from .questions import QUESTIONS

LESSON_FORMAT, LESSON_VERSION = "sat-lesson", 2
Json = dict[str, Any]
SceneOf = Callable[[Example, int, bool], Json]  # at a beam width, and with the added models if asked
_TEXTS = ("title", "question", "answer", "view", "id", "example", "photo", "sentence")
# With one of these, the view has the model write another caption, which only the running page knows.
_OTHER_CAPTIONS = {"rank", "width", "seed", "sharpness", "snapshot"}


def checksum(file: Path) -> str:
    """Identifies a photo by its content, as static/core/checksum.js does."""
    content = file.read_bytes()
    return f"{zlib.crc32(content):x}-{len(content)}"


def read_lesson(
    file: Path, own: Sequence[Example], shipped: Sequence[Example], models: Sequence[str], scene_of: SceneOf
) -> list[Json]:
    """The steps as the page takes them. The error lists every step that has a mistake.

    What a change of models or views can outdate, a word or a control's name, is only a warning.
    """
    steps: list[Json] = []
    mistakes = []
    for number, written in enumerate(_written_steps(file), 1):
        step = {"title": f"Step {number}", "view": "explore", **written}
        where = f"{file}, step {number}" + (f" ({step['title']})" if "title" in written else "")
        try:
            _check_keys(step, models, [other.get("id") for other in steps])
            with _about("example"):
                example = _example(step, own, shipped)
        except _Mistake as mistake:
            mistakes.append(f"{where}, {mistake}")
            continue
        if "word" in step:
            step["word"] = _as_text(step["word"]).strip().lower()
        for warning in _warnings(step, example, scene_of):
            to_stderr(f"sat: {where}: {warning}")
        steps.append(step | {"example": example.id} | ({"photo": checksum(example.path)} if example in own else {}))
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


def _check_keys(step: Json, models: Sequence[str], earlier_ids: Collection[str | None]) -> None:
    for key in ("question", "answer", *(key for key in _TEXTS if key in step)):
        with _about(key):
            if not isinstance(step.get(key), str) or not step[key].strip():
                raise ValueError("it must be text, and not blank." if key in step else "it is missing.")
    views = _screens()["views"]
    with _about("view"):
        view = views[_one_of(step["view"], views)]
    settings = {
        "model": {"choices": models},
        "beam": {"least": 1, "most": MAX_BEAM},
        "word": {"pattern": ".+"},
        "play": {"choices": ["true", "false"]},
        **_screens()["look"],
        **view["settings"],
    }
    for key, value in step.items():
        with _about(key):
            if _one_of(key, [*_TEXTS, "needs", "controls", *settings]) in settings:
                _check_setting(_as_text(value), settings[key], models)
            elif key in ("needs", "controls"):
                if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
                    raise ValueError("it must be a list of names.")
                for question in value if key == "needs" else []:
                    _one_of(question, QUESTIONS)
            elif key == "id" and (value.isdecimal() or value in earlier_ids):
                raise ValueError("it must differ from every other step's, and must not be a number.")
            elif key == "sentence" and not 0 < len(tokenize(value)) <= MAX_WORDS:
                raise ValueError(f"it must have from 1 to {MAX_WORDS} words.")


def _check_setting(text: str, accepts: Json, models: Sequence[str]) -> None:
    if accepts.get("models"):
        for name in text.split("/"):
            _one_of(name, models)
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


def _example(step: Json, own: Sequence[Example], shipped: Sequence[Example]) -> Example:
    """By its checksum if the step has one. Otherwise the name must fit only one photo, and an exact fit wins."""
    name = step.get("example", shipped[0].id)
    if "photo" in step:
        if same := [example for example in own if checksum(example.path) == step["photo"]]:
            return same[0]
        raise ValueError(
            f"the {name} that this step was written on is not among your photos. Add that file, "
            'or delete the step\'s "photo" to use whichever photo has the name.'
        )
    everything = [*own, *shipped]
    exact = [each for each in everything if name == each.id or (each in own and name == each.path.name)]
    found = exact or [each for each in everything if plain_name(name) in map(plain_name, (each.id, each.path.stem))]
    if len(found) > 1:
        raise ValueError(f"{name!r} could be {' or '.join(str(each.path) for each in found)}. Rename one of them.")
    if not found:
        raise ValueError(_unknown(name, [each.id for each in everything]))
    return found[0]


def _warnings(step: Json, example: Example, scene_of: SceneOf) -> Iterator[str]:
    for name in step.get("controls", []):
        if name not in _screens()["controls"]:
            yield f"a control is ignored. {_unknown(name, _screens()['controls'])}"
    word = step.get("word", "all")
    if word == "all" or _OTHER_CAPTIONS & set(step):
        return
    if "sentence" in step:
        captions = [[*split(step["sentence"]), "<end>"] for split in (spell, tokenize)]
    else:
        scene = scene_of(example, int(step.get("beam", Decoding.beam)), "model" in step)
        own = [trace for trace in scene["own"] if trace["model"]["name"] == step.get("model", DEFAULT_MODEL)]
        captions = [trace["words"] for trace in own + (scene["shared"][:1] if step["view"] != "explore" else [])]
    if not any(word in words or (word.isdecimal() and 1 <= int(word) <= len(words)) for words in captions):
        yield f"the caption has no word {word!r}, so the step opens without it. It is: {' '.join(captions[0])}"


def _written_steps(file: Path) -> list[Json]:
    try:
        document = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise SatError(f"The lesson {file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SatError(f"The lesson {file} is not in UTF-8. Save it again in that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise SatError(f"The lesson {file} is not valid JSON: {error}.") from None
    if isinstance(document, list):
        document = {"format": LESSON_FORMAT, "version": 1, "steps": document}
    steps = up_to_date(document, LESSON_FORMAT, LESSON_VERSION, file).get("steps")
    if not isinstance(steps, list) or not steps or not all(isinstance(step, dict) for step in steps):
        raise SatError(f'The lesson {file} needs a list of steps, such as [{{"question": "…", "answer": "…"}}].')
    return steps


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'"{key}" is given twice in the step that begins "{pairs[0][0]}": {pairs[0][1]!r}')
    return dict(pairs)


@cache
def _screens() -> Json:
    return json.loads((STATIC / "bundle" / "screens.json").read_bytes())


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _Mistake(f'"{key}": {error}') from None


def _as_text(value: object) -> str:
    """As the page would write it in a link."""
    if not isinstance(value, str | int | float):
        raise ValueError("it must be text, a number, true or false.")
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _one_of(name: str, known: Collection[str]) -> str:
    if name not in known:
        raise ValueError(_unknown(name, known))
    return name


def _unknown(name: str, known: Iterable[str]) -> str:
    known = list(known)
    hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
    return f"{name!r} is not known here.{hint} Choose from: {', '.join(known)}."
