"""The page in Chromium: how soon it can be scrubbed, and how fast it redraws."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize
from safetensors.numpy import load_file, save_file

from sat_model.catalog import locate, read_header
from tests.support.harness import chromium, running_app

STARTS = 5
PROJECTOR: ViewportSize = {"width": 1366, "height": 768}
EMPTY_APP = """
import gradio as gr
with gr.Blocks(analytics_enabled=False) as app:
    gr.HTML("<p id='ready'>ready</p>")
app.launch(ssr_mode=False)
"""
# Reading a pixel back makes the browser finish the drawing inside the timed span.
SCRUB = """async () => {
  const slider = document.querySelector('input[aria-label="Word"]');
  const canvases = [...document.querySelectorAll("canvas[data-view]")];
  const times = [];
  for (let turn = 1; turn <= 200; turn++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const start = performance.now();
    slider.value = turn % (Number(slider.max) + 1);
    slider.dispatchEvent(new Event("input"));
    for (const canvas of canvases) canvas.getContext("2d").getImageData(0, 0, 1, 1);
    document.body.offsetHeight;
    times.push(performance.now() - start);
  }
  const sorted = (values) => values.toSorted((a, b) => a - b);
  const firstPass = sorted(times.slice(0, Number(slider.max)));
  return [sorted(times)[189], firstPass[firstPass.length >> 1]];
}"""


def measure() -> Iterator[tuple[str, str]]:
    with chromium() as browser:
        pairs = [
            (
                _start_up(browser, (sys.executable, "app.py"), "button[data-step]"),
                _start_up(browser, (sys.executable, "-c", EMPTY_APP), "#ready"),
            )
            for _ in range(STARTS + 1)
        ]
        ours, empty = (statistics.median(times) for times in zip(*pairs[1:], strict=True))
        yield "Start to a page that can be scrubbed", f"{ours / empty:.2f} × an empty app ({ours:.1f} s, {empty:.1f} s)"
        yield from _redraws(browser)


def _start_up(browser: Browser, command: Sequence[str], ready: str) -> float:
    with browser.new_page(viewport=PROJECTOR) as page:
        start = time.perf_counter()
        with running_app(command=command) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function("(ready) => document.querySelector(ready)", arg=ready)
            return time.perf_counter() - start


def _write_fifth_lambda(path: Path) -> None:
    """Four values of λ are shipped. A copy of one under another value gives the page five panels to draw."""
    header = read_header(locate("soft-1"))
    header["recipe"]["lam"] = 3.0
    save_file(load_file(locate("soft-1")), path, {"sat": json.dumps(header)})


def _redraws(browser: Browser) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        _write_fifth_lambda(Path(folder) / "fifth.safetensors")
        with running_app("--checkpoints", folder) as server, browser.new_page(viewport=PROJECTOR) as page:
            page.goto(server.url)
            for control, panel, label in (
                ("Compare λ", "fifth", "five panels"),
                ("Explore", "main", "Explore"),
                ("Details", "main", "Explore with Details open"),
            ):
                page.get_by_role("button", name=control, exact=True).click()
                page.wait_for_selector(f'canvas[data-view="{panel}"]', timeout=120_000)
                p95, first = page.evaluate(SCRUB)
                yield (
                    f"Scrub redraw, p95, {label}",
                    f"{p95:.1f} ms ({first:.1f} ms in the first pass)",
                )
