import numpy as np
import pytest
from playwright.sync_api import expect

from ..helpers import DOG, HOSTILE


def test_follow_a_sentence(viewer, captioner):
    viewer.press("Lab")
    viewer.follow("A xylophonist on the grass")
    assert viewer.words == ("a", "xylophonist", "on", "the", "grass", "<end>")
    assert viewer.word(1).get_attribute("data-under") == "unknown"
    p = np.exp(captioner.follow(DOG, "A xylophonist on the grass").log_prob[3])
    assert float(viewer.word(3).get_attribute("data-under")[:-1]) == pytest.approx(100 * p, abs=0.6)
    for sentence, message in (("  ", "empty"), ("dog " * 61, "61 words")):
        viewer.follow(sentence)
        assert message in viewer.error
    viewer.press("Close", "Compare λ")
    assert viewer.words[1] == "xylophonist"
    viewer.press("Lab")
    viewer.follow(HOSTILE)
    assert viewer.words[:3] == ("img", "src", "x")
    assert viewer.page.get_by_label("Sentence", exact=True).input_value() == HOSTILE


def test_steer_with_a_mouse(viewer, captioner, trace):
    viewer.press("Lab", "Steer")
    viewer.pin(1)
    mouse = viewer.page.mouse
    mouse.move(*viewer.centre_of(14 + 1))
    mouse.down()
    mouse.move(*viewer.centre_of(14 + 4))
    mouse.up()
    viewer.settle()
    painted = np.zeros((14, 14), dtype=bool)
    painted[0:3, 1:5] = painted[1, 0:6] = True
    for label, allowed in (("Look only here", painted), ("Never look here", ~painted)):
        viewer.press(label)
        (after,) = viewer.traces()
        assert after.decoding == captioner.steer(DOG, trace, 1, allowed).decoding
        shown = tuple(viewer.page.locator('[data-result="after"] .sat-word').all_text_contents())
        assert shown == captioner.steer(DOG, trace, 1, allowed).words
    control = viewer.pixels("control")
    viewer.press("Another")
    assert not np.array_equal(control, viewer.pixels("control"))
    assert "initial state" in viewer.text
    viewer.press("Left", "Right", "Clear")
    expect(viewer.canvas("after")).to_have_count(0)


def test_steer_with_a_finger(visit, app):
    viewer = visit(f"{app.url}/#example=dog&view=steer", viewport={"width": 375, "height": 740}, has_touch=True)
    viewer.canvas().tap()
    expect(viewer.canvas("control")).to_be_attached()
    assert len(viewer.traces()[0].decoding.steering[0].cells) == 5


def test_open_one_step(viewer, captioner, trace):
    viewer.press("Lab", "Open one step")
    viewer.pin(2)
    opened = captioner.open_step(DOG, trace, 2)
    for text in (
        f"β {opened.beta:.2f}",
        f"largest α {opened.alpha.max():.3f}",
        f"“{trace.words[1]}”",
        "query",
        "key",
        "value",
    ):
        assert text in viewer.text
    assert viewer.page.locator(".sat-pipeline .sat-card:has(.sat-equation math)").count() == 6


def test_what_if_it_looked_here(viewer, captioner, trace):
    viewer.press("Lab", "What if it looked here?")
    step = trace.words.index("dog")
    viewer.pin(step)
    result = captioner.what_if(DOG, trace, step)
    viewer.requests.clear()
    cell_for = {
        ranking[0][0]: cell for cell, ranking in enumerate(result.by_cell) if ranking[0][1] > ranking[1][1] + 0.01
    }
    for word, cell in cell_for.items():
        viewer.page.mouse.move(*viewer.centre_of(cell))
        assert viewer.page.locator(".sat-what-if .sat-said .sat-clip").inner_text() == word
    assert len(cell_for) > 1
    assert viewer.requests == []
    assert f"geometric to soft {result.distances['nwgm-soft']:.2f}" in viewer.text


def test_pointing_at_a_place_lights_the_words_that_looked_there(viewer, trace):
    cell = int(trace.alpha[trace.words.index("dog")].argmax())
    viewer.page.mouse.move(*viewer.centre_of(cell))
    glow = viewer.page.locator("button[data-step]").evaluate_all(
        "all => all.map(w => +w.style.getPropertyValue('--glow'))"
    )
    attention = trace.alpha.reshape(len(glow), -1)[:, cell]
    assert glow[attention.argmax()] == 1
    assert glow[attention.argmin()] < 0.2
