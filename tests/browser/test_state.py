"""What a visitor made survives a reload, a detour and a failure."""

from playwright.sync_api import expect

from tests.support.helpers import CAT

from .lettering import SLIDE


def test_an_upload_and_its_region_survive_the_lesson_gradios_api_page_and_a_reload(visit, app):
    viewer = visit(f"{app.url}/#view=steer&hide=false", gradio=True)
    page = viewer.page
    viewer.upload("mine.jpg", CAT.read_bytes())
    viewer.press("Lesson", "Explore", "mine.jpg", "Lab", "Steer", "Left", "Explore")
    address = page.url.split("#")[1]
    page.get_by_role("button", name="Use via API").click()
    page.wait_for_url(f"**view=api#{address}")
    page.locator(".api-docs .backdrop").click(position={"x": 5, "y": 5})
    page.wait_for_url(lambda url: url.endswith(f"?#{address}"))
    viewer.errors[:] = [error for error in viewer.errors if "Failed to load" not in error]  # that page's own requests
    viewer.reload()
    viewer.press("Lab", "Steer")
    expect(viewer.button("mine.jpg")).to_have_attribute("aria-pressed", "true")
    assert "region=Left" in page.url
    page.get_by_text("Save", exact=True).click()
    expect(viewer.button("Copy code to embed")).to_have_count(0)


def test_a_reload_before_the_caption_has_come_asks_for_it_again(viewer):
    page = viewer.page
    page.route("**/queue/join", lambda _: None, times=1)
    with page.expect_request("**/queue/join"):
        page.locator("input[type=file]").first.set_input_files(CAT)
    page.reload()
    viewer.settle()
    assert "cat" in viewer.words
    assert "photo=" in page.url


def test_a_view_that_lacks_a_result_is_not_saved_and_asks_again_on_a_click(viewer):
    page = viewer.page
    viewer.go("#example=dog&view=steer&hide=false")
    page.route("**/queue/data*", lambda route: route.fulfill(body=""))
    viewer.press("Left", "Close")
    page.get_by_text("Save", exact=True).click()
    expect(page.get_by_text("Nothing can be saved")).to_be_visible()
    page.keyboard.press("Escape")
    page.unroute("**/queue/data*")
    viewer.press("Left")
    assert viewer.save(SLIDE).startswith(b"\x89PNG")
