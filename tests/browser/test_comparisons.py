"""Soft vs hard, Compare λ and Compare models."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from skimage.measure import label

from sat_model import CaptionTrace
from sat_model.catalog import ASSETS
from sat_model.losses import word_reward
from tests.support.helpers import DOG, EXAMPLES, bright_spot, hot_cell_trace

from .keeping import keys_in_address
from .lettering import SLIDE, saved_picture, share
from .screens import LAPTOP, screen

LAMBDAS = ("soft-0", "soft-0.3", "soft-1", "soft-10")


def named(trace, name, **changes):
    return replace(trace, model=replace(trace.model, name=name, **changes))


def test_the_marked_cell_is_the_one_the_decoder_read(viewer, hard):
    viewer.press("Soft vs hard")
    paths = []
    for action in ([], ["Sample again"], ["Sample again"], ["Most attended"]):
        viewer.press(*action)
        soft, shown = viewer.traces()
        assert soft.words == shown.words == viewer.words
        read = hard.follow(DOG, shown.text, seed=shown.decoding.seed).location.tolist()
        marked = []
        for step in range(4):
            viewer.pin(step)
            marked.append(viewer.marked_cell("hard"))
        assert marked == read[:4]
        paths.append(read)
    assert paths[1] != paths[0] == paths[3]


def test_a_sample_stays_until_the_next_one_comes(visit, app):
    viewer = visit(f"{app.url}/#example=dog&view=soft-hard&word=2&seed=5")
    expect(viewer.canvas("hard")).to_have_attribute("aria-label", re.compile("seed 5"))
    held = []
    viewer.page.route("**/queue/join*", lambda route: held.append(route))
    viewer.button("Sample again").click()
    while not held:
        viewer.page.wait_for_timeout(20)
    expect(viewer.canvas("hard")).to_have_attribute("aria-label", re.compile("seed 5 "))
    held[0].continue_()
    expect(viewer.canvas("hard")).to_have_attribute("aria-label", re.compile(r"seed (?!5 )"))


def test_the_lessons_draws_get_trainings_reward_and_soon_both_rise_and_fall(visit, app, hard):
    (step,) = (step for step in json.loads((ASSETS / "lesson.json").read_bytes()) if step["id"] == "reward")
    viewer, photo = visit(f"{app.url}/#lesson=reward&revealed=true"), EXAMPLES / f"{step['example']}.jpg"
    result = hard.what_if(photo, hard.follow(photo, " ".join(viewer.words[:-1])), viewer.words.index(step["word"]))
    rewards = word_reward(torch.tensor(result.said_by_cell), torch.tensor(result.said_soft)).tolist()
    signs = set()
    for draw in range(1, 5):
        expect(viewer.page.locator(".sat-trial .sat-half")).to_contain_text("Reward")
        row, column, odds = re.search(r"row (\d+), column (\d+), whose odds were (\S+%)", viewer.text).groups()
        cell = 14 * (int(row) - 1) + int(column) - 1
        reward = float(re.search(r"Reward (\S+)", viewer.text)[1].replace("−", "-"))
        assert viewer.marked_cell("drawn") == cell
        assert share(odds) == pytest.approx(result.alpha.flat[cell], abs=0.006)
        assert reward == pytest.approx(rewards[cell], abs=0.03)
        assert f"odds {'rise' if reward > 0 else 'fall' if reward < 0 else 'stay'}" in viewer.text
        signs.add(np.sign(reward))
        viewer.press("Draw another")
        keys_in_address(viewer, learn="true", draw=draw + 1)
    assert signs >= {1, -1}
    assert "3. Move its odds" in saved_picture(viewer, SLIDE)[1]


def test_a_given_sentence_is_called_one_in_front_of_a_class_and_on_a_slide(visit, app):
    viewer = visit(f"{app.url}/#example=kitten&view=soft-hard&word=2&present=true")
    assert "was given" not in viewer.text
    for view in ("soft-hard", "soft-hard&learn=true", "lambda"):
        viewer.go(f"#example=kitten&view={view}&word=2&sentence=a+dog&present=true")
        assert "This sentence was given" in viewer.text
        assert "This sentence was given" in " ".join(saved_picture(viewer, SLIDE)[1])


def test_the_histogram_converges_on_alpha(visit, site):
    viewer = visit(f"{site}#example=dog&view=soft-hard&word=3")
    distances = []
    for position, count in (("0", "1"), ("6", "30"), ("12", "1,000")):
        viewer.page.get_by_role("slider", name="Samples").fill(position)
        assert viewer.page.locator(".sat-count").inner_text() == count
        distances.append(float(re.search(r"its α (\S+)", viewer.text)[1]))
        dots = label(np.abs(viewer.pixels("histogram") - (0, 229, 255)).sum(-1) < 30).max()
        assert {"1": dots == 1, "30": dots > 10, "1,000": dots == 0}[count]
    assert distances[0] > distances[1] > distances[2]
    assert distances[2] < 0.2


def test_the_hard_panel_lights_one_cell_and_the_soft_model_can_be_changed(visit, site):
    viewer = visit(f"{site}#example=kitten&view=soft-hard&word=1&colours=heat")
    pixels = viewer.pixels("hard")
    assert 0 < (np.ptp(pixels, axis=-1) > 12).mean() < 2 / 196, "all but one cell and its marker is grey"
    soft = viewer.pixels("soft")
    viewer.choose("λ", "10")
    assert [trace.model.name for trace in viewer.traces()] == ["soft-10", "hard"]
    assert not np.array_equal(viewer.pixels("soft"), soft)
    np.testing.assert_array_equal(viewer.pixels("hard"), pixels)


def test_two_models_with_one_lambda_are_told_apart(show):
    viewer = show(hot_cell_trace(2, 10), named(hot_cell_trace(9, 3), "mine", score="dot", edited=True), link="word=1")
    expect(viewer.button("Compare λ")).to_have_count(0)
    viewer.press("Compare models")
    assert "dot-product scores, edited" in viewer.text
    assert bright_spot(viewer.pixels("made-up")) == pytest.approx((10.5 / 14, 2.5 / 14), abs=0.01)
    assert bright_spot(viewer.pixels("mine")) == pytest.approx((3.5 / 14, 9.5 / 14), abs=0.01)


def test_anothers_maps_stand_beside_ours_on_their_own_grid_and_words(show):
    ours, alpha = hot_cell_trace(2, 10), np.ones((3, 9, 16))
    alpha[2, 6, 3] = 1e6
    theirs = CaptionTrace.from_maps(ours.photo, ["One", "bright", "Spot"], alpha, model="org/theirs")
    viewer = show(ours, replace(theirs, image=ours.image), link="view=models&word=1&smooth=false")
    assert bright_spot(viewer.pixels("org/theirs")) == pytest.approx((3.5 / 16, 6.5 / 9), abs=0.01)
    card = viewer.page.locator(".sat-card", has_text="org/theirs")
    expect(card).not_to_contain_text(re.compile("β|probability|NaN"))
    card.get_by_role("button", name="bright").click()
    assert (viewer.words, viewer.step) == (("One", "bright", "Spot"), 1)
    assert "“bright” in “One bright Spot”" in " ".join(saved_picture(viewer, SLIDE)[1])
    expect(viewer.button("Lab")).to_have_count(0)


def test_lambda_leads_with_how_uneven_the_words_so_far_are(visit, site, site_data):
    viewer = visit(f"{site}#example=kitten&word=2&smooth=false")
    viewer.press("Compare λ")
    stored = {trace["model"]["name"]: np.array(trace["alpha"]) for trace in site_data["scenes"]["kitten"]["shared"]}
    for count in (len(viewer.words), 1, 4):
        if count < len(viewer.words):
            viewer.pin(count - 1)
        shares = [196 * stored[name][:count].mean(0) for name in LAMBDAS]
        figures = re.findall(r"(\d+)% uneven", viewer.text)
        assert [int(figure) for figure in figures] == [round(50 * np.abs(cells - 1).mean()) for cells in shares]
        assert f"{figures[0]}% uneven" in saved_picture(viewer, SLIDE)[1]
        for name, cells in zip(LAMBDAS, shares, strict=True):
            pixels = viewer.pixels(f"coverage-{name}")
            rows, columns = (((np.arange(14) + 0.5) * side / 14).astype(int) for side in pixels.shape[:2])
            redness = (pixels[..., 0] - pixels[..., 2])[np.ix_(rows, columns)]
            clear = np.abs(cells - 1) > 0.05
            np.testing.assert_array_equal(np.sign(redness[clear]), np.sign(cells[clear] - 1))
    viewer.press("All words")
    keys_in_address(viewer, word="all")


def test_lambda_panels_scrub_together_and_can_be_put_in_order_from_their_pixels(visit, site):
    viewer = visit(f"{site}#example=kitten&view=lambda&word=1&colours=heat")
    heated = []
    for step in range(len(viewer.words) - 1):
        viewer.pin(step)
        panels = [viewer.pixels(name) for name in LAMBDAS]
        # The grey photo has no colour and the outline has none, so colour is heat alone.
        heated.append([(np.ptp(pixels, axis=-1) >= 20).mean() for pixels in panels])
    assert all(len(set(panel)) > 1 for panel in zip(*heated, strict=True))
    assert all(a < b for a, b in pairwise(np.mean(heated, 0)))
    assert len(viewer.requests) == 1


def test_a_sweep_of_ones_own_is_a_comparison_and_upright_panels_fit_a_laptop(show):
    upright = hot_cell_trace(2, 10, size=(315, 560))
    shipped = [named(upright, f"soft-{lam}", lam=lam) for lam in (0, 0.3, 1, 10)]
    mine = [named(upright, f"mine-{lam}", lam=lam, family="mine") for lam in (0, 3)]
    viewer = show(*shipped, *mine, link="view=lambda", **screen(LAPTOP))
    for part in viewer.page.locator(".sat-lambdas figure, .sat-legend").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    viewer.choose("Sweep", "mine-0 to mine-3")
    keys_in_address(viewer, sweep="mine-0.to.mine-3")
    viewer.page.reload()
    expect(viewer.page.locator(".sat-lambdas figcaption > b")).to_have_text(["λ = 0", "λ = 3"])
    expect(viewer.canvas("mine-3")).to_be_visible()
