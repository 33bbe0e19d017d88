"""A GIF with one frame per word."""

import io
import textwrap
from functools import partial

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageColor

from sat_model import CaptionTrace

from .look import DEFAULT_LOOK, Look
from .panels import MARKER, REGION, Backdrop, draw_step
from .sheets import FAINT, legend, require_few, top_of
from .wording import maker_of, marks_of, note_of, short, word_of

FRAME_MILLISECONDS = 750
WIDTH = 640
FOOT_COLOURS = 48


def animation(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> bytes:
    photo, top = Backdrop.of(trace, WIDTH), top_of([trace], look)
    about = [short(look.title or "", 300), maker_of(trace), short(trace.credit, 300)]
    lines = [line for part in about for line in textwrap.wrap(part, 90)]
    head, foot = 104, 80 + 16 * len(lines)  # pixels
    height = head + round(WIDTH * min(Backdrop.aspect_of(trace), 1)) + foot
    figure = Figure((WIDTH / 100, height / 100), dpi=100)
    canvas, pixel = FigureCanvasAgg(figure), 1 / height
    axes = figure.add_axes((0, foot * pixel, 1, 1 - (head + foot) * pixel))
    legend(
        figure,
        None,
        top,
        look,
        marks_of([trace], look),
        place=figure.add_axes((0.25, (foot - 20) * pixel, 0.5, 8 * pixel)),
    )
    centred_text = partial(figure.text, 0.5, ha="center", parse_math=False)
    centred_text(8 * pixel, "\n".join(lines), va="bottom", size=9, color=FAINT)
    so_far, word, note = (
        centred_text(1 - down * pixel, "", size=size, color=colour)
        for down, size, colour in ((26, 11, FAINT), (66, 20, "black"), (93, 10, FAINT))
    )
    frames, steps = [], look.steps(trace)
    require_few(len(steps))
    for step in steps:
        axes.clear()
        draw_step(axes, photo, trace, step, top, look)
        so_far.set_text(short(" ".join(trace.words[: step + 1]), 40_000)[-72:])
        word.set_text(short(word_of(trace, step), 40))
        note.set_text(note_of(trace, step, look))
        canvas.draw()
        frames.append(_in_gif_colours(np.asarray(canvas.buffer_rgba())[..., :3], foot - 2))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0)
    return file.getvalue()


def _in_gif_colours(pixels: np.ndarray, foot: int) -> Image.Image:
    """One palette fitted to a frame would lose the thin marks and make the legend flicker, so each has its own part."""
    marks = np.array([ImageColor.getrgb(colour) for colour in (MARKER, REGION, "white")])
    palette, parts = marks.flatten().tolist(), []
    for part, colours in ((pixels[:-foot], 256 - len(marks) - FOOT_COLOURS), (pixels[-foot:], FOOT_COLOURS)):
        fitted = Image.fromarray(part).quantize(colours, Image.Quantize.FASTOCTREE)
        indices = np.array(fitted) + len(palette) // 3
        for number, mark in enumerate(marks):
            indices[np.abs(part - mark).sum(-1) < 12] = number
        palette += (fitted.getpalette() or [])[: 3 * colours]
        parts.append(indices)
    frame = Image.fromarray(np.vstack(parts))
    frame.putpalette(palette)
    return frame
