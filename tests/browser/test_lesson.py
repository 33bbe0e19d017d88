import json

from playwright.sync_api import expect

from sat_model.catalog import ASSETS

STEPS = json.loads((ASSETS / "lesson.json").read_bytes())


def test_a_clicker_goes_through_the_lesson_guess_first(viewer):
    page = viewer.page
    viewer.press("Lesson")
    for step in STEPS:
        expect(page.locator(".sat-lesson")).to_contain_text(step["question"])
        viewer.settle()
        assert page.locator(".sat canvas").evaluate_all("all => all.map(c => c.dataset.view)") == ["guess"]
        page.keyboard.press("PageDown")
        expect(page.locator(".sat-lesson")).to_contain_text(step["answer"])
        viewer.settle()
        assert page.locator(".sat-view").get_attribute("data-name") == step["view"]
        if step["view"] != "scores":
            assert viewer.step == step.get("word", 1) - 1
            assert viewer.traces()[0].image == f"{step['example']}.jpg"
            assert max(viewer.overflow()) <= 0, step["title"]
        if "sentence" in step:
            assert " ".join(viewer.words[:-1]) == step["sentence"]
        if "region" in step:
            expect(viewer.canvas("after")).to_be_visible()
        assert viewer.error == ""
        page.keyboard.press("PageDown")
    assert viewer.button("Next").is_disabled()
