"""A lecturer's lesson file: what the page is given, and how a mistake is reported."""

import json

import pytest

from sat_model import SatError
from sat_model.catalog import ASSETS
from tests.support.helpers import CAT, DOG, ROOT
from viz_app.examples import own_examples, shipped_examples
from viz_app.lessons import checksum, needs_a_model, read_lesson

SHIPPED = shipped_examples()
OWN = {"Cafe\u0301.JPG": CAT, "dog.jpg": DOG, "a.b.jpg": CAT, "day1/IMG_1.jpg": CAT, "day2/IMG_1.jpg": DOG}
STEP = {"title": "Mine", "question": "Where?", "answer": "There."}


def made_up_scene(example, beam, every_model):
    captions = {"soft-0": ["a", "cat", "<end>"] if beam == 3 else ["greedy", "<end>"], "hard": ["a", "kitten", "<end>"]}
    own = [{"model": {"name": name}, "words": words} for name, words in captions.items()]
    return {"own": own, "shared": own[:1]}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for number, (name, photo) in enumerate(OWN.items()):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(photo.read_bytes() + bytes(number))
    return own_examples([folder / name for name in OWN])[0]


@pytest.fixture
def read(tmp_path, own):
    def read_as_file(content):
        file = tmp_path / "lesson.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_lesson(file, own, SHIPPED, ["soft-0", "hard"], made_up_scene)

    return read_as_file


def test_the_shipped_lesson_passes_unchanged_and_with_no_warning(capsys):
    models = [trace["model"]["name"] for trace in SHIPPED[0].stored_scene()["own"]]
    steps = read_lesson(ASSETS / "lesson.json", [], SHIPPED, models, lambda example, *_: example.stored_scene())
    for step, written in zip(steps, json.loads((ASSETS / "lesson.json").read_bytes()), strict=True):
        assert {key: str(step[key]) for key in written} == {key: str(value) for key, value in written.items()}
    assert capsys.readouterr().err == ""


def test_a_lesson_of_version_1_opens_whole(read):
    old, now = (read((ROOT / "tests" / "viewer" / f"lesson-{version}.json").read_bytes()) for version in (1, 2))
    assert old == now


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_and_the_pages_file_are_one_lesson_however_they_are_saved(read, encoding):
    steps = [{"question": "Is λ <b>${1}</b>?", "answer": "No.", "word": 2}]
    expected = [steps[0] | {"title": "Step 1", "view": "explore", "example": "pets", "word": "2"}]
    for document in (steps, {"format": "sat-lesson", "version": 1, "steps": steps}):
        assert read(json.dumps(document, ensure_ascii=False).encode(encoding)) == expected


@pytest.mark.parametrize(("name", "number"), [("café", 0), ("Café.jpg", 0), ("dog.jpg", 1), ("a.b", 2)])
def test_an_own_photo_is_named_with_or_without_its_extension(read, own, name, number):
    assert read([STEP | {"example": name}])[0]["example"] == own[number].id


def test_a_name_never_stands_in_for_another_photo(read, own):
    assert read([STEP | {"example": "dog"}])[0]["example"] == "dog"
    for example in own[3:]:
        (step,) = read([STEP | {"example": "IMG_1.jpg", "photo": checksum(example.path)}])
        assert step["example"] == example.id
    with pytest.raises(SatError, match=r"day1.IMG_1.jpg or .*day2.IMG_1.jpg"):
        read([STEP | {"example": "IMG_1.jpg"}])
    with pytest.raises(SatError, match=r"the dog\.jpg that this step was written on is not among your photos"):
        read([STEP | {"example": "dog.jpg", "photo": checksum(CAT) + "0"}])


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
def test_what_the_page_can_show_is_accepted(read, keys, capsys):
    assert set(keys) <= set(read([STEP | keys])[0])
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"word": "kitten"}, "It is: a cat <end>"),
        ({"word": 4}, "no word '4'"),
        ({"word": 0}, "no word '0'"),
        ({"view": "follow", "sentence": "a dog", "word": "cat"}, "It is: a dog"),
        ({"controls": ["filmstirp"]}, "Did you mean 'filmstrip'"),
    ],
    ids=str,
)
def test_a_word_or_a_control_that_has_gone_is_reported_and_the_step_is_kept(read, keys, message, capsys):
    assert len(read([STEP, STEP | keys])) == 2
    assert message in capsys.readouterr().err.split("step 2 (Mine): ")[1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"anwser": "x"}, "Did you mean 'answer'"),
        ({"question": " "}, "not blank"),
        ({"answer": 42}, "must be text"),
        ({"view": "lamda"}, "Did you mean 'lambda'"),
        ({"example": "zebra"}, "Choose from: Cafe"),
        ({"model": "soft-7"}, "soft-0, hard"),
        ({"word": None}, "must be text, a number"),
        ({"sentence": "?!"}, "from 1 to 60 words"),
        ({"beam": 21}, "from 1 to 20"),
        ({"colours": "rainbow"}, "heat"),
        ({"region": "Left"}, "not known here"),  # a setting of another view
        ({"view": "steer", "region": "the left"}, "Left"),
        ({"view": "step", "cell": 196}, "from 0 to 195"),
        ({"view": "models", "models": "hard/sofft"}, "'sofft'"),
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
        ([{"question": "?"}, STEP, {}], r'step 1, "answer": it is missing.\n.*step 3, "question"'),
        ([], "needs a list of steps"),
        ([STEP, "x"], "damaged"),
        (STEP, "not a sat-lesson file"),
        ({"format": "sat-lesson", "version": 3, "steps": [STEP]}, "newer format"),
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
