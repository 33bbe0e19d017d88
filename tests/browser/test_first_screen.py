"""The first screen on made-up maps whose right picture is known, and its keys and pointer. No server is needed."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from sat_model import CaptionTrace
from tests.support.helpers import HOSTILE, hot_cell_trace
from viz_app.pages import viewer_head
from viz_app.scenes import Scene

from .lettering import SLIDE, saved_picture
from .lettering import WORDS as EVERY_WORD
from .screens import PHONE, screen

WORDS = ["A", "cat", "and", "a", "dog", "under", "the", "sky", HOSTILE]
RED = (200, 60, 60)
THING_COLOURS = [(255, 210, 63), (86, 212, 255), (255, 143, 199)]


def two_things(rows=9, columns=16):
    """The cat is at a quarter of the width and the dog at three quarters. Every other word's map is flat."""
    y, x = (np.mgrid[:rows, :columns] + 0.5) / np.reshape((rows, columns), (2, 1, 1))
    maps = np.ones((len(WORDS), rows, columns))
    maps[1], maps[4] = (np.exp(-((x - across) ** 2 + (y - 0.6) ** 2) / 0.02) for across in (0.25, 0.75))
    return CaptionTrace.from_maps(Image.new("RGB", (640, 360), RED), WORDS, maps, model="mine")


def middle_of(pixels, colour):
    """Across and down, as shares, of the box round a colour. None if it is absent."""
    rows, columns = np.nonzero(np.abs(pixels - colour).sum(-1) < 12)
    if not len(rows):
        return None
    return (columns.min() + columns.max()) / 2 / pixels.shape[1], (rows.min() + rows.max()) / 2 / len(pixels)


@pytest.mark.parametrize("grid", [(9, 16), (27, 27)])
def test_the_summary_outlines_each_thing_on_any_grid_and_is_what_is_saved(show, grid):
    viewer = show(two_things(*grid))
    pixels = viewer.pixels()
    cat, dog, sky = (middle_of(pixels, colour) for colour in THING_COLOURS)
    assert (cat[0], dog[0], sky) == (pytest.approx(0.25, abs=0.02), pytest.approx(0.75, abs=0.02), None)
    height, width = pixels.shape[:2]
    assert pixels[int(0.6 * height), width // 4] == pytest.approx(
        np.average([RED, THING_COLOURS[0]], 0, (78, 22)), abs=4
    )
    assert pixels[5, width // 2] == pytest.approx(RED, abs=4), "elsewhere it keeps its own colours"
    assert viewer.page.locator(".sat-thing-maps button").all_inner_texts()[:3] == ["cat", "dog", "sky"]
    assert "There is no line for “sky”" in viewer.text
    assert viewer.page.url.endswith("word=all")
    slide = np.asarray(Image.open(viewer.download(SLIDE).path()).convert("RGB")).astype(int)
    assert middle_of(slide, THING_COLOURS[0])[0] < 0.4 < 0.6 < middle_of(slide, THING_COLOURS[1])[0]


def test_what_another_models_trace_lacks_is_absent(show):
    viewer = show(two_things(), link="word=sky")
    assert "9 × 16 cells" in viewer.text
    viewer.unfold()
    assert "peak α 1.0× uniform" in viewer.text
    assert not [word for word in ("β", "probability", "Beam", "λ", "NaN", "undefined") if word in viewer.text]
    box = viewer.canvas().bounding_box()
    viewer.page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.6 * box["height"])
    glows = viewer.page.locator("[data-step]").evaluate_all("all => all.map(e => +e.style.getPropertyValue('--glow'))")
    assert np.flatnonzero(glows).tolist() == [WORDS.index("dog")]


def test_the_switch_is_truthful_about_no_attention_and_an_edit_and_moves_nothing(show):
    soft, hard = hot_cell_trace(2, 10), hot_cell_trace(2, 10, attention="hard")
    soft, hard = replace(soft, model=replace(soft.model, name="s")), replace(hard, model=replace(hard.model, name="h"))
    even = np.full_like(soft.alpha, 1 / 196)
    none = replace(soft, alpha=even, model=replace(soft.model, name="n", attention="none", edited=True))
    viewer = show(soft, hard, none, link="word=1", viewport={"width": 1280, "height": 720})
    play = viewer.button("Play").bounding_box()
    for kind in ("Hard", "None"):
        expect(viewer.button("edited")).to_have_count(0)
        viewer.choose("Attention", kind)
        assert viewer.button("Play").bounding_box() == play
    assert np.ptp(viewer.pixels(), axis=(0, 1)).max() < 4
    assert "every word reads the same average" in viewer.text
    assert "Half of its attention" not in viewer.text
    assert "n (no attention, edited)" in viewer.text
    expect(viewer.button("edited")).to_be_visible()


@pytest.mark.parametrize(
    ("attention", "keys"), [("none", []), ("soft", ["White line"]), ("hard", ["White line", "Blue square"])]
)
def test_a_legend_explains_the_marks_that_are_there_and_no_attention_has_none(show, attention, keys):
    trace = hot_cell_trace(2, 10, attention=attention)
    left = np.tile(np.arange(14) < 7, (2, 14, 1)) / 98  # as when it is kept to the left half
    viewer = show(replace(trace, alpha=left, photo=two_things().photo), link="word=1&colours=photo")
    viewer.unfold()
    assert (viewer.pixels().min(-1) > 230).any() == ("half of the attention" in viewer.text) == bool(keys)
    for picture in (SLIDE, EVERY_WORD):
        lettering = " ".join(saved_picture(viewer, picture)[1])
        assert [key for key in ("White line", "Blue square") if key in lettering] == keys
        assert ("half" in lettering.lower()) == bool(keys)


def test_a_finger_marks_a_cell_by_tapping_and_never_by_scrolling(show):
    viewer = show(two_things(), **screen(PHONE))
    plain, (x, y) = viewer.pixels(), viewer.centre_of(7 * 14 + 3)
    viewer.page.touchscreen.tap(x, y)
    assert not np.array_equal(viewer.pixels(), plain)
    finger = viewer.page.context.new_cdp_session(viewer.page)
    for kind, points in (("Start", [y]), ("Move", [y - 40]), ("Move", [y - 80]), ("End", [])):
        touches = [{"x": x, "y": down} for down in points]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    np.testing.assert_array_equal(viewer.pixels(), plain)


def test_a_resting_pointer_leaves_the_keys_alone(show):
    viewer = show(two_things(), link="word=1&colours=spotlight")
    mouse, keys = viewer.page.mouse, viewer.page.keyboard
    box = viewer.word(1).bounding_box()
    x, y = box["x"] + 12, box["y"] + 12
    mouse.click(x, y)
    keys.press("ArrowRight")
    mouse.move(x + 1, y)
    assert viewer.step == 2
    keys.press("Space")
    mouse.move(x, y)
    viewer.page.wait_for_function("document.querySelector('[data-step][aria-current=true]')?.dataset.step > 2")
    for key, colours in (("Shift+C", "photo"), ("c", "spotlight")):
        keys.press(key)
        viewer.page.wait_for_url(f"**colours={colours}**")


def test_escape_closes_one_thing_at_a_time_and_a_slipping_click_counts(visit, site):
    viewer = visit(f"{site}#example=dog&present=true")
    page = viewer.page
    box = page.locator('[data-example="kitten"]').bounding_box()
    page.mouse.move(box["x"] + 12, box["y"] + 12)
    page.mouse.down()
    page.mouse.move(box["x"] + 22, box["y"] + 12, steps=4)
    page.mouse.up()
    page.wait_for_url("**example=kitten**")
    for opener, opened in ((viewer.button("λ"), ".sat-bubble p"), (page.get_by_text("Save", exact=True), ".sat-items")):
        opener.click()
        expect(page.locator(opened)).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(opened)).to_be_hidden()
        expect(viewer.button("Stop presenting")).to_be_visible()
    page.keyboard.press("Escape")
    expect(viewer.button("Present")).to_be_visible()


def test_two_components_share_a_page_and_leave_it_alone(visit, tmp_path):
    data = json.dumps({"defaultModel": "mine", "scene": Scene([two_things()]).to_dict(), "screen": {"word": "1"}})
    data = data.replace("<", "\\u003c")
    script = f"""const data = {data};
        window.viewers = [one, two].map((root) => mountSatViewer(root, data, {{component: true}}));"""
    body = f"<div id=one></div><div id=two></div><script>{script}</script>"
    (tmp_path / "host.html").write_text(f"<!doctype html><meta charset=utf-8>{viewer_head()}{body}", encoding="utf-8")
    page = visit((tmp_path / "host.html").as_uri()).page
    lit = page.locator('[data-step][aria-current="true"]')
    expect(lit).to_have_text(["A", "A"])
    page.keyboard.press("ArrowRight")
    page.locator('#two [data-view="main"]').click()
    page.keyboard.press("ArrowRight")
    expect(lit).to_have_text(["A", "cat"])
    page.evaluate("async () => (await viewers[0]).show({...data, screen: {word: 'dog'}})")
    expect(lit).to_have_text(["dog", "cat"])
    page.locator("#one").get_by_role("button", name="Details").click()
    traces_left = "[location.hash, localStorage.length, sessionStorage.length, getComputedStyle(document.body).margin]"
    assert page.evaluate(traces_left) == ["", 0, 0, "8px"]
