import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from sat_model import CaptionTrace
from viz_app.export import figures, heatmap
from viz_app.export.files import render
from viz_app.scenes import Scene

from .helpers import HOSTILE, bright_spot, hot_cell_trace


@pytest.mark.parametrize("size", [(560, 280), (280, 420)])
def test_a_hot_cell_lands_on_its_place_in_the_figure(size):
    figure = figures.word_grid(hot_cell_trace(2, 10, size))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    left, bottom, right, top = np.round(figure.axes[1].get_window_extent().extents).astype(int)
    panel = np.asarray(canvas.buffer_rgba())[::-1][bottom + 1 : top - 1, left + 1 : right - 1][::-1]
    assert panel.shape[1] / panel.shape[0] == pytest.approx(size[0] / size[1], rel=0.03)
    assert bright_spot(panel) == pytest.approx((10.5 / 14, 2.5 / 14), abs=0.015)


def test_a_flat_map_does_not_look_focused():
    trace = hot_cell_trace(2, 10)
    assert heatmap.spotlight(np.full((28, 28, 3), 255), trace.alpha[1], heatmap.shared_top([trace])).max() < 255 / 2 + 2


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml"), ("gif", b"GIF8")]
)
def test_hostile_text_is_drawn_not_interpreted(suffix, start):
    """Matplotlib would raise on $\\nope$ if it took it for mathematics."""
    trace = replace(hot_cell_trace(2, 10, name="$\\nope$<b>\x01.jpg"), words=(HOSTILE, "$\\nope$"))
    data = render(Scene([trace]), suffix, "made-up")
    assert data.startswith(start)
    if suffix == "svg":
        document = ElementTree.fromstring(data)
        assert "$\\nope$<b>" in "".join(document.itertext())
        assert not [node for node in document.iter() if node.tag.endswith(("script", "}img", "}b"))]


def test_the_animation_has_a_frame_per_word(trace):
    assert Image.open(io.BytesIO(render(Scene([trace]), "gif", "soft-0"))).n_frames == len(trace.words)


def test_saved_json_opens_again_with_its_photo(trace):
    again = CaptionTrace.from_json(render(Scene([trace]), "json", "soft-0"))
    assert (again.words, again.photo) == (trace.words, trace.photo)
