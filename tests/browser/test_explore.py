import base64
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from skimage.morphology import isotropic_dilation

from sat_model.catalog import locate
from tests.support.harness import running_app
from tests.support.helpers import CAT, DOG, HOSTILE, bright_spot, file_bytes, hot_cell_trace
from viz_app.figures import heatmap
from viz_app.figures.look import Look
from viz_app.pages import scene_page
from viz_app.scenes import Scene


def test_it_opens_on_a_stored_example_that_is_playing(visit, app):
    viewer = visit(app.url, gradio=True, reduced_motion="no-preference")
    expect(viewer.page.locator('button[data-step][aria-current="true"]')).to_be_visible()
    assert not [url for url in viewer.requests if "/queue/" in url or not url.startswith(app.url)]


def test_upload_then_scrub_every_way_without_a_request(viewer, captioner):
    viewer.upload("mine.jpg", CAT.read_bytes())
    assert viewer.words == captioner.caption(CAT).words
    viewer.unfold()
    viewer.pin(0)
    viewer.requests.clear()
    pictures = {viewer.step: viewer.pixels().tobytes()}
    page = viewer.page
    for action, step in [
        (lambda: viewer.pin(1), 1),
        (lambda: viewer.word(3).hover(), 3),
        (lambda: page.mouse.move(0, 0), 1),
        (lambda: page.keyboard.press("ArrowRight"), 2),
        (lambda: page.keyboard.press("PageDown"), 3),
        (lambda: page.keyboard.press("PageUp"), 2),
        (lambda: page.keyboard.press("ArrowLeft"), 1),
        (lambda: page.get_by_role("slider", name="Word").fill("4"), 4),
        (lambda: page.locator(".sat-frame").nth(2).click(), 2),
    ]:
        action()
        assert viewer.step == step
        assert pictures.setdefault(step, viewer.pixels().tobytes()) == viewer.pixels().tobytes()
    assert len(set(pictures.values())) == 5
    page.keyboard.press("Space")
    expect(viewer.button("Pause")).to_be_visible()
    assert viewer.requests == []


def test_the_word_shows_its_own_numbers(viewer, trace):
    viewer.unfold()
    viewer.pin(2)
    assert f"gate β {trace.beta[2]:.2f}" in viewer.text
    assert viewer.page.locator(".sat-bars .sat-clip").first.inner_text() == trace.alternatives[2][0][0]
    assert "× uniform" in viewer.page.locator(".sat-legend").inner_text()
    assert viewer.word(2).get_attribute("data-under") == f"{trace.beta[2]:.2f}"
    assert f"{heatmap.half_region(trace.alpha[2])[1]:.0%} of the cells" in viewer.text
    assert trace.words[2] in viewer.canvas().get_attribute("aria-label")


def test_each_model_control_changes_the_model_and_the_pixels_without_a_request(viewer):
    viewer.requests.clear()
    pictures = set()
    for group, label, model in [
        ("λ", "0", "soft-0"),
        ("λ", "0.3", "soft-0.3"),
        ("λ", "1", "soft-1"),
        ("λ", "10", "soft-10"),
        ("Attention", "Hard", "hard"),
    ]:
        viewer.choose(group, label)
        (shown,) = viewer.traces()
        assert (shown.model.name, shown.words) == (model, viewer.words)
        pictures.add(viewer.pixels().tobytes())
    assert len(pictures) == 5
    assert viewer.button("0.3").is_disabled()
    viewer.choose("Attention", "Soft")
    assert viewer.traces()[0].model.name == "soft-10"
    assert viewer.requests == []


def test_display_controls_change_the_picture_and_beam_runs_the_search_again(viewer, captioner):
    pictures = {viewer.pixels().tobytes()}
    expect(viewer.button("Raw cells")).to_have_count(0)
    viewer.unfold()
    for label in ("Raw cells", "Heat", "True colours", "Spotlight", "Per word"):
        viewer.press(label)
        pictures.add(viewer.pixels().tobytes())
    viewer.page.get_by_role("slider", name="Opacity").fill("0.3")
    assert len(pictures | {viewer.pixels().tobytes()}) == 7
    viewer.choose("Beam width", "1")
    assert (viewer.traces()[0].decoding.beam, viewer.words) == (1, captioner.caption(DOG, beam=1).words)


@pytest.mark.parametrize("size", [(560, 280), (280, 420), (1000, 100)])
def test_a_hot_cell_lands_where_the_figure_puts_it(visit, tmp_path, size):
    trace = hot_cell_trace(2, 10, size)
    (tmp_path / "page.html").write_text(scene_page(Scene([trace])), encoding="utf-8")
    viewer = visit(f"{(tmp_path / 'page.html').as_uri()}#word=1&colours=heat")
    pixels, box = viewer.pixels(), viewer.canvas().bounding_box()
    assert box["width"] / box["height"] == pytest.approx(size[0] / size[1], rel=0.02)
    assert bright_spot(pixels) == pytest.approx((10.5 / 14, 2.5 / 14), abs=0.01)


@pytest.mark.parametrize("look", [Look(), Look("heat", smooth=False, opacity=0.5), Look("spotlight"), Look("photo")])
def test_the_page_and_the_figures_draw_the_same_pixels(visit, tmp_path, look):
    trace = replace(hot_cell_trace(2, 10), photo=file_bytes(Image.new("RGB", (560, 280), (200, 60, 90))))
    y, x = np.mgrid[:14, :14]
    hill = np.exp(-((y - 4) ** 2 + (x - 9.3) ** 2) / 12)
    trace = replace(trace, alpha=[hill / hill.sum()] * 2)
    screen = {"word": "1", "colours": look.colours, "smooth": str(look.smooth).lower(), "opacity": str(look.opacity)}
    (tmp_path / "page.html").write_text(scene_page(Scene([trace]), screen=screen), encoding="utf-8")
    # At this size no pixel's centre lies on the edge between two cells, where either would be right.
    pixels = visit((tmp_path / "page.html").as_uri(), screen={"width": 1920, "height": 1080}).pixels()
    photo = np.asarray(Image.open(io.BytesIO(trace.photo)).resize(pixels.shape[1::-1]))
    in_python = heatmap.overlay(photo, trace.alpha[0], heatmap.shared_top([trace]), look)

    # The line is drawn by each side's own means, so it is checked by where it lies, and the rest pixel by pixel.
    border = np.zeros(pixels.shape[:2], bool)
    for loop in heatmap.outline(trace.alpha[0], look.smooth):
        across, down = (loop * np.subtract(pixels.shape[1::-1], 1)).round().astype(int).T
        border[down, across] = True
    assert (pixels[border].min(-1) > 230).mean() > 0.9
    assert np.abs(pixels - in_python)[~isotropic_dilation(border, 8)].max() < 10


def test_a_heic_photo_is_shown_and_a_bad_file_leaves_the_page_usable(viewer, trace):
    viewer.upload("IMG_0001.HEIC", file_bytes(Image.open(CAT), "HEIF"))
    words = viewer.words
    assert "cat" in words
    for content, cause in ((b"%PDF", "is not a photo"), (b"", "is empty")):
        viewer.upload(f"{HOSTILE}.jpg", content)
        assert f"{HOSTILE}.jpg {cause}" in viewer.error
        assert viewer.words == words
    viewer.upload("dog.jpg", DOG.read_bytes())
    assert (viewer.words, viewer.error) == (trace.words, "")


@pytest.mark.parametrize("how", ["paste", "drop"])
def test_paste_and_drop(viewer, how):
    viewer.page.evaluate(
        """([how, encoded]) => {
          const data = new DataTransfer();
          data.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], "image.png"));
          document.dispatchEvent(how === "paste" ? new ClipboardEvent(how, {clipboardData: data})
                                                 : new DragEvent(how, {dataTransfer: data}));
        }""",
        [how, base64.b64encode(CAT.read_bytes()).decode()],
    )
    viewer.expect_words("cat")


def test_the_camera(viewer):
    viewer.press("Camera", "Take photo")
    expect(viewer.page.locator(".sat-under")).to_contain_text("camera.jpg")


def test_a_slow_first_upload_never_replaces_a_second(viewer):
    held = []
    viewer.page.route("**/queue/data*", lambda route: route.continue_() if held else held.append(route))
    with viewer.page.expect_request("**/queue/data*"):
        viewer.page.locator("input[type=file]").first.set_input_files(DOG)
    with viewer.page.expect_event("requestfailed"):
        viewer.upload("second.jpg", CAT.read_bytes())
    assert ("cat" in viewer.words, viewer.error) == (True, "")


def test_the_queue_place_and_busy_are_shown(viewer):
    page, events = viewer.page, [{"msg": "estimation", "rank": 11}]
    page.evaluate(
        """() => { const status = document.querySelector(".sat-status"); window.seen = [];
                   new MutationObserver(() => seen.push(status.textContent)).observe(status, {childList: true}); }"""
    )
    page.route(
        "**/queue/data*", lambda route: route.fulfill(body="".join(f"data: {json.dumps(e)}\n\n" for e in events))
    )
    viewer.upload("a.jpg", CAT.read_bytes())
    assert "Waiting: number 12 in the queue…" in page.evaluate("seen")
    page.route("**/queue/join", lambda route: route.fulfill(status=503))
    viewer.upload("a.jpg", CAT.read_bytes())
    assert "busy" in viewer.error
    assert "503" in viewer.errors.pop()


def test_a_link_restores_the_example_view_model_and_word(visit, viewer):
    viewer.page.locator('[data-example="kitten"]').click()
    viewer.settle()
    viewer.choose("λ", "1")
    viewer.press("Lab")
    viewer.pin(3)
    viewer.page.wait_for_url("**word=4")
    other = visit(viewer.page.url)
    assert other.step == 3
    expect(other.button("The model")).to_have_attribute("aria-current", "true")
    np.testing.assert_array_equal(other.pixels(), viewer.pixels())
    other.press("Explore")
    assert other.traces()[0].model.name == "soft-1"


def test_a_nonsense_link_still_opens(visit, app, trace):
    assert visit(f"{app.url}/#example=dog&view=constructor&model=x&word=999").words == trace.words


def test_back_and_reload_keep_the_visitors_place_and_photo(viewer):
    page = viewer.page
    viewer.upload("mine.jpg", CAT.read_bytes())
    viewer.pin(2)
    viewer.unfold()
    viewer.press("True colours")
    picture = viewer.pixels()
    viewer.press("Compare λ")
    page.go_back()
    expect(viewer.canvas()).to_be_visible()
    page.reload()
    expect(page.locator(".sat-under")).to_contain_text("mine.jpg")
    np.testing.assert_array_equal(viewer.pixels(), picture)
    page.go_back()
    expect(page.locator('[data-example="dog"]')).to_have_attribute("aria-pressed", "true")


def test_the_address_follows_a_playing_caption_and_a_copied_link_is_confirmed(visit, app):
    viewer = visit(app.url, reduced_motion="no-preference", permissions=["clipboard-read", "clipboard-write"])
    page = viewer.page
    viewer.choose("λ", "1")
    page.wait_for_url("**model=soft-1")
    viewer.unfold()
    viewer.choose("Beam width", "2")
    page.get_by_text("Save", exact=True).click()
    viewer.press("Copy link")
    expect(page.get_by_text("The link is copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    assert "model=soft-1&beam=2&word=" in page.url
    page.get_by_text("Save", exact=True).click()
    viewer.press("Copy code to embed")
    expect(page.get_by_text("The code is copied.")).to_be_visible()
    code = page.evaluate("navigator.clipboard.readText()")
    assert code.startswith(f'<iframe src="{app.url}/#')
    assert "embed=true" in code


def test_a_tap_explains_a_symbol(visit, site):
    viewer = visit(f"{site}#word=2", viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)
    viewer.unfold()
    page = viewer.page
    for label, meaning in (("λ", "penalty"), ("gate β", "let through"), ("entropy", "spread"), ("× uniform", "196")):
        page.get_by_role("button", name=label, exact=True).tap()
        expect(page.locator(".sat-bubble")).to_contain_text(meaning)
        expect(page.locator(".sat-bubble")).to_be_in_viewport(ratio=0.99)
        page.locator(".sat-bubble").tap()
        expect(page.locator(".sat-bubble")).to_be_empty()


def test_dark_mode_and_details_are_remembered(visit, app):
    viewer = visit(f"{app.url}/#word=2", gradio=True)

    def brightness():
        return viewer.page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")

    assert brightness() > 200
    expect(viewer.page.locator(".sat-bars, .sat-legend, .sat-filmstrip")).to_have_count(0)
    viewer.press("Light or dark", "Details")
    viewer.reload()
    expect(viewer.page.locator(".sat-bars, .sat-legend, .sat-filmstrip")).to_have_count(3)
    assert brightness() < 50


def test_a_lecturers_photos_and_models_join_in_behind_a_password(browser, visit, tmp_path):
    (tmp_path / "mine.safetensors").write_bytes(locate("soft-1").read_bytes())
    (tmp_path / "<b>${1+1} kätzchen.jpg").write_bytes(CAT.read_bytes())
    with running_app("--examples", tmp_path, "--checkpoints", tmp_path, "--auth", "class:secret") as server:
        context = browser.new_context()
        assert context.request.get(f"{server.url}/config").status == 401
        context.request.post(f"{server.url}/login", form={"username": "class", "password": "secret"})
        viewer = visit(server.url, storage_state=context.storage_state())
        viewer.press("<b>${1+1} kätzchen")
        viewer.page.get_by_role("group", name="Other models").get_by_role("button", name="mine (").click()
        assert (viewer.traces()[0].model.name, "cat" in viewer.words) == ("mine", True)
        viewer.press("Compare models")
        viewer.page.locator('[data-example="dog"]').click()
        viewer.settle()
        assert [trace.model.name for trace in viewer.traces()] == ["soft-0", "mine"]
        viewer.press("Scores")
        expect(viewer.page.locator(".sat-added")).to_contain_text("no scores for mine with the present weights")


def test_without_the_encoder_the_stored_examples_still_work(visit, tmp_path):
    with running_app("--encoder-dir", tmp_path) as server:
        viewer = visit(server.url)
        viewer.upload("mine.jpg", CAT.read_bytes())
        assert "could not download or read the encoder" in viewer.error
        viewer.page.locator('[data-example="kitten"]').click()
        viewer.settle()
        assert "cat" in viewer.words
