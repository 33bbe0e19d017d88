"""Writing a lesson on the page, as a lecturer does."""

import json

from playwright.sync_api import expect

from tests.support.helpers import CAT, DOG, HOSTILE
from viz_app.lessons import checksum

from .screens import PHONE, SIDEWAYS_SCROLLERS, SMALL_TARGETS, screen, violations
from .viewer import Viewer


def open_menu(viewer, label):
    viewer.page.get_by_text("Save", exact=True).click()
    viewer.button(label).click()
    return viewer.page.get_by_role("dialog", name="My lesson")


def add_step(viewer, question, answer="So it is."):
    dialog = open_menu(viewer, "Add this view to my lesson")
    expect(dialog.get_by_label("Question")).to_be_focused()
    dialog.get_by_label("Question").fill(question)
    dialog.get_by_label("Answer").fill(answer)
    return dialog


def saved_file(viewer):
    with viewer.page.expect_download() as download:
        viewer.button("Save the file").click()
    return download.value.path().read_bytes()


def open_file(dialog, content):
    dialog.locator("input[type=file]").set_input_files({"name": "mine.json", "mimeType": "", "buffer": content})


def test_steps_are_added_reordered_tried_saved_and_opened_again_and_a_reload_loses_none(visit, site):
    viewer = visit(f"{site}#example=kitten&view=explore&word=2&colours=spotlight")
    page, picture = viewer.page, viewer.words
    add_step(viewer, HOSTILE, f"</script>{HOSTILE}")
    viewer.button("Done").click()
    viewer.go("#example=dog&view=soft-hard&samples=5&word=3")
    expect(page.locator(".sat-view")).to_have_attribute("data-name", "soft-hard")
    dialog = add_step(viewer, "")
    viewer.button("Save the file").click()
    expect(dialog.get_by_role("status")).to_have_text("Step 2 has no question yet.")
    page.keyboard.type("Half a quest")
    page.reload()

    open_menu(viewer, "My lesson (2 steps)").get_by_role("button", name="Move up").last.click()
    content = saved_file(viewer)
    lesson = json.loads(content)
    assert (lesson["format"], lesson["version"]) == ("sat-lesson", 2)
    steps = [(step["question"], step["example"], step["view"]) for step in lesson["steps"]]
    assert steps == [("Half a quest", "dog", "soft-hard"), (HOSTILE, "kitten", "explore")]
    assert "samples" in lesson["steps"][0]["controls"]

    for undo in (viewer.button("Put back 2 steps").click, lambda: open_file(dialog, b"\xef\xbb\xbf" + content)):
        viewer.button("Remove all").click()
        expect(dialog.get_by_role("listitem")).to_have_count(0)
        undo()
        expect(dialog.get_by_role("listitem")).to_have_count(2)
    open_file(dialog, content[:-9])
    expect(dialog.get_by_role("status")).to_contain_text("mine.json is not valid JSON")
    assert json.loads(saved_file(viewer)) == lesson

    viewer.button("Try").first.click()
    expect(page.locator(".sat-question")).to_have_text("Half a quest")
    viewer.press("Reveal", "Next", "Reveal")
    expect(page.locator(".sat-lesson-text")).to_have_text(f"{HOSTILE}</script>{HOSTILE}")
    page.wait_for_url("**#lesson=my-explore*revealed=true*colours=spotlight*")
    page.reload()
    expect(viewer.button("Next")).to_be_disabled()
    assert (viewer.words, viewer.step) == (picture, 1)
    viewer.button("Edit").click()
    expect(dialog.get_by_label("Question")).to_have_value(HOSTILE)


def test_two_tabs_write_one_lesson(browser, site):
    with browser.new_context(reduced_motion="reduce") as context:
        first, second = (Viewer(context.new_page(), site) for _ in range(2))
        dialog = add_step(first, "One?")
        second.page.wait_for_function("Object.values(localStorage).some((kept) => kept.includes('So it is'))")
        add_step(second, "Two?")
        expect(dialog.get_by_role("listitem")).to_have_count(2)
        assert [step["question"] for step in json.loads(saved_file(first))["steps"]] == ["One?", "Two?"]


def test_on_a_phone_that_keeps_nothing_the_dialog_fits_and_says_so(visit, site):
    viewer = visit(site, **screen(PHONE))
    viewer.page.evaluate("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; 0")
    dialog = add_step(viewer, "x" * 200)
    expect(dialog.get_by_role("status")).to_contain_text("not keeping your steps")
    assert dialog.get_by_role("list").evaluate("list => list.scrollWidth <= list.clientWidth")
    assert (viewer.page.evaluate(SIDEWAYS_SCROLLERS), viewer.page.evaluate(SMALL_TARGETS)) == ([], [])
    assert violations(viewer.page) == []


def test_a_step_shows_all_that_was_on_screen(visit, site):
    viewer = visit(f"{site}#example=kitten&word=2")
    viewer.unfold()
    for tab in ("Explore", "Compare λ"):
        viewer.press(tab)
        shown = set(viewer.text.splitlines())
        add_step(viewer, tab).get_by_role("button", name="Try").last.click()
        viewer.press("Reveal")
        assert shown - set(viewer.text.splitlines()) == set(), tab


def test_a_double_click_removes_one_step_and_every_removed_step_can_be_put_back(visit, site):
    viewer = visit(site)
    dialog = open_menu(viewer, "My lesson")
    open_file(dialog, json.dumps([{"question": str(number), "answer": "Yes."} for number in range(6)]).encode())
    before = saved_file(viewer)
    viewer.button("Remove").nth(2).dblclick()
    expect(dialog.get_by_role("listitem")).to_have_count(5)
    viewer.button("Remove").first.click()
    viewer.button("Put back 2 steps").click()
    assert saved_file(viewer) == before


def test_a_step_on_an_upload_holds_the_checksum_that_python_computes_and_can_be_tried(viewer):
    viewer.upload("photo.jpg", CAT.read_bytes())
    caption = viewer.words
    dialog = add_step(viewer, "Whose cat?")
    expect(dialog).to_contain_text("Put photo.jpg in the folder")
    (step,) = json.loads(saved_file(viewer))["steps"]
    assert (step["example"], step["photo"]) == ("photo.jpg", checksum(CAT))
    viewer.press("Done")
    viewer.upload("photo.jpg", DOG.read_bytes())
    open_menu(viewer, "My lesson (1 step)")
    viewer.press("Try", "Reveal")
    expect(viewer.page.locator(".sat-answer")).to_be_visible()
    assert viewer.words == caption
