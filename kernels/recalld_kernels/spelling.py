"""Respelling UTF-8 so that any script can be cut into words as cheaply as ASCII.

ASCII stays as it is. Any other letter becomes four bytes of 0x80 or more, which hold five bits each
of its lower case. As in ASCII, a capital's first byte lacks the bit LOWER. Other symbols become
spaces, and a Chinese character, which has no spaces to go by, becomes a word of its own.
"""

import numpy as np

from recalld_kernels.jit import inline, loop
from recalld_kernels.layout import Bytes

LOWER = 0x20
SPACE, APOSTROPHE = b" '"
GROWTH = 2  # No character more than doubles in length.
PADDING = 128  # The spaces after a text, so that a vector can be loaded from anywhere in it.

_SYMBOLS = 0x2000  # The alphabets lie below this, and punctuation and arrows from here on.
_LOWER_CASE = np.array([ord(chr(point).lower()[0]) for point in range(_SYMBOLS)], np.uint16)
_APOSTROPHES = (0xB4, 0x2BC, 0x2018, 0x2019)
_MINUS = 0x2212
_NOT = tuple(b" not ")
_JAPANESE_NEGATIONS = tuple(ord(a) << 32 | ord(b) for a, b in ("ない", "なか", "せん"))


def respelled(word: str) -> bytes:
    """What `respell` makes of a word in lower case."""
    return b"".join(
        bytes([point] if point < 0x80 else [0xA0 | point >> 5 * i & 31 for i in range(4)])
        for point in map(ord, word)
    )


@loop
def respell(text: Bytes, out: Bytes) -> int:
    """Fill `out`, of `GROWTH * len(text) + PADDING` bytes or more. Returns the new length."""
    length, seen = len(text), 0
    for i in range(length):
        out[i] = text[i]
        seen |= text[i]
    if seen >= 0x80:
        length = _respell_characters(text, out)
    padding = out[length:]
    for i in range(PADDING):
        padding[i] = SPACE
    return length


@loop
def _respell_characters(text: Bytes, out: Bytes) -> int:
    read = length = previous = 0
    while read < len(text):
        point, read = _decode(text, read)
        plain = _as_ascii(point)
        if previous << 32 | point in _JAPANESE_NEGATIONS:
            for byte in _NOT:
                out[length] = byte
                length += 1
        elif plain:
            out[length] = plain
            length += 1
        elif 0x3400 <= point < 0xA000:
            out[length] = out[length + 5] = SPACE
            _write_letter(point, out, length + 1)
            length += 6
        else:
            _write_letter(point, out, length)
            length += 4
        previous = point
    return length


@inline
def _decode(text: Bytes, start: int) -> tuple[int, int]:
    """A code point and where it ends. A byte that starts no valid character is a space."""
    lead = int(np.int64(text[start]))
    if lead < 0x80:
        return lead or SPACE, start + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    if lead < 0xC2 or start + size > len(text):
        return SPACE, start + 1
    point = lead & (0x7F >> size)
    for i in range(start + 1, start + size):
        if text[i] & 0xC0 != 0x80:
            return SPACE, start + 1
        point = point << 6 | text[i] & 0x3F
    return point or SPACE, start + size


@inline
def _as_ascii(point: int) -> int:
    """The byte that stands for a character, or 0 for a letter that ASCII lacks."""
    if point < 0x80:
        return point
    if point in _APOSTROPHES:
        return APOSTROPHE
    if point == _MINUS:
        return ord("-")
    if 0xFF01 <= point <= 0xFF5E:  # Full-width forms.
        return point - 0xFEE0
    # The symbols run on into hiragana, which mostly spells grammar, and so is dropped with them.
    if point < 0xC0 or _SYMBOLS <= point < 0x30A0 or point >= 0xFE00:
        return SPACE
    return 0


@inline
def _write_letter(point: int, out: Bytes, start: int) -> None:
    lower = _LOWER_CASE[point] if point < _SYMBOLS else point
    for i in range(4):
        out[start + i] = 0xA0 | lower >> 5 * i & 31
    if lower != point:
        out[start] ^= LOWER
