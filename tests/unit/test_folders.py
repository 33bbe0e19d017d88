"""`sat caption FOLDER` with a stand-in for the model, which names each photo's colour."""

import csv
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PIL import Image

import sat_model
from sat_model import CaptionTrace, ModelInfo, PhotoError
from sat_model.data.datasets import load_dataset
from sat_model.storage.files import write_atomically
from viz_app.cli import main
from viz_app.commands.folders import Table

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names, modes or limits")
PHOTOS = {"=1+1.png": "red", 'a, "b".png': "lime", "deep/猫.png": "blue", "-z.png": "red"}


class ColourNamer:
    info = ModelInfo("namer", "soft", 0, "", "0")

    def __init__(self):
        self.seen, self.first = [], "a"
        self.meanwhile = {}  # what happens once so many photos are done

    def caption_all(self, photos, **_):
        for photo in photos:
            self.meanwhile.pop(len(self.seen), lambda: None)()
            self.seen.append(photo.name)
            try:
                trace = CaptionTrace.from_maps(photo, ["a", "b"], np.ones((2, 2, 2)))
            except PhotoError as error:
                yield error
                continue
            colour = ("red", "lime", "blue")[np.argmax(Image.open(photo).getpixel((0, 0)))]
            yield replace(trace, words=(self.first, colour))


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
    return {each.photo.resolve().relative_to(folder).as_posix(): " | ".join(each.captions) for each in examples}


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
    assert "bad.jpg is not a photo" in err and "captioned 4 of 5 photos" in err


@pytest.mark.parametrize("place", ["captions.csv", "elsewhere/captions.jsonl"])
def test_a_table_outside_the_folder_still_finds_its_photos(folder, place):
    assert caption(folder, "--out", folder.parent / place) == 0
    assert read_back(folder.parent / place, folder) == expected()


def correct(folder, output, name, text):
    """Give a photo a caption, as a person does in an editor that leaves no line break at the end."""
    if output == ["--sidecars"]:
        (folder / name).with_suffix(".txt").write_text(text, encoding="utf-8")
        return
    row = f"{name},{text}" if output[1].suffix == ".csv" else f'{{"image": "{name}", "caption": "{text}"}}'
    others = [line for line in output[1].read_text(encoding="utf-8").splitlines() if name not in line]
    output[1].write_text("\n".join([*others, row]), encoding="utf-8")


def test_an_interrupted_run_keeps_its_work_and_the_next_goes_on(folder, output, model):
    def interrupt():
        raise KeyboardInterrupt

    model.meanwhile[3] = interrupt
    assert caption(folder, *output) == 130
    assert len(read_back(folder, folder)) == 3
    assert caption(folder, *output) == 0
    assert (read_back(folder, folder), len(model.seen)) == (expected(), 4)


def test_captions_are_kept_and_counted_and_replaced_only_by_force(folder, output, model, capsys):
    caption(folder / "-z.png", folder / "deep", *output)
    correct(folder, output, "-z.png", "a rose")
    model.first = "one"
    assert caption(folder, *output) == 0
    assert read_back(folder, folder) == expected("one") | {"-z.png": "a rose", "deep/猫.png": "a blue"}
    err = capsys.readouterr().err
    assert "captioned 2 of 4 photos, and kept 2" in err and "--force" not in err
    assert caption(folder, *output, "--force") == 0
    assert read_back(folder, folder) == expected("one")


def test_corrections_made_during_a_run_are_kept(folder, output, model, capsys):
    corrections = {"-z.png": "a rose", "deep/猫.png": "a cat"}  # One has its caption by then, and one is still to come.
    model.meanwhile[2] = lambda: [correct(folder, output, *correction) for correction in corrections.items()]
    assert caption(folder, *output) == 0
    assert read_back(folder, folder) == expected() | corrections
    assert "captioned 3 of 4 photos, and kept 1" in capsys.readouterr().err


def test_two_runs_that_overlap_give_each_photo_one_caption(folder, output, model):
    model.meanwhile[2] = lambda: caption(folder / "deep", folder / "=1+1.png", *output)
    assert caption(*(folder / name for name in PHOTOS if "deep" not in name), *output) == 0
    assert read_back(folder, folder) == expected()


def test_runs_that_save_at_the_same_moment_add_each_row_once(folder):
    photos, together = [folder / name for name in PHOTOS], Barrier(4)

    def run(table):
        for photo in photos:
            together.wait(60)
            table.add(photo, "a square")
            table.save()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [Table(folder / "captions.csv", photos, force=False) for _ in range(4)]))
    assert read_back(folder, folder) == dict.fromkeys(PHOTOS, "a square")


def test_a_users_own_table_gains_rows_in_its_own_layout(folder):
    mine = "My photos\r\nnote;Text;file_name;split\r\nmine;a cat;猫.png;test\r\n".encode()
    (table := folder / "captions.csv").write_bytes(mine)
    assert caption(folder / "deep", folder / "-z.png", "--out", table) == 0
    assert table.read_bytes() == mine + b";a red;./-z.png;train\r\n"


@pytest.mark.parametrize(
    "content",
    [b"week,marks\n1,7\n", b"image,caption\nx.png,caf\xe9\n", b"x.png a cat\n", "image,caption\n".encode("utf-16")],
)
def test_a_file_that_cannot_take_rows_is_left_alone(folder, model, content):
    (table := folder / "marks.csv").write_bytes(content)
    assert (caption(folder, "--out", table), table.read_bytes(), model.seen) == (1, content, [])


def test_no_cell_is_a_formula(folder, model):
    model.first = "=cmd"
    caption(folder, "--out", folder / "captions.csv")
    with (folder / "captions.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert len(cells) == 10
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_sidecar_that_two_photos_could_own_is_refused(folder, capsys):
    caption(folder, "--sidecars")
    Image.new("RGB", (32, 32), "blue").save(folder / "-z.jpg")
    assert caption(folder / "-z.jpg", "--sidecars") == 1
    assert "could be the caption of -z.jpg or -z.png" in capsys.readouterr().err


NAME_PARTS = [*"aA \n\r\t\\?#%,;|\"'=é猫\u2028\udce9", "e\u0301", "%0A", "?d=", ".jpg", ".txt", "file:", "captions"]
NAMES = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "a/", "\udce9 ?\n/"]),
    st.lists(st.sampled_from(NAME_PARTS), min_size=1, max_size=3).map("".join).filter(lambda stem: stem[0] != "."),
    st.sampled_from([".jpg", ".png", ".JPG"]),
)


@linux_only
@pytest.mark.parametrize("table", ["captions.csv", "captions.jsonl", None])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(NAMES, min_size=1, max_size=6, unique=True))
@example(["b.jpg", "b.jpg.png", "b.png", "captions.jpg"])
@example(["a\n.jpg", "file:a%0A.jpg", "a%0A.jpg", "a\\b.jpg", "a/b.jpg", "x?d=a.jpg", "a.jpg", "caf\udce9.jpg"])
def test_training_reads_back_each_photos_caption_whatever_it_is_called(model, tmp_path_factory, table, names):
    folder, wanted = tmp_path_factory.mktemp("photos"), {}
    for name, colour in zip(names, ["red", "lime", "blue"] * 3, strict=False):
        (folder / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (8, 8), colour).save(folder / name, "PNG")
        wanted[name] = f"a {colour}"
    model.seen.clear()
    for _ in range(2):
        assert caption(folder, *(["--out", folder / table] if table else ["--sidecars"])) == 0
    assert (read_back(folder, folder), len(model.seen)) == (wanted, len(names))


def test_a_figure_is_replaced_only_by_force(folder, model, capsys):
    figure = folder.parent / "figure.json"
    command = [folder / "-z.png", "--figure", figure]
    model.meanwhile[0] = lambda: figure.write_text("made meanwhile")
    assert (caption(*command), figure.read_text()) == (1, "made meanwhile")
    assert (caption(*command, "--force"), CaptionTrace.from_json(figure.read_text()).text) == (0, "a red")
    assert (caption(*command), len(model.seen)) == (1, 2)
    assert "figure.json already exists" in capsys.readouterr().err


@linux_only
@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_table_keeps_its_mode_and_its_link(folder, force):
    (table := folder.parent / "private.csv").touch(0o600)
    (link := folder / "captions.csv").symlink_to(table)
    assert caption(folder, "--out", link, *force) == 0
    assert (stat.S_IMODE(table.stat().st_mode), link.is_symlink()) == (0o600, True)
    assert read_back(folder, folder) == expected()


@linux_only
@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_write_that_runs_out_of_room_names_its_file_and_leaves_no_half_caption(folder, output, force, capsys):
    import resource

    def contents():
        return {file: data for file in folder.rglob("*") if file.is_file() and (data := file.read_bytes())}

    caption(folder / "deep", *output)
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    name, room = ("-z.txt", 3) if len(output) == 1 else (output[1].name, 3 if force else len(before[output[1]]) + 3)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        status = caption(folder, *output, *force)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, contents()) == (1, before)
    assert f"{name}: File too large." in capsys.readouterr().err


def test_a_write_clears_what_killed_processes_left_but_not_what_is_being_written(tmp_path):
    abandoned, current, mine = (tmp_path / f".{name}.partial" for name in ("a" * 32, "b" * 32, "mine"))
    for file in (abandoned, current, mine):
        file.touch()
    for file in (abandoned, mine):
        os.utime(file, (0, current.stat().st_mtime - 180))
    write_atomically(tmp_path / "new", b"")
    assert set(tmp_path.iterdir()) == {current, mine, tmp_path / "new"}
