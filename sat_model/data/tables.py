"""Tables of image and caption, as editors and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from ..errors import DataError
from .rows import Columns, Row, captions_in, find_columns, image_name, photo_cells, read_text, split_named

WORKBOOKS = (".xlsx", ".xls", ".ods")
_SEPARATORS = "\t|;,"
_LINES_SEARCHED = 50


class Layout(NamedTuple):
    separator: str
    first_line: int
    columns: Columns
    header: list[str]


NEW_TABLE = Layout(",", 0, Columns(image=0, captions=(1,), split=None), ["image", "caption"])


def table_layout(file: Path) -> Layout:
    return _find_layout(_lines(file), file)


def read_table(file: Path) -> Iterator[Row]:
    lines = _lines(file)
    separator, _, columns, header = layout = _find_layout(lines, file)
    assert columns.image is not None
    needed = max(columns.image, columns.captions[0], columns.split or 0) + 1
    for number, cells in _records(lines, layout, file):
        where = f"{file}, line {number}"
        if not any(cells) or cells[: len(header)] == header:
            continue
        if any(cells[len(header) :]):
            raise DataError(
                f"{where}: more than {len(header)} columns. Put a caption with {separator!r} in it in quotes, or add "
                "a header that names every column, such as image,caption_1,caption_2."
            )
        if separator == "|" and len(cells) == 2 < len(header) and (match := re.match(r"(\d) +(.*)", cells[1])):
            cells[1:] = match.groups()  # One line of Flickr30k's results.csv lacks its second bar.
        if len(cells) < needed or not cells[columns.image]:
            wanted = "image, caption" + ", split" * (columns.split is not None)
            raise DataError(f"{where}: expected {wanted}, separated by {separator!r}.")
        split = None if columns.split is None else split_named(cells[columns.split], where)
        for cell in [cells[column] for column in columns.captions if column < len(cells) and cells[column]] or [""]:
            yield from (Row(image_name(cells[columns.image]), text, split) for text in captions_in(cell, where))


def _lines(file: Path) -> list[str]:
    return io.StringIO(_sheet_as_text(file) if file.suffix.lower() in WORKBOOKS else read_text(file)).readlines()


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


def _records(lines: list[str], layout: Layout, file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and cells. A quoted caption may span lines, but not swallow a row."""
    number, separator = layout.first_line, layout.separator
    while number < len(lines):
        try:
            following = (lines[index] for index in range(number, len(lines)))
            reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
            cells, used = (lines[number].split(maxsplit=1), 1) if separator == " " else (next(reader), reader.line_num)
        except csv.Error as error:
            raise DataError(f"{file}, line {number + 1}: a quote is never closed ({error}).") from error
        if any(photo_cells(line.split(separator)) for line in lines[number + 1 : number + used]):
            if separator in ",;":
                raise DataError(f"{file}, line {number + 1}: a quote is never closed.")
            cells, used = lines[number].split(separator), 1  # Flickr's files have bare quotes.
        yield number + 1, [cell.strip() for cell in cells]
        number += used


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
        if len(cells := line.split(maxsplit=1)) == 2 and photo_cells(cells[:1]):
            yield number, " ", cells


def _find_layout(lines: list[str], file: Path) -> Layout:
    """Go past titles and blank rows to the header, or to the first row that names a photo."""
    for number, separator, cells in _candidates(lines):
        where = f"{file}, line {number + 1}"
        if len(cells) < 2:
            continue
        if photos := photo_cells(cells):
            if photos[0] != 0:
                raise DataError(f"{where}: add a header that names these {len(cells)} columns, such as image,caption.")
            return NEW_TABLE._replace(separator=separator, first_line=number)
        below = next(filter(None, (_cells(line, separator) for line in lines[number + 1 : _LINES_SEARCHED])), [])
        columns = find_columns(tuple(cells), photo_cells(below[: len(cells)]))
        if columns.image is not None and columns.captions:
            return Layout(separator, number + 1, columns, cells)
        # Two columns of unknown names, with the photos first, read as if there were no header.
        heads_a_table = photo_cells(below) and (len(cells) > 2 or photo_cells(below) != (0,))
        if heads_a_table or find_columns(tuple(cells)).image is not None:
            wanted = "image" if columns.image is None else "caption"
            raise DataError(f"{where}: none of the columns ({', '.join(cells)}) is '{wanted}'. Give one that name.")
    raise DataError(
        f"{file}, line 1: expected a header with 'image' and 'caption', or rows of a photo and its caption."
    )
