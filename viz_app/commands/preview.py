"""Serve an exported site on this machine, to try it before publishing."""

import argparse
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sat_model import SatError


class _Handler(SimpleHTTPRequestHandler):
    # Left to itself, Python asks Windows' registry, which may call a script plain text. No browser would run that.
    extensions_map = {".js": "text/javascript"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="what `sat export site` wrote")


def run(options: argparse.Namespace) -> None:
    if not (options.folder / "index.html").is_file():
        raise SatError(f"{options.folder} has no index.html. Name a folder that `sat export site` wrote.")
    with site_server(options.folder) as server:
        print(f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl-C here when you are done.", flush=True)
        server.serve_forever()


def site_server(folder: Path) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
