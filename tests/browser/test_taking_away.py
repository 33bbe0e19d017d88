import html
import io
import json
import re
import shutil
from xml.etree import ElementTree

import nbformat
import numpy as np
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import expect
from skimage.measure import label, regionprops

from tests.support.helpers import CAT, HOSTILE, ROOT
from viz_app.cli import main


def test_every_export_keeps_hostile_text_as_text(viewer, visit, tmp_path):
    viewer.upload(f"$\\nope$<b>{HOSTILE}.jpg", CAT.read_bytes())
    viewer.press("Lab")
    viewer.follow(f"a cat {HOSTILE}")
    for kind, start in (
        ("Every word, PNG", b"\x89PNG"),
        ("Summary picture, PDF", b"%PDF"),
        ("Animation, GIF", b"GIF8"),
    ):
        assert viewer.save(kind).startswith(start)
    assert "$\\nope$<b>" in "".join(ElementTree.fromstring(viewer.save("Every word, SVG")).itertext())
    assert viewer.traces()[0].decoding.sentence == f"a cat {HOSTILE}"

    (tmp_path / "saved.html").write_bytes(viewer.save("Working viewer, HTML"))
    saved = visit((tmp_path / "saved.html").as_uri(), offline=True)
    assert (saved.words, len(saved.requests)) == (viewer.words, 1)
    assert HOSTILE in saved.page.locator(".sat-under").text_content()


def test_a_file_that_is_no_trace_is_named(viewer):
    viewer.upload("other.json", b'{"hello": 1}')
    expect(viewer.page.get_by_role("alert")).to_contain_text("other.json is not a sat-trace file")


def test_a_slide_holds_the_screens_own_picture_and_needs_no_server(visit, site):
    viewer = visit(f"{site}#example=kitten&view=explore&model=soft-10&word=2&colours=spotlight", offline=True)
    download = viewer.download("This view as a 16:9 slide, PNG")
    assert download.suggested_filename == f"kitten_explore_soft-10-{viewer.words[1]}_slide.png"
    slide = np.asarray(Image.open(download.path()).convert("RGB"))
    assert slide.shape == (1080, 1920, 3)
    regions = regionprops(label(slide.min(-1) < 250))
    top, left, bottom, right = max(regions, key=lambda region: region.area).bbox
    saved, shown = (
        np.asarray(Image.fromarray(pixels.astype(np.uint8)).resize((40, 30), Image.Resampling.BOX), dtype=int)
        for pixels in (slide[top:bottom, left:right], viewer.pixels())
    )
    assert np.abs(saved - shown).mean() < 2

    viewer.go("#example=kitten&view=scores")
    assert Image.open(io.BytesIO(viewer.save("This view as a 16:9 slide, PNG"))).size == (1920, 1080)
    viewer.press("Compare λ")
    assert viewer.download("Every word, PNG").suggested_filename == "kitten_lambda_words.png"


def test_the_server_is_sent_the_screens_look_and_scale_and_one_save_does_not_cancel_another(viewer):
    page, held, downloads = viewer.page, [], []
    viewer.choose("λ", "10")
    viewer.unfold()
    viewer.press("Spotlight")
    top = int(re.search(r"(\d+)\+", page.locator(".sat-legend").inner_text())[1])
    page.on("download", lambda download: downloads.append(download.suggested_filename))
    page.route("**/queue/join", lambda route: route.continue_() if held else held.append(route))
    page.get_by_text("Save", exact=True).click()
    with page.expect_request("**/queue/join") as asked:
        viewer.button("Every word, SVG").click()
    look = json.loads(asked.value.post_data_json["data"][0])["view"]["look"]
    assert (look["colours"], look["top"]) == ("spotlight", top)
    viewer.save("Working viewer, HTML")
    with page.expect_download():
        held[0].continue_()
    assert downloads == ["dog_explore_soft-10_viewer.html", "dog_explore_soft-10_words.svg"]


def test_the_static_site_works_from_a_folder_and_lacks_only_live_controls(visit, tmp_path):
    photo = shutil.copy(CAT, tmp_path / "our cat.jpg")
    assert main(["export", "site", str(tmp_path / "site"), str(photo), "--device", "cpu"]) == 0
    assert "sdk: static" in (tmp_path / "site" / "README.md").read_text(encoding="utf-8")
    site = visit((tmp_path / "site" / "index.html").as_uri(), offline=True)
    expect(site.page.locator('[data-example="our cat.jpg"]')).to_be_visible()
    for tab in ("Explore", "Soft vs hard", "Compare λ", "Scores", "Lab", "Lesson"):
        site.press(tab)
        for control in ("Upload", "Camera", "Sample again", "Beam"):
            expect(site.button(control)).to_have_count(0)
        assert site.experiments == (["The model", "Learning"] if tab == "Lab" else [])
    site.page.get_by_label("Guess first").uncheck()
    steps = 1
    while site.button("Next").is_enabled():
        site.press("Next")
        steps += 1
    assert (steps >= 5, site.error, len(site.requests)) == (True, "", 1)


def test_the_example_notebook_runs_and_its_viewers_are_independent(visit, tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output.get("data", {}).get("text/html") for cell in notebook.cells for output in cell.get("outputs", [])]
    frames = [output for output in outputs if output]
    assert len(frames) >= 3
    assert "mountSatViewer" in html.unescape(frames[0])
    (tmp_path / "notebook.html").write_text('<!doctype html><meta charset="utf-8">' + "".join(frames), encoding="utf-8")
    page = visit((tmp_path / "notebook.html").as_uri(), offline=True).page
    first, second = (page.frame_locator("iframe").nth(number).locator('[data-step="2"]') for number in (0, 1))
    first.click()
    expect(first).to_have_attribute("aria-current", "true")
    expect(second).to_have_attribute("aria-current", "false")
