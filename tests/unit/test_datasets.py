import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sat_model import DataError
from sat_model.data.datasets import load_dataset
from sat_model.data.tables import read_table
from sat_model.vocab import tokenize

ROWS = [(f"{n}.jpg", caption) for n in range(10) for caption in (f"A dog, number {n}.", 'He said "sit"')]
EXPECTED = {f"{n}.jpg": (f"a dog number {n}", "he said sit") for n in range(10)}
SPLIT = {f"{n}.jpg": {8: "val", 9: "test"}.get(n, "train") for n in range(10)}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    for name in EXPECTED:
        (tmp_path / "images" / name).write_bytes(name.encode())
    return tmp_path


def table(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def contents(path):
    splits = load_dataset(path).splits
    found = [(example, split) for split, examples in splits.items() for example in examples]
    return {e.photo.name: e.captions for e, _ in found}, {e.photo.name: split for e, split in found}


CLEAN = table([("image", "caption"), *ROWS])
VARIANTS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "tabs": table([("image", "caption"), *ROWS], "\t").encode(),
    "crlf": table([("image", "caption"), *ROWS], ending="\r\n").encode(),
    "semicolons": table([("image", "caption"), *ROWS], ";").encode(),
    "header case": table([(" Image", "CAPTION "), *ROWS]).encode(),
    "no header": table(ROWS).encode(),
    "swapped": table([("caption", "image"), *(row[::-1] for row in ROWS)]).encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,\n").encode(),
    "title": f"My captions, 2nd try\n\n{CLEAN}".encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(folder, variant):
    (folder / "captions.txt").write_bytes(VARIANTS["clean"])
    _, clean_split = contents(folder)
    (folder / "captions.txt").write_bytes(VARIANTS[variant])
    assert contents(folder) == (EXPECTED, clean_split)
    assert sorted(clean_split.values()) == sorted(SPLIT.values())


def test_flickr8k_as_distributed(folder):
    text = folder / "Flickr8k_text"
    text.mkdir()
    lines = [f"{name}#{number % 2}\t{caption}\n" for number, (name, caption) in enumerate(ROWS)]
    (text / "Flickr8k.token.txt").write_text("".join(lines) + "9.jpg.1#0\tno such photo\n")
    for split, word in {"train": "train", "val": "dev", "test": "test"}.items():
        (text / f"Flickr_8k.{word}Images.txt").write_text("\n".join(name for name in SPLIT if SPLIT[name] == split))
    assert contents(folder) == (EXPECTED, SPLIT)


def test_coco(folder):
    (folder / "annotations").mkdir()
    for split in set(SPLIT.values()):
        document = {
            "images": [{"id": int(name[0]), "file_name": name} for name in SPLIT if SPLIT[name] == split],
            "annotations": [{"image_id": int(name[0]), "caption": text} for name, text in ROWS if SPLIT[name] == split],
        }
        (folder / "annotations" / f"captions_{split}2017.json").write_text(json.dumps(document))
    assert contents(folder) == (EXPECTED, SPLIT)


def test_karpathy(folder):
    images = [
        {
            "filepath": "images",
            "filename": name,
            "split": "restval" if name == "0.jpg" else split,
            "sentences": [{"raw": text} for other, text in ROWS if other == name],
        }
        for name, split in SPLIT.items()
    ]
    (folder / "dataset_coco.json").write_text(json.dumps({"images": images}))
    assert contents(folder) == (EXPECTED, SPLIT)


def test_flickr30k_results_with_its_one_broken_line(folder):
    lines = [f"{name}| {number % 2}| {caption}" for number, (name, caption) in enumerate(ROWS)]
    lines[3] = '1.jpg| 1   He said "sit"'
    (folder / "results.csv").write_text("\n".join(["image_name| comment_number| comment", *lines]))
    assert contents(folder)[0] == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"image,caption\n0.jpg,a dog\n1.jpg\n", "line 3"),
        (b'image,caption\n0.jpg,"a dog\n1.jpg,a cat\n', "line 2: a quote"),
        (b"image,caption\n0.jpg,a dog, running\n", "line 2: more than 2 columns. Put a caption with ',' in it in"),
        (b"image,caption,split\n0.jpg,a dog,holdout\n", "line 2: the split is 'holdout'"),
        (b"image,caption\n0.jpg,caf\xe9\n", "line 2: not UTF-8"),
        (b"image,caption,split\n0.jpg,a dog,train\n0.jpg,a cat,test\n", "two splits"),
        (b"image,caption\nnowhere.jpg,a dog\n", "nowhere.jpg"),
        (b"image,split\n0.jpg,train\n", "line 1: none of the columns"),
        (b"", "line 1"),
    ],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(folder, content, message):
    (folder / "captions.txt").write_bytes(content)
    with pytest.raises(DataError, match=message):
        load_dataset(folder)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ein HUND läuft!", ["ein", "hund", "läuft"]),
        ("Собака бежит", ["собака", "бежит"]),
        ("एक कुत्ता", ["एक", "कुत्ता"]),
        ("一只狗", ["一", "只", "狗"]),
        ("cafe\u0301", ["café"]),
    ],
)
def test_other_scripts_keep_their_letters(text, words):
    assert tokenize(text) == words


@given(st.lists(st.text('ab é,;|"\n\t', min_size=1), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, captions, separator):
    file = tmp_path_factory.mktemp("table") / "captions.csv"
    rows = [("image", "caption"), *((f"{n}.jpg", text) for n, text in enumerate(captions))]
    file.write_text(table(rows, separator), encoding="utf-8")
    assert [tokenize(row.caption) for row in read_table(file)] == [tokenize(text) for text in captions]
