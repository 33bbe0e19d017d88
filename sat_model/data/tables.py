"""Tables of image and caption, as editors and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from ..errors import DataError
from ..photos import SUFFIXES
from .rows import SPLITS, Columns, Row, captions_in, find_columns, read_text, split_named

__all__ = ["SPLITS", "WORKBOOKS", "Row", "names_a_photo", "read_table", "read_text", "split_named"]

WORKBOOKS = (".xlsx", ".xls", ".ods")
_SEPARATORS = "\t|;,"
_LINES_SEARCHED = 50
_NO_HEADER = Columns(image=0, captions=(1,), split=None)


class _Layout(NamedTuple):
    separator: str
    first_line: int
    columns: Columns
    width: int


def read_table(file: Path) -> Iterator[Row]:
    lines = io.StringIO(_sheet_as_text(file) if file.suffix.lower() in WORKBOOKS else read_text(file)).readlines()
    layout = _find_layout(lines, file)
    separator, _, columns, width = layout
    assert columns.image is not None
    needed = max(columns.image, columns.captions[0], columns.split or 0) + 1
    too_wide = []
    for number, cells in _records(lines, layout, file):
        where = f"{file}, line {number}"
        while len(cells) > width and not cells[-1]:
            cells.pop()
        if not any(cells) or (not any(map(names_a_photo, cells)) and find_columns(cells) == columns):
            continue
        if len(cells) > width:
            if columns.captions != (width - 1,):
                raise DataError(f"{where}: {len(cells)} columns, not {width}. Put the caption in quotes.")
            too_wide.append(number)
            cells[width - 1 :] = [" ".join(cells[width - 1 :])]  # separators in a bare caption
        elif separator == "|" and len(cells) == 2 and (match := re.match(r"(\d) +(.*)", cells[1])):
            cells[1:] = match.groups()  # One line of Flickr30k's results.csv lacks its second bar.
        if len(cells) < needed or not cells[columns.image]:
            wanted = "image, caption" + ", split" * (columns.split is not None)
            raise DataError(f"{where}: expected {wanted}, separated by {separator!r}.")
        split = None if columns.split is None else split_named(cells[columns.split], where)
        for cell in [cells[column] for column in columns.captions if column < len(cells) and cells[column]] or [""]:
            yield from (Row(_image_name(cells[columns.image]), caption, split) for caption in captions_in(cell))
    _refuse_unnamed_columns(lines, too_wide, layout, file)


def names_a_photo(cell: str) -> bool:
    stem, _, suffix = _image_name(cell.strip().strip('"')).rpartition(".")
    return bool(stem) and f".{suffix.lower()}" in SUFFIXES


def _image_name(cell: str) -> str:
    return re.sub(r"#\d+$", "", cell)  # Flickr numbers its captions: photo.jpg#0


def _sheet_as_text(file: Path) -> str:
    try:
        with CalamineWorkbook.from_path(file) as book:
            sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (CalamineError, OSError) as error:
        raise DataError(f"{file} is not a readable workbook ({error}). Save it as CSV.") from error
    filled = {name: rows for name, rows in sheets.items() if rows}
    if len(filled) > 1:
        raise DataError(f"{file} has several sheets ({', '.join(filled)}). Save the one with the captions as CSV.")
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for rows in filled.values()
        for row in rows
    )
    return text.getvalue()


def _records(lines: list[str], layout: _Layout, file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and cells. A quoted caption may span lines, but not swallow a row."""
    number, separator = layout.first_line, layout.separator
    while number < len(lines):
        try:
            following = (lines[index] for index in range(number, len(lines)))
            reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
            cells, used = (lines[number].split(maxsplit=1), 1) if separator == " " else (next(reader), reader.line_num)
        except csv.Error as error:
            raise DataError(f"{file}, line {number + 1}: a quote is never closed ({error}).") from error
        if any(names_a_photo(cell) for line in lines[number + 1 : number + used] for cell in line.split(separator)):
            if separator in ",;":
                raise DataError(f"{file}, line {number + 1}: a quote is never closed.")
            cells, used = lines[number].split(separator), 1  # Flickr's files have bare quotes.
        yield number + 1, [cell.strip() for cell in cells]
        number += used


def _refuse_unnamed_columns(lines: list[str], too_wide: list[int], layout: _Layout, file: Path) -> None:
    """A comma in a sentence has a space after it. If most extra ones have none, they divide columns."""
    separator = re.escape(layout.separator)
    divider = re.compile(rf'{separator}["A-Za-z\u00c0-\u2dff]|"{separator} *"')
    captions = ((number, lines[number - 1].split(layout.separator, layout.width - 1)[-1]) for number in too_wide)
    divided = [number for number, caption in captions if divider.search(caption)]
    if len(divided) > max(len(too_wide) / 2, len(lines) / 20):
        raise DataError(
            f"{file}, line {divided[0]}: more than {layout.width} columns. Add a header that names them all, such as "
            "image,caption_1,caption_2, or put each caption in quotes."
        )


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _candidates(lines: list[str]) -> Iterable[tuple[int, str, list[str]]]:
    top = list(enumerate(lines[:_LINES_SEARCHED]))
    yield from ((number, separator, _cells(line, separator)) for number, line in top for separator in _SEPARATORS)
    for number, line in top:  # Spaces come last, because a title has them too.
        if len(cells := line.split(maxsplit=1)) == 2 and names_a_photo(cells[0]):
            yield number, " ", cells


def _find_layout(lines: list[str], file: Path) -> _Layout:
    """Go past titles and blank rows to the header, or to the first row that names a photo."""
    for number, separator, cells in _candidates(lines):
        columns = find_columns(cells)
        if columns.image is not None and columns.captions:
            return _Layout(separator, number + 1, columns, len(cells))
        if columns.image is not None and len(cells) > 1 and not any(map(names_a_photo, cells)):
            raise DataError(f"{file}, line {number + 1}: none of the columns ({', '.join(cells)}) is 'caption'.")
        if len(cells) >= 2 and names_a_photo(cells[0]):
            if len(cells) > 2 and (cells[1].isdecimal() or cells[-1].lower() in SPLITS):
                raise DataError(f"{file}, line {number + 1}: add a header that names these {len(cells)} columns.")
            return _Layout(separator, number, _NO_HEADER, 2)
    raise DataError(
        f"{file}, line 1: expected a header with 'image' and 'caption', or rows of a photo and its caption."
    )
