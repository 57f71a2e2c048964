"""What readers find in a file. A place is where: "line 7", or in Parquet "row 7"."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple


class Record(NamedTuple):
    """A row, under the file's own names for its columns."""

    place: str
    values: dict[str, Any]
    decimal_marks: str = ""  # Set if every value is text, as in CSV: how numbers may be written.


class Remark(NamedTuple):
    """Something to tell whoever imports, such as that a part is left out."""

    place: str
    what: str


class Private(NamedTuple):
    """A sign that rows with no user are not meant for the whole team."""

    why: str


class Bad(NamedTuple):
    place: str
    why: str


Found = Iterator[Record | Remark | Private | Bad]


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))  # As pandas has it.
