"""Small models, photos and data sets made on the spot. Only those that need torch import it."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from sat_model import CaptionTrace, ModelInfo, find_checkpoints
from sat_model.trace import Decoding
from sat_model.training.recipe import Recipe

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "assets" / "examples"
DOG, CAT = EXAMPLES / "dog.jpg", EXAMPLES / "kitten.jpg"
DOG_WORDS = {"dog", "shepherd"}  # The example is a German shepherd.
MODELS = list(find_checkpoints())
HOSTILE = '<img src=x onerror="window.hacked=1"></script>${window.hacked=1}{{7*7}} $\\LaTeX$ $\\nope$'
COLOURS = {"red": (220, 30, 30), "green": (30, 180, 60), "blue": (30, 60, 220)}
SMALL = {"embedding_width": 16, "lstm_units": 24, "attention_width": 8, "min_count": 1, "batch_photos": 4}


def small_recipe(**changes):
    return Recipe(**{**SMALL, "epochs": 2, **changes})


def tiny_decoder(words=7, width=5, seed=0):
    import torch

    from sat_model.model import Decoder, DecoderConfig

    torch.manual_seed(seed)
    decoder = Decoder(DecoderConfig(words, width, 4, 6, 3)).double().eval()
    with torch.no_grad():
        for weight in decoder.parameters():
            weight.normal_(0, 0.7)  # Large weights, so that every term matters.
    return decoder


def file_bytes(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def write_squares(folder, count=15):
    """Photos of one coloured square each. Returns (file name, caption) rows."""
    random, rows = np.random.default_rng(0), []
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        colour = list(COLOURS)[number % 3]
        pixels = random.integers(200, 256, (64, 64, 3), dtype=np.uint8)
        top, left = random.integers(0, 24, 2)
        pixels[top : top + 40, left : left + 40] = COLOURS[colour]
        Image.fromarray(pixels).save(folder / f"{number}.jpg")
        rows += [(f"{number}.jpg", f"a {colour} square"), (f"{number}.jpg", f"a big {colour} square on white")]
    return rows


def write_table_dataset(folder, count=15):
    rows = [("image", "caption"), *write_squares(folder / "images", count)]
    (folder / "captions.csv").write_text("".join(f"{image},{caption}\n" for image, caption in rows))
    return folder


def hot_cell_trace(row, column, size=(560, 280), attention="soft", name="hot.jpg"):
    """A white photo, and one word whose attention is all on one cell."""
    alpha = np.full((2, 14, 14), 1 / 196)
    alpha[0] = 0
    alpha[0, row, column] = 1
    return CaptionTrace(
        words=("spot", "<end>"),
        alpha=alpha,
        location=[row * 14 + column, 0] if attention == "hard" else None,
        beta=[0.5, 0.5],
        log_prob=[-1, -1],
        unknown=[False, False],
        alternatives=((("spot", 0.4),), (("<end>", 0.4),)),
        model=ModelInfo("made-up", attention, 0.0, "dinov2-small", "0"),
        decoding=Decoding(),
        image=name,
        photo=file_bytes(Image.new("RGB", size, "white")),
    )


def bright_spot(pixels):
    """The centre of the brightest area, as shares of the width and the height."""
    grey = np.asarray(pixels, dtype=float)[..., :3].mean(-1)
    rows, columns = np.nonzero(grey >= grey.min() + 0.9 * np.ptp(grey))
    return (columns.mean() + 0.5) / grey.shape[1], (rows.mean() + 0.5) / grey.shape[0]


def run_python(*arguments, **options):
    options = {"cwd": ROOT, "capture_output": True, "text": True, "timeout": 600, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], **options)


def stop_at(step, monkeypatch):
    from sat_model.training import loop
    from sat_model.training.trainer import Trainer

    update = Trainer.update

    def interrupted(trainer, *arguments):
        if trainer.step == step:
            raise KeyboardInterrupt
        update(trainer, *arguments)

    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(Trainer, "update", interrupted)


def write_entities(folder, name, sentence):
    """In a 280×140 photo, entity 1 is the top right quarter and entity 2 is everything."""
    boxes = {1: (141, 1, 280, 70), 2: (1, 1, 280, 140)}
    things = "".join(
        f"<object><name>{entity}</name><bndbox><xmin>{a}</xmin><ymin>{b}</ymin><xmax>{c}</xmax><ymax>{d}</ymax>"
        "</bndbox></object>"
        for entity, (a, b, c, d) in boxes.items()
    )
    annotation = f"<annotation><size><width>280</width><height>140</height></size>{things}</annotation>"
    for path, text in {f"Annotations/{name}.xml": annotation, f"Sentences/{name}.txt": sentence}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
