"""What the command writes: it replaces only its own files, and text stays text."""

import io
import json
import os
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from sat_model import SatError
from sat_model.machine.terminal import printable
from tests.support.helpers import CAT, DOG, hot_cell_trace
from viz_app.cli import COMMANDS, main
from viz_app.commands import prepare
from viz_app.commands.outputs import require_place_for_scores
from viz_app.figures.files import FORMATS, render
from viz_app.figures.marks import is_figure, marked
from viz_app.scenes import Scene

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
SPELLED = r"\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
any_bytes_in_names = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")


def caption(*arguments):
    return main(["caption", "--device", "cpu", *map(str, arguments)])


@pytest.mark.parametrize("suffix", [suffix for suffix in FORMATS if suffix != "json"])
def test_a_figure_is_known_again_and_its_mark_does_it_no_harm(tmp_path, suffix):
    plain, file = render(Scene([hot_cell_trace(3, 4)]), suffix, "made-up"), tmp_path / f"figure.{suffix}"
    file.write_bytes(marked(plain, suffix))
    assert is_figure(file)
    if suffix in ("png", "gif"):
        before, after = Image.open(io.BytesIO(plain)), Image.open(file)
        assert (after.n_frames, after.tobytes()) == (before.n_frames, before.tobytes())
    if suffix == "svg":
        assert ElementTree.parse(file).getroot().tag.endswith("svg")
    if suffix == "pdf":
        assert file.read_bytes().split()[-3:] == plain.split()[-3:]


@pytest.mark.parametrize("name", ["photo.png", "photo.gif", "plot.png", "plot.svg", "plot.pdf", "a.json", "a.html"])
def test_a_figure_never_replaces_another_file(tmp_path, capsys, name):
    file = tmp_path / name
    if name.startswith("plot"):
        Figure((1, 1)).savefig(file)
    elif name.startswith("photo"):
        Image.open(CAT).save(file)
    else:
        file.write_text('{"my": "work"}')
    before = file.read_bytes()
    assert caption(DOG, "--figure", file) == 1
    assert f"{name} exists and is not a" in capsys.readouterr().err
    assert file.read_bytes() == before


def test_the_same_figure_can_be_written_again_among_the_photos(tmp_path):
    shutil.copy(DOG, tmp_path)
    for _ in range(2):
        assert caption(tmp_path, "--follow", "dog", "--figure", tmp_path / "figure.png") == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dog.jpg", "figure.png"]


def test_scores_replace_only_scores(tmp_path):
    file = tmp_path / "scores.json"
    require_place_for_scores(file)
    file.write_text('{"format": "sat-scores"}')
    require_place_for_scores(file)
    file.write_text('{"images": [], "annotations": []}')
    for path, cause in {file: "is not a file of scores", tmp_path: "is a folder", file / "x": "not a folder"}.items():
        with pytest.raises(SatError, match=cause):
            require_place_for_scores(path)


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


@any_bytes_in_names
def test_odd_file_names_do_not_stop_a_folder(tmp_path, capsys):
    for name in (os.fsdecode(b"caf\xe9.jpg"), "new\nline\x1b[31m.jpg"):
        shutil.copy(DOG, tmp_path / name)
    assert caption(tmp_path, "--follow", "dog", "--figure", tmp_path / "figure.html") == 0
    assert capsys.readouterr().out == f"{tmp_path}/caf\\xe9.jpg: dog\n{tmp_path}/new\\nline\\x1b[31m.jpg: dog\n"
    assert caption(tmp_path, "--follow", "dog", "--json") == 0
    names = [json.loads(line)["image"] for line in capsys.readouterr().out.splitlines()]
    assert names == [f"{tmp_path}/caf\\xe9.jpg", f"{tmp_path}/new\nline\x1b[31m.jpg"]


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "cp932"])
def test_output_survives_redirection_under_a_windows_code_page(monkeypatch, code_page):
    for command in COMMANDS:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), code_page, write_through=True))
        with pytest.raises(SystemExit, match="0"):
            main([command.__name__.rpartition(".")[2], "--help"])
        assert sys.stdout.buffer.getvalue().startswith(b"usage: sat")
