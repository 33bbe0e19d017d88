"""The live site as a student meets it: on a static host, with a poor network, or where it cannot run."""

import json

import pytest
from playwright.sync_api import expect

from sat_model.catalog import ASSETS
from tests.support.helpers import CAT

from .conftest import ALL_MODELS


def fetched(host, prefix):
    return [path for path, _ in host.sent if path.startswith(prefix)]


def test_a_visit_downloads_what_it_needs_once_and_stays_in_its_folder(visit, host, site_description):
    viewer = visit(f"{host.url}#word=1")
    assert [path for path, _ in host.sent] == ["index.html"]
    viewer.page.locator('[data-example="kitten"]').click()
    viewer.settle()
    assert not fetched(host, ("models", "runtime"))

    encoder = site_description["encoders"]["dinov2-small"]["file"]["path"]
    viewer.go("#example=kitten&view=follow&sentence=a+purple+teapot")
    assert "teapot" in viewer.words
    assert encoder not in fetched(host, "models")

    viewer.go("#view=explore")
    viewer.page.evaluate(
        """() => { window.statuses = []; const line = document.querySelector(".sat-status");
                   new MutationObserver(() => statuses.push(line.textContent)).observe(line, { childList: true }); }"""
    )
    viewer.upload("own.jpg", CAT.read_bytes())
    caption = viewer.words
    assert "cat" in caption
    assert len({status for status in viewer.page.evaluate("statuses") if "MB" in status}) > 2
    (saved,) = viewer.traces()
    assert (saved.image, saved.words[:2]) == ("own.jpg", caption[:2])
    viewer.page.get_by_text("Save", exact=True).click()
    expect(viewer.button("Every word, PNG")).to_be_visible()
    expect(viewer.button("Every word, PDF")).to_have_count(0)

    # After a reload the photo is still there to experiment on, and the models come from the cache.
    downloads = fetched(host, "models")
    assert len(downloads) == len(set(downloads))
    key = viewer.page.evaluate("new URLSearchParams(location.hash.slice(1)).get('photo')")
    viewer.page.reload()
    expect(viewer.word(0)).to_be_visible()
    viewer.go(f"#photo={key}&view=follow&sentence=a+green+teapot")
    assert "green" in viewer.words
    assert fetched(host, "models") == downloads

    viewer.upload("saved.json", saved.to_json(photo=True).encode())
    assert viewer.words == caption
    assert all(url.startswith(host.url) for url in viewer.requests)
    assert all(size for _, size in host.sent)


def test_the_default_model_answers_alone_and_failed_downloads_can_be_retried(visit, host, site_description, isolation):
    host.headers = isolation
    viewer = visit(host.url)
    assert viewer.page.evaluate("crossOriginIsolated")
    others = {model["step"]["path"] for model in site_description["models"][1:]}
    stages = [
        (lambda path, content: None if "worker" in path else content, "could not be loaded"),
        (lambda path, content: content[:-9] if "dinov2" in path else content, "could not be downloaded"),
        (lambda path, content: None if path in others else content, "error 503"),
    ]
    for number, (alter, message) in enumerate(stages):
        host.alter = alter
        if number:
            viewer.press("Try again")
        else:
            viewer.upload("own.jpg", CAT.read_bytes())
        expect(viewer.page.get_by_role("alert")).to_contain_text(message)
    assert viewer.traces()[0].image == "own.jpg"
    assert len(viewer.page.workers) > 1, "an isolated page runs threads"

    host.alter = lambda path, content: content
    viewer.press("Try again")
    viewer.go(f"#{viewer.page.url.partition('#')[2]}&model={ALL_MODELS[-1]}".replace("model=soft-0&", ""))
    (trace,) = viewer.traces()
    assert (trace.image, trace.model.name) == ("own.jpg", ALL_MODELS[-1])


def test_the_live_camera_is_captioned(visit, host):
    viewer = visit(f"{host.url}#view=camera")
    viewer.button("Start the camera").click()
    expect(viewer.word(0)).to_be_visible()
    viewer.press("Explore this frame")
    expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", "explore")
    assert viewer.traces()[0].image == "camera.jpg"


def test_every_step_of_the_lesson_opens(visit, host):
    viewer = visit(host.url)
    for step in json.loads((ASSETS / "lesson.json").read_bytes()):
        viewer.go(f"#lesson={step['id']}&revealed=true")
        expect(viewer.page.locator(".sat-answer")).to_be_visible()
        assert step["title"] in viewer.page.get_by_label("Lesson step").locator("option:checked").text_content()
        expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", step["view"])
        assert viewer.error == ""


def without_webassembly(path, content):
    return content.replace(b"<head>", b"<head><script>delete window.WebAssembly</script>", 1)


def with_a_runtime_that_cannot_start(path, content):
    broken = b"WebAssembly.instantiate = () => Promise.reject(new RangeError('Out of memory'));"
    return broken + content if "worker" in path else content


@pytest.mark.parametrize(
    ("alter", "reason"),
    [
        (None, "opened as a file"),
        (without_webassembly, "need WebAssembly"),
        (with_a_runtime_that_cannot_start, "could not start"),
    ],
)
def test_where_models_cannot_run_it_is_the_static_site_and_says_why(visit, host, live_folder, alter, reason):
    host.alter = alter
    viewer = visit(host.url if alter else (live_folder / "index.html").as_uri())
    if alter is with_a_runtime_that_cannot_start:
        viewer.page.evaluate("location.hash = 'view=follow&sentence=a+dog'")
    expect(viewer.page.locator(".sat-why-static")).to_contain_text(reason)
    expect(viewer.button("Upload")).to_have_count(0)
    viewer.go("#example=kitten&view=explore")
    assert viewer.traces()[0].image == "kitten.jpg"
    viewer.errors[:] = [error for error in viewer.errors if "Out of memory" not in error]
