"""Why attention? The model without it beside the soft one, and the slider that reruns the soft one."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

import sat_model
from tests.support.helpers import DOG, hot_cell_trace
from viz_app.pages import standalone_page
from viz_app.scenes import Scene

from .keeping import keys_in_address, reopened
from .lettering import SLIDE, saved_picture
from .screens import LAPTOP, PROJECTOR, screen, violations


def test_the_average_is_the_same_for_every_word_and_the_blend_is_not(visit, app, trace):
    viewer = visit(f"{app.url}/#example=dog&view=why")
    assert viewer.words == trace.words
    plain = sat_model.load("no-attention", device="cpu").caption(DOG)
    expect(viewer.page.locator('[data-side="none"] .sat-word')).to_have_text(list(plain.words[:-1]))
    average = viewer.pixels("none")
    viewer.pin(0)
    np.testing.assert_array_equal(viewer.pixels("none"), average)
    assert np.abs(viewer.pixels("main") - viewer.pixels("main-second")).mean() > 2


def test_captions_that_differ_get_no_verdict_and_a_name_is_pictured_whole(show):
    def saying(sentence, attention):
        words, hot = tuple(sentence.split()), hot_cell_trace(2, 10, attention=attention)
        repeated = {
            key: [getattr(hot, key)[1]] * len(words) for key in ("alpha", "beta", "log_prob", "unknown", "alternatives")
        }
        return replace(hot, words=words, model=replace(hot.model, name=attention), **repeated)

    viewer = show(
        saying("a gray fighter jet on a runway", "soft"),
        saying("a red fighter jet on a runway", "none"),
        link="view=why",
    )
    expect(viewer.page.locator(".sat-why-remark")).to_have_text("Which caption fits the photo?")
    expect(viewer.page.locator("figcaption b")).to_have_text(["every word", "fighter jet", "runway"])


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


def test_the_measured_gain_is_shown_only_for_the_models_that_were_scored(visit, tmp_path):
    soft = hot_cell_trace(2, 10, size=(400, 560))
    none = replace(soft, model=replace(soft.model, name="blind", attention="none", weights="1"))

    def measures(share):
        near = {"value": share, "low": share - 0.02, "high": share + 0.02}
        return {"pairs": near, "naming": {"objects": near}, "captions": {"coco": {"cider": near}}}

    def page(weights, link, size):
        models = [
            {"name": "made-up", "weights": "0", **measures(0.6)},
            {"name": "blind", "weights": weights, **measures(0.4)},
        ]
        scores = {"models": models, "attention_gain": {"soft": "made-up", "none": "blind", **measures(0.2)}}
        data = {"defaultModel": "made-up", "scene": Scene.of([soft, none]).to_dict(), "scores": scores}
        (tmp_path / "page.html").write_text(standalone_page(data), encoding="utf-8")
        return visit(f"{(tmp_path / 'page.html').as_uri()}#view=why&{link}", **screen(size))

    viewer = page("1", "present=true", PROJECTOR)
    expect(viewer.page.locator(".sat-gains li").first).to_contain_text("40% → with it 60%")
    assert "both write the same caption" in viewer.text
    assert max(viewer.overflow()) <= 0
    assert violations(viewer.page) == []
    expect(page("retrained", "", LAPTOP).page.locator(".sat-gains")).to_have_count(0)
