"""The page, as a visitor works it."""

import base64
import io
import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from sat_model import CaptionTrace

expect.set_options(timeout=90_000)  # The first question waits for the models to load.
SETTLED = """() => {
  const root = document.querySelector(".sat:has(.sat-view)");
  return root && !("busy" in root.dataset) && (root.dataset.address ?? location.hash) === location.hash;
}"""


class Viewer:
    def __init__(self, page, url):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("request", lambda r: r.url.startswith(("data:", "blob:")) or self.requests.append(r.url))
        page.goto(url)
        if not url.endswith(("notebook.html", "host.html")):
            self.settle()

    def settle(self):
        """Wait until the page has dealt with its address and has no work left. Then `expect` the result itself."""
        self.page.wait_for_function(SETTLED)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def choose(self, group, name):
        self.page.get_by_role("group", name=group, exact=True).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def upload(self, name, content):
        self.page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "", "buffer": content})
        self.settle()

    def follow(self, sentence):
        """From any of the Lab's views."""
        self.page.get_by_role("navigation", name="Experiments").get_by_role("button", name="Follow").click()
        self.page.get_by_label("Sentence", exact=True).fill(sentence)
        self.page.locator(".sat-view").get_by_role("button", name="Follow", exact=True).click()
        self.settle()

    def word(self, step):
        return self.page.locator(f'button[data-step="{step}"]')

    def pin(self, step):
        self.word(step).click()
        self.page.mouse.move(0, 0)
        self.settle()

    @property
    def words(self):
        return tuple(self.page.locator("button[data-step]").all_text_contents())

    def expect_words(self, *words):
        """Wait until the main caption has these words, in this order."""
        expect(self.page.locator("button[data-step]")).to_contain_text(list(words))

    @property
    def experiments(self):
        return self.page.get_by_role("navigation", name="Experiments").get_by_role("button").all_text_contents()

    @property
    def step(self):
        return int(self.page.locator('button[data-step][aria-current="true"]').get_attribute("data-step"))

    @property
    def error(self):
        return self.page.get_by_role("alert").text_content()

    @property
    def text(self):
        return self.page.locator(".sat-view").inner_text()

    def canvas(self, name="main"):
        return self.page.locator(f'canvas[data-view="{name}"]')

    def pixels(self, name="main"):
        url = self.canvas(name).evaluate("canvas => canvas.toDataURL()")
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")).astype(int)

    def centre_of(self, cell, name="main"):
        box = self.canvas(name).bounding_box()
        return box["x"] + (cell % 14 + 0.5) / 14 * box["width"], box["y"] + (cell // 14 + 0.5) / 14 * box["height"]

    def marked_cell(self, name):
        pixels = self.pixels(name)
        rows, columns = np.nonzero(np.abs(pixels - (0, 229, 255)).sum(-1) < 30)
        return int(np.mean([rows.min(), rows.max()]) * 14 / len(pixels)) * 14 + int(
            np.mean([columns.min(), columns.max()]) * 14 / pixels.shape[1]
        )

    def download(self, label):
        self.page.get_by_text("Save", exact=True).click()
        with self.page.expect_download() as download:
            self.button(label).click()
        return download.value

    def save(self, label):
        return self.download(label).path().read_bytes()

    def go(self, link):
        """Follow a link within the page."""
        self.page.evaluate("link => { history.pushState(null, '', link); dispatchEvent(new Event('popstate')); }", link)
        self.settle()

    def reload(self):
        self.settle()
        self.page.reload()
        self.settle()

    def unfold(self):
        if self.button("Details").get_attribute("aria-expanded") == "false":
            self.press("Details")

    def traces(self):
        """What is on screen, as the Save menu writes it."""
        return [CaptionTrace.from_dict(json.loads(line)) for line in self.save("Trace, JSON").splitlines()]

    def overflow(self):
        """How far the viewer reaches past the window, to the right and downwards."""
        return self.page.evaluate(
            """() => [document.documentElement.scrollWidth - innerWidth,
                      document.querySelector(".sat-view").getBoundingClientRect().bottom + scrollY - innerHeight]"""
        )
