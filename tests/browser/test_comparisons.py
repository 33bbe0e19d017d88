import json
import re

import numpy as np
import pytest

import sat_model
from sat_model.catalog import ASSETS

from ..helpers import DOG, MODELS


def test_the_marked_cell_is_the_one_the_decoder_read(viewer, hard):
    viewer.press("Soft vs hard")
    paths = []
    for action in ([], ["Sample again"], ["Sample again"], ["Most attended"]):
        viewer.press(*action)
        soft, shown = viewer.traces()
        assert soft.words == shown.words == viewer.words
        read = hard.follow(DOG, shown.text, seed=shown.decoding.seed).location.tolist()
        marked = []
        for step in range(4):
            viewer.pin(step)
            marked.append(viewer.marked_cell("hard"))
        assert marked == read[:4]
        paths.append(read)
    assert paths[1] != paths[0] == paths[3]


def test_the_histogram_converges_on_alpha(viewer):
    viewer.press("Soft vs hard")
    viewer.pin(2)
    distances, gaps = [], []
    for position, count in (("0", "1"), ("6", "30"), ("12", "1,000")):
        viewer.page.get_by_role("slider", name="Samples").fill(position)
        assert viewer.page.locator(".sat-count").inner_text() == count
        distances.append(float(re.search(r"model’s α (\S+)", viewer.text)[1]))
        gaps.append(np.abs(viewer.pixels("histogram") - viewer.pixels("hard")).mean())
    assert distances[0] > distances[1] > distances[2]
    assert distances[2] < 0.2
    assert gaps[2] < gaps[0] / 3


def test_lambda_panels_scrub_together_and_show_each_models_own_numbers(viewer):
    viewer.press("λ")
    viewer.requests.clear()
    panels = [*MODELS[:4], *(f"coverage-{name}" for name in MODELS[:3])]
    before = [viewer.pixels(name).tobytes() for name in panels]
    viewer.pin(len(viewer.words) - 1)
    assert len({*before, *(viewer.pixels(name).tobytes() for name in panels)}) == 2 * len(panels)
    assert viewer.requests == []
    for card, name in zip(viewer.page.locator(".sat-card").all_inner_texts(), MODELS[:4], strict=True):
        model = sat_model.load(name, device="cpu")
        followed = model.follow(DOG, " ".join(viewer.words[:-1]))
        assert model.caption(DOG).text in card
        assert float(re.search(r"over floor (\S+)", card)[1]) == pytest.approx(followed.excess_penalty, abs=0.002)
        assert float(re.search(r"entropy (\S+)", card)[1]) == pytest.approx(followed.entropy[-1], abs=0.01)
    assert viewer.page.locator(".sat-explanation math msup").count() == 1


def test_scores_come_from_the_file(viewer):
    viewer.press("Scores")
    for model in json.loads((ASSETS / "scores.json").read_bytes())["models"]:
        rows = viewer.page.locator("tr", has=viewer.page.get_by_role("rowheader", name=model["name"], exact=True))
        captions, boxes, deletion = (
            [float(n) for n in re.findall(r"\d+\.\d{1,3}", row)] for row in rows.all_inner_texts()
        )
        assert pytest.approx(model["captions"]["flickr8k"]["cider"]["value"], abs=0.051) in captions
        assert pytest.approx(model["boxes"]["correctness"]["value"], abs=0.00051) in boxes
        assert pytest.approx(model["deletion"]["attended"]["value"], abs=0.00051) in deletion
    assert "one training seed" in viewer.text
    assert "NaN" not in viewer.page.locator(".sat-view").inner_html()
    assert viewer.page.locator(".sat-chart").count() == 6
