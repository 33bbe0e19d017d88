"""The live site as a student meets it: on a static host, with a poor network, or where it cannot run."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from sat_model.trace import jpeg_url
from tests.support.helpers import CAT

from ..engines import firefox, seen_in, webkit
from ..test_lesson import STEPS
from .conftest import OWN_MODELS, stored_sideways


def fetched(host, prefix):
    return [path for path, _ in host.sent if path.startswith(prefix)]


def word(viewer, text):
    return viewer.page.locator("button[data-step]").get_by_text(text, exact=True).first


def upload_cat(viewer):
    """Returns the upload's key, once its caption is on screen."""
    viewer.upload("own.jpg", CAT.read_bytes())
    viewer.page.wait_for_url(re.compile("photo="))
    return re.search(r"photo=([\w-]+)", viewer.page.url)[1]


def test_a_visit_downloads_what_it_needs_once_and_stays_in_its_folder(visit, host, site_description):
    host.compress = True
    viewer = visit(f"{host.url}#word=1")
    assert [path for path, _ in host.sent] == ["index.html"]
    assert host.sent[0][1] < 1.5e6
    viewer.page.locator('[data-example="kitten"]').click()
    expect(viewer.page.locator('[data-example="kitten"]')).to_have_attribute("aria-pressed", "true")
    assert not fetched(host, ("models", "runtime"))

    encoder = site_description["encoders"]["dinov2-small"]["file"]["path"]
    viewer.go("#example=kitten&view=follow&sentence=a+purple+teapot")
    expect(word(viewer, "teapot")).to_be_visible()
    assert encoder not in fetched(host, "models")

    viewer.go("#view=explore")
    viewer.page.evaluate(
        """() => { window.statuses = []; const line = document.querySelector(".sat-status");
                   new MutationObserver(() => statuses.push(line.textContent)).observe(line, { childList: true }); }"""
    )
    key = upload_cat(viewer)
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
    viewer.page.reload()
    expect(viewer.word(0)).to_be_visible()
    viewer.go(f"#photo={key}&view=follow&sentence=a+green+teapot")
    expect(word(viewer, "green")).to_be_visible()
    assert fetched(host, "models") == downloads

    viewer.upload("saved.json", saved.to_json(photo=True).encode())
    expect(viewer.page.locator("button[data-step]")).to_have_text(list(caption))
    assert all(url.startswith(host.url) for url in viewer.requests)
    assert all(size for _, size in host.sent)


def test_the_default_model_answers_alone_and_failed_downloads_can_be_retried(visit, host, site_description, isolation):
    host.headers, host.compress = isolation, True
    viewer = visit(host.url)
    assert viewer.page.evaluate("crossOriginIsolated")
    others = {model["step"]["path"] for model in site_description["models"][1:]}
    stages = [
        (lambda path, content: None if "worker" in path else content, "could not be loaded"),
        (lambda path, content: content[:-9] if "dinov2" in path else content, "could not be downloaded"),
        (lambda path, content: None if path in others else content, "error 503"),
    ]
    actions = [lambda: viewer.upload("own.jpg", CAT.read_bytes()), lambda: viewer.press("Try again"), viewer.reload]
    for action, (alter, message) in zip(actions, stages, strict=True):
        host.alter = alter
        action()
        expect(viewer.page.get_by_role("alert")).to_contain_text(message)
    assert viewer.traces()[0].image == "own.jpg"
    assert sum(dict(host.sent).values()) < 40e6
    assert len(viewer.page.workers) > 1, "an isolated page runs threads"

    host.alter = lambda path, content: content
    viewer.press("Try again")
    key = re.search(r"photo=([\w-]+)", viewer.page.url)[1]
    for model in OWN_MODELS:
        viewer.go(f"#photo={key}&model={model}")
        viewer.page.wait_for_url(re.compile(f"view=explore.*model={model}"))
        (trace,) = viewer.traces()
        assert (trace.image, trace.model.name) == ("own.jpg", model)


def test_every_step_of_the_lesson_opens_and_the_camera_is_captioned(visit, host):
    viewer = visit(host.url)
    for step in STEPS:
        viewer.go(f"#lesson={step['id']}&revealed=true")
        expect(viewer.page.locator(".sat-answer")).to_have_text(step["answer"])
        expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", step["view"])
        assert viewer.error == ""

    viewer.go("#view=camera")
    viewer.button("Start the camera").click()
    expect(viewer.word(0)).to_be_visible()
    viewer.press("Explore this frame")
    expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", "explore")
    assert viewer.traces()[0].image == "camera.jpg"


def without_webassembly(path, content):
    return content.replace(b"<head>", b"<head><script>delete window.WebAssembly</script>", 1)


def with_runtime(fault):
    """`fault` is JavaScript that runs on what a session has `made`, and knows the number of `threads`."""
    patch = f"""
        import {{ env as faultyEnv, InferenceSession as Faulty }} from "./onnxruntime.js";
        const create = Faulty.create;
        Faulty.create = async (...given) => {{
          const session = await create.apply(Faulty, given), run = session.run.bind(session);
          const threads = faultyEnv.wasm.numThreads;
          session.run = (...inputs) => run(...inputs).then((made) => {{ {fault}; return made; }});
          return session;
        }};"""
    return lambda path, content: patch.encode() + content if "worker" in path else content


def with_a_runtime_that_cannot_start(path, content):
    broken = b"WebAssembly.instantiate = () => Promise.reject(new RangeError('Out of memory'));"
    return broken + content if "worker" in path else content


FAULTS = {
    "file": (None, "opened as a file"),
    "no WebAssembly": (without_webassembly, "need WebAssembly"),
    "no memory": (with_a_runtime_that_cannot_start, "could not start"),
    "wrong decoder": (with_runtime("made.keys?.data.reverse()"), "computed wrong numbers"),
    "wrong encoder": (with_runtime("made.features?.data.fill(NaN, 0, 1)"), "computed wrong numbers"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_where_models_cannot_run_it_is_the_static_site_and_says_why(visit, host, live_folder, fault):
    host.alter, reason = FAULTS[fault]
    viewer = visit(host.url if host.alter else (live_folder / "index.html").as_uri())
    if fault == "wrong encoder":
        viewer.page.locator("input[type=file]").first.set_input_files(CAT)
    elif fault in ("no memory", "wrong decoder"):
        viewer.page.evaluate("location.hash = 'view=what-if'")
    expect(viewer.page.locator(".sat-why-static")).to_contain_text(reason)
    expect(viewer.button("Upload")).to_have_count(0)
    viewer.go("#example=kitten&view=explore")
    expect(viewer.page.locator('[data-example="kitten"]')).to_have_attribute("aria-pressed", "true")
    assert viewer.traces()[0].image == "kitten.jpg"
    viewer.errors[:] = [error for error in viewer.errors if "Out of memory" not in error]


def page_that_crashed_before(path, content):
    """The page is left once without the event that a crash would not send."""
    script = b"<script>addEventListener('pagehide', (event) => event.stopImmediatePropagation())</script>"
    return content.replace(b"<head>", b"<head>" + script, 1) if path == "index.html" else content


THREADS_FAIL = {
    "wrong numbers": with_runtime("if (threads > 1) made.keys?.data.reverse()"),
    "no memory": with_runtime("if (threads > 1) throw new RangeError('Out of memory')"),
    "crash": page_that_crashed_before,
}


@pytest.mark.parametrize("fault", THREADS_FAIL)
def test_where_threads_fail_one_thread_answers(visit, host, isolation, fault):
    host.headers, host.alter = isolation, THREADS_FAIL[fault]
    viewer = visit(host.url)
    viewer.go("#view=what-if&word=2")
    expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", "what-if")
    viewer.settle()
    if fault == "crash":
        assert len(viewer.page.workers) > 1
        with viewer.page.expect_worker():
            viewer.page.reload()
        viewer.settle()
    for _ in range(600):  # The browser ends a dismissed worker, and its threads, some time after it is told to.
        if len(viewer.page.workers) == 1:
            break
        viewer.page.wait_for_timeout(100)
    assert (viewer.error, len(viewer.page.workers)) == ("", 1)
    assert viewer.download("This view as a 16:9 slide, PNG").suggested_filename.endswith(".png")


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_other_engines_caption_a_photo_and_follow_a_sentence(engine, host, isolation, tmp_path):
    photo, host.headers = stored_sideways(Image.open(CAT).resize((640, 480))), isolation
    seen = seen_in(engine, host, tmp_path, f"captionAndFollow({jpeg_url(photo)!r})")
    assert "cat" in seen["caption"]
    assert seen["isUpright"]
    assert seen["followed"][:3] == ["a", "purple", "teapot"]
