"""The page on the screens that a class has, in a frame, and before an accessibility checker."""

from itertools import product

import pytest
from PIL import Image
from playwright.sync_api import expect

from sat_model.trace import jpeg_url
from tests.support.helpers import file_bytes
from viz_app.pages import standalone_page

from .screens import (
    LAPTOP,
    PHONE,
    PROJECTOR,
    SIDEWAYS,
    SIDEWAYS_SCROLLERS,
    SMALL_TARGETS,
    SMALL_TEXT,
    screen,
    violations,
)

VIEWS = ("explore", "explore&word=2", "soft-hard", "lambda", "scores")
# The steps are the test's own, so that it holds whatever the lesson says.
STEP = {"title": "A step", "example": "kitten", "word": 2, "question": "Where? " * 14, "answer": "Just there. " * 16}
LESSON = [{**STEP, "view": view} for view in ("lambda", "explore", "soft-hard")]
LESSON[-1]["controls"] = ["samples"]


@pytest.fixture(scope="module")
def course(site_data, tmp_path_factory):
    file = tmp_path_factory.mktemp("course") / "index.html"
    data = {**site_data, "lesson": LESSON, "opening": "kitten", "scenes": {"kitten": site_data["scenes"]["kitten"]}}
    file.write_text(standalone_page(data), encoding="utf-8")
    return file


@pytest.mark.parametrize(("size", "narrowest"), [(PROJECTOR, 400), (LAPTOP, 240), (PHONE, 150), (SIDEWAYS, 150)])
def test_maps_stay_large_and_nothing_scrolls_sideways(visit, course, size, narrowest):
    viewer = visit(course.as_uri(), **screen(size))
    for link in [*(f"#view={view}" for view in VIEWS), *(f"#lesson={number}&revealed=true" for number in (1, 2, 3))]:
        viewer.go(link)
        assert viewer.page.evaluate(SIDEWAYS_SCROLLERS) == [], link
        maps = viewer.page.locator('canvas[data-view]:not([data-view^="thing"])').all()
        assert maps or "scores" in link
        assert all(canvas.bounding_box()["width"] >= narrowest for canvas in maps), link
        if size in (PHONE, SIDEWAYS):
            assert viewer.page.evaluate(SMALL_TARGETS) == [], link
        if size == PROJECTOR and "scores" not in link:
            assert max(viewer.overflow()) <= 0, link


def test_the_lab_fits_a_phone_and_passes_the_checker(visit, app):
    viewer = visit(f"{app.url}/#example=dog&word=2", **screen(PHONE))
    viewer.press("Lab")
    experiments = viewer.page.get_by_label("Experiment", exact=True)
    names = experiments.locator("option").evaluate_all("all => all.map(option => option.value)")
    assert {"step", "steer"} <= set(names)
    for name in names:
        experiments.select_option(name)
        viewer.settle()
        expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", name)
        assert viewer.page.evaluate(SMALL_TARGETS) == [], name
        assert viewer.page.evaluate(SIDEWAYS_SCROLLERS) == [], name
        assert violations(viewer.page) == [], name


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_accessibility_checker_finds_nothing(visit, course, scheme):
    viewer = visit(course.as_uri(), color_scheme=scheme)
    viewer.unfold()
    for link in [*(f"#view={view}" for view in VIEWS), "#lesson=1"]:
        viewer.go(link)
        assert violations(viewer.page) == [], link
    viewer.go("#view=explore")  # The checker does not read β, which is a word's ::after.
    colours = "word => [null, '::after'].map((part) => getComputedStyle(word, part).color)"
    assert len(set(viewer.page.locator(".sat-caption .sat-thing").first.evaluate(colours))) == 1


@pytest.mark.parametrize("size", [PROJECTOR, LAPTOP, PHONE, SIDEWAYS])
def test_the_first_screen_says_what_this_is_and_shows_the_photo_and_its_caption(visit, course, size):
    viewer = visit(course.as_uri(), **screen(size))
    paper = viewer.page.get_by_role("link", name="The paper")
    expect(paper).to_have_attribute("href", "https://arxiv.org/abs/1502.03044")
    for part in (paper, viewer.word(0)):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(viewer.canvas()).to_be_in_viewport(ratio=0.8)
    expect(viewer.button("Raw cells")).to_be_hidden()


def test_presenter_mode_is_large_fits_and_keeps_only_the_steps_controls(visit, course):
    viewer = visit(f"{course.as_uri()}#lesson=1", **screen(PROJECTOR))
    page = viewer.page
    viewer.press("Present")
    page.wait_for_function("document.fullscreenElement")
    for step in LESSON:
        page.keyboard.press("PageDown")
        expect(page.locator(".sat-answer")).to_be_visible()
        assert page.evaluate(SMALL_TEXT) == [], step["view"]
        page.wait_for_function("document.querySelector('.sat-view').getBoundingClientRect().bottom <= innerHeight")
        shown = page.locator("[data-control]:visible").evaluate_all("all => all.map(e => e.dataset.control)")
        assert shown == step.get("controls", [])
        page.keyboard.press("PageDown")
    viewer.press("Stop presenting")
    expect(viewer.button("Explore")).to_be_visible()


@pytest.mark.parametrize("size", [LAPTOP, PHONE, (1024, 768), PROJECTOR])
def test_a_photo_of_any_shape_leaves_what_matters_in_sight(visit, site_data, tmp_path, size):
    shapes = {"kitten": (390, 844), "astronaut": (500, 500), "horses": (900, 350), "band": (1024, 576)}
    photos = {name: jpeg_url(file_bytes(Image.new("RGB", shape, "teal"))) for name, shape in shapes.items()}
    scenes = {name: {**site_data["scenes"][name], "photo": photo} for name, photo in photos.items()}
    (tmp_path / "index.html").write_text(standalone_page({**site_data, "opening": "kitten", "scenes": scenes}), "utf-8")
    viewer = visit((tmp_path / "index.html").as_uri(), **screen(size))
    parts = {"explore": 'canvas[data-view="main"], .sat-caption, .sat-transport, .sat-models'}
    if size != PHONE:
        parts |= dict.fromkeys(("why", "soft-hard", "lambda"), ".sat-view :is(canvas.sat-photo, .sat-own, .sat-gains)")
    for name, (view, selector) in product(shapes, parts.items()):
        viewer.go(f"#example={name}&view={view}&present={str(size not in (LAPTOP, PHONE)).lower()}")
        viewer.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        bottoms = viewer.page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect().bottom)")
        assert max(bottoms) <= size[1], (name, view)


def test_a_menu_can_be_read_on_a_touch_screen(visit, course):
    page = visit(course.as_uri(), **screen(PHONE)).page
    page.get_by_text("Save", exact=True).tap()
    expect(page.locator(".sat-items")).to_be_in_viewport(ratio=0.99)
    assert page.locator(".sat-items").bounding_box()["width"] > 200
    assert page.locator(".sat-items button").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_in_a_tall_frame_an_embedded_view_has_no_header_and_messages_are_in_sight(visit, course):
    source = f"{course.name}#view=lambda&embed=true"
    host = course.with_name("host.html")
    host.write_text(f'<!doctype html><iframe src="{source}" style="width:100%;height:3000px;border:0"></iframe>')
    page = visit(host.as_uri(), viewport={"width": 390, "height": 720}).page
    frame = page.frame_locator("iframe")
    expect(frame.locator('canvas[data-view="soft-10"]')).to_be_visible()
    expect(frame.locator(".sat-header")).to_be_hidden()
    expect(frame.locator(".sat-sources")).to_be_hidden()
    page.frames[1].evaluate("location.hash = 'photo=unknown&embed=true'")
    expect(frame.get_by_role("alert")).to_contain_text("another device")
    expect(frame.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
