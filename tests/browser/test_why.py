"""Why attention? The model without it beside the soft one, and the slider that reruns the soft one."""

import numpy as np
from playwright.sync_api import expect

import sat_model
from tests.support.helpers import DOG

from .keeping import keys_in_address, reopened
from .lettering import SLIDE, saved_picture


def test_the_average_is_the_same_for_every_word_and_the_blend_is_not(visit, app, trace):
    viewer = visit(f"{app.url}/#example=dog&view=why")
    assert viewer.words == trace.words
    plain = sat_model.load("no-attention", device="cpu").caption(DOG)
    expect(viewer.page.locator('[data-side="none"] .sat-word')).to_have_text(list(plain.words[:-1]))
    np.testing.assert_array_equal(viewer.pixels("none"), viewer.pixels("none-second"))
    assert np.abs(viewer.pixels("main") - viewer.pixels("main-second")).mean() > 2


def test_the_slider_reruns_the_model_and_the_link_and_the_files_hold_it(visit, app, captioner, tmp_path):
    viewer = visit(f"{app.url}/#example=dog&view=why")
    slider, side = viewer.page.get_by_role("slider", name="Sharpness"), viewer.page.locator('[data-side="main"]')
    for key, sharpness, extent in (("End", 10000, "one cell"), ("Home", 0, "all cells alike")):
        slider.press(key)
        expect(side.locator("h2")).to_contain_text(f"At sharpness {sharpness:,}")
        keys_in_address(viewer, sharpness=sharpness)
        assert viewer.words == captioner.caption(DOG, sharpness=sharpness).words
        expect(side.locator("figcaption").first).to_contain_text(extent)
    np.testing.assert_array_equal(viewer.pixels("main"), viewer.pixels("none"))
    words = viewer.words

    viewer.go(f"#example=dog&view=why&sharpness=0&word={len(words) - 1}")
    expect(viewer.word(len(words) - 2)).to_have_attribute("aria-current", "true")
    assert [trace.decoding.sharpness for trace in viewer.traces()] == [1, 0]
    assert "pushed out of its training" in " ".join(saved_picture(viewer, SLIDE)[1])
    saved = reopened(viewer, visit, tmp_path)
    assert saved.words == words
    assert "At sharpness 0" in saved.text
    assert "pushed out of its training" in saved.text
