"""Cut an episode into sentences and lines, reading a bounded amount of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from recalld.distilling.sources import spread
from recalld.packs.tokens import estimate_tokens
from recalld.v1.recalld_pb2 import Memory

KEY_EVENTS = ("decision", "constraint", "failure")

_MEMORIES_READ = 2000
_CHARACTERS_READ = 400_000
_PASSAGES_READ = 10_000

# A full stop ends nothing after an initial, a title such as "Dr." or the number of a list's item.
_BREAK = regex.compile(
    r"""(?x) [\r\n]+ | (?<=[\u3002\uff01\uff1f])
    | (?<=[.!?]["')\u201d]?) (?<!\b\p{L}\. | \b\p{Lu}[rst]s?\. | (?:^|\n)[ ]{0,8}\d{1,2}\.)
      [ ]+ (?!\p{Ll})"""
)
# An endless line is cut at spaces, if it has any.
_STRETCH = regex.compile(r"\S.{0,299}(?!\S)|\S{1,100}")


@dataclass(frozen=True)
class Passage:
    text: str
    tokens: int  # With the line break that follows it.
    memory: Memory


def read_passages(episode: Sequence[Memory]) -> list[Passage]:
    """In order. Of a huge episode: a sample of its memories, and both ends of the longest."""
    memories = _sample([memory for memory in episode if memory.text])
    allowance = _allowance([len(memory.text) for memory in memories])
    found = [(text, memory) for memory in memories for text in _split(memory.text, allowance)]
    return [
        Passage(text, estimate_tokens(text) + 1, memory)
        for text, memory in spread(found, _PASSAGES_READ)
    ]


def _sample(memories: list[Memory]) -> list[Memory]:
    key = [place for place, memory in enumerate(memories) if memory.event in KEY_EVENTS]
    places = {*spread(key, _MEMORIES_READ), *spread(range(len(memories)), _MEMORIES_READ)}
    return [memories[place] for place in sorted(places)]


def _allowance(lengths: list[int]) -> int:
    """The characters to read of each text. What short ones leave goes to the long ones."""
    left = _CHARACTERS_READ
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return share
        left -= length
    return _CHARACTERS_READ


def _split(text: str, allowance: int) -> Iterator[str]:
    half = allowance // 2
    for part in [text] if len(text) <= allowance else [text[:half], text[-half:]]:
        for sentence in _BREAK.split(part):
            yield from _STRETCH.findall(sentence.strip())
