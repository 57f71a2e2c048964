"""Markdown notes: a memory for each paragraph and each item of a list, under its headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from markdown_it import MarkdownIt

from recalld.importers.columns import Columns, squashed
from recalld.importers.records import Found, Record
from recalld.importers.source import Source
from recalld.model.documents import too_deep
from recalld.model.errors import InvalidArgumentError

_FILE_BYTES = 8 << 20  # A note is parsed whole.
_FRONT_MATTER = re.compile(r"---\n(?!\n)(.*?\n)(?:---|\.\.\.)\n", re.DOTALL)
_DAY = re.compile(r"\d{4}-\d\d-\d\d\b")
_MARKER = re.compile(r"\s*([-+*]|\d+[.)])\s*")
_NOT_FOR_EACH = ("id", "key", "text")  # In front matter, these are the note's.
_ATTACHED = ("fence", "code_block", "definition")  # These mean little without what precedes them.


@dataclass
class _Block:
    line: int
    headings: list[str]
    text: str


def read(source: Source, columns: Columns) -> Found:
    if source.path.stat().st_size > _FILE_BYTES:
        raise InvalidArgumentError(f"a note may have {_FILE_BYTES >> 20} MiB. Split it.")
    front, body = _front_matter("".join(line.rstrip() + "\n" for line in source.lines()))
    name = source.path.stem
    for block in _blocks(body):
        heading = " > ".join(block.headings)
        text = ": ".join(filter(None, [heading, block.text]))
        values = front | {"text": text, "note_name": name, "heading": heading}
        # As in a journal: the nearest heading's day, else the front matter's, else the name's.
        is_dated = "observed_at" in columns.fields_of(tuple(front))
        for title in block.headings if is_dated else [name, *block.headings]:
            if day := _DAY.match(title):
                values["observed_at"] = day[0]
        yield Record(f"line {block.line}", values, decimal_marks=".")


def _front_matter(note: str) -> tuple[dict[str, Any], str]:
    """And the note, with blank lines in its place."""
    if not (match := _FRONT_MATTER.match(note)):
        return {}, note
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(match[1])):
            raise InvalidArgumentError("its front matter has a YAML alias. Write the value out.")
        front = yaml.load(match[1], yaml.BaseLoader)  # All as text, so "no" stays "no".
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 2
        cause = getattr(error, "problem", error)
        raise InvalidArgumentError(f"line {line}: the front matter is not YAML: {cause}.") from None
    except RecursionError:
        raise too_deep("its front matter") from None
    if not isinstance(front, dict):  # It is a text between two rules.
        return {}, note
    named = {f"note_{k}" if squashed(k) in _NOT_FOR_EACH else k: v for k, v in front.items()}
    return named, "\n" * match[0].count("\n") + note[match.end() :]


def _blocks(body: str) -> list[_Block]:
    blocks: list[_Block] = []
    open_headings: dict[int, str] = {}  # By level.
    bare: _Block | None = None  # A heading with nothing under it yet. It may be all there is.
    may_attach = False
    for kind, line, text, level in _parts(body):
        if kind == "heading_open":
            if bare and level <= max(open_headings):
                blocks.append(bare)
            open_headings = {n: h for n, h in open_headings.items() if n < level} | {level: text}
            bare, may_attach = _Block(line, list(filter(None, open_headings.values())), ""), False
        elif may_attach and (kind in _ATTACHED or blocks[-1].text.endswith(":")):
            blocks[-1].text += f"\n{text}"
        elif text:
            blocks.append(_Block(line, list(filter(None, open_headings.values())), text))
            bare, may_attach = None, True
    return [block for block in [*blocks, bare] if block and (block.text or block.headings)]


def _parts(body: str) -> Iterator[tuple[str, int, str, int]]:
    """The kind, line, text and heading's level of each outermost block or item."""
    parser = (
        MarkdownIt("commonmark", {"inline_definitions": True}).enable("table").disable("inline")
    )
    lines, tokens = body.split("\n"), parser.parse(body)
    taken = 0  # The lines before this are in a part.
    is_introduced = False
    for index, token in enumerate(tokens):
        if not token.map or token.map[0] < taken or token.type == "hr":
            continue
        if token.type.endswith("_list_open") and not is_introduced:
            continue  # Each item stands alone.
        start, taken = token.map
        text, level = "\n".join(lines[start:taken]), 0
        if token.type == "heading_open":
            text, level = tokens[index + 1].content, int(token.tag[1:])
        elif token.type == "list_item_open":
            text = _MARKER.sub("", text, count=1)
        is_introduced = token.type == "paragraph_open" and text.endswith(":")
        yield token.type, start + 1, text.strip("\n"), level
