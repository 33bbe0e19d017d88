"""Other models' maps: python -m benchmarks.own_maps [DATA/naming]. With that folder, it downloads and runs SmolVLM."""

import csv
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import sat_model
import viz_app
from sat_model.huggingface.maps import side_by_side
from sat_model.huggingface.recording import DEFAULT_PROMPT
from tests.support.harness import chromium
from tests.support.helpers import DOG

from .page import PROJECTOR, SCRUB

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def long_trace() -> Iterator[tuple[str, str]]:
    alpha = np.random.default_rng(0).dirichlet(np.full(32 * 32, 0.1), 300)
    trace = sat_model.CaptionTrace.from_maps(DOG, [f"word{n}" for n in range(300)], alpha, grid=32)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, browser.new_page(viewport=PROJECTOR) as page:
        file = viz_app.save(trace, Path(folder, "long.html"))
        yield "300 words on 32×32, HTML", f"{file.stat().st_size / 1e6:.1f} MB"
        page.goto(file.as_uri())
        page.wait_for_selector("button[data-step]")
        yield "300 words on 32×32, scrub redraw, p95", f"{page.evaluate(SCRUB)[0]:.1f} ms"


def smolvlm(naming: Path) -> Iterator[tuple[str, str]]:
    from transformers import AutoModelForImageTextToText, AutoProcessor

    model = AutoModelForImageTextToText.from_pretrained(SMOLVLM)
    for label, tiled, pairs in (("untiled", False, 20), ("in tiles", True, 8)):
        processor = AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=tiled)
        first, second = 100 * np.mean([*_own_halves(model, processor, naming, pairs)], 0)
        yield f"On its own half, {pairs} pairs, {label}", f"{first:.0f}% named first, {second:.0f}% named second"
        yield f"from_transformers, {label}", f"{_cost(model, processor):.2f} × a plain generate, in CPU time"


def _own_halves(model: Any, processor: Any, naming: Path, pairs: int) -> Iterator[list[float]]:
    """Test photos of different kinds are pasted side by side, and named in both orders."""
    rows = [row for row in csv.DictReader((naming / "names.csv").read_text().splitlines()) if row["split"] == "test"]
    photos = {noun: naming / row["image"] for row in rows if (noun := row["words"].split("|")[0]).isalpha()}
    nouns = random.Random(0).sample(sorted(photos), 2 * pairs)
    for pair in zip(nouns[::2], nouns[1::2], strict=True):
        picture = side_by_side(Image.open(photos[noun]).convert("RGB") for noun in pair)
        for sides in ((0, 1), (1, 0)):
            answer = "I see a {} and a {}.".format(*(pair[side] for side in sides))
            trace = sat_model.from_transformers(model, processor, picture, answer=answer)
            yield [np.hsplit(trace.alpha[trace.step_of(pair[side])], 2)[side].sum() for side in sides]


def _cost(model: Any, processor: Any) -> float:
    content = [{"type": "image", "image": Image.open(DOG)}, {"type": "text", "text": DEFAULT_PROMPT}]
    options = {"add_generation_prompt": True, "tokenize": True, "return_dict": True, "return_tensors": "pt"}
    start = time.process_time()
    model.generate(
        **processor.apply_chat_template([{"role": "user", "content": content}], **options), max_new_tokens=100
    )
    between = time.process_time()
    sat_model.from_transformers(model, processor, DOG)
    return (time.process_time() - between) / (between - start)


if __name__ == "__main__":
    for name, result in smolvlm(Path(sys.argv[1])) if sys.argv[1:] else long_trace():
        print(f"{name}: {result}", flush=True)
