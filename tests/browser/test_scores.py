import copy
import re

import pytest
from playwright.sync_api import expect

from tests.support.helpers import HOSTILE
from viz_app.pages import standalone_page

from .lettering import SLIDE, saved_picture
from .screens import PHONE, screen


def near(value, **more):
    return {"value": value, "low": value - 0.02, "high": value + 0.02, **more}


@pytest.fixture
def show(visit, site_data, tmp_path):
    def open_scores(scores, link="", **data):
        (tmp_path / "page.html").write_text(standalone_page({**site_data, "scores": scores, **data}), encoding="utf-8")
        viewer = visit(f"{(tmp_path / 'page.html').as_uri()}#view=scores{link}")
        expect(viewer.page.locator('[data-name="scores"] .sat-card').first).to_be_visible()
        assert not re.search("NaN|undefined", viewer.page.locator(".sat-view").inner_html())
        return viewer

    return open_scores


def cells(viewer, card, row):
    table = viewer.page.locator(".sat-card:has(table)", has_text=card)
    return table.locator("tr", has=viewer.page.get_by_role("rowheader", name=row, exact=True)).inner_text()


def test_scores_come_from_the_file_and_each_share_is_in_percent(show, site_data):
    viewer = show(site_data["scores"])
    for model in (model for model in site_data["scores"]["models"] if "boxes" in model):
        for card, value in (
            ("Captions on Flickr8k", model["captions"]["flickr8k"]["cider"]["value"]),
            ("Pointing", 100 * model["boxes"]["correctness"]["value"]),
            ("The deletion test", 100 * model["deletion"]["attended"]["value"]),
        ):
            shown = [float(number) for number in re.findall(r"\d+\.\d", cells(viewer, card, model["name"]))]
            assert pytest.approx(value, abs=0.051) in shown
    assert "one training seed" in viewer.text
    viewer.page.locator(".sat-verdicts").get_by_role("button", name="CIDEr").first.click()
    expect(viewer.page.locator(".sat-bubble")).to_contain_text("people wrote")


def test_a_file_with_only_the_first_measures_opens(show, site_data):
    kept = ("name", "lam", "weights", "training", "entropy", "penalty", "deletion", "boxes", "another_photo")
    models = [
        {key: model[key] for key in kept}
        | {"captions": {"mine": {key: model["captions"]["coco"][key] for key in ("photos", "cider", "meteor")}}}
        for model in site_data["scores"]["models"]
        if "boxes" in model
    ]
    added = {**site_data["scores"], "models": models, "attention_gain": None}
    viewer = show(None, addedScores=[added])
    assert f"{models[0]['entropy']['value']:.2f}" in cells(viewer, "Pointing", models[0]["name"])
    assert "Entropy of a map" in viewer.text
    assert not re.search("Half region|noun leave|attention buys|not there", viewer.text)


def test_what_attention_buys_comes_first_and_a_link_marks_a_finding(show, site_data):
    scores = copy.deepcopy(site_data["scores"])
    soft = scores["models"][0] | {"pairs": near(0.6, photos=132, split="val")}
    scores["models"] = [soft, {"name": "blind", "pairs": near(0.4, photos=132, split="val")}]
    scores["attention_gain"] = {"soft": soft["name"], "none": "blind", "pairs": near(0.2)}
    viewer = show(scores, "&finding=explanation")
    findings = viewer.page.locator(".sat-verdicts .sat-card")
    expect(findings.first).to_contain_text("Attention makes captions better.")
    assert re.search(
        r"40\.0%.*60\.0%.*\+20\.0 points \(\+18\.0 to \+22\.0\)", cells(viewer, "buys", "Names every subject")
    )
    assert "132 photos of several subjects (the val split" in viewer.text
    expect(findings.last).to_have_attribute("aria-current", "true")


def test_only_a_lesson_step_shows_one_finding_and_no_figure_leaves_its_cell_on_a_phone(visit, site):
    viewer = visit(f"{site}#lesson=explanation&revealed=true", **screen(PHONE))
    answers = viewer.page.locator(".sat-verdicts h2")
    expect(answers).to_have_count(1)
    viewer.press("Scores")
    expect(answers).to_have_count(4)
    assert viewer.page.locator(".sat-view td").evaluate_all("all => all.every(td => td.scrollWidth <= td.clientWidth)")
    slide = " ".join(saved_picture(viewer, SLIDE)[1])
    assert all(answer in slide for answer in answers.all_text_contents())


def test_a_students_own_models_are_shown_without_the_shipped_scores(show, site_data):
    first = site_data["scores"]["models"][0]
    captions = {"shapes": first["captions"]["coco"]}
    mine = {"name": HOSTILE, "edited": True, "training": first["training"], "captions": captions}
    added = {**site_data["scores"], "controls": {}, "models": [mine, {"name": "unscored", "training": {"curve": []}}]}
    own = show(None, addedScores=[added]).page.locator(".sat-added")
    expect(own.get_by_role("rowheader").first).to_have_text(f"{HOSTILE} (edited)")
    expect(own).to_contain_text("no scores for unscored")
    expect(own).to_contain_text("Captions on shapes")
    expect(own.locator(".sat-chart")).to_have_count(2)
