"""The shipped lesson, worked as a lecturer works it."""

import json
import re

from playwright.sync_api import expect

from sat_model.catalog import ASSETS

from .screens import LAPTOP, PHONE, PROJECTOR, SIDEWAYS, SIDEWAYS_SCROLLERS, SMALL_TEXT, screen, violations

STEPS = json.loads((ASSETS / "lesson.json").read_bytes())
STEP = {step["id"]: step for step in STEPS}
OLD_PROJECTOR = (1024, 768)


def resize(page, size):
    """The pictures' room is measured a frame after the window changes, and they are drawn in the next."""
    page.set_viewport_size(screen(size)["viewport"])
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def test_a_clicker_presents_the_lesson_and_each_answer_is_plain_and_fits_its_screen(visit, app):
    viewer = visit(f"{app.url}/#lesson={STEPS[0]['id']}&present=true", **screen(PROJECTOR))
    page, bar = viewer.page, viewer.page.locator(".sat-lesson-text")
    faults = []
    for step in STEPS:
        viewer.settle()
        expect(bar).to_have_text(step["question"])
        assert page.locator(".sat canvas").evaluate_all("all => all.map(c => c.dataset.view)") == ["guess"]
        page.keyboard.press("PageDown")
        expect(bar).to_have_text(step["question"] + step["answer"])
        assert (page.locator(".sat-view").get_attribute("data-name"), viewer.error) == (step["view"], "")
        if step.get("word", "all") != "all":
            assert step["word"] in (viewer.step + 1, viewer.words[viewer.step]), step["id"]
        if "sentence" in step:
            assert " ".join(viewer.words[:-1]) == step["sentence"]
            page.get_by_role("textbox").focus()  # The clicker must work from here too.

        under_words = page.locator("[data-under]").evaluate_all("all => all.map(word => word.dataset.under)")
        on_screen = " ".join([*viewer.text.split(), *under_words])
        quoted = re.findall(r"[\d.]+%|\d\.\d\d|(?<=“)[^”]+", step["answer"])
        faults += [(step["id"], "not on screen", text) for text in quoted if text not in on_screen]
        faults += [(step["id"], "small", text) for text in page.evaluate(SMALL_TEXT)]
        for size in (OLD_PROJECTOR, PROJECTOR):
            resize(page, size)
            faults += [(step["id"], size, f"{over:.0f} px off the screen") for over in viewer.overflow() if over > 0]
        page.keyboard.press("PageDown")
    assert faults == []
    assert viewer.button("Next").is_disabled()


def test_every_step_fits_a_laptop_and_a_phone_and_passes_the_checker(visit, app):
    viewer = visit(f"{app.url}/#lesson=1", **screen(PHONE))
    for name in STEP:
        viewer.go(f"#lesson={name}&revealed=true")
        expect(viewer.page.locator(".sat-answer")).to_have_text(STEP[name]["answer"])
        for size in (LAPTOP, SIDEWAYS, PHONE):
            resize(viewer.page, size)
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


def test_without_a_model_the_lesson_keeps_its_stored_steps(visit, site):
    viewer = visit(f"{site}#lesson=lambda")
    viewer.page.get_by_label("Guess first").uncheck()
    expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", "lambda")
    picker, shown = viewer.page.get_by_label("Lesson step"), []
    for index, option in enumerate(picker.locator("option").all_text_contents()):
        (step,) = (step for step in STEPS if option.endswith(f": {step['title']}"))
        picker.select_option(index=index)
        expect(viewer.page.locator(".sat-answer")).to_have_text(step["answer"])
        expect(viewer.page.locator(".sat-view")).to_have_attribute("data-name", step["view"])
        shown.append(step["id"])
    assert {"model", "moves", "learning", "hard", "lambda", "failure", "explanation"} <= set(shown)
    assert not {"query", "what-if", "lie", "hide", "transformer"} & set(shown)


def test_the_lesson_keeps_its_place_its_setting_and_the_lecturers_look(visit, site):
    viewer = visit(f"{site}#colours=spotlight")
    picker = viewer.page.get_by_label("Lesson step")
    viewer.press("Lesson")
    (chosen,) = (text for text in picker.locator("option").all_text_contents() if STEP["model"]["title"] in text)
    picker.select_option(chosen)
    viewer.page.get_by_label("Guess first").uncheck()
    viewer.press("Scores")
    viewer.reload()
    viewer.press("Lesson")
    expect(picker).to_have_value(chosen)
    viewer.page.wait_for_url("**#lesson=model*colours=spotlight*")
    expect(viewer.page.locator(".sat-answer")).to_be_visible()
    word = viewer.step
    picker.press("ArrowLeft")  # After choosing a step, the arrows still move through the words.
    assert (picker.input_value(), viewer.step) == (chosen, word - 1)
    picker.blur()
    viewer.page.keyboard.press("c")
    viewer.page.wait_for_url("**colours=photo*")
