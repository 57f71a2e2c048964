"""Reducing a text to the words that carry its claim, and marking its numbers, names and denials."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld_kernels.jit import inline, loop
from recalld_kernels.layout import Bytes
from recalld_kernels.lexicon import (
    FILLER,
    LIMITER,
    MIX,
    MULTIPLIER,
    NAME,
    NEGATOR,
    NUMERAL,
    UNIT,
    UNKNOWN,
    hash_at,
    hash_of,
    look_up,
)
from recalld_kernels.simd import at, below, eight_bytes, load, lowest_bit
from recalld_kernels.spelling import APOSTROPHE, LOWER, SPACE

Keys = NDArray[np.int32]

MOST_WORDS = 60  # So that a set of a text's words is the bits of one integer, with room to spare.
KEYS = 64

# In each field after the first, bit i is about word i. Fillers and negators do not count as words.
SKETCH = np.dtype(
    [
        ("words", np.int64),  # How many. None, if there are more than MOST_WORDS.
        ("numbers", np.int64),  # With their units, and identifiers that hold a digit.
        ("names", np.int64),
        ("inflected", np.int64),
        ("denied", np.int64),  # The first word after a negator, or the place for one.
        ("joined", np.int64),  # Those that directly follow the word before.
    ]
)

_LANES = 32
_NOWHERE = -_LANES
_ZERO, _COMMA, _DASH = b"0,-"
_WITHIN_NUMBERS = tuple(b".:-/")
_AFTER_AN_ANSWER = tuple(b",!")
_S, _E, _I, _Y, _T, _V, _CAPITAL_A = b"seiytvA"
_SS, _ED, _EED, _ING = (int.from_bytes(end, "little") for end in (b"ss", b"ed", b"eed", b"ing"))
_NO, _ONE, _LONGER, _AM = map(hash_of, ("no", "one", "longer", "am"))
_AND = int.from_bytes(b" and ", "little")


@loop
def sketch_text(text: Bytes, length: int, keys: Keys, sketch: Any) -> None:
    """Fill a SKETCH from respelled text, and `keys` with a hash of each word's stem or value."""
    count = numbers = names = inflected = denied = joined = stop = 0
    word_stop = negator_stop = _NOWHERE
    runs_on = 0
    for block in range(0, length, _LANES):
        letters, digits = _classify(text, block)
        starts = (letters | digits) & ~((letters | digits) << 1 | runs_on)
        runs_on = (letters | digits) >> _LANES - 1
        while starts:
            start = block + lowest_bit(starts)
            starts &= starts - 1
            if start < stop:
                continue
            bit = 1 << count
            joined = joined & ~bit | bit * _adjoins(text, word_stop, start)
            stop, has_digit = _word_end(text, start)
            word = hash_at(text, start, stop)
            role, key = look_up(word)
            end = stop  # Of all that is read with this word.
            if at(text, stop) == APOSTROPHE:
                role, end = _contraction(text, stop, role)

            if start == negator_stop + 1 and (word in (_ONE, _LONGER) or role == LIMITER):
                # "No one" and "no longer" are single negators, and "not only" denies nothing.
                denied &= ~(bit * (role == LIMITER))
                role = FILLER
            elif role == NEGATOR:
                if word != _NO or text[stop] not in _AFTER_AN_ANSWER:
                    denied, negator_stop = denied | bit, end
                role = FILLER
            elif has_digit or role >= NUMERAL:
                key, end = _read_number(text, start, stop)
                numbers |= bit
                role = NUMERAL
                if _is_letter(text[end]):  # As in "30ms" and "4th".
                    start, end = end, _word_end(text, end)[0]
                    suffix = hash_at(text, start, end)
                    suffix_role, meaning = look_up(suffix)
                    if suffix_role != FILLER:
                        keys[count] = _shorten(key)
                        key = meaning if suffix_role == UNIT else suffix
                        count, numbers, joined = count + 1, numbers | bit << 1, joined | bit << 1
            elif role == UNIT:
                numbers |= bit & joined & numbers << 1
                role = FILLER if word == _AM and not numbers & bit else UNIT
            elif role == UNKNOWN:
                key, has_ending = _stem(text, start, stop)
                names |= bit * (at(text, start) & LOWER == 0)
                inflected |= bit * has_ending
            elif role == NAME or _is_label_a(text, start, stop):
                names |= bit
                role = NAME

            stop = end
            keys[count] = _shorten(key)
            count += role != FILLER
            word_stop = _NOWHERE if role == FILLER else stop
            if count > MOST_WORDS:
                sketch["words"] = 0
                return
    sketch["words"], sketch["numbers"], sketch["names"] = count, numbers, names
    sketch["inflected"], sketch["denied"], sketch["joined"] = inflected, denied, joined


@inline
def _shorten(key: int) -> int:
    return key * MIX >> 32


@inline
def _classify(text: Bytes, start: int) -> tuple[int, int]:
    """Which of the next bytes are letters, and which are digits."""
    lanes = load(text, start, _LANES)
    letters = below(lanes - ord("a"), 26) | below(lanes - ord("A"), 26) | below(lanes - 128, 128)
    return letters, below(lanes - _ZERO, 10)


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@inline
def _is_letter(byte: int) -> bool:
    return ord("a") <= byte | LOWER <= ord("z") or byte >= 128


@inline
def _adjoins(text: Bytes, stop: int, start: int) -> bool:
    # Respelling leaves two spaces between Chinese characters.
    return bool(start - stop <= 1 + (at(text, max(stop, 0)) == SPACE))


@inline
def _word_end(text: Bytes, start: int) -> tuple[int, bool]:
    """Where a run of letters and digits stops, and whether it holds a digit."""
    has_digit = False
    while True:
        letters, digits = _classify(text, start)
        run = lowest_bit(~(letters | digits))
        has_digit |= digits & ((1 << run) - 1) != 0
        start += run
        if run < _LANES:
            return start, has_digit


@inline
def _is_label_a(text: Bytes, start: int, stop: int) -> bool:
    """Whether this is the A of "plan A", and no article."""
    is_a = (at(text, start) == _CAPITAL_A) & (stop == start + 1)
    return is_a and start >= 2 and _is_letter(text[start - 2])


@loop
def _contraction(text: Bytes, apostrophe: int, role: int) -> tuple[int, int]:
    """The role and the end of a word such as "isn't", "Ada's" or "we've"."""
    stop = _word_end(text, apostrophe + 1)[0]
    if stop == apostrophe + 2 and text[apostrophe + 1] | LOWER == _T:
        return NEGATOR, stop
    return role, stop if stop <= apostrophe + 3 else apostrophe


@inline
def _stem(text: Bytes, start: int, stop: int) -> tuple[int, bool]:
    """A hash that "try", "tries", "tried" and "trying" share, and whether there was an ending.

    It is all arithmetic, as branches on endings would often be mispredicted.
    """
    size = stop - start
    # The last eight bytes, or the word and zeros before it, with the last letter highest.
    tail = eight_bytes(text, max(start, stop - 8)) << 8 * max(8 - size, 0) | 0x2020202020202020
    cut = int((size > 3) & (_ending(tail, 0, 1) == _S) & (_ending(tail, 0, 2) != _SS))
    is_past = (_ending(tail, cut, 2) == _ED) & (_ending(tail, cut, 3) != _EED)
    is_progressive = _ending(tail, cut, 3) == _ING
    cut += 2 * (is_past & (size - cut > 3)) + 3 * (is_progressive & (size - cut > 4))
    has_ending = cut > 0
    cut += (size - cut > 2) & (_ending(tail, cut, 1) == _E)
    last = _ending(tail, cut, 1)
    cut += (size - cut > 3) & (last == _ending(tail, cut + 1, 1)) & (last < 128)
    last -= (_Y - _I) * (last == _Y)
    return hash_at(text, start, max(stop - cut - 1, start + 1)) + last, has_ending


@inline
def _ending(tail: int, cut: int, size: int) -> int:
    return tail >> 8 * (8 - cut - size) & (1 << 8 * size) - 1


@loop
def _read_number(text: Bytes, start: int, stop: int) -> tuple[int, int]:
    """The value and the end of "35", "thirty-five" or "2 million". For "1.2.3" or "db7", a hash."""
    figures = start + (text[start] | LOWER == _V)
    value, end = 0, start
    if _is_digit(text[figures]):
        value, end = _read_figures(text, figures)
        if _is_letter(text[end]) and _word_end(text, end)[1]:
            stop = _word_end(text, end)[0]
            return hash_at(text, start, stop), stop
    elif _word_end(text, start)[1]:
        return hash_at(text, start, stop), stop
    value, end = _read_numerals(text, end, value, end > start)
    is_negative = start > 0 and text[start - 1] == _DASH and text[max(start - 2, 0)] <= SPACE
    return -value if is_negative else value, end


@inline
def _read_figures(text: Bytes, end: int) -> tuple[int, int]:
    value = 0
    while True:
        if _is_digit(text[end]):
            value = 10 * value + text[end] - _ZERO
        elif text[end] in _WITHIN_NUMBERS and _is_digit(text[end + 1]):
            value = (value + 1) * MIX
        elif text[end] != _COMMA or _classify(text, end + 1)[1] & 0b1111 != 0b0111:
            return value, end
        end += 1


@inline
def _read_numerals(text: Bytes, end: int, value: int, after_figures: bool) -> tuple[int, int]:
    """Go on through the words that continue a number, and return its value and its end."""
    room = 0 if after_figures else 100  # A numeral under this can be added.
    start = end
    while True:
        if room == 100 and value and eight_bytes(text, end) & (1 << 40) - 1 == _AND:
            start += 4
        for _ in range(2):
            start += text[start] in (SPACE, _DASH)
        stop = _word_end(text, start)[0]
        if stop == start:
            return value, end
        role, amount = look_up(hash_at(text, start, stop))
        if role == MULTIPLIER:
            # In "one thousand two hundred", only the two is multiplied.
            group = value if after_figures else value % amount
            value, room = value - group + max(group, 1) * amount, min(amount, 100)
        elif role == NUMERAL and amount < room:
            value, room = value + amount, 10 * (amount >= 20)
        else:
            return value, end
        start, end, after_figures = stop, stop, False
