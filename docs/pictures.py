"""Records the README's pictures from the running app. `make pictures` runs it."""

import io

from PIL import Image
from playwright.sync_api import Page

from benchmarks.harness import ROOT, chromium, running_app
from benchmarks.page import PROJECTOR

FOLDER = ROOT / "assets" / "pictures"
WIDTH = 960


def screenshot(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    image = Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, "width": 1366, "height": 750}))).convert("RGB")
    return image.resize((WIDTH, image.height * WIDTH // image.width), Image.Resampling.LANCZOS)


def record() -> None:
    frames = []
    with running_app() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        page.goto(server.url)
        for view in ("Explore", "Soft vs hard", "Compare λ"):
            page.get_by_role("button", name=view, exact=True).click()
            for word in page.locator("button[data-step]").all()[:-1]:
                word.click()
                frames.append(screenshot(page))
    FOLDER.mkdir(exist_ok=True)
    frames[0].save(FOLDER / "tour.webp", save_all=True, append_images=frames[1:], duration=750, quality=80)


if __name__ == "__main__":
    record()
