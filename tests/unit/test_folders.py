"""`sat caption FOLDER` with a stand-in for the model, which names each photo's colour."""

import csv
import json
import os
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import sat_model
from sat_model import CaptionTrace, ModelInfo, PhotoError
from sat_model.data.datasets import load_dataset
from viz_app.cli import main

PHOTOS = {"=1+1.png": "red", 'a, "b".png': "lime", "deep/猫.png": "blue", "-z.png": "red"}


class ColourNamer:
    info = ModelInfo("namer", "soft", 0, "", "0")

    def __init__(self):
        self.seen, self.stop_after, self.first = [], None, "a"

    def caption_all(self, photos, beam, **_):
        for photo in photos:
            if len(self.seen) == self.stop_after:
                raise KeyboardInterrupt
            self.seen.append(photo.name)
            try:
                trace = CaptionTrace.from_maps(photo, ["a", "b"], np.ones((2, 2, 2)))
            except PhotoError as error:
                yield error
                continue
            colour = ("red", "lime", "blue")[np.argmax(Image.open(photo).getpixel((0, 0)))]
            yield replace(trace, words=(self.first if beam == 3 else "one", colour))


@pytest.fixture
def model(monkeypatch):
    namer = ColourNamer()
    monkeypatch.setitem(vars(sat_model), "load", lambda *_, **__: namer)
    return namer


@pytest.fixture
def folder(tmp_path, model):
    (tmp_path / "photos" / "deep").mkdir(parents=True)
    for name, colour in PHOTOS.items():
        Image.new("RGB", (32, 32), colour).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


def caption(*arguments):
    return main(["caption", *map(str, arguments)])


def read_back(path, folder):
    examples = [example for split in load_dataset(path).splits.values() for example in split]
    return {each.photo.resolve().relative_to(folder).as_posix(): each.captions[0] for each in examples}


def expected(article="a"):
    return {name: f"{article} {colour}" for name, colour in PHOTOS.items()}


@pytest.fixture(params=["captions.csv", "captions.jsonl", "sidecars"])
def output(request, folder):
    return ["--sidecars"] if request.param == "sidecars" else ["--out", folder / request.param]


def test_training_reads_back_what_was_written_past_a_bad_photo(folder, output, capsys):
    (folder / "bad.jpg").write_text("oops")
    assert caption(folder, *output) == 1
    assert read_back(folder, folder) == expected()
    err = capsys.readouterr().err
    assert "bad.jpg is not a photo" in err and "Captioned 4 of 5 photos" in err


@pytest.mark.parametrize("place", ["captions.csv", "elsewhere/captions.jsonl"])
def test_a_table_outside_the_folder_still_finds_its_photos(folder, place):
    assert caption(folder, "--out", folder.parent / place) == 0
    assert read_back(folder.parent / place, folder) == expected()


def test_an_interrupted_run_keeps_its_work_and_the_next_goes_on(folder, output, model):
    model.stop_after = 3
    assert caption(folder, *output) == 130
    assert len(read_back(folder, folder)) == 3
    model.stop_after = None
    assert caption(folder, *output) == 0
    assert (read_back(folder, folder), len(model.seen)) == (expected(), 4)


def test_other_settings_or_another_photo_get_new_captions(folder, output):
    caption(folder, *output)
    assert caption(folder, *output, "--beam", 1) == 0
    assert read_back(folder, folder) == expected("one")
    Image.new("RGB", (32, 32), "blue").save(folder / "-z.png")
    os.utime(folder / "-z.png", (2**32, 2**32))  # The file system's clock may not have moved yet.
    assert caption(folder, *output, "--beam", 1) == 0
    assert read_back(folder, folder) == expected("one") | {"-z.png": "one blue"}


def test_a_corrected_caption_is_replaced_only_by_force(folder, output, capsys):
    caption(folder, *output)
    file = folder / "-z.txt" if output == ["--sidecars"] else output[1]
    file.write_bytes(corrected := file.read_bytes().replace(b"a red", b"a rose"))
    assert caption(folder, *output, "--beam", 1) == 1
    assert file.read_bytes() == corrected
    assert "--force" in capsys.readouterr().err
    assert caption(folder, *output, "--force") == 0
    assert read_back(folder, folder) == expected()


def test_one_photo_never_replaces_a_table_of_many(folder):
    table = ["--out", folder / "captions.csv"]
    caption(folder, *table)
    assert [caption(folder / "-z.png", *table, "--beam", beam) for beam in (3, 1)] == [0, 1]
    assert read_back(folder, folder) == expected()


def test_no_cell_is_a_formula(folder, model):
    model.first = "=cmd"
    caption(folder, "--out", folder / "captions.csv")
    with (folder / "captions.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert len(cells) == 10
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_two_photos_never_share_a_sidecar(folder, capsys):
    Image.new("RGB", (32, 32), "blue").save(folder / "-z.jpg")
    assert caption(folder, "--sidecars") == 1
    assert "-z.jpg and -z.png would share" in capsys.readouterr().err
    assert len(list(folder.rglob("*.txt"))) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_no_table_can_hold_is_reported(folder, capsys):
    Image.new("RGB", (32, 32)).save(folder / os.fsdecode(b"caf\xe9.png"))
    assert caption(folder, "--out", folder / "captions.csv") == 1
    assert "not UTF-8" in capsys.readouterr().err
    assert read_back(folder, folder) == expected()


def test_json_replaces_only_traces_of_the_same_photo(folder, capsys):
    file, red, namesake = folder / "all.json", folder / "-z.png", folder / "deep" / "-z.png"
    Image.new("RGB", (32, 32), "blue").save(namesake)
    caption(folder, "--json")
    file.write_text(many := capsys.readouterr().out)
    assert (caption(red, "--figure", file), file.read_text()) == (1, many)
    assert caption(red, "--figure", file, "--force") == 0
    assert [caption(photo, "--figure", file) for photo in (red, namesake)] == [0, 1]
    assert json.loads(file.read_text())["text"] == "a red"
