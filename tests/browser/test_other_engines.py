"""A short pass through the page in Firefox and in WebKit."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.support.static_host import static_host
from viz_app.pages import standalone_page

from .engines import firefox, seen_in, webkit


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_the_page_works_and_draws_what_chromium_draws(engine, site_data, visit, site, tmp_path):
    step = {"title": "A step", "view": "lambda", "question": "Where?", "answer": "There."}
    (tmp_path / "index.html").write_text(standalone_page({**site_data, "lesson": [step]}), encoding="utf-8")
    with static_host(tmp_path) as host:
        seen = seen_in(engine, host, tmp_path, "everyView()")
    assert seen["views"] == [[name, True, True] for name in ("explore", "soft-hard", "lambda", "scores")]
    assert seen["slides"] == [[1920, 1080]] * 4
    assert (seen["underline"], seen["answer"]) == ("underline wavy", "There.")
    assert "let through" in seen["bubble"]
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(seen["picture"].split(",")[1]))).convert("RGB"))
    assert np.abs(picture - visit(f"{site}#word=2", screen=seen["screen"]).pixels()).mean() < 3
