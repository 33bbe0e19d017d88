import json
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from sat_model import DataError
from sat_model.catalog import locate, read_header
from sat_model.data.datasets import Example, load_dataset
from sat_model.data.trained_on import found_in, perceptual_hash, record_of
from sat_model.evaluation.captions import MeteorScorer
from sat_model.evaluation.report import evaluate
from sat_model.photos import open_photo
from sat_model.storage.checkpoint import read_tensors, write_tensors
from sat_model.storage.migrations import datasets_as_first_read
from tests.support.helpers import CAT, DOG, file_bytes, write_entities, write_squares
from viz_app.commands.evaluate import summary

CAPTIONS = ["a dog runs on grass", "two men ride bikes"]
EXAMPLES = [Example(Path("x.jpg"), (text,)) for text in ("a brown dog runs on the grass", "two men ride down a hill")]


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_prefers_the_right_caption():
    meteor = MeteorScorer()
    assert meteor(CAPTIONS, EXAMPLES) > 20 > meteor(CAPTIONS[::-1], EXAMPLES)


def test_ctrl_c_during_meteor_leaves_no_lock_for_its_destructor_to_wait_on(monkeypatch):
    monkeypatch.setenv("PATH", "")
    scorer, lock = MeteorScorer(), threading.Lock()

    def interrupted(*_):
        lock.acquire()
        raise KeyboardInterrupt

    scorer._meteor = SimpleNamespace(lock=lock, compute_score=interrupted)
    with pytest.raises(KeyboardInterrupt):
        scorer(CAPTIONS, EXAMPLES)
    assert not lock.locked()


def relabelled(path, **changes):
    """A copy of soft-0, whose header says something else."""
    header = read_header(locate("soft-0"))
    changes = {key: header[key] | value if isinstance(value, dict) else value for key, value in changes.items()}
    write_tensors(path, read_tensors(locate("soft-0"), header), header | changes)
    return path


@pytest.fixture
def score(tmp_path, monkeypatch):
    """`evaluate` without Java. Its messages are kept in `score.messages`."""

    def run(data, checkpoints, **options):
        return evaluate(
            data, checkpoints, cache=tmp_path / "cache", device="cpu", report=run.messages.append, **options
        )

    monkeypatch.setenv("PATH", "")
    run.messages = []
    return run


def test_a_whole_evaluation_without_java(tmp_path, score):
    for photo, name in ((DOG, "1"), (CAT, "2")):
        shutil.copy(photo, tmp_path / f"{name}.jpg")
        write_entities(tmp_path, name, f"[/EN#1/animals A {'dog' if photo == DOG else 'cat'}] plays")
    (tmp_path / "captions.csv").write_text("image,caption,split\n1.jpg,a dog in the grass,test\n2.jpg,a toy,test\n")
    (tmp_path / "more").mkdir()
    shutil.copy(DOG, tmp_path / "more" / "3.jpg")
    (tmp_path / "more" / "only-train.txt").write_text("image,caption,split\n3.jpg,a dog,train\n")
    (tmp_path / "names.csv").write_text(
        "image,label,words,split\n1.jpg,dog,dog|shepherd,test\n2.jpg,piano,piano,test\n"
    )
    (tmp_path / "more" / "names.csv").write_text("image,label,words,split\n3.jpg,dog,dog|shepherd,val\n")
    (tmp_path / "subjects.csv").write_text("image,subjects,split\n1.jpg,dog|shepherd;piano,val\n2.jpg,cat|kitten,val\n")
    scores = score(
        [tmp_path / "captions.csv", tmp_path / "more" / "only-train.txt"],
        [locate("soft-0"), relabelled(tmp_path / "blind.safetensors", recipe={"attention": "none"})],
        split="test",
        entities=tmp_path,
        names=[tmp_path, tmp_path / "more"],
        pairs=tmp_path,
    )
    model, blind = json.loads(json.dumps(scores, allow_nan=False))["models"]
    assert "METEOR was left out" in score.messages[-1]
    assert "more has no readable, held-out photos in its test split, and is left out." in score.messages
    captions = model["captions"][tmp_path.name]
    assert captions["cider"]["value"] > 0
    assert captions["invented"]["value"] >= 0.5
    assert model["deletion"]["attended"]["value"] > abs(model["deletion"]["random"]["value"])
    assert scores["controls"]["uniform"]["correctness"]["value"] == 0.25
    assert (model["naming"]["objects"]["value"], model["naming"]["objects"]["photos"]) == (0.5, 2)
    assert (model["naming"]["more"]["value"], model["naming"]["more"]["split"]) == (1, "val")
    assert (model["pairs"]["value"], model["pairs"]["split"]) == (0.5, "val")
    assert model["side_by_side"]["both_named"] == {"value": 0, "low": 0, "high": 0, "photos": 1}
    assert model["removal"]["photos"] >= 1

    assert set(model) - set(blind) == {"entropy", "penalty", "deletion", "boxes", "another_photo", "region", "removal"}
    gain, without = scores["attention_gain"], blind["captions"][tmp_path.name]["cider"]["value"]
    assert (gain["soft"], gain["none"]) == ("soft-0", "blind")
    assert gain["captions"][tmp_path.name]["cider"]["value"] == pytest.approx(
        captions["cider"]["value"] - without, abs=1e-3
    )
    assert without != captions["cider"]["value"]
    assert "  every subject named: 50.0% of 2 val photos" in summary(scores)


def test_resized_training_photos_are_left_out_for_every_model_and_counted(tmp_path, score):
    for photo in (DOG, CAT):
        Image.open(photo).resize((224, 224)).save(tmp_path / f"small-{photo.name}", quality=60)
    (tmp_path / "a.csv").write_text(f"image,caption,split\nsmall-{DOG.name},a dog,val\nsmall-{CAT.name},a cat,val\n")
    records = [record_of([perceptual_hash(open_photo(DOG).decode())])]
    records.append(record_of([perceptual_hash(open_photo(CAT).decode())], earlier=records[0]))
    first, second = (relabelled(tmp_path / f"{n}.safetensors", trained_on=record) for n, record in enumerate(records))

    models = score([tmp_path], [first, locate("soft-0")])["models"]
    assert [(m["training_photos_left_out"], m["captions"][tmp_path.name]["photos"]) for m in models] == [(1, 1), (0, 1)]
    assert f"{tmp_path.name}: 0 was trained on 1 of 2 photos, which are left out." in score.messages
    with pytest.raises(DataError, match="no readable, held-out photos"):
        score([tmp_path], [second])


@pytest.mark.parametrize(("size", "kind"), [((224, 224), "JPEG"), ((320, 200), "WEBP"), ((1500, 900), "BMP")])
def test_a_record_finds_the_copy_of_each_photo_and_of_no_other(size, kind):
    photos = [open_photo(path) for path in sorted(DOG.parent.glob("*.jpg"))]
    copies = [perceptual_hash(open_photo(file_bytes(photo.decode().resize(size), kind)).decode()) for photo in photos]
    for photo in photos:
        record = record_of([perceptual_hash(photo.decode())])
        assert found_in(record, [photo.digest for photo in photos], copies) == {photo.digest}


def test_a_checkpoint_without_a_record_was_trained_on_the_split_by_rank(tmp_path, score):
    folder = tmp_path / "squares"
    write_squares(folder, 9)
    for photo in list(folder.iterdir()):  # As PNG names, three of these hash into val.
        photo.rename(photo.with_suffix(".png")).with_suffix(".txt").write_text("a square")
    now, then = set(load_dataset(folder).splits["val"]), set(datasets_as_first_read([folder])[0].splits["train"])
    older = relabelled(tmp_path / "older.safetensors", trained_on="", training={"data": ["squares"]})
    (model,) = score([folder], [older])["models"]
    assert model["training_photos_left_out"] == len(now & then) > 0
