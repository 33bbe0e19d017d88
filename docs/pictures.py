"""Records the README's animation from the running app. `make pictures` runs it."""

import io
from collections.abc import Iterator

from PIL import Image
from playwright.sync_api import Page, ViewportSize

from tests.support.harness import PATIENCE_SECONDS, ROOT, chromium, running_app

FOLDER = ROOT / "assets" / "pictures"
WINDOW: ViewportSize = {"width": 1366, "height": 625}
WIDTH = 1024
WORD_MILLISECONDS, VIEW_MILLISECONDS = 700, 3000
# After the opening caption, the tour shows the screens of these lesson steps, which tests keep true of the models.
STEPS = ("why", "lambda", "hard", "model", "hide")


def screenshot(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return image.resize((WIDTH, image.height * WIDTH // image.width), Image.Resampling.LANCZOS)


def opening_caption(page: Page) -> Iterator[Image.Image]:
    """The summary, and then each word's map."""
    page.wait_for_selector('[data-shows="summary"]')
    yield screenshot(page)
    for word in page.locator("button[data-step]").all()[:-1]:
        word.click()
        yield screenshot(page)


def lesson_step(page: Page, name: str) -> Image.Image:
    page.evaluate("hash => location.hash = hash", f"lesson={name}&revealed=true")
    page.wait_for_url(f"**#lesson={name}&*view=*")
    page.wait_for_selector(".sat-answer")
    page.wait_for_function("!document.querySelector('.sat-status').textContent")
    return screenshot(page)


def record() -> None:
    with running_app() as server, chromium() as browser:
        page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.goto(server.url)
        words = list(opening_caption(page))
        steps = [lesson_step(page, name) for name in STEPS]
    first, *rest = [*words, *steps]
    durations = [VIEW_MILLISECONDS] + [WORD_MILLISECONDS] * (len(words) - 1) + [VIEW_MILLISECONDS] * len(steps)
    FOLDER.mkdir(exist_ok=True)
    first.save(FOLDER / "tour.webp", save_all=True, append_images=rest, duration=durations, quality=75, method=6)


if __name__ == "__main__":
    record()
