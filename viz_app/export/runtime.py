"""The two files of ONNX Runtime that a live site carries. They are fetched when exporting, and never committed."""

import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from sat_model import SatError

PACKAGE = "onnxruntime-web@1.31.1"  # package.json pins the same release, for the tests.
SCRIPT, WASM = "ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"
_SHA256 = {
    SCRIPT: "51bd7168175767324ab0acfcfc4ca94a096a3826e3ebac9ccc4f195eb865f8dd",
    WASM: "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d",
}
_OTHER_WAY = f"unpack the npm package {PACKAGE} and name its folder with --runtime-dir"


def runtime_files(folder: Path | None) -> dict[str, bytes]:
    """From the unpacked package in `folder`, or else through npm."""
    files = _from_folder(folder) if folder else _from_npm()
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != _SHA256[name]:
            raise SatError(f"The {name} from {folder or 'npm'} is damaged, or is not that of {PACKAGE}.")
    return files


def _from_folder(folder: Path) -> dict[str, bytes]:
    for place in (folder, folder / "dist"):
        if all((place / name).is_file() for name in _SHA256):
            return {name: (place / name).read_bytes() for name in _SHA256}
    raise SatError(f"{folder} does not hold {SCRIPT} and {WASM}, from the dist folder of {PACKAGE}.")


def _from_npm() -> dict[str, bytes]:
    if not (npm := shutil.which("npm")):
        raise SatError(f"A live site needs ONNX Runtime, which npm fetches. Install Node.js, or {_OTHER_WAY}.")
    with tempfile.TemporaryDirectory() as folder:
        command = [npm, "pack", PACKAGE, "--loglevel=error"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if result.returncode:
            reason = result.stderr.strip().partition("\n")[0]
            raise SatError(f"npm could not fetch {PACKAGE} ({reason}). Check the connection, or {_OTHER_WAY}.")
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            members = {name: archive.extractfile(f"package/dist/{name}") for name in _SHA256}
            return {name: member.read() if member else b"" for name, member in members.items()}
