"""Transformer, Other captions and Learning, against what Python computes."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.helpers import DOG
from viz_app import learning

from ..models.test_snapshots_in_the_lab import unpacked
from .keeping import keys_in_address, reopened, saved_slide
from .lettering import share
from .screens import PHONE, screen


def heat(pixels):
    """Each cell's redness. The photo under heat is grey, and has none."""
    redness = Image.fromarray((pixels[..., 0] - pixels[..., 2]).astype("f4"))
    return np.asarray(redness.resize((14, 14), Image.Resampling.BOX))


def test_a_cell_shows_what_it_read_in_a_layer_and_a_head(visit, app, captioner, trace):
    viewer = visit(f"{app.url}/#example=dog&view=transformer&cell=3&layer=2&head=9&smooth=false&colours=heat")
    expect(viewer.button("All")).to_have_attribute("aria-current", "true")
    viewer.page.mouse.click(*viewer.centre_of(89, "self"))
    viewer.page.mouse.move(0, 0)
    viewer.settle()
    viewer.page.get_by_label("Layer", exact=True).fill("11")
    viewer.choose("Head", "4")
    keys_in_address(viewer, cell=89, layer=11, head=4)

    read = captioner.self_attention(DOG, 89)
    weights, drawn = read.weights[10, 3], heat(viewer.pixels("self"))
    ranked = np.argsort(weights, None)
    assert drawn.ravel()[ranked[-8:]].mean() > drawn.ravel()[ranked[:98]].mean() + 50
    far, token = map(float, re.findall(r"([\d.]+)%", viewer.page.locator(".sat-reach").inner_text()))
    assert far == pytest.approx(100 * (1 - weights[5:8, 4:7].sum() / weights.sum()), abs=0.7)
    assert token == pytest.approx(100 * read.class_token[10, 3], abs=0.7)

    assert viewer.words == trace.words
    column = [share(viewer.word(step).get_attribute("data-under")) for step in range(len(trace.words))]
    assert column == pytest.approx(trace.alpha[:, 6, 5], abs=0.006)
    assert "layer-11-head-4" in saved_slide(viewer)
    viewer.press("Follow the most attended cell")
    row, column = np.unravel_index(trace.alpha[viewer.step].argmax(), (14, 14))
    expect(viewer.page.locator(".sat-roles").first).to_contain_text(f"row {row + 1}, column {column + 1}")


def test_each_finished_caption_can_be_chosen_in_the_list_or_the_tree(visit, app, captioner):
    found = captioner.beam_search(DOG, 5)
    longest = max(range(len(found.captions)), key=lambda index: len(found.captions[index].words))
    words = found.captions[longest].words
    viewer = visit(f"{app.url}/#example=dog&view=captions&width=5&rank={longest + 1}&word={len(words)}")
    rows = viewer.page.get_by_role("group", name="Finished captions").get_by_role("button")
    expect(rows).to_have_count(len(found.captions))
    assert (viewer.words, viewer.step) == (words, len(words) - 1)
    for row, caption in zip(rows.all_text_contents(), found.captions, strict=True):
        score, text = row.replace("−", "-").removesuffix(" (as in Explore)").split(" ", 1)
        assert (float(score), text) == (pytest.approx(caption.score, abs=0.011), caption.text)

    tree = viewer.page.get_by_role("group", name="Search tree")
    assert sorted(tree.get_by_role("button").all_text_contents()) == sorted(branch.word for branch in found.branches)
    assert tuple(tree.locator("[data-fate=chosen]").all_text_contents()) == words
    assert tree.locator("[data-fate=dropped]").count() == sum(not branch.captions for branch in found.branches)
    tree.locator("[data-fate=dropped][data-last]").first.click()
    assert re.search("so it was dropped|took its place", viewer.text)

    tree.locator("[data-fate=finished][data-last]").first.click()
    assert viewer.words in {caption.words for caption in found.captions} - {words}
    rows.nth(1).click()
    keys_in_address(viewer, rank=2)
    (saved,) = viewer.traces()
    assert saved.words == viewer.words == found.captions[1].words
    np.testing.assert_allclose(saved.alpha, found.captions[1].alpha, atol=1e-3)
    assert "captions_soft-0-2" in saved_slide(viewer)
    viewer.choose("Beam width", "1")
    expect(rows).to_have_count(1)
    assert viewer.words == captioner.caption(DOG, 1).words


def test_other_captions_start_from_explores_and_keep_the_word_and_its_note_in_sight(visit, app, trace):
    viewer = visit(f"{app.url}/#example=dog&view=captions", **screen(PHONE))
    rows = viewer.page.get_by_role("group", name="Finished captions").get_by_role("button")
    expect(rows).to_have_count(trace.decoding.beam)
    assert viewer.words == trace.words
    noun, note = viewer.words[viewer.step], viewer.page.locator(".sat-branch p")
    for row in rows.all():
        row.tap()
        assert viewer.words[viewer.step] == noun or noun not in viewer.words
        noun = viewer.words[viewer.step]
        expect(note).to_contain_text(f"“{' '.join(viewer.words[: viewer.step + 1])}” scored")

    tree = viewer.page.get_by_role("group", name="Search tree")
    for fate in ("dropped", "chosen"):
        word = tree.locator(f"[data-fate={fate}]").last
        word.tap()
        expect(tree.locator("[aria-current=true]")).to_have_text(word.text_content())
        expect(note).to_be_in_viewport(ratio=0.99)
    expect(viewer.canvas("branch")).to_be_in_viewport(ratio=0.99)
    fits = "all => all.every(({ children: [box, text] }) => text.getBBox().width <= box.getBBox().width)"
    assert tree.get_by_role("button").evaluate_all(fits)


def test_a_saved_learning_opens_on_the_same_snapshot(visit, app, tmp_path):
    viewer = visit(f"{app.url}/#example=dog&view=learning&snapshot=4&word=3")
    saved = reopened(viewer, visit, tmp_path)
    expect(saved.page.get_by_label("Training step", exact=True)).to_have_value("3")
    assert np.abs(saved.pixels() - viewer.pixels()).mean() < 3


def test_learning_needs_no_server_and_shows_each_snapshot(visit, site):
    record = json.loads(learning.FILE.read_bytes())
    count, stored = len(record["snapshots"]), record["examples"]["dog"]["snapshots"]
    viewer = visit(f"{site}#example=coffee&view=learning&snapshot=last&colours=heat")
    assert not viewer.canvas().is_visible()
    viewer.page.locator(".sat-invitation button").get_by_text("A dog", exact=True).click()
    keys_in_address(viewer, example="dog")
    pictures = []
    for index in (count - 1, 0, count - 2):
        if pictures:
            viewer.page.get_by_label("Training step", exact=True).fill(str(index))
        assert stored[index]["own"] in viewer.text
        loss = float(viewer.page.locator(".sat-curve b").inner_text())
        assert loss == pytest.approx(record["snapshots"][index]["loss"], abs=0.006)
        np.testing.assert_allclose(viewer.traces()[0].alpha, unpacked(stored[index]), atol=1e-6)
        pictures.append(viewer.pixels())
    assert heat(pictures[0]).max() > heat(pictures[1]).max() + 30
    assert f"step-{record['snapshots'][-2]['step']}-" in saved_slide(viewer)
    viewer.press("Play training")
    keys_in_address(viewer, snapshot=count)
    expect(viewer.button("Play training")).to_be_visible()
    assert viewer.requests == [viewer.requests[0]]
    for absent in ("Transformer", "Other captions", "Live camera"):
        expect(viewer.button(absent)).to_be_hidden()
