import json

from playwright.sync_api import expect

from sat_model.catalog import ASSETS

STEPS = json.loads((ASSETS / "lesson.json").read_bytes())


def test_a_clicker_goes_through_the_lesson_guess_first(viewer):
    page, bar = viewer.page, viewer.page.locator(".sat-lesson-text")
    viewer.press("Lesson")
    for step in STEPS:
        expect(bar).to_have_text(step["question"])
        viewer.settle()
        assert page.locator(".sat canvas").evaluate_all("all => all.map(c => c.dataset.view)") in (["guess"], [])
        page.keyboard.press("PageDown")
        expect(bar).to_have_text(step["question"] + step["answer"])
        viewer.settle()
        assert page.locator(".sat-view").get_attribute("data-name") == step["view"]
        if "word" in step and viewer.words:
            assert step["word"] in (viewer.step + 1, viewer.words[viewer.step]), step["title"]
        if "sentence" in step:
            assert " ".join(viewer.words[:-1]) == step["sentence"]
            page.get_by_role("textbox").focus()  # The clicker must work from here too.
        assert viewer.error == ""
        page.keyboard.press("PageDown")
    assert viewer.button("Next").is_disabled()


def test_the_lesson_keeps_its_place_and_the_lecturers_look(visit, site):
    viewer = visit(site)
    picker = viewer.page.get_by_label("Lesson step")
    viewer.press("Spotlight", "Lesson")
    picker.select_option(index=2)
    viewer.press("Scores", "Lesson")
    assert picker.input_value().startswith("3 of")
    viewer.page.wait_for_url("**#lesson=3*colours=spotlight*")
    viewer.page.reload()
    expect(picker).to_be_visible()
    assert picker.input_value().startswith("3 of")
