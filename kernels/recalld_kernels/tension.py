"""Finding texts that say nearly the same, yet differ in a number, a name or a negation."""

from typing import Any

import numpy as np

from recalld_kernels.jit import helper, inline, kernel, loop, reads
from recalld_kernels.layout import Bytes, Integers, Records
from recalld_kernels.simd import at, below, count_bits, load, lowest_bit
from recalld_kernels.sketch import KEYS, SKETCH, Keys, sketch_text
from recalld_kernels.spelling import GROWTH, PADDING, respell

MOST = 3  # Partners reported for one text.
LONGEST = 512  # In bytes. A longer text makes many claims, and is not compared.

# The fruitless word-by-word comparisons that a call may make, shared evenly among its texts. That
# is every pair of 200 texts, and keeps 1,000 of one template from taking half a million.
_COMPARISONS = 200 * 200
_SHARED_FOR_AN_ADDITION = 3  # Beside a changed value, one text may add a word for every so many.

# What rules out most pairs at a glance. A word sets one bit of a mask, chosen by its hash.
_OUTLINE = np.dtype(
    [
        ("all", np.int64),
        ("plain", np.int64),  # The words that are neither numbers nor names.
        ("digest", np.int64),  # Of the words in order, and their denials.
        ("owner", np.int64),
        ("found", np.int64),  # Partners so far.
        ("tries", np.int64),  # What is left of its share of the comparisons.
    ]
)


@helper
def pairs_in_tension(data: Bytes, spans: Integers) -> Integers:
    """[n, MOST]: the texts that each text is in tension with, lowest first and padded with -1.

    `data` is UTF-8, and `spans` is [n, start or stop or owner]. Two texts are compared if their
    owners are equal or one is 0. A span that is empty, too long or outside `data` is never marked.
    """
    count = len(spans)
    partners = np.full((count, MOST), -1, np.int64)
    if count > 1:
        text = np.empty(GROWTH * LONGEST + PADDING, np.uint8)
        keys = np.empty((count, KEYS), np.int32)
        sketches, outlines = np.empty(count, SKETCH), np.empty(count, _OUTLINE)
        _sketch_all(data, spans, text, keys, sketches, outlines)
        _pair_up(keys, sketches, outlines, partners)
    return partners


@loop
def _sketch_all(
    data: Bytes, spans: Integers, text: Bytes, keys: Keys, sketches: Records, outlines: Records
) -> None:
    for i in range(len(spans)):
        start, stop, owner = spans[i, 0], spans[i, 1], spans[i, 2]
        if not 0 <= start <= stop <= len(data) or stop - start > LONGEST:
            start = stop = 0
        sketch, outline = sketches[i], outlines[i]
        sketch_text(text, respell(data[start:stop], text), keys[i], sketch)
        every, plain, digest = 0, 0, sketch["denied"]
        values = sketch["numbers"] | sketch["names"]
        for word in range(sketch["words"]):
            key = at(keys[i], word)
            every |= 1 << (key & 63)
            plain |= (~values >> word & 1) << (key & 63)
            digest = 31 * digest + key
        outline["all"], outline["plain"], outline["digest"] = every, plain, digest
        outline["owner"], outline["found"] = owner, 0
        outline["tries"] = _COMPARISONS // len(spans) + 1


@loop
def _pair_up(keys: Keys, sketches: Records, outlines: Records, partners: Integers) -> None:
    for i in range(len(outlines)):
        a = outlines[i]
        if not a["all"]:
            continue
        for j in range(i + 1, len(outlines)):
            b = outlines[j]
            if not _worth_comparing(a, b):
                continue
            if not _in_tension(keys[i], sketches[i], keys[j], sketches[j]):
                a["tries"] -= 1
                b["tries"] -= 1
                continue
            for outline, text, partner in ((a, i, j), (b, j, i)):
                if outline["found"] < MOST:
                    partners[text, outline["found"]] = partner
                    outline["found"] += 1
                if outline["found"] == MOST:
                    outline["tries"] = 0


@inline
def _worth_comparing(a: Any, b: Any) -> bool:
    # Every rule needs all the plain words of one text to be in the other.
    return bool(
        (a["plain"] & ~b["all"] == 0 or b["plain"] & ~a["all"] == 0)
        and max(a["tries"], b["tries"]) > 0
        and a["digest"] != b["digest"]
        and a["all"] & b["all"] != 0
        and (a["owner"] == b["owner"] or a["owner"] == 0 or b["owner"] == 0)
    )


@loop
def _in_tension(a_keys: Keys, a: Any, b_keys: Keys, b: Any) -> bool:
    only_a, only_b = _unshared(a_keys, a["words"], b_keys, b["words"])
    shared = a["words"] - count_bits(only_a)
    a_denials, b_denials = count_bits(a["denied"]), count_bits(b["denied"])
    if shared == 0:
        return False
    if a_denials and not b_denials:
        return _denies(only_a, only_b, shared)
    if b_denials and not a_denials:
        return _denies(only_b, only_a, shared)
    if only_a | only_b:
        return a_denials == b_denials and _one_value_differs(a, only_a, b, only_b, shared)
    return a_denials != b_denials or _deny_different_words(a_keys, a, b_keys, b)


@inline
def _unshared(a_keys: Keys, a_words: int, b_keys: Keys, b_words: int) -> tuple[int, int]:
    """The words of each text that are left when equal ones are paired off, in any order."""
    only_a, only_b = 0, (1 << b_words) - 1
    lanes = load(b_keys, 0, KEYS)
    for word in range(a_words):
        equal = below(lanes ^ at(a_keys, word), 1) & only_b
        only_b ^= equal & -equal
        only_a |= (equal == 0) << word
    return only_a, only_b


@inline
def _denies(only_denial: int, only_claim: int, shared: int) -> bool:
    """Whether a negated text denies a plain one.

    The claim may say more: "likes black coffee" is denied by "doesn't like coffee". The denial may
    not: "doesn't like cold coffee" sits well with "likes coffee".
    """
    return bool(only_denial == 0 and count_bits(only_claim) <= shared)


@inline
def _deny_different_words(a_keys: Keys, a: Any, b_keys: Keys, b: Any) -> bool:
    """For texts of the same words: "tabs, not spaces" against "spaces, not tabs"."""
    word = lowest_bit(a["denied"])
    in_one_place = a["denied"] == b["denied"] and 0 < word < a["words"]
    return bool(in_one_place and a_keys[word] != b_keys[word])


@inline
def _one_value_differs(a: Any, only_a: int, b: Any, only_b: int, shared: int) -> bool:
    """Whether one number or name gave way to another, and little else changed."""
    a_value, b_value = only_a & (a["numbers"] | a["names"]), only_b & (b["numbers"] | b["names"])
    a_added, b_added = count_bits(only_a ^ a_value), count_bits(only_b ^ b_value)
    if (a_added and b_added) or (a_added + b_added) * _SHARED_FOR_AN_ADDITION > shared:
        return False
    if not (_is_one_phrase(a, a_value) and _is_one_phrase(b, b_value)):
        return False
    if a_value & a["numbers"] and b_value & b["numbers"]:
        return True
    # A first word has its capital anyway. If both have endings too, they are "Likes" and "Loves".
    are_verbs = a_value == b_value == 1 and a["inflected"] & b["inflected"] & 1
    return bool(a_value & a["names"] and b_value & b["names"] and not are_verbs)


@inline
def _is_one_phrase(sketch: Any, words: int) -> bool:
    """Whether the words lie in one run of numbers and names, as in "New York" or "3 May 2030"."""
    runs_on = sketch["joined"] & (sketch["numbers"] | sketch["names"])
    first = words & -words
    runs_on |= first
    phrase = runs_on & ~(runs_on + first)  # The carry clears the run that starts at the first.
    return bool(words & ~phrase == 0)


@kernel(reads(np.uint8), reads(np.int64, 2))
def tensions(data: Bytes, spans: Integers) -> Integers:
    """`pairs_in_tension`, for Python."""
    return pairs_in_tension(data, spans)
