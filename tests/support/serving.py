"""The app as users launch it, but in this process, where a test can reach inside."""

import tempfile
import time
from contextlib import ExitStack, contextmanager

import pytest
import torch

from viz_app.server.launch import launched

from .client import Visitor
from .harness import PATIENCE_SECONDS, free_port


@contextmanager
def launched_apart(port=None, device="cpu", **options):
    """Its temporary files, and the settings that it changes, go when it stops."""
    threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch, ExitStack() as running:
        patch.setenv("GRADIO_TEMP_DIR", "")
        with patch.context() as starting:
            starting.setattr("tempfile.tempdir", folder)
            app = running.enter_context(launched(port=port or free_port(), device=device, **options))
        yield app
    torch.set_num_threads(threads)


@contextmanager
def in_this_process(**options):
    with launched_apart(**options) as app:
        yield Visitor(app.url), app.service


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
