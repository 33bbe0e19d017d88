import json
import os
import shutil
import sys

import numpy as np
import pytest

import sat_model
from sat_model import CaptionTrace
from tests.support.helpers import CAT, DOG, run_python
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
    assert [model.packed for model in loaded] == [False]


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


@pytest.mark.parametrize(
    ("kind", "names"), [("lambda", ["soft-0", "soft-0.3", "soft-1", "soft-10"]), ("soft-hard", ["soft-0", "hard"])]
)
def test_comparisons_put_the_models_on_one_sentence(capsys, tmp_path, kind, names):
    status, out, _ = caption(capsys, DOG, "--model=soft-0", "--compare", kind, "--json", "--figure", tmp_path / "x.svg")
    traces = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [trace["model"]["name"] for trace in traces] == names
    assert len({trace["text"] for trace in traces}) == 1
    assert all(f">{name}" in (tmp_path / "x.svg").read_text(encoding="utf-8") for name in names)


def test_the_model_without_attention_is_compared_on_its_own_caption(capsys):
    none, soft = map(CaptionTrace.from_json, caption(capsys, DOG, "--compare=none-soft", "--json")[1].splitlines())
    assert (none.model.name, none.decoding.sentence, soft.model.name) == ("no-attention", None, "soft-0")
    assert np.ptp(none.alpha) < 1e-6 < np.ptp(soft.alpha)


@pytest.mark.parametrize("mode", [[], ["--follow", "a dog"], ["--all-captions"], ["--compare", "soft-hard"]])
def test_sharpness_reaches_the_model(capsys, mode):
    trace = CaptionTrace.from_json(caption(capsys, DOG, "--json", "--sharpness", 0, *mode)[1].splitlines()[0])
    assert trace.decoding.sharpness == 0
    np.testing.assert_allclose(trace.alpha, 1 / 196, rtol=1e-4)


def test_the_command_starts_without_the_slow_libraries():
    code = "import sys; from viz_app.cli import build_parser; build_parser(); print(*sys.modules)"
    modules = set(run_python("-c", code, check=True).stdout.split())
    assert modules & {"viz_app", "torch", "gradio", "matplotlib", "skimage"} == {"viz_app"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.jpg"], "nowhere.jpg does not exist"),
        ([DOG, "--figure", "x.docx"], "Choose from: png"),
        ([DOG, "--model", "soft-7"], "The shipped models are"),
        ([DOG, "--encoder-dir", "nowhere"], "nowhere lacks model.safetensors"),
        ([DOG, "--all-captions", "--follow", "a dog"], "cannot go with"),
        ([DOG, "--out", "x.txt"], "must end in .csv or .jsonl"),
        ([DOG, "--summary"], "--figure"),
        ([DOG, "--sharpness", "-1"], "harpness"),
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
