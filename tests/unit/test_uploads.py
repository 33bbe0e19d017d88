"""The upload folder: what it keeps, what it refuses to find, and what is left when a server dies."""

import io
import os
import subprocess
import sys
import time

import pytest

from sat_model import SatError
from tests.support.helpers import ROOT
from viz_app.server import uploads
from viz_app.server.uploads import Uploads, temporary_uploads


def store(folder, minutes_ago=0, sender="class", size=1):
    file = folder.store(io.BytesIO(bytes(size)), sender)
    os.utime(file, (time.time() - 60 * minutes_ago,) * 2)
    return file


def swept(folder):
    folder.sweep()
    return {place / "photo" for place in folder.folder.iterdir()}


def test_uploads_go_when_old_or_too_many_but_not_while_in_use(tmp_path, monkeypatch):
    folder = Uploads(tmp_path)
    _, in_use, a, b, c = (store(folder, minutes) for minutes in (61, 61, 3, 2, 1))
    folder.find(str(in_use))
    assert swept(folder) == {in_use, a, b, c}
    monkeypatch.setattr(uploads, "MAX_FILES", 2)
    assert swept(folder) == {in_use, c}
    with pytest.raises(SatError, match="expired"):
        folder.find(str(a))


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 3), ("MAX_TOTAL_BYTES", 60)])
def test_whoever_sent_most_loses_first(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(uploads, limit, value)
    folder = Uploads(tmp_path)
    classmates = store(folder, 50, "classmate", size=20)
    flood = [store(folder, minutes, "flooder", size=20) for minutes in range(9)]
    assert swept(folder) == {classmates, *flood[:2]}


def test_only_a_path_that_it_gave_out_is_looked_for(tmp_path, monkeypatch):
    """On Windows, merely looking at a network path would connect to its host."""
    folder, before_a_restart = Uploads(tmp_path), str(store(Uploads(tmp_path)))
    monkeypatch.setattr("os.utime", pytest.fail)
    for path in ("//host.invalid/share/x", r"\\host.invalid\share\x", f"{tmp_path}/../x", "x\0", 7, before_a_restart):
        with pytest.raises(SatError, match="Only uploaded photos.*restarts.*upload it again"):
            folder.find(path)


def test_the_next_start_deletes_a_killed_servers_photos_and_no_running_servers(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    script = (
        "import io, sys; from viz_app.server.uploads import temporary_uploads\n"
        "with temporary_uploads() as folder: print(folder.store(io.BytesIO(b'x'), ''), flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, text=True, **pipes) as server:
        photo = tmp_path / server.stdout.readline().strip()
        with temporary_uploads():
            assert photo.is_file()
        server.kill()
    assert photo.is_file()
    with temporary_uploads():
        pass
    assert list(tmp_path.iterdir()) == []
