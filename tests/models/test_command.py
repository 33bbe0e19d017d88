import json
import os
import shutil
import sys

import pytest
from PIL import Image

import sat_model
from sat_model import CaptionTrace
from tests.support.helpers import CAT, DOG, MODELS
from viz_app.cli import main
from viz_app.examples import own_examples


def caption(capsys, *arguments):
    status = main(["caption", "--device", "cpu", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_it_prints_the_caption(capsys, trace):
    assert caption(capsys, DOG, "--model", "soft-0")[:2] == (0, trace.text + "\n")


def test_it_lists_the_beams_captions_with_their_scores(capsys, captioner):
    expected = captioner.captions(DOG, 3)
    lines = caption(capsys, DOG, "--model=soft-0", "--all-captions", "--beam=3")[1].splitlines()
    assert lines == [f"{trace.score:.3f}: {trace.text}" for trace in expected]
    assert len(set(lines)) > 1


def test_no_fast_reaches_the_model(capsys, monkeypatch):
    load, loaded = sat_model.load, []
    monkeypatch.setattr(sat_model, "load", lambda *name, **options: loaded.append(load(*name, **options)) or loaded[-1])
    assert caption(capsys, DOG, "--no-fast", "--follow", "dog")[0] == 0
    assert [model.path.fast for model in loaded] == [False]


def test_a_folder_is_batched_and_goes_on_past_a_bad_file(capsys, tmp_path, encoder_passes):
    shutil.copy(DOG, tmp_path / "a.JPG")
    (tmp_path / "b.png").write_text("oops")
    shutil.copy(CAT, tmp_path / "猫.jpeg")
    status, out, err = caption(capsys, tmp_path, "--json", "--figure", tmp_path / "out" / "figure.svg")
    traces = [CaptionTrace.from_json(line) for line in out.splitlines()]
    assert status == 1
    assert "b.png is not a photo" in err
    assert [trace.image for trace in traces] == [str(tmp_path / "a.JPG"), str(tmp_path / "猫.jpeg")]
    assert encoder_passes == [2]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["figure-a.svg", "figure-猫.svg"]


@pytest.mark.parametrize(("kind", "names"), [("lambda", MODELS[:4]), ("soft-hard", ["soft-0", "hard"])])
def test_comparisons_put_the_models_on_one_sentence(capsys, tmp_path, kind, names):
    status, out, _ = caption(capsys, DOG, "--model=soft-0", "--compare", kind, "--json", "--figure", tmp_path / "x.png")
    traces = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [trace["model"]["name"] for trace in traces] == names
    assert len({trace["text"] for trace in traces}) == 1
    assert Image.open(tmp_path / "x.png").width > 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.jpg"], "nowhere.jpg does not exist"),
        ([DOG, "--figure", "x.docx"], "Choose from: png"),
        ([DOG, "--model", "soft-7"], "The shipped models are"),
        ([DOG, "--encoder-dir", "nowhere"], "nowhere lacks config.json"),
        ([DOG, "--all-captions", "--follow", "a dog"], "cannot go with"),
        ([DOG, "--device", "abacus"], "Unknown device"),
    ],
)
def test_a_mistake_gets_a_plain_message(capsys, arguments, message):
    status, out, err = caption(capsys, *arguments)
    assert (status, out) == (1, "")
    assert message in err


def test_a_figure_never_overwrites_its_photo(capsys, tmp_path):
    photo = shutil.copy(DOG, tmp_path / "dog.png")
    assert "would overwrite" in caption(capsys, photo, "--figure", photo)[2]
    assert photo.read_bytes() == DOG.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_an_example_with_a_latin_1_name_can_be_sent_to_the_page(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.jpg")).write_bytes(DOG.read_bytes())
    (example,), problems = own_examples([tmp_path])
    assert not problems
    assert example.title.encode() == rb"caf\xe9"
    assert example.id.encode() == rb"caf\xe9.jpg"
