"""The shipped lesson, worked as a lecturer works it."""

import json
import re

from playwright.sync_api import expect

from sat_model.catalog import ASSETS

from .screens import LAPTOP, PHONE, PROJECTOR, SIDEWAYS, SIDEWAYS_SCROLLERS, SMALL_TEXT, screen, violations

STEPS = json.loads((ASSETS / "lesson.json").read_bytes())
STEP = {step["id"]: step for step in STEPS}


def test_a_clicker_presents_the_lesson_and_each_answer_is_plain_on_its_screen(visit, app):
    viewer = visit(f"{app.url}/#lesson=1&present=true", **screen(PROJECTOR))
    page, bar = viewer.page, viewer.page.locator(".sat-lesson-text")
    for step in STEPS:
        expect(bar).to_have_text(step["question"])
        viewer.settle()
        assert page.locator(".sat canvas").evaluate_all("all => all.map(c => c.dataset.view)") == ["guess"]
        page.keyboard.press("PageDown")
        expect(bar).to_have_text(step["question"] + step["answer"])
        viewer.settle()
        assert (page.locator(".sat-view").get_attribute("data-name"), viewer.error) == (step["view"], "")
        if "word" in step:
            assert step["word"] in (viewer.step + 1, viewer.words[viewer.step]), step["id"]
        if "sentence" in step:
            assert " ".join(viewer.words[:-1]) == step["sentence"]
            page.get_by_role("textbox").focus()  # The clicker must work from here too.

        under_words = page.locator("[data-under]").evaluate_all("all => all.map(word => word.dataset.under)")
        on_screen = " ".join([*viewer.text.split(), *under_words])
        for quoted in re.findall(r"[\d.]+%|\d\.\d\d|(?<=“)[^”]+", step["answer"]):
            assert quoted in on_screen, step["id"]
        assert page.evaluate(SMALL_TEXT) == [], step["id"]
        assert max(viewer.overflow()) <= 0, step["id"]
        page.keyboard.press("PageDown")
    assert viewer.button("Next").is_disabled()


def test_every_step_fits_a_laptop_and_a_phone_and_passes_the_checker(visit, app):
    viewer = visit(f"{app.url}/#lesson=1", **screen(PHONE))
    for name in STEP:
        viewer.go(f"#lesson={name}&revealed=true")
        expect(viewer.page.locator(".sat-answer")).to_have_text(STEP[name]["answer"])
        for size in (LAPTOP, SIDEWAYS, PHONE):
            viewer.page.set_viewport_size(screen(size)["viewport"])
            viewer.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert viewer.page.evaluate(SIDEWAYS_SCROLLERS) == [], (name, size)
        assert violations(viewer.page) == [], name


def test_an_experiment_runs_while_the_class_guesses_and_a_failed_one_shows_no_answer(viewer):
    page, answer = viewer.page, viewer.page.locator(".sat-answer")
    viewer.go("#lesson=what-if")
    viewer.requests.clear()
    viewer.press("Reveal")
    expect(answer).to_be_visible()
    assert viewer.requests == []

    page.route("**/queue/data*", lambda route: route.fulfill(body=""))
    viewer.go("#lesson=what-if&revealed=true")
    expect(page.get_by_role("alert")).to_contain_text("connection to the server was lost")
    expect(answer).to_have_count(0)
    page.unroute("**/queue/data*")
    viewer.press("Try again")
    expect(answer).to_have_text(STEP["what-if"]["answer"])


def test_without_a_model_the_lesson_keeps_its_stored_steps_and_released_links_keep_their_subject(visit, site):
    viewer = visit(f"{site}#lesson=4")
    viewer.page.get_by_label("Guess first").uncheck()
    expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", "lambda")
    picker, views = viewer.page.get_by_label("Lesson step"), []
    for index in range(picker.locator("option").count()):
        picker.select_option(index=index)
        expect(viewer.page.locator(".sat-answer")).to_be_visible()
        views.append(viewer.page.locator(".sat-view").get_attribute("data-name"))
    assert views == ["step", "explore", "learning", "soft-hard", "lambda", "explore", "scores"]


def test_the_lesson_keeps_its_place_and_the_lecturers_look(visit, site):
    viewer = visit(site)
    picker = viewer.page.get_by_label("Lesson step")
    viewer.press("Spotlight", "Lesson")
    picker.select_option(index=1)
    viewer.press("Scores", "Lesson")
    assert picker.input_value().startswith("2 of")
    viewer.page.wait_for_url("**#lesson=moves*colours=spotlight*")
    viewer.page.reload()
    expect(picker).to_be_visible()
    viewer.press("Reveal")
    word = viewer.step
    picker.press("ArrowLeft")  # After choosing a step, the arrows still move through the words.
    assert (picker.input_value()[:4], viewer.step) == ("2 of", word - 1)
    picker.blur()
    viewer.page.keyboard.press("c")
    expect(viewer.button("True colours")).to_have_attribute("aria-pressed", "true")
