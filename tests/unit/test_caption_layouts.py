"""Captions as people have them, beyond one table with one caption in each row."""

import json
import zipfile

import pytest

from sat_model import DataError
from sat_model.data.datasets import load_dataset
from sat_model.storage.migrations import datasets_as_first_read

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


def sizes(path, as_first_read=False):
    dataset = datasets_as_first_read([path])[0] if as_first_read else load_dataset(path)
    return [len(examples) for examples in dataset.splits.values()]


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
    "an unusual photo column": {
        "a.csv": each("@.jpg,a @ square,640,480\n@.jpg,one @ tile,640,480", "img_path,caption,width,height\n")
    },
    "an unusual photo field": {"a.jsonl": each('{"src": "@.jpg", "caption": {"text": ["a @ square", "one @ tile"]}}')},
    "OpenCLIP": {"a.csv": each("a @ square\t@.jpg\none @ tile\t@.jpg", "title\tfilepath\n")},
    "Label Studio": {
        "a.tsv": each('1\t{"text": ["a @ square", "one @ tile"]}\t/data/upload/7/0a1b2c3d-@.jpg', "id\tcaption\tx\n")
    },
    "records in a cell": {"a.tsv": each("@.jpg\t[{'text': 'a @ square'}, {'text': 'one @ tile'}]", "image\ttext\n")},
    "nested tokens": {"a.tsv": each("@.jpg\t[['a', '@', 'square'], ['one', '@', 'tile']]", "image\ttext\n")},
    "HTML": {
        "a.csv": each("@.jpg,<p>a&nbsp;<b>@</b> square</p>\n@.jpg,\x1b[32mone\x1b[0m @<br>tile\n@.jpg,nan", HEADER)
    },
    "capitals": {"A.CSV": each("@.jpg,a @ square\n@.jpg,one @ tile"), ".git/a.csv": HEADER, "#recycle/a.csv": HEADER},
    "kohya's map": {"a.json": json.dumps({name[:-4]: {"caption": BOTH[name], "tags": "x"} for name in BOTH})},
    "text files with two endings": {f"{name}.txt": "\n".join(texts) for name, texts in BOTH.items()},
    ".caption files beside tags": {
        name.replace("jpg", suffix): text
        for name, texts in BOTH.items()
        for suffix, text in (("caption", "\n".join(texts)), ("txt", "tag, tag"))
    },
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
        ({"a.csv": each('@.jpg,"a @ square","one @ tile"')}, "line 1: more than 2 columns.*add a header"),
        ({"a.tsv": each("@.jpg\ta @ square\tone @ tile", "image\tcaption\n")}, "line 2: more than 2 columns"),
        ({"a.csv": each("@.jpg,a @ square,640,480")}, "line 1: more than 2 columns"),
        (
            {"a.csv": each("@.jpg,a @,x", "bild,satz,autor\n")},
            r"none of the columns \(bild, satz, autor\) is 'caption'",
        ),
        ({"a.csv": each("@.jpg,@.png,a @", "a,b,caption\n")}, r"none of the columns \(a, b, caption\) is 'image'"),
        ({"a.tsv": each('@.jpg\t{"choices": ["@"]}')}, "line 1: a caption must be text"),
        ({"a.csv": "one/red.jpg,a dog\ntwo/red.jpg,a cat"}, "one/red.jpg and two/red.jpg could both be"),
        ({"a.csv": each("@.jpg,หมาวิ่งอยู่บนหญ้า")}, "4 captions have no spaces between their words"),
        ({"a.xlsx": "text"}, "not a readable workbook"),
        ({"a.json": '{"info": 1}'}, r"its fields \(info\) do not give a photo and a caption. Expected COCO"),
        ({"a.json": '{"red.jpg": {"size": 3}}'}, "red.jpg: a caption must be text"),
        ({"a.jsonl": '{"image": "red.jpg", "text": "red"}\n\n{"image": \n'}, "line 3: not valid JSON"),
        ({"a.json": '{"train": [], "val": [], "extra": []}'}, "the split is 'extra'"),
        ({"red.txt": "**Subject:**\nA square."}, r"red.txt: each line .* '\*\*Subject:\*\*' is a heading"),
        ({"red.txt": "## Subject\nA square."}, "is a heading"),
        ({"red.txt": "A square.\nColours:\n- red"}, "is a heading"),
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
    suffix = ".csv" if (tmp_path / "test.csv").exists() else ""
    assert sizes(tmp_path / f"test{suffix}") == [0, 0, 1]
    assert sizes(tmp_path / f"train{suffix}") == [4, 0, 0]


@pytest.mark.parametrize(
    "part",
    [lambda names: [{"image": name, "caption": "a square"} for name in names], lambda names: dict.fromkeys(names, "a")],
    ids=["records", "map"],
)
def test_the_keys_of_a_json_file_may_be_its_splits(tmp_path, part):
    document = {"version": 2, "train": part(["red.jpg"]), "Validation": part(["green.jpg", "blue.jpg", "black.jpg"])}
    assert sizes(write(tmp_path, {"annotation.json": json.dumps(document)})) == [1, 3, 0]


def test_a_photo_called_train_is_not_a_split(tmp_path):
    write(tmp_path, {"a.json": json.dumps({"train": ["a red train"], "bus": ["a bus"]})}, ["train.jpg", "bus.jpg"])
    assert captions(tmp_path) == {"train.jpg": ("a red train",), "bus.jpg": ("a bus",)}


@pytest.mark.parametrize(("name", "other"), [("train", "test_tubes"), ("test", "training_notes")])
def test_a_lone_folder_is_divided_whatever_it_is_called(tmp_path, name, other):
    (tmp_path / other).mkdir()
    assert sizes(write(tmp_path / name, {"captions.csv": each("@.jpg,a @ square", HEADER)})) == [2, 1, 1]


def test_a_stored_run_keeps_its_divided_train_folder(tmp_path):
    (tmp_path / "test").mkdir()
    folder = write(tmp_path / "train", {"captions.csv": each("@.jpg,a @ square", HEADER)})
    assert (sizes(folder), sizes(folder, as_first_read=True)) == ([4, 0, 0], [2, 1, 1])


def test_linked_folders_hold_photos_and_name_splits(tmp_path):
    (tmp_path / "set").mkdir()
    for split, colours in (("train", COLOURS[:3]), ("test", COLOURS[3:])):
        store = write(tmp_path / colours[0], {f"{c}.txt": "a square" for c in colours}, [f"{c}.jpg" for c in colours])
        (tmp_path / "set" / split).symlink_to(store)
    assert sizes(tmp_path / "set") == [3, 0, 1]
    assert sizes(tmp_path / "set" / "train") == [3, 0, 0]


def test_a_table_with_only_training_rows_loads(tmp_path):
    assert sizes(write(tmp_path, {"a.csv": each("@.jpg,a @,train", "image,caption,split\n")})) == [4, 0, 0]


def test_a_few_captions_without_spaces_between_words_are_left_out_and_counted(tmp_path):
    rows = each("@.jpg,いぬ が はしる\n@.jpg,一只狗在草地上奔跑\n@.jpg,a dog") + "red.jpg,いぬがはしっています"
    assert (
        "between their words left out: 1 (first: red.jpg)" in load_dataset(write(tmp_path, {"a.csv": rows})).summary()
    )
    assert len(captions(tmp_path)["red.jpg"]) == 3


@pytest.mark.parametrize(
    ("on_disk", "named", "found"),
    [
        (["day1/1.jpg", "day2/2.jpg"], ["day2/1.jpg", "day2/2.jpg"], [None, "day2/2.jpg"]),
        (["day1/1.jpg", "day1/2.jpg"], ["C:\\day2\\1.jpg", "C:\\day1\\2.jpg"], [None, "day1/2.jpg"]),
        (["a/img/1.jpg", "b/img/1.jpg"], ["/x/b/img/1.jpg", "/x/a/img/1.jpg"], ["b/img/1.jpg", "a/img/1.jpg"]),
        (["day1/1.jpg"], ["1.jpg", "day1/1.jpg"], [None, "day1/1.jpg"]),
        (["a/img/1.jpg"], ["/x/b/img/1.jpg", "/x/a/img/1.jpg"], [None, "a/img/1.jpg"]),
        (["all/1.jpg", "all/2.jpg"], ["may/1.jpg", "june/2"], ["all/1.jpg", "all/2.jpg"]),
        (["a/my 1.jpg", "b/my 1.jpg"], ["/data/local-files/?d=b/my%201.jpg"], ["b/my 1.jpg"]),
        (["a%20b.jpg", "a b.jpg", "=1.jpg"], ["x/a%20b.jpg", "./=1.jpg"], ["a%20b.jpg", "=1.jpg"]),
        (["1.jpg"], ["https://example.org/1.jpg?width=200"], ["1.jpg"]),
    ],
)
def test_a_caption_goes_to_its_own_photo_or_to_none(tmp_path, on_disk, named, found):
    table = HEADER + "".join(f"{name},photo {number}\n" for number, name in enumerate(named))
    dataset = load_dataset(write(tmp_path, {"a.csv": table}, on_disk))
    photos = {e.captions: e.photo.relative_to(tmp_path).as_posix() for split in dataset.splits.values() for e in split}
    assert [photos.get((f"photo {number}",)) for number in range(len(named))] == found
    assert len(dataset.missing) == found.count(None)


def test_a_table_in_a_folder_names_the_photos_beside_it(tmp_path):
    write(tmp_path, {"day1/a.csv": "1.jpg,a dog"}, ["1.jpg", "day1/1.jpg"])
    assert [example.photo for example in load_dataset(tmp_path).splits["train"]] == [tmp_path / "day1" / "1.jpg"]


def test_the_summary_names_captions_that_were_passed_over(tmp_path):
    write(tmp_path, LAYOUTS[".caption files beside tags"])
    assert "read the .caption files, and not the .txt files" in load_dataset(tmp_path).summary()
    assert "several lines, each read as one caption: 4" in load_dataset(tmp_path).summary()
    assert "read a.csv, and not the .caption files" in load_dataset(write(tmp_path, LAYOUTS["HTML"])).summary()


def test_no_training_photo_is_held_out_as_the_data_grows(tmp_path):
    names = [f"{number}.jpg" for number in range(130)]
    write(tmp_path, {}, names)
    trained = set()
    for count in (*range(3, 30), 100, 130):
        splits = load_dataset(write(tmp_path, {"a.csv": each("@,a dog", HEADER, names[:count])}, ())).splits
        assert all(splits.values())
        assert not trained & {*splits["val"], *splits["test"]}
        trained |= set(splits["train"])
    assert 90 < len(splits["train"]) < 118
    assert sizes(tmp_path, as_first_read=True) == [104, 13, 13]
