"""A saved file says what the screen said: its view, word, picture, scale, names and credit."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from sat_model import CaptionTrace
from tests.support.helpers import DOG
from viz_app import save
from viz_app.examples import shipped_examples
from viz_app.figures.summary import things_of

from .lettering import SLIDE, WORDS, saved_picture

CREDIT = next(example.credit for example in shipped_examples() if example.id == "kitten")
# The views that reopen as themselves, each in a state that is not its first. Compare models needs an added model.
SCREENS = {
    "explore": "model=soft-10&word=2&colours=spotlight",
    "why": "sharpness=4&word=2",
    "soft-hard": "seed=5&word=3",
    "lambda": "word=2&smooth=false",
    "follow": "sentence=a+zorblax+in+a+field&word=3",
    "learning": "snapshot=3&word=2",
}
PICTURES = """() => [...document.querySelectorAll(".sat-view canvas[data-view]")]
  .filter((canvas) => canvas.checkVisibility()).map((canvas) => canvas.dataset.view)"""


def shown(viewer):
    view = re.search(r"view=([\w-]+)", viewer.page.url)[1]
    return (view, viewer.words, viewer.step), {name: viewer.pixels(name) for name in viewer.page.evaluate(PICTURES)}


def require_same(viewer, screen):
    (place, pictures), (saved_place, saved_pictures) = screen, shown(viewer)
    assert saved_place == place
    assert saved_pictures and saved_pictures.keys() <= pictures.keys()
    for name, pixels in saved_pictures.items():
        assert np.abs(thumbnail(pixels) - thumbnail(pictures[name])).mean() < 1.5, name


def thumbnail(pixels):
    """A view without its live controls may have room for a larger picture."""
    return np.asarray(Image.fromarray(pixels.astype(np.uint8)).resize((28, 28), Image.Resampling.BOX), dtype=int)


@pytest.mark.parametrize("view", SCREENS)
def test_each_view_opens_again_as_it_was_saved(visit, app, tmp_path, view):
    viewer = visit(f"{app.url}/#example=kitten&view={view}&{SCREENS[view]}")
    screen = shown(viewer)
    assert screen[0][0] == view
    for picture in (SLIDE, WORDS):
        assert CREDIT in saved_picture(viewer, picture)[1]
    traces = viewer.save("Trace, JSON")
    assert {json.loads(line)["credit"] for line in traces.splitlines()} == {CREDIT}

    (tmp_path / "saved.html").write_bytes(viewer.save("Working viewer, HTML"))
    offline = visit((tmp_path / "saved.html").as_uri(), offline=True)
    require_same(offline, screen)

    viewer.go("#example=dog&view=explore&word=1")
    viewer.upload("saved.json", traces)
    expect(viewer.page).to_have_url(re.compile("photo="))
    require_same(viewer, screen)
    for opened in (offline, viewer):
        opened.press("Explore")
        expect(opened.page.locator(".sat-view")).to_contain_text(CREDIT)


def test_files_are_offered_once_every_result_has_arrived_and_each_result_keeps_its_name(viewer):
    page, held = viewer.page, []
    viewer.go("#example=dog&view=steer&model=soft-0&word=2")
    page.route("**/queue/join", lambda route: held.append(route), times=1)
    with page.expect_request("**/queue/join"):
        viewer.button("Left").click()
    page.get_by_text("Save", exact=True).click()
    expect(page.get_by_text("Nothing can be saved")).to_be_visible()
    with page.expect_download() as download:
        held[0].continue_()
        viewer.button("Trace, JSON").click()
    expect(page.get_by_text("Save", exact=True)).to_be_focused()
    saved = download.value.path().read_bytes()
    labels = [json.loads(line)["label"] for line in saved.splitlines()]
    assert len(set(labels)) == 5 and labels[0] == "Before"
    viewer.upload("steer.json", saved)
    for label in labels:
        expect(page.locator(".sat-view")).to_contain_text(f"soft-0: {label}")


def test_an_unknown_word_has_no_probability_in_any_picture(viewer):
    viewer.go("#example=dog&view=follow&sentence=a+zorblax&word=2")
    in_svg = [text.strip() for text in ElementTree.fromstring(viewer.save("Every word, SVG")).itertext()]
    for lettering in (saved_picture(viewer, WORDS)[1], in_svg):
        assert [" p " in text for text in lettering if text.startswith("half in")] == [True, False, True]


def test_the_page_and_python_summarise_another_models_maps_alike(visit, tmp_path):
    words = ["A", "Tennis", "racket,", "dogs", "running", "by", "grass", "and", "a", "building."]
    alpha = np.random.default_rng(0).dirichlet(np.full(9 * 16, 0.1), len(words))
    alpha[words.index("grass")], alpha[1] = 1, alpha[2]  # Neighbours are one thing only if their maps agree.
    trace = CaptionTrace.from_maps(DOG, words, alpha, grid=(9, 16))
    names = [thing.name for thing in things_of(trace)]
    assert names == ["Tennis racket", "dogs", "building"]
    viewer = visit(save(trace, tmp_path / "maps.html").as_uri(), offline=True)
    assert [text for text in saved_picture(viewer, "Summary picture, PNG")[1] if text in [*names, *words]] == names
    assert not [text for text in saved_picture(viewer, WORDS)[1] if re.search(r" p |NaN|undefined", text)]
