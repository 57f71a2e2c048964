"""Take what is sound from a model's reply, trusting neither its form nor its content."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from recalld.distilling.prompts import Page
from recalld.v1.recalld_pb2 import Memory

# They bound the search, which could otherwise take the square of the reply's length.
_CHARACTERS_READ = 1 << 16
_OBJECTS_TRIED = 200

_DECODER = json.JSONDecoder(strict=False)  # Models put bare line breaks in strings.
_OBJECT_START = re.compile(r'\{\s*"')
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_NUMBER = re.compile(r"[0-9]{1,6}")


def objects_with(field: str, reply: str) -> Iterator[dict[str, Any]]:
    """Each whole JSON object that has the field: fenced, amid prose, or in a list cut short."""
    text, end = _THINKING.sub("", reply)[:_CHARACTERS_READ], 0
    for start in islice(_OBJECT_START.finditer(text), _OBJECTS_TRIED):
        if start.start() < end:
            continue
        try:
            found, after = _DECODER.raw_decode(text, start.start())
        except RecursionError, ValueError:
            continue
        if field in found:
            end = after
            yield found


def read_text(value: object, limit: int) -> str:
    """One line. Empty if it is too long, since cutting a claim can turn its meaning."""
    if not isinstance(value, str):
        return ""
    text = " ".join(_UNSTORABLE.sub("", value).split())
    return text if len(text) <= limit and any(map(str.isalnum, text)) else ""


def read_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def read_citations(value: object, page: Page) -> list[Memory]:
    """The page's memories that the numbers name, in order."""
    numbers = {int(str(each)) for each in read_list(value) if _NUMBER.fullmatch(str(each))}
    return [memory for number, memory in enumerate(page.memories, 1) if number in numbers]
