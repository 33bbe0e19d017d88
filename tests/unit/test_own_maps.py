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
from PIL import Image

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
        assert "theirs (external maps, rescaled to sum to 1)" in lettering(file)
        assert not re.search(r"\bp \d|λ|cut short", lettering(file))


def test_models_with_other_grids_and_words_stand_side_by_side(tmp_path):
    ours = replace(hot_cell_trace(2, 10, name="dog.jpg"), photo=DOG.read_bytes())
    theirs = external((9, 16), np.asarray(Image.open(DOG).resize((224, 224))))
    text = lettering(viz_app.save([ours, theirs], tmp_path / "both.svg"))
    assert all(part in text for part in ("made-up (λ = 0)", "theirs", "spot", "Cat"))
    scene = Scene.from_trace_file(viz_app.save([ours, theirs], tmp_path / "both.json").read_text(), "both.json")
    assert [trace.grid for trace in scene.own] == [(14, 14), (9, 16)]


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
        "Choose from: veil": lambda: viz_app.plot(trace, 0, colours="jet"),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(SatError, match=cause):
            mistake()
    assert not list(tmp_path.iterdir())
