"""What the command writes: text stays text."""

import io
import json
import os
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from tqdm import tqdm

from sat_model import SatError
from sat_model.machine.terminal import printable
from tests.support.helpers import DOG, hot_cell_trace
from viz_app.cli import COMMANDS, main
from viz_app.commands import prepare
from viz_app.figures.files import render
from viz_app.scenes import Scene

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
SPELLED = r"\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
any_bytes_in_names = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")


def caption(*arguments):
    return main(["caption", "--device", "cpu", *map(str, arguments)])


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
