"""The diagram of the model shows the numbers that Python computes."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.helpers import DOG

from .lettering import DOG_NAMES, SLIDE, WORDS, drawn_during, saved_picture, share
from .screens import PHONE, screen, violations

STAGES = ("Photo", "Encoder", "196 vectors", "Scores e", "Softmax α", "Context", "Gate", "LSTM", "Word")


def decimal(number):
    return float(number.replace("−", "-"))


def after(drawn, label):
    """What was last drawn under a label."""
    return drawn[len(drawn) - drawn[::-1].index(label)]


def place_of(viewer, stage, cell):
    box = viewer.page.locator(f'[data-map="{stage}"]').bounding_box()
    return box["x"] + (cell % 14 + 0.5) / 14 * box["width"], box["y"] + (cell // 14 + 0.5) / 14 * box["height"]


def open_stage(viewer, name):
    viewer.button(name).click(position={"x": 20, "y": 10})


@pytest.fixture
def diagram(visit, app):
    return visit(f"{app.url}/#example=dog&view=step")


def test_pointing_follows_a_cell_and_a_word_without_asking_again(diagram, captioner, trace):
    page, step = diagram.page, diagram.step
    assert trace.words[step] in DOG_NAMES
    opened = captioner.open_step(DOG, trace, step)
    diagram.requests.clear()
    for stage, cell in zip(("photo", "scores", "softmax"), np.argsort(-opened.alpha.ravel())[[3, 40, 9]], strict=True):
        drawn = drawn_during(diagram, lambda: page.mouse.move(*place_of(diagram, stage, cell)))  # noqa: B023
        assert decimal(after(drawn, "its score")) == pytest.approx(opened.scores.flat[cell], abs=0.05)
        assert share(after(drawn, "its weight")) == pytest.approx(opened.alpha.flat[cell], rel=0.06, abs=0.001)

    drawn = drawn_during(diagram, diagram.word(step + 1).hover)
    following = captioner.open_step(DOG, trace, step + 1)
    assert decimal(after(drawn, "β")) == pytest.approx(following.beta, abs=0.01)
    assert decimal(after(drawn, "its score")) == pytest.approx(following.scores.max(), abs=0.05)
    assert f"after “{trace.words[step]}”" in drawn
    assert diagram.requests == []


def test_each_stage_opens_its_equation_and_its_numbers(diagram, captioner, trace):
    opened = captioner.open_step(DOG, trace, diagram.step)
    details, cell = diagram.page.locator(".sat-details"), 5 * 14 + 6
    diagram.page.mouse.click(*place_of(diagram, "photo", cell))
    key, value = opened.keys[5, 6], opened.values[5, 6]
    vectors = {
        "Encoder": [value],
        "196 vectors": [value, key],
        "Scores e": [key, opened.query],
        "Context": [value, opened.glimpse],
        "Gate": [opened.glimpse, opened.beta * opened.glimpse],
        "LSTM": [*opened.gates, opened.memory, opened.hidden],
    }
    for name in STAGES:
        open_stage(diagram, name)
        expect(diagram.button(name)).to_have_attribute("aria-pressed", "true")
        expect(details.locator(".sat-equation math").first).to_be_visible()
        labels = details.locator("canvas").evaluate_all("all => all.map(strip => strip.ariaLabel)")
        for label, vector in zip(labels, vectors.get(name, []), strict=True):
            *numbers, size = label.split(", ")
            assert [decimal(number) for number in numbers] == pytest.approx(vector[:3], abs=0.03), name
            assert size == f"… ({len(vector)})"
    open_stage(diagram, "Word")
    expect(details).to_contain_text("row 6, column 7")


def test_a_hard_model_takes_all_of_one_cell_and_none_of_another(diagram, hard):
    diagram.choose("Attention", "Hard")
    read = int(hard.caption(DOG).location[diagram.step])
    for cell, amount in (((read + 98) % 196, "0 ×"), (read, "1 ×")):
        assert amount in drawn_during(diagram, lambda: diagram.page.mouse.move(*place_of(diagram, "photo", cell)))  # noqa: B023


def test_the_link_and_the_files_hold_the_stage_and_the_cell(diagram, captioner, trace):
    page = diagram.page
    page.mouse.click(*place_of(diagram, "photo", 14))
    page.locator('[data-map="photo"]').focus()
    for key in ("ArrowLeft", "ArrowDown", "ArrowRight"):  # The first meets the edge, and must not wrap.
        page.keyboard.press(key)
    open_stage(diagram, "Scores e")
    page.wait_for_url("**stage=scores&cell=29*")
    page.reload()
    expect(page.locator(".sat-details")).to_contain_text("this cell’s e")

    slide, drawn = saved_picture(diagram, SLIDE)
    score = captioner.open_step(DOG, trace, diagram.step).scores.flat[29]
    assert slide.size == (1920, 1080)
    assert decimal(after(drawn, "its score")) == pytest.approx(score, abs=0.05)
    assert {*STAGES, "tanh"} <= set(drawn)
    _, drawn = saved_picture(diagram, WORDS)
    assert [text[7:-1] for text in drawn if text.startswith("after “")] == ["<start>", *trace.words[:-1]]


def test_without_a_model_it_shows_what_the_trace_holds_and_says_what_is_missing(visit, site, site_data):
    viewer = visit(f"{site}#example=dog&view=step&word=2", color_scheme="dark")
    stored = next(trace for trace in site_data["scenes"]["dog"]["own"] if trace["model"]["name"] == "soft-0")
    drawn = drawn_during(viewer, lambda: viewer.pin(2))
    assert decimal(after(drawn, "β")) == pytest.approx(stored["beta"][2], abs=0.006)
    assert after(drawn, "its score") == "…"
    assert "need a running model" in viewer.text
    for name in STAGES:
        open_stage(viewer, name)
    assert violations(viewer.page) == []


def test_on_a_phone_it_fits_one_screen_and_a_tap_keeps_a_cell(visit, site):
    viewer = visit(f"{site}#example=dog&view=step&word=2", **screen(PHONE))
    viewer.canvas().scroll_into_view_if_needed()
    box = viewer.canvas().bounding_box()
    assert box["width"] < box["height"] < PHONE[1]
    viewer.page.touchscreen.tap(*place_of(viewer, "softmax", 3 * 14 + 10))
    expect(viewer.page.locator(".sat-details")).to_contain_text("row 4, column 11")
    viewer.button("Gate").tap()
    expect(viewer.page.locator(".sat-details math").first).to_be_in_viewport()
