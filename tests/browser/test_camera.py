"""Live camera, with Chromium's pretend camera."""

import numpy as np
import pytest
from playwright.sync_api import expect

from sat_model.trace import jpeg_from_url
from tests.support.client import Visitor
from tests.support.helpers import DOG, HOSTILE

from .keeping import keys_in_address, saved_slide

# Keeps the camera's streams, and counts the questions that are under way at once.
WATCH_CAMERA = """() => {
    Object.assign(window, {streams: [], asked: [], waiting: 0, mostWaiting: 0});
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices), send = window.fetch;
    navigator.mediaDevices.getUserMedia = async (wish) => streams[streams.length] = await open(wish);
    window.fetch = async (url, options) => {
        if (String(url).endsWith("/queue/join")) {
            asked.push(JSON.parse(JSON.parse(options.body).data[0]));
            mostWaiting = Math.max(mostWaiting, ++waiting);
        }
        const response = await send(url, options);
        if (String(url).includes("/queue/data")) await response.clone().text().finally(() => waiting--);
        return response;
    };
}"""


@pytest.fixture
def filming(visit, app):
    viewer = visit(f"{app.url}/#view=camera")
    viewer.page.evaluate(WATCH_CAMERA)
    viewer.press("Start the camera")
    expect(viewer.canvas()).to_be_visible()
    return viewer


def test_the_camera_keeps_a_words_map_and_stops_with_the_tab(filming, captioner, hard):
    page = filming.page
    page.wait_for_function("asked.length > 2")
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(filming.button("Start the camera")).to_be_visible()
    asked = page.evaluate("asked")
    assert page.evaluate("[mostWaiting, streams[0].active]") == [1, False]
    assert filming.words in [captioner.caption(jpeg_from_url(frame["jpeg"]), 1).words for frame in asked[-2:]]

    filming.word(2).click()
    keys_in_address(filming, noun=filming.words[2])
    with_map = filming.pixels()
    assert filming.words[2] in saved_slide(filming)
    page.get_by_label("The word to keep", exact=True).fill(HOSTILE)
    assert "there is no map" in filming.text
    assert np.abs(filming.pixels() - with_map).mean() > 5
    assert page.evaluate("asked.length") == len(asked)

    filming.choose("Attention", "Hard")
    expect(page.locator(".sat-view .sat-word")).to_have_text(
        list(hard.caption(jpeg_from_url(page.evaluate("asked.at(-1).jpeg")), 1).words)
    )
    assert page.evaluate("asked.at(-1).model") == "hard"

    page.evaluate("delete document.hidden")
    filming.press("Start the camera")
    page.wait_for_function("streams[1]?.active")
    filming.press("Explore")
    assert not page.evaluate("streams[1].active")


def test_a_classmates_photo_is_captioned_and_kept_while_a_camera_runs(filming, app, trace):
    before, classmate = set(app.uploads()), Visitor(app.url)
    source = {"upload": classmate.upload(DOG.read_bytes())}
    assert classmate.ask("scene", source=source)["own"][0]["text"] == trace.text
    filming.page.wait_for_function("count => asked.length > count + 2", arg=filming.page.evaluate("asked.length"))
    assert [str(file) for file in set(app.uploads()) - before] == [source["upload"]]
    filming.press("Explore this frame")
    keys_in_address(filming, view="explore")
    assert "camera.jpg" in filming.text


def test_a_camera_that_is_refused_is_explained_and_can_be_tried_again(visit, app):
    viewer = visit(f"{app.url}/#view=camera")
    viewer.page.evaluate(
        "() => { navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotReadableError')) }"
    )
    viewer.press("Start the camera")
    expect(viewer.page.get_by_role("alert")).to_contain_text("another program")
    expect(viewer.page.locator(".sat-view").get_by_role("button", name="Upload")).to_be_visible()
    viewer.page.evaluate("delete navigator.mediaDevices.getUserMedia")
    viewer.press("Start the camera")
    expect(viewer.canvas()).to_be_visible()
