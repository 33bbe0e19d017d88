"""Captions as people have them, beyond one table with one caption in each row."""

import json
import zipfile

import pytest

from sat_model import DataError
from sat_model.data.datasets import load_dataset

COLOURS = ("red", "green", "blue", "black")
BOTH = {f"{colour}.jpg": (f"a {colour} square", f"one {colour} tile") for colour in COLOURS}


def each(line, header="", colours=COLOURS):
    return header + "".join(line.replace("@", colour) + "\n" for colour in colours)


def write(folder, files, photos=tuple(BOTH)):
    for name, text in {**{photo: photo for photo in photos}, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def captions(path):
    return {e.photo.name: e.captions for examples in load_dataset(path).splits.values() for e in examples}


def sizes(path):
    return [len(examples) for examples in load_dataset(path).splits.values()]


def coco(*more):
    notes = [{"image_id": name, "caption": text} for name, texts in BOTH.items() for text in texts]
    return json.dumps({"images": [{"id": name, "file_name": name} for name in BOTH], "annotations": [*notes, *more]})


HEADER = "image,caption\n"
LAYOUTS = {
    "Python's list": {"a.csv": each("""@.jpg,"['a @ square', 'one @ tile']\"""", "image,captions\n")},
    "NumPy's list": {"a.csv": each("""@.jpg,"['a @ square'\n 'one @ tile']\"""", HEADER)},
    "JSON's list": {"a.tsv": each('@.jpg\t["a @ square","one @ tile"]', "image\tcaption\n")},
    "lists of tokens": {"a.csv": each("""@.jpg,"['a', '@', 'square']"\n@.jpg,one @ tile""", HEADER)},
    "numbered columns": {"a.csv": each("@.jpg,a @ square,one @ tile,", "image,caption_1,caption_2,caption_3\n")},
    "a second column": {"a.csv": each("@.jpg,a @ square,7,one @ tile", "image,caption,caption_id,Caption 2\n")},
    "markers": {"a.csv": each("@.jpg,<start> a @ square <end> <pad>\n@.jpg,startseq one @ tile endseq", HEADER)},
    "spaces": {"captions.txt": each("@.jpg#0 a @, square\n@.jpg#1 one @ tile")},
    "JSON lines": {"metadata.jsonl": each('{"file_name": "@.jpg", "text": ["a @ square", "one @ tile"]}')},
    "JSON records": {"a.json": json.dumps([{"image": name, "caption": t} for name in BOTH for t in BOTH[name]])},
    "JSON map": {"captions.json": json.dumps(BOTH)},
    "text files": {name.replace("jpg", "txt"): "\n\n".join(texts) for name, texts in BOTH.items()},
    "VizWiz": {
        "annotations/val.json": coco(
            {"image_id": "red.jpg", "caption": "asdf", "is_rejected": True},
            {"image_id": "red.jpg", "caption": "too blurry", "is_precanned": True},
        )
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_captions(tmp_path, layout):
    assert captions(write(tmp_path, LAYOUTS[layout])) == BOTH


def test_a_workbook(tmp_path):
    rows = [("image", "caption"), *((name, text) for name in BOTH for text in BOTH[name])]
    cells = ("".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) for row in rows)
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(write(tmp_path, {"~$captions.xlsx": "lock"}) / "captions.xlsx", "w") as book:
        book.writestr("_rels/.rels", link.format(f"{kinds}/officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link.format(f"{kinds}/worksheet", "worksheets/a.xml"))
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kinds}"><sheets><sheet name="A" r:id="a"/></sheets></workbook>'
        )
        sheet = "".join(f"<row>{row}</row>" for row in cells)
        book.writestr("xl/worksheets/a.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")
    assert captions(tmp_path) == BOTH


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": each('@.jpg,"a @ square","one @ tile"')}, "line 1: more than 2 columns. Add a header"),
        ({"a.tsv": each("@.jpg\ta @ square\tone @ tile", "image\tcaption\n")}, "line 2: more than 2 columns"),
        ({"a.xlsx": "text"}, "not a readable workbook"),
        ({"a.json": '{"info": 1}'}, r"its fields \(info\) do not give a photo and a caption. Expected COCO"),
        ({"a.json": '{"red.jpg": {"size": 3}}'}, "red.jpg: a caption must be text"),
        ({"a.jsonl": '{"image": "red.jpg", "text": "red"}\n\n{"image": \n'}, "line 3: not valid JSON"),
        ({"red.txt": "0 0.5 0.5 0.2 0.2"}, "hold no words"),
        ({"a.csv": HEADER, "b.csv": HEADER}, "several caption files"),
        ({}, "holds no captions. Expected a table"),
    ],
)
def test_an_ambiguous_or_unknown_layout_gets_a_message(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        load_dataset(write(tmp_path, files))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("captions_festival", [2, 1, 1]),
        ("captions_latest", [2, 1, 1]),
        ("captions_restraint", [2, 1, 1]),
        ("captions_trainval2014", [4, 0, 0]),
        ("captions_minival", [0, 4, 0]),
        ("validation", [0, 4, 0]),
        ("captions_test-dev2015", [0, 0, 4]),
    ],
)
def test_only_a_whole_word_names_a_split(tmp_path, name, expected):
    assert sizes(write(tmp_path, {f"{name}.json": coco()})) == expected


IN_SPLIT = {"train": COLOURS, "validation": COLOURS[:2], "test": COLOURS[:1]}  # The same names, for other photos.
BY_SPLIT = {
    "a table in each folder": {f"{s}/metadata.csv": each("@.jpg,a @", HEADER, c) for s, c in IN_SPLIT.items()},
    "a table for each folder": {f"{s}.csv": each("@.jpg,a @", HEADER, c) for s, c in IN_SPLIT.items()},
    "text files": {f"{s}/{colour}.txt": "a square" for s, c in IN_SPLIT.items() for colour in c},
}


@pytest.mark.parametrize("layout", BY_SPLIT)
def test_held_out_photos_never_become_training_data(tmp_path, layout):
    write(tmp_path, BY_SPLIT[layout], [f"{split}/{c}.jpg" for split, colours in IN_SPLIT.items() for c in colours])
    assert sizes(tmp_path) == [4, 2, 1]
    assert [example.photo for example in load_dataset(tmp_path).splits["test"]] == [tmp_path / "test" / "red.jpg"]
    assert sizes(tmp_path / ("test.csv" if (tmp_path / "test.csv").exists() else "test")) == [0, 0, 1]


@pytest.mark.parametrize("name", ["train", "test"])
def test_a_lone_folder_is_divided_whatever_it_is_called(tmp_path, name):
    assert sizes(write(tmp_path / name, {"captions.csv": each("@.jpg,a @ square", HEADER)})) == [2, 1, 1]


def test_a_table_with_only_training_rows_loads(tmp_path):
    assert sizes(write(tmp_path, {"a.csv": each("@.jpg,a @,train", "image,caption,split\n")})) == [4, 0, 0]


def test_captions_without_spaces_between_words_get_a_warning(tmp_path):
    rows = [
        "red.jpg,หมาวิ่งอยู่บนหญ้า",
        "blue.jpg,いぬがはしっています",
        "green.jpg,いぬ が はしる",
        "black.jpg,一只狗在草地上奔跑",
    ]
    write(tmp_path, {"a.csv": "\n".join(rows)})
    assert "warning: 2 captions have no spaces between their words" in load_dataset(tmp_path).summary()


def test_html_left_in_captions_gets_a_warning(tmp_path):
    write(tmp_path, {"a.csv": HEADER + "red.jpg,red &amp; white\nblue.jpg,<b>blue</b>\ngreen.jpg,black & green; flat"})
    assert "warning: 2 captions hold HTML" in load_dataset(tmp_path).summary()
