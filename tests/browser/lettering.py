"""Reading the text that the page draws on a canvas."""

import io

from PIL import Image

SLIDE, WORDS = "This view as a 16:9 slide, PNG", "Every word, PNG"
DOG_NAMES = ("dog", "shepherd")  # what a caption may call the example

_LISTEN = """() => {
  const listening = "drawn" in window, { fillText } = CanvasRenderingContext2D.prototype;
  window.drawn = [];
  if (!listening) CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    window.drawn.push(text);
    fillText.call(this, text, ...place);
  };
}"""


def drawn_during(viewer, action):
    viewer.page.evaluate(_LISTEN)
    action()
    return viewer.page.evaluate("window.drawn")


def saved_picture(viewer, label):
    """The picture that the Save menu writes, and the text in it."""
    files = []
    text = drawn_during(viewer, lambda: files.append(viewer.save(label)))
    return Image.open(io.BytesIO(files[0])).convert("RGB"), text


def share(text):
    """The number in "7.6%", from 0 to 1."""
    return float(text.strip().removeprefix("<").removesuffix("%")) / 100
