"""Standard output and error that show text as text, whatever is printed and wherever it is redirected."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from sat_model.machine.terminal import printable

# Progress bars and the QR code write these with no text between them.
_DRAWING = re.compile(r"(\x1b\[(A|0m|7m|49m)|[ \r\n])*")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # Libraries colour their logs, which would be a mess if spelled out.


class _PlainText:
    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows code page has no λ.
        self._stream = stream

    def write(self, text: str) -> int:
        if _DRAWING.fullmatch(text):
            return self._stream.write(text)
        redraw = "\r" * text.startswith("\r")  # a progress bar again
        self._stream.write(redraw + printable(_COLOUR.sub("", text.removeprefix("\r")), keep="\n\t"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def plain_text_output() -> Iterator[None]:
    out, err = (cast(TextIO, stream and _PlainText(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield
