"""curve.csv: a run's loss and validation score by epoch, for a spreadsheet."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..storage.files import write_atomically

_COLUMNS = ("epoch", "train_loss", "val_cider")


def write_curve(out: Path, curve: Sequence[Mapping[str, Any]], force: bool, report: Callable[[str], None]) -> None:
    path, head = out / "curve.csv", ",".join(_COLUMNS).encode()
    rows = (",".join("" if point[name] is None else str(point[name]) for name in _COLUMNS) for point in curve)
    try:
        if path.exists() and not force and path.read_bytes().splitlines()[:1] not in ([], [head]):
            report(
                f"{path} exists and is not a run's curve, so it is left alone. "
                "The checkpoint has the curve; --force replaces the file."
            )
        else:
            write_atomically(path, b"\n".join([head, *map(str.encode, rows), b""]))
    except PermissionError:  # Windows locks a file that is open in a spreadsheet.
        report("curve.csv is open in another program, and was not updated. The checkpoint has the curve.")
