"""`sat caption`, and what every command writes: text stays text."""

import io
import json
import os
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from tqdm import tqdm

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.machine.terminal import printable
from tests.support.helpers import CAT, DOG, hot_cell_trace
from viz_app.cli import COMMANDS, main
from viz_app.commands import prepare
from viz_app.examples import own_examples
from viz_app.figures.files import render
from viz_app.scenes import Scene

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
SPELLED = r"\x1b]0;title\x07\x1b[2J\x9b2J\u202e"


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


def test_a_figure_never_overwrites_a_photo_or_passes_for_one_in_the_next_run(capsys, tmp_path):
    photo = shutil.copy(DOG, tmp_path / "dog.png")
    assert "would overwrite" in caption(capsys, photo, "--figure", photo, "--force")[2]
    for name in ("words.png", "figures/words.gif"):
        assert "would take it for a photo" in caption(capsys, tmp_path, "--figure", tmp_path / name)[2]
    assert (list(tmp_path.iterdir()), photo.read_bytes()) == ([photo], DOG.read_bytes())


def test_ordinary_text_is_printed_as_it_is():
    text = "猫 café λ می\u200cروم 👩\u200d🔬 C:\\photos"
    assert printable(text) == text


def test_no_command_can_send_an_escape_sequence_to_the_terminal(capsys, monkeypatch):
    def run(_):
        print(f"word{ESCAPES}\rover")
        list(tqdm(range(1), desc=f"bar{ESCAPES}"))
        raise SatError(f"file{ESCAPES}")

    monkeypatch.setattr(prepare, "run", run)
    assert main(["prepare"]) == 1
    out, err = capsys.readouterr()
    assert out == f"word{SPELLED}\\rover\n"
    assert err.startswith("\rbar\\x1b") and err.endswith(f"sat: file{SPELLED}\n") and "\x1b" not in err


def test_an_svg_holds_no_control_character():
    trace = replace(hot_cell_trace(3, 4, name="a\x01\udce9.jpg"), words=("do\x1bg\uffff", "<end>"))
    for compare in (None, "all"):
        svg = render(Scene([trace, trace], [trace, trace]), "svg", "made-up", compare)
        assert r"do\x1bg" in "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_odd_file_names_do_not_stop_a_folder(tmp_path, capsys):
    for name in (os.fsdecode(b"caf\xe9.jpg"), "new\nline\x1b[31m.jpg"):
        shutil.copy(DOG, tmp_path / name)
    status, out, _ = caption(capsys, tmp_path, "--follow", "dog", "--figure", tmp_path / "figure.html")
    assert status == 0 and out == f"{tmp_path}/caf\\xe9.jpg: dog\n{tmp_path}/new\\nline\\x1b[31m.jpg: dog\n"
    names = [json.loads(line)["image"] for line in caption(capsys, tmp_path, "--follow=dog", "--json")[1].splitlines()]
    assert names == [f"{tmp_path}/caf\\xe9.jpg", f"{tmp_path}/new\nline\x1b[31m.jpg"]
    (example, _), problems = own_examples([tmp_path])  # The page is sent these as JSON.
    assert (example.title, example.id, problems) == (r"caf\xe9", r"caf\xe9.jpg", [])


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "cp932"])
def test_output_survives_redirection_under_a_windows_code_page(monkeypatch, code_page):
    for command in COMMANDS:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), code_page, write_through=True))
        with pytest.raises(SystemExit, match="0"):
            main([command.__name__.rpartition(".")[2], "--help"])
        assert sys.stdout.buffer.getvalue().startswith(b"usage: sat")
