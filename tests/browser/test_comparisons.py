import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect
from skimage.measure import label

import sat_model
from sat_model.catalog import ASSETS
from tests.support.helpers import DOG, HOSTILE, MODELS, bright_spot, hot_cell_trace
from viz_app.pages import scene_page, standalone_page
from viz_app.scenes import Scene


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


def test_the_histogram_converges_on_alpha(visit, site):
    viewer = visit(f"{site}#example=dog&view=soft-hard&word=3")
    distances = []
    for position, count in (("0", "1"), ("6", "30"), ("12", "1,000")):
        viewer.page.get_by_role("slider", name="Samples").fill(position)
        assert viewer.page.locator(".sat-count").inner_text() == count
        distances.append(float(re.search(r"model’s α (\S+)", viewer.text)[1]))
        dots = label(np.abs(viewer.pixels("histogram") - (0, 229, 255)).sum(-1) < 30).max()
        assert {"1": dots == 1, "30": dots > 10, "1,000": dots == 0}[count]
    assert distances[0] > distances[1] > distances[2]
    assert distances[2] < 0.2


def test_the_hard_panel_lights_one_cell_and_the_soft_model_can_be_changed(visit, site):
    viewer = visit(f"{site}#example=kitten&view=soft-hard&word=1")
    pixels = viewer.pixels("hard")
    assert 0 < (np.ptp(pixels, axis=-1) > 12).mean() < 2 / 196, "all but one cell and its marker is grey"
    soft = viewer.pixels("soft")
    viewer.choose("λ", "10")
    assert [trace.model.name for trace in viewer.traces()] == ["soft-10", "hard"]
    assert not np.array_equal(viewer.pixels("soft"), soft)
    np.testing.assert_array_equal(viewer.pixels("hard"), pixels)


def test_two_models_with_one_lambda_are_told_apart(visit, tmp_path):
    baseline, edited = hot_cell_trace(2, 10), hot_cell_trace(9, 3)
    edited = replace(edited, model=replace(edited.model, name="edited", score="dot"))
    (tmp_path / "page.html").write_text(scene_page(Scene.of([baseline, edited])), encoding="utf-8")
    viewer = visit((tmp_path / "page.html").as_uri())
    expect(viewer.button("Compare λ")).to_have_count(0)
    viewer.choose("Model", "edited")
    assert "dot-product scores" in viewer.text
    viewer.press("Compare models")
    assert bright_spot(viewer.pixels("made-up")) == pytest.approx((10.5 / 14, 2.5 / 14), abs=0.01)
    assert bright_spot(viewer.pixels("edited")) == pytest.approx((3.5 / 14, 9.5 / 14), abs=0.01)


def test_lambda_panels_scrub_together_and_show_each_models_own_numbers(viewer):
    viewer.press("Compare λ")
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


@pytest.mark.parametrize("example", ["kitten", "horses"])
def test_the_lambda_panels_can_be_put_in_order_from_their_pixels_alone(visit, site, example):
    viewer = visit(f"{site}#example={example}&view=lambda&word=1")
    for step, word in enumerate(viewer.words[:-1]):
        viewer.pin(step)
        panels = [viewer.pixels(name) for name in MODELS[:4]]
        # The grey photo has no colour and the outline has none, so colour is heat alone. Its green rises with α.
        heated = [np.ptp(pixels, axis=-1) >= 20 for pixels in panels]
        hottest = [np.percentile(pixels[..., 1] * heat, 99) for pixels, heat in zip(panels, heated, strict=True)]
        assert all(a.mean() < b.mean() for a, b in pairwise(heated)), word
        assert hottest[0] > hottest[-1], word
