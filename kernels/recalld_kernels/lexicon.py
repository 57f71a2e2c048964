"""The words that the tension detector knows, in a table that is indexed by their hashes."""

from collections.abc import Iterator

import numpy as np

from recalld_kernels.jit import inline
from recalld_kernels.layout import Bytes, Integers
from recalld_kernels.simd import at, eight_bytes
from recalld_kernels.spelling import respelled

# A word's role. The two that spell numbers come last, so that one comparison finds both.
UNKNOWN, FILLER, COMMON, NAME, NEGATOR, LIMITER, UNIT, NUMERAL, MULTIPLIER = range(9)

MIX = 0x2545F4914F6CDD1D  # Any large odd number with irregular bits.
_LOWER_EIGHT = 0x2020202020202020
_SLOT_BITS = 11

_WORDS = {
    # Words that come and go when a claim is reworded or negated.
    FILLER: """a an the this that these those some any there it its is are was were be been being
        do does did has have had will would shall should can could must of in on at to for by with
        as and but nor so also too either now currently still yet already anymore ever always
        really very please which who someone somebody anyone anybody something anything st nd rd th
        der das ein eine einen ist le la les un une est ne el los una es 的 了 是 有""",
    # Words that often open a sentence, where a capital does not make them names.
    COMMON: """i you he she we they my your his her our their all each every both many most several
        if when after before then today yesterday tomorrow yes ok okay hi hey hello thanks""",
    # Only those of other languages that English does not use: not "pas", "non", "sin" or "nada".
    NEGATOR: """no not never nobody none nothing nowhere neither without cannot cant dont doesnt
        didnt isnt arent wasnt werent hasnt havent hadnt wont wouldnt shouldnt couldnt mustnt
        nicht kein keine keinen keinem keiner nie niemals niemand ohne jamais aucun aucune nunca
        nadie ningún ninguna não niet geen не нет никогда 不 没 沒 未 无 無""",
    LIMITER: "only just",
}
# Each group holds the spellings of one thing.
_GROUPS = {
    NAME: """monday tuesday wednesday thursday friday saturday sunday january/jan february/feb
        april/apr june/jun july/jul august/aug september/sep/sept october/oct november/nov
        december/dec""",
    UNIT: """ms/millisecond/milliseconds s/sec/secs/second/seconds min/mins/minute/minutes
        h/hr/hrs/hour/hours day/days week/weeks month/months year/years am pm kb mb gb tb""",
}
_NUMERALS = """zero/零 one/first/一 two/二/两 three/third/三 four/fourth/四 five/fifth/五
    six/sixth/六 seven/seventh/七 eight/eighth/八 nine/ninth/九 ten/tenth eleven/eleventh
    twelve/twelfth thirteen fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MULTIPLIERS = {
    "十": 10,
    "dozen": 12,
    "hundred/百": 100,
    "thousand/千": 1000,
    "万": 10**4,
    "million": 10**6,
    "billion": 10**9,
}


def hash_of(word: str) -> int:
    """What `hash_at` gives for a word in lower case."""
    letters, mixed = respelled(word), 0
    for start in range(0, len(letters), 8):
        mixed = (mixed + int.from_bytes(letters[start : start + 8], "little")) * MIX
        mixed = (mixed + 2**63) % 2**64 - 2**63
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    return mixed


@inline
def hash_at(text: Bytes, start: int, stop: int) -> int:
    """A hash of a word of respelled text, whatever its case."""
    mixed = 0
    while True:
        spare_bits = 8 * max(start + 8 - stop, 0)
        letters: int = (eight_bytes(text, start) | _LOWER_EIGHT) & ~(-256 << 56 - spare_bits)
        mixed = (mixed + letters) * MIX
        mixed ^= mixed >> 32 & 0xFFFFFFFF
        start += 8
        if start >= stop:
            return mixed


def _entries() -> Iterator[tuple[str, int, int]]:
    """Spellings with slashes between them, their role, and their value or shared hash."""
    for role, groups in (_WORDS | _GROUPS).items():
        for group in groups.split():
            yield group, role, hash_of(group.split("/")[0])
    yield from ((group, NUMERAL, value) for value, group in enumerate(_NUMERALS.split()))
    yield from ((word, NUMERAL, 10 * tens) for tens, word in enumerate(_TENS.split(), 2))
    yield from ((group, MULTIPLIER, value) for group, value in _MULTIPLIERS.items())


def _build_table() -> Integers:
    """[slot, hash or role or meaning], flat. A word whose slot is taken goes to the next."""
    table = np.zeros((2**_SLOT_BITS, 3), np.int64)
    for group, role, meaning in _entries():
        for word in map(hash_of, group.split("/")):
            slot = word % len(table)
            while table[slot, 0]:
                slot = (slot + 1) % len(table)
            table[slot] = word, role, meaning
    return table.ravel()


_TABLE = _build_table()


@inline
def look_up(word: int) -> tuple[int, int]:
    """The role of the word with this hash, and its meaning if the role is not UNKNOWN."""
    slot = word
    while True:
        slot &= (1 << _SLOT_BITS) - 1
        held = at(_TABLE, 3 * slot)
        # One test for "found or empty", which the processor predicts far better than either.
        if min(np.uint64(held), np.uint64(held ^ word)) == 0:
            return at(_TABLE, 3 * slot + 1), at(_TABLE, 3 * slot + 2)
        slot += 1
