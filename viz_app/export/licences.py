"""The terms and the credit that every export carries."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from sat_model.catalog import ASSETS

from ..examples import FOLDER
from .runtime import PACKAGE

_APACHE = Path(__file__).with_name("Apache-2.0.txt")
DEFAULT_ENCODER = "facebook/dinov2-small"
_TERMS = f"""This folder holds works under several terms.

The models' weights, and the captions and maps computed with them, are for NON-COMMERCIAL RESEARCH AND TEACHING
ONLY, because of the data that they learned from. The MIT licence below does not cover them. CREDITS.md credits
that data, and gives each example photo's author and licence.

The encoder, {DEFAULT_ENCODER} (Oquab et al., 2023), is © Meta Platforms, Inc. and affiliates, under the
Apache License 2.0, which is in licences/dinov2.txt.
"""
_LIVE_TERMS = f"""Its copy in models/ has been changed: it is converted to ONNX, with its weights rounded to 8 bits.

runtime/ holds {PACKAGE}, under the MIT licence in licences/onnxruntime.txt. The notices of the libraries
that it is built from are in ThirdPartyNotices.txt at https://github.com/microsoft/onnxruntime.
"""


def licence_files(encoders: Collection[str] = (), runtime_script: bytes | None = None) -> dict[str, str]:
    """`encoders` are the repositories of those that the export holds, and `runtime_script` is a live site's runtime."""
    mit = project_file("LICENSE")
    files = {"CREDITS.md": _credits(), "licences/dinov2.txt": _APACHE.read_text(encoding="utf-8")}
    terms = _TERMS
    if runtime_script:
        terms += _LIVE_TERMS
        # The package has no licence file, but its script begins with the notice.
        notice = re.findall(r"Copyright .*", runtime_script[:500].decode())[0]
        files["licences/onnxruntime.txt"] = re.sub(r"(?m)^Copyright .*", notice, mit)
    for other in sorted(set(encoders) - {DEFAULT_ENCODER}):
        terms += f"\nmodels/ also holds the encoder {other}, under the licence at https://huggingface.co/{other}.\n"
    return files | {"LICENSE": f"{terms}\nThe code is under this licence:\n\n{mit}"}


def project_file(name: str) -> str:
    """A file from the checkout's root. A wheel carries a copy with its assets."""
    return next(path for path in (ASSETS / name, ASSETS.parent / name) if path.is_file()).read_text(encoding="utf-8")


def _credits() -> str:
    photos = json.loads((FOLDER / "credits.json").read_bytes())
    rows = "".join(
        f"| {photo['title']} | {photo['author']} | {photo['licence']} | {photo['source']} |\n" for photo in photos
    )
    data = (ASSETS / "CREDITS.md").read_text(encoding="utf-8")
    return f"{data}\n## The example photos\n\n| Photo | Author | Licence | Source |\n|---|---|---|---|\n{rows}"
