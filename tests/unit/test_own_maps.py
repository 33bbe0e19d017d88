"""Another model's maps in the caller's own figure, and in every kind of file."""

import io
import re
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

import viz_app
from sat_model import CaptionTrace, SatError
from tests.support.helpers import CAT, DOG, bright_spot, hot_cell_trace
from viz_app.figures import heatmap
from viz_app.figures.files import FORMATS
from viz_app.figures.look import Look
from viz_app.scenes import Scene

WHITE = Image.new("RGB", (1600, 900), "white")


def external(grid, photo=WHITE, model="theirs"):
    """A cat in the top right cell, and a dog in the bottom left one."""
    alpha = np.ones((3, *grid))
    alpha[0, 0, -1] = alpha[2, -1, 0] = 20 * alpha[0].size
    return CaptionTrace.from_maps(photo, ["Cat", "and", "dog"], alpha, grid, model)


def lettering(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


@pytest.mark.parametrize("grid", [(7, 7), (9, 16), (27, 27), (1, 3)])
def test_a_word_is_drawn_on_the_callers_axes_in_the_photos_own_pixels(grid):
    settings, had_pyplot = dict.copy(matplotlib.rcParams), "matplotlib.pyplot" in sys.modules
    mine, other = Figure().subplots(1, 2)
    assert viz_app.plot(external(grid), "Cat", ax=mine, smooth=False) is mine
    assert (mine.get_xlim(), mine.get_ylim(), mine.get_title()) == ((0, 1600), (900, 0), "Cat")
    centre = (1 - 0.5 / grid[1], 0.5 / grid[0])
    assert bright_spot(mine.images[0].get_array()) == pytest.approx(centre, abs=0.005)
    points = mine.lines[0].get_xydata()
    assert (points.min(0) + points.max(0)) / 2 / (1600, 900) == pytest.approx(centre, abs=0.005)
    assert not other.has_data() and len(mine.figure.axes) == 2
    assert (dict.copy(matplotlib.rcParams), "matplotlib.pyplot" in sys.modules) == (settings, had_pyplot)


def test_without_a_word_it_gives_the_papers_figure():
    trace, mine = external((7, 7)), Figure().subplots()
    figure = viz_app.plot(trace)
    assert Image.open(io.BytesIO(figure._repr_png_())).width > 500
    for panels in (figure.axes, viz_app.plot(trace, ax=mine).child_axes):
        assert [axes.get_title() for axes in panels[1:4]] == ["Cat", "and", "dog"]


def test_times_uniform_follows_the_grid():
    photo, look = np.full((36, 64, 3), 200), Look()
    even = [heatmap.overlay(photo, external(grid).alpha[1], 4, look) for grid in ((7, 7), (9, 16), (27, 27))]
    assert len(np.unique(np.reshape(even, (-1, 3)), axis=0)) == 1


def test_the_summary_labels_each_thing_where_it_is():
    axes = viz_app.plot_summary(external((9, 16)))
    places = {text.get_text(): np.divide(text.get_position(), (1600, 900)).round() for text in axes.texts}
    assert {name: place.tolist() for name, place in places.items()} == {"Cat": [1, 0], "dog": [0, 1]}


def test_labels_of_things_in_one_place_do_not_cover_each_other():
    trace = external((7, 7))
    axes = viz_app.plot_summary(replace(trace, alpha=trace.alpha[[0, 1, 0]]))
    first, second = (text.get_window_extent() for text in axes.texts)
    assert not first.overlaps(second)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_is_written_and_nothing_is_invented(tmp_path, suffix):
    trace = external((9, 16))
    file = viz_app.save(trace, str(tmp_path / f"maps.{suffix.upper()}"))
    if suffix == "json":
        again = CaptionTrace.from_json(file.read_text())
        assert (again.beta, again.photo, again.alpha.tolist()) == (None, trace.photo, trace.alpha.tolist())
    assert file.stat().st_size > 1000
    if suffix == "svg":
        assert "theirs" in lettering(file)
        assert not re.search(r"\bp \d|λ|cut short|rescaled", lettering(file))


def test_models_with_other_grids_and_words_stand_side_by_side(tmp_path):
    ours = replace(hot_cell_trace(2, 10, name="dog.jpg"), photo=DOG.read_bytes())
    theirs = external((9, 16), np.asarray(Image.open(DOG).resize((224, 224))))
    text = lettering(viz_app.save([ours, theirs], tmp_path / "both.svg"))
    assert all(part in text for part in ("made-up (λ = 0)", "theirs", "spot", "Cat"))
    lines = viz_app.save([ours, theirs], tmp_path / "both.json").read_text().splitlines()
    stored = [(trace.grid, trace.photo) for trace in map(CaptionTrace.from_json, lines)]
    assert stored == [((14, 14), ours.photo), ((9, 16), theirs.photo)], "each keeps its own picture"


def test_a_long_answer_makes_a_small_viewer(tmp_path):
    alpha = np.random.default_rng(0).dirichlet(np.full(32 * 32, 0.1), 300)
    assert viz_app.save(CaptionTrace.from_maps(DOG, "a " * 300, alpha, 32), tmp_path / "a.html").stat().st_size < 3e6


def test_two_pages_that_differ_in_one_figure_are_two_photos(tmp_path):
    pages = [WHITE.copy(), WHITE.copy()]
    for page, total in zip(pages, ("total 17", "total 11"), strict=True):
        ImageDraw.Draw(page).text((100, 100), total, fill="black", font_size=24)
    with pytest.raises(SatError, match=r"Only one photo.*box="):
        viz_app.save([external((7, 7), page) for page in pages], tmp_path / "pages.json")


def test_a_paper_chooses_its_words_columns_title_line_and_resolution(tmp_path):
    trace, look = replace(external((7, 7)), share=[0.62, 0.1, 0.04]), {"words": ["dog", 0], "columns": 2}
    figure = viz_app.plot(trace, **look, title="Figure 2", outline=False)
    assert [axes.get_title() for axes in figure.axes[:3]] == ["", "dog", "Cat"]
    assert (figure.axes[0].get_gridspec().get_geometry(), figure.get_suptitle()) == ((2, 2), "Figure 2")
    assert not figure.axes[1].lines and "line" not in figure.axes[-1].get_xlabel()
    assert "4.0% on the image" in figure.axes[1].texts[0].get_text()
    assert Image.open(viz_app.save(trace, tmp_path / "a.png", dpi=40, **look)).width == 40 * figure.get_figwidth()


def test_a_line_of_text_gets_wide_panels_and_a_phrase_is_not_cut():
    phrases = ["a photo of a sleepy cat", "a photo of a sleepy dog"] * 3
    figure = viz_app.plot(CaptionTrace.from_maps(Image.new("RGB", (900, 48)), phrases, np.ones((6, 3, 56))))
    figure.draw_without_rendering()
    assert figure.axes[1].get_window_extent().height / figure.dpi > 0.4
    assert [axes.get_title() for axes in figure.axes[1:3]] == phrases[:2]


@pytest.mark.parametrize(
    ("words", "places", "names"),
    [
        ("cat dog", [0, 8], ["cat", "dog"]),
        ("tennis racket", [0, 0], ["tennis racket"]),
        ("a hot dog by a cup of coffee.", [0] * 8, ["hot dog", "cup of coffee"]),
    ],
)
def test_a_thing_has_its_whole_name_and_neighbours_with_other_maps_stay_apart(words, places, names):
    axes = viz_app.plot_summary(CaptionTrace.from_maps(WHITE, words, np.eye(9)[places], 3))
    assert [text.get_text() for text in axes.texts] == names
    assert np.asarray(axes.images[0].get_array()).min() == 255, "the photo keeps its own colours"


def test_no_letter_is_drawn_as_a_box_or_backwards(tmp_path, monkeypatch):
    trace = replace(external((7, 7)), image="猫.jpg", credit="Photo: 山田 CC0")
    assert viz_app.plot(trace).get_supxlabel().endswith("Photo: … CC0")
    assert "山田" in lettering(viz_app.save(trace, tmp_path / "a.svg", words=[0]))
    with pytest.raises(SatError, match="cannot write “猫”"):
        viz_app.save(trace, tmp_path / "a.png", title="猫")
    monkeypatch.setattr(matplotlib, "__version_info__", (3, 10))
    with pytest.raises(SatError, match="backwards"):
        viz_app.save(replace(trace, words=("قطة", "b", "c")), tmp_path / "a.png")


def test_one_models_traces_are_told_apart_by_their_labels():
    labels = ["Before", "Control", "Control", "", ""]
    scene = Scene.of([replace(hot_cell_trace(2, 10), label=label) for label in labels])
    names = ["made-up: Before", "made-up: Control", "made-up: Control (2)", "made-up", "made-up (2)"]
    assert [trace.model.name for trace in scene.own] == names


def test_a_mistake_names_its_cause_and_writes_nothing(tmp_path):
    trace = external((7, 7))
    nameless = [external((7, 7), np.asarray(Image.open(photo))) for photo in (DOG, CAT)]
    mistakes = {
        "Only one photo": lambda: viz_app.save(nameless, tmp_path / "a.png"),
        "Choose from: png": lambda: viz_app.save(trace, tmp_path / "a.docx"),
        "A GIF shows one model": lambda: viz_app.save([trace, trace], tmp_path / "a.gif"),
        "needs at least two": lambda: viz_app.save(trace, tmp_path / "a.png", compare="lambda"),
        "cannot write “猫”": lambda: viz_app.save(replace(trace, words=("a", "b", "猫")), tmp_path / "a.pdf"),
        "from_maps": lambda: viz_app.plot(trace.alpha, 0),
        "zebra": lambda: viz_app.plot(trace, "zebra"),
        "no option 'colors'": lambda: viz_app.save(trace, tmp_path / "a.png", colors="heat"),
        "Choose from: veil": lambda: viz_app.plot(trace, 0, colours="jet"),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(SatError, match=cause):
            mistake()
    assert not list(tmp_path.iterdir())
