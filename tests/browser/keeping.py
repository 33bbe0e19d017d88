"""What a view keeps in its address and in its files."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from .lettering import SLIDE


def keys_in_address(viewer, **keys):
    for key, value in keys.items():
        expect(viewer.page).to_have_url(re.compile(rf"[#&]{key}={value}(&|$)"))


def saved_slide(viewer):
    file = viewer.download(SLIDE)
    assert Image.open(io.BytesIO(file.path().read_bytes())).size == (1920, 1080)
    return file.suggested_filename


def reopened(viewer, visit, folder):
    """The working viewer that the Save menu writes, in a page of its own."""
    file = folder / "saved.html"
    file.write_bytes(viewer.save("Working viewer, HTML"))
    return visit(file.as_uri())
