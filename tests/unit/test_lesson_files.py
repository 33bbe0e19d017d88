"""A lecturer's lesson file: what the page is given, and how a mistake is reported."""

import json
from pathlib import Path

import pytest

from sat_model import SatError
from sat_model.catalog import ASSETS
from viz_app.examples import Example, shipped_examples
from viz_app.lessons import needs_a_model, read_lesson

SHIPPED = shipped_examples()
OWN = [Example(name, Path(name).stem, Path(name)) for name in ("Cafe\u0301.JPG", "dog.png", "a.b.jpg")]
STEP = {"title": "Mine", "question": "Where?", "answer": "There."}


def made_up_scene(example, beam, every_model):
    captions = {"soft-0": ["a", "cat", "<end>"] if beam == 3 else ["greedy", "<end>"], "hard": ["a", "kitten", "<end>"]}
    own = [{"model": {"name": name}, "words": words} for name, words in captions.items()]
    return {"own": own, "shared": own[:1]}


@pytest.fixture
def read(tmp_path):
    def read_as_file(content):
        file = tmp_path / "lesson.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_lesson(file, [*OWN, *SHIPPED], SHIPPED[0], ["soft-0", "hard"], made_up_scene)

    return read_as_file


def test_the_shipped_lesson_passes_unchanged():
    stored = SHIPPED[0].stored_scene()
    models = [trace["model"]["name"] for trace in stored["own"]]
    steps = read_lesson(ASSETS / "lesson.json", SHIPPED, SHIPPED[0], models, lambda example, *_: example.stored_scene())
    for step, written in zip(steps, json.loads((ASSETS / "lesson.json").read_bytes()), strict=True):
        assert {key: str(step[key]) for key in written} == {key: str(value) for key, value in written.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_and_the_pages_file_are_one_lesson_however_they_are_saved(read, encoding):
    steps = [{"question": "Is λ <b>${1}</b>?", "answer": "No.", "word": 2}]
    expected = [steps[0] | {"title": "Step 1", "view": "explore", "example": SHIPPED[0].id, "word": "2"}]
    for document in (steps, {"format": "sat-lesson", "version": 1, "steps": steps}):
        assert read(json.dumps(document, ensure_ascii=False).encode(encoding)) == expected


@pytest.mark.parametrize(("name", "number"), [("café", 0), ("Café.jpg", 0), ("dog.png", 1), ("a.b", 2)])
def test_an_own_photo_is_named_with_or_without_its_extension(read, name, number):
    assert read([STEP | {"example": name}])[0]["example"] == OWN[number].id


@pytest.mark.parametrize(
    "keys",
    [
        {"word": "Cat"},
        {"word": "all", "play": True, "smooth": "false", "opacity": 1.0},
        {"word": "kitten", "model": "hard"},
        {"word": "greedy", "beam": 1},
        {"word": "zebra", "view": "follow", "sentence": "A zebra's hat"},
        {"view": "steer", "region": "0-6.14", "only": True, "needs": ["hide"], "controls": ["paint"]},
    ],
)
def test_what_the_page_can_show_is_accepted(read, keys):
    assert set(keys) <= set(read([STEP | keys])[0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"anwser": "x"}, "Did you mean 'answer'"),
        ({"question": " "}, "not blank"),
        ({"answer": 42}, "must be text"),
        ({"view": "lamda"}, "Did you mean 'lambda'"),
        ({"example": "zebra"}, "Choose from: Cafe"),
        ({"example": "dog"}, "'dog.png' or 'dog'"),
        ({"photo": "1"}, "an upload cannot be kept"),
        ({"model": "soft-7"}, "soft-0, hard"),
        ({"word": "kitten"}, "It is: a cat <end>"),
        ({"word": 4}, "no word '4'"),
        ({"word": 0}, "no word '0'"),
        ({"word": None}, "must be text, a number"),
        ({"view": "lambda", "word": "all"}, "no word 'all'"),
        ({"view": "follow", "sentence": "a dog", "word": "cat"}, "It is: a dog"),
        ({"sentence": "?!"}, "from 1 to 60 words"),
        ({"beam": 21}, "from 1 to 20"),
        ({"colours": "rainbow"}, "heat"),
        ({"region": "Left"}, "not known here"),  # a setting of another view
        ({"view": "steer", "region": "the left"}, "Left"),
        ({"view": "step", "cell": 196}, "from 0 to 195"),
        ({"view": "models", "models": "hard/sofft"}, "'sofft'"),
        ({"controls": ["filmstirp"]}, "Did you mean 'filmstrip'"),
        ({"controls": "filmstrip"}, "a list"),
        ({"needs": ["magic"]}, "follow"),
        ({"id": "first"}, "must differ"),
        ({"id": "2"}, "not be a number"),
    ],
    ids=str,
)
def test_a_mistake_is_reported_with_its_step_and_key(read, keys, message):
    with pytest.raises(SatError) as error:
        read([STEP | {"id": "first"}, STEP | keys])
    assert f'step 2 (Mine), "{list(keys)[-1]}": ' in str(error.value)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"question": "?"}, STEP, "x"], r'step 1, "answer": it is missing.\n.*step 3: a step is an object'),
        ([], "has no steps"),
        (STEP, "not a sat-lesson file"),
        ({"format": "sat-lesson", "version": 2, "steps": [STEP]}, "newer format"),
        (b'[{"question": "?",}]', "not valid JSON.*line 1"),
        (b'[{"word": "a", "word": "b"}]', '"word" is given twice'),
        ('[{"question": "café"}]'.encode("cp1252"), "not in UTF-8"),
    ],
)
def test_a_file_that_is_no_lesson_is_explained(read, content, message):
    with pytest.raises(SatError, match=message):
        read(content)


def test_the_steps_that_need_a_running_model_are_known(read):
    steps = read(
        [STEP | keys for keys in ({}, {"view": "lambda"}, {"view": "steer"}, {"beam": 1}, {"needs": ["hide"]})]
    )
    assert list(map(needs_a_model, steps)) == [False, False, True, True, True]
