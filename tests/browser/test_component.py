"""`AttentionViewer` in somebody else's Gradio app, and a lecturer's own lesson on the server."""

import json
import shutil
from pathlib import Path

import gradio as gr
import numpy as np
import pytest
from playwright.sync_api import expect

import viz_app
from sat_model import CaptionTrace
from tests.support.harness import free_port
from tests.support.helpers import CAT, DOG, HOSTILE
from tests.support.serving import launched_apart


def their_model(text):
    if text == "wrong":
        return np.ones(3)
    words = text.split()
    maps = np.random.default_rng(0).random((len(words), 9, 16))
    names = ("small", "large")
    return [CaptionTrace.from_maps(DOG, words, maps, grid=(9, 16), model=name) for name in names] if words else None


@pytest.fixture
def their_app():
    with gr.Blocks(analytics_enabled=False) as app:
        text = gr.Textbox(label="Words", elem_id="words")
        with gr.Row():
            viz_app.AttentionViewer(
                CaptionTrace.from_maps(CAT, ["one", "two", "three"], np.ones((3, 7, 7))), elem_id="a"
            )
            second = viz_app.AttentionViewer(elem_id="b")
        text.submit(their_model, text, second)
    _, url, _ = app.launch(server_port=free_port(), prevent_thread_lock=True, quiet=True, run_history=False)
    yield url
    app.close(verbose=False)


def test_two_viewers_share_a_page_and_leave_its_keys_address_and_storage_alone(browser, their_app):
    page, errors = browser.new_page(reduced_motion="reduce"), []
    page.on("pageerror", errors.append)
    page.route(lambda url: not url.startswith(their_app), lambda route: route.abort())  # the default theme's fonts
    page.goto(their_app)
    first, second = (page.locator(f"#{name} button[data-step]") for name in "ab")
    expect(first).to_have_text(["one", "two", "three"])
    storage = "JSON.stringify([{...localStorage}, {...sessionStorage}])"
    before = page.evaluate(storage)

    def submit(text):
        page.get_by_label("Words").fill(text)
        page.get_by_label("Words").press("Enter")

    for words in (["A", "brown", "Dog"], ["<script>window.hacked=1</script>", "${window.hacked=1}", "{{7*7}}"]):
        submit(" ".join(words))
        expect(second).to_have_text(words)
    first.nth(0).click()
    second.nth(0).click()
    page.keyboard.press("ArrowRight")
    page.mouse.move(0, 0)
    expect(second.nth(1)).to_have_attribute("aria-current", "true")
    page.get_by_label("Words").press("ArrowRight")
    expect(first.nth(0)).to_have_attribute("aria-current", "true")
    expect(second.nth(1)).to_have_attribute("aria-current", "true")

    submit("wrong")
    expect(page.get_by_text("Expected traces, not")).to_be_visible()
    submit("")
    expect(second).to_have_count(0)
    assert (page.url, page.evaluate(storage), page.evaluate("window.hacked"), errors) == (their_app, before, None, [])
    assert not list(Path(viz_app.__file__).parent.glob("*.pyi"))
    page.close()


def test_a_lecturers_lesson_replaces_the_shipped_one_and_its_text_stays_text(visit, tmp_path, captioner):
    photo, lesson = shutil.copy(CAT, tmp_path / "My Cat.jpg"), tmp_path / "lesson.json"
    lesson.write_text(json.dumps([{"id": "a", "question": HOSTILE, "answer": "It.", "example": "my cat", "word": 2}]))
    with launched_apart(examples=[photo], lesson=lesson) as app:
        viewer = visit(f"{app.url}/#lesson=a&revealed=true")
        expect(viewer.page.get_by_text(HOSTILE, exact=True)).to_be_visible()
        expect(viewer.word(1)).to_have_attribute("aria-current", "true")
        assert viewer.words == captioner.caption(CAT).words
        assert "example=My+Cat.jpg" in viewer.page.url
