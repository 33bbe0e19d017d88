"""Follow, Steer and What if show what Python computes."""

import re
from collections import Counter

import numpy as np
import pytest
from PIL import ImageColor
from playwright.sync_api import expect

from tests.support.helpers import DOG, HOSTILE

from .keeping import reopened
from .lettering import DOG_NAMES, SLIDE, WORDS, saved_picture, share
from .screens import PHONE, screen

RESULTS = ("after", "hidden", "control", "hidden-control")


def result_words(viewer, name):
    return tuple(viewer.page.locator(f'[data-result="{name}"] .sat-word').all_text_contents())


def await_results(viewer):
    expect(viewer.canvas("hidden-control")).to_be_attached()
    viewer.settle()


def test_follow_points_out_the_doubted_word_and_does_not_score_gibberish(viewer, captioner, visit, tmp_path):
    viewer.press("Lab")
    sentence = "a brown pizza standing in the grass"
    viewer.follow(sentence)
    p = np.exp(captioner.follow(DOG, sentence).log_prob)
    assert viewer.step == p[:-1].argmin()
    expect(viewer.page.locator(".sat-doubt")).to_contain_text(f"doubts “{viewer.words[viewer.step]}”")
    under = [viewer.word(step).get_attribute("data-under") for step in range(len(p))]
    assert [share(text) for text in under] == pytest.approx(p, abs=0.006)
    assert share(re.search(r"Per word: (\S+%)", viewer.text)[1]) == pytest.approx(p.prod() ** (1 / len(p)), abs=0.006)
    assert set(under) <= set(saved_picture(viewer, SLIDE)[1])
    viewer.page.wait_for_url(f"**sentence={sentence.replace(' ', '+')}*")
    saved = reopened(viewer, visit, tmp_path)
    assert [saved.word(step).get_attribute("data-under") for step in range(len(p))] == under

    viewer.follow("A xylophonist on the grass")
    assert viewer.words == ("a", "xylophonist", "on", "the", "grass", "<end>")
    assert viewer.word(1).get_attribute("data-under") == "unknown"
    assert "Per word: none" in viewer.text
    expect(viewer.page.locator(".sat-doubt")).to_contain_text("does not know “xylophonist”")
    expect(viewer.page.locator(".sat-doubted")).to_have_text("xylophonist")
    for sentence, message in (("  ", "empty"), ("dog " * 61, "61 words")):
        viewer.follow(sentence)
        assert message in viewer.error
    viewer.press("Close", "Compare λ")
    assert viewer.words[1] == "xylophonist"
    viewer.press("Lab")
    viewer.follow(HOSTILE)
    assert viewer.words[:3] == ("img", "src", "x")
    assert viewer.page.get_by_label("Sentence", exact=True).input_value() == HOSTILE


def test_steering_stands_beside_hiding_and_each_has_a_control_elsewhere(viewer, captioner, trace):
    viewer.press("Lab", "Steer")
    step, noun = viewer.step, viewer.words[viewer.step]
    assert noun in DOG_NAMES
    unpainted, mouse = viewer.pixels(), viewer.page.mouse
    viewer.page.get_by_label("Steer from the word").select_option(index=1)
    mouse.move(*viewer.centre_of(14 + 1))
    mouse.down()
    mouse.move(*viewer.centre_of(14 + 4))
    mouse.up()
    viewer.pin(step)
    painted = np.zeros((14, 14), dtype=bool)
    painted[0:3, 1:5] = painted[1, 0:6] = True
    lower = slice(len(unpainted) // 3, None)
    assert np.abs(viewer.pixels()[lower] - unpainted[lower]).mean() < 0.5, "Before keeps its map"

    for label, barred in (("Never look here", painted), ("Look only here", ~painted)):
        viewer.press(label)
        await_results(viewer)
        before, steered, hidden, control, hidden_control = viewer.traces()
        expected = captioner.steer(DOG, trace, 1, ~barred), captioner.hide(DOG, barred)
        assert before.words == trace.words
        for name, saved, computed in zip(RESULTS, (steered, hidden), expected, strict=False):
            assert saved.decoding == computed.decoding
            assert result_words(viewer, name) == computed.words
            said = [word for word in computed.words if word in (noun, f"{noun}s")]
            verdict = f"Still says “{said[0]}”" if said else f"No longer says “{noun}”"
            expect(viewer.page.locator(f'[data-result="{name}"] .sat-verdict')).to_have_text(verdict)
        elsewhere = np.isin(np.arange(196), hidden_control.decoding.hidden)
        assert np.flatnonzero(~elsewhere).tolist() == list(control.decoding.steering[0].cells)
        region = elsewhere if barred is painted else ~elsewhere
        assert region.sum() == painted.sum()
        assert not (region & painted.ravel()).any()

    control = viewer.pixels("control")
    viewer.press("Another control")
    assert not np.array_equal(control, viewer.pixels("control"))


def test_steers_link_and_files_hold_the_region_before_and_the_controls(visit, app, tmp_path):
    viewer = visit(f"{app.url}/#example=dog&view=steer&region=Left&control=3")
    await_results(viewer)
    viewer.page.locator('[data-result="hidden"] .sat-word').first.click()
    viewer.page.wait_for_url("**region=Left*picked=0.1.0.0*")
    shown = [viewer.pixels(name) for name in ("main", *RESULTS)]
    left_half = shown[2][20:-20, 20 : shown[2].shape[1] // 2 - 20]
    assert np.ptp(left_half, axis=(0, 1)).max() < 12, "what it cannot see is blank"
    viewer.page.reload()
    await_results(viewer)
    for name, pixels in zip(("main", *RESULTS), shown, strict=True):
        assert np.abs(viewer.pixels(name) - pixels).mean() < 0.5, name

    texts = [trace.text for trace in viewer.traces()]
    for label in (SLIDE, WORDS):
        text = " ".join(saved_picture(viewer, label)[1])
        for part in ("Before", "May not look here", "Cannot see here", "Control: cannot see there", *texts):
            assert part in text, label
    viewer.page.keyboard.press("ArrowRight")
    expect(viewer.page).not_to_have_url(re.compile("picked"))

    names = [
        re.compile(name) for name in ("Before", "May not look here", "Cannot see here", "Control: may", "Control: can")
    ]
    expect(reopened(viewer, visit, tmp_path).page.locator(".sat-card h2")).to_have_text(names)
    viewer.upload("steer.json", viewer.save("Trace, JSON"))
    expect(viewer.page.locator('[data-name="models"] .sat-card h2')).to_have_text(names)


def test_undo_and_a_region_that_leaves_nothing(visit, app):
    viewer = visit(f"{app.url}/#example=dog&view=steer&hide=false&region=0-195")
    assert "Leave at least one cell" in viewer.text
    viewer.press("Top", "Clear")
    expect(viewer.canvas("after")).to_have_count(0)
    viewer.press("Undo")
    _, after, control = viewer.traces()
    assert after.decoding.steering[0].cells == tuple(range(98, 196))
    assert control.decoding.steering[0].cells == tuple(range(98))
    viewer.press("Undo")
    assert "Leave at least one cell" in viewer.text
    expect(viewer.button("Undo")).to_be_disabled()


def test_on_a_phone_any_stroke_paints_and_the_verdicts_are_on_the_first_screen(visit, app):
    viewer = visit(f"{app.url}/#example=dog&view=steer&only=true&hide=false", **screen(PHONE))
    page = viewer.page
    touch = page.context.new_cdp_session(page)

    def swipe(*cells):
        corners = np.array([viewer.centre_of(cell) for cell in cells])
        points = np.concatenate([np.linspace(*pair, 6) for pair in zip(corners, corners[1:], strict=False)])
        for number, (x, y) in enumerate(points.tolist()):
            kind = "touchMove" if number else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def painted():
        expect(viewer.canvas("after")).to_be_attached()
        return set(viewer.traces()[1].decoding.steering[0].cells)

    assert viewer.button("Look only here").bounding_box()["y"] < viewer.canvas().bounding_box()["y"]
    page.touchscreen.tap(*viewer.centre_of(16))
    assert painted() == {2, 15, 16, 17, 30}
    viewer.press("Undo")
    swipe(160, 20, 24)
    assert {160, 90, 20, 24} <= painted()
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".sat-verdict").first).to_be_in_viewport(ratio=1)
    viewer.go("#example=dog&view=follow&sentence=this+is+a+photo+of+a+pizza")
    expect(page.locator(".sat-doubt")).to_be_in_viewport(ratio=1)
    expect(page.locator(".sat-doubted").last).to_have_text("pizza")


def test_what_if_it_looked_here(viewer, captioner, trace):
    viewer.press("Lab", "What if")
    page, step = viewer.page, viewer.step
    assert trace.words[step] in DOG_NAMES
    viewer.word(0).hover()
    assert viewer.step == step, "the lit word is the one whose numbers are shown"
    result = captioner.what_if(DOG, trace, step)
    viewer.requests.clear()
    sure = [cell for cell, ranking in enumerate(result.by_cell) if ranking[0][1] > ranking[1][1] + 0.01]
    cell_for = {result.by_cell[cell][0][0]: cell for cell in sure}
    for word, cell in cell_for.items():
        page.mouse.move(*viewer.centre_of(cell))
        assert page.locator(".sat-what-if .sat-said .sat-clip").inner_text() == word
    assert len(cell_for) > 1
    assert viewer.requests == []

    page.mouse.move(0, 0)
    pixels = viewer.pixels()
    key = page.locator(".sat-keys .sat-key").evaluate_all(
        "all => all.map(key => [key.textContent.split(' ')[0], key.firstChild.style.background])"
    )
    colours = {word: ImageColor.getrgb(colour) for word, colour in key}
    matches = Counter(
        tuple(pixels[(2 * (cell // 14) + 1) * len(pixels) // 28, (2 * (cell % 14) + 1) * pixels.shape[1] // 28])
        == colours.get(result.by_cell[cell][0][0], colours.get("other"))
        for cell in sure
    )
    assert matches[True] > 0.9 * len(sure)  # The label and the outline cover a few dots.

    gauges = page.locator(".sat-gauge").all()
    assert np.ptp([gauge.bounding_box()["width"] for gauge in gauges]) < 1
    for gauge in gauges:
        length = gauge.evaluate("gauge => gauge.style.getPropertyValue('--share')")
        assert float(length) == pytest.approx(share(gauge.inner_text()), abs=0.006), "a number stands on its own bar"
    word = result.vocabulary.index(page.locator(".sat-approximation thead th").first.inner_text())
    shown = page.locator(".sat-approximation tbody td:nth-child(2)").all_inner_texts()
    expected = [result.mixture[word], result.nwgm[word], result.soft[word]]
    assert [share(text) for text in shown] == pytest.approx(expected, abs=0.007)
    distance = np.abs(result.mixture - result.soft).sum() / 2
    assert share(re.search(r"(\S+%) of the probability", viewer.text)[1]) == pytest.approx(distance, abs=0.007)

    page.mouse.click(*viewer.centre_of(15))
    page.wait_for_url("**cell=15*")
    labels = page.locator(".sat-keys .sat-key").all_text_contents()
    slide = " ".join(saved_picture(viewer, SLIDE)[1])
    rows = [
        f"{row}: {result.vocabulary[word]} {p}" for row, p in zip(("Hard", "Geometric", "Soft"), shown, strict=True)
    ]
    for part in ("Reading only row 2, column 2, it would say", *labels, *rows):
        assert part in slide
    assert {*labels, *trace.words} <= set(saved_picture(viewer, WORDS)[1])


def test_pointing_at_a_place_lights_the_words_that_looked_there(viewer, trace):
    cell = int(trace.alpha.max(0).argmax())
    viewer.page.mouse.move(*viewer.centre_of(cell))
    glow = viewer.page.locator("button[data-step]").evaluate_all(
        "all => all.map(w => +w.style.getPropertyValue('--glow'))"
    )
    attention = trace.alpha.reshape(len(glow), -1)[:, cell]
    assert glow[attention.argmax()] == 1
    assert glow[attention.argmin()] < 0.2
