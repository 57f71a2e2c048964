"""An episode's most salient passages, chosen without a model.

A passage is worth the words that it adds to the digest, for the tokens that it costs. A word is
worth more if the episode returns to it, and a passage if it is the kind that is asked about later.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import regex

from recalld.distilling.passages import KEY_EVENTS, Passage, read_passages
from recalld.distilling.sources import derived
from recalld.text.words import Analyzer
from recalld.v1.recalld_pb2 import Memory

_COMPRESSION = 12
_FEWEST_TOKENS = 24  # About one sentence.
_MOST_TOKENS = 4096

# The factors of a passage's worth. Dialogue has no key events, so theirs is a judgment.
_KEY_EVENT = 4.0
_FIGURE = 1.5
_NAME = 1.5
_QUESTION = 0.5
_TERSENESS_POWER = 0.5
_OVERHEAD_TOKENS = 10  # Without it, headings and other fragments would win.

_HAS_FIGURE = regex.compile(r"(?<=\p{L}.*)\d|^\d+[^\d.)]")  # But not the number of a list's item.
_HAS_NAME = regex.compile(r"[\p{Ll},] \p{Lu}\p{L}")


def digest(episode: Sequence[Memory], analyzer: Analyzer) -> Memory | None:
    """Passages verbatim and in order, one a line. None if the episode is too short for one."""
    passages = read_passages(episode)
    budget = min(_tokens_in(episode, passages) // _COMPRESSION, _MOST_TOKENS)
    if budget < _FEWEST_TOKENS:
        return None
    chosen = [passages[place] for place in sorted(_choose(passages, analyzer, budget))]
    if not chosen:
        return None
    text = "\n".join(passage.text for passage in chosen)
    return derived(text, (each.memory for each in chosen), kind="summary", source="synthetic")


def _tokens_in(episode: Sequence[Memory], passages: list[Passage]) -> int:
    """What was not read is taken to be as dense as what was."""
    read = sum(len(passage.text) + 1 for passage in passages)
    whole = sum(len(memory.text) for memory in episode)
    return sum(passage.tokens for passage in passages) * whole // max(read, 1)


def _choose(passages: list[Passage], analyzer: Analyzer, budget: int) -> list[int]:
    words = [analyzer.query(passage.text).words for passage in passages]
    uses = Counter(word for own in words for word in own)
    unsaid = {word: 1 + math.log(count) for word, count in uses.items()}
    terseness = _terseness(passages)
    rates = [
        _salience(each) * terseness[each.memory.agent] / (each.tokens + _OVERHEAD_TOKENS)
        for each in passages
    ]

    def worth(place: int) -> float:
        return rates[place] * sum(unsaid[word] for word in words[place])

    # Worth only falls as the digest grows, so only the best candidate needs a fresh look.
    queue = sorted((-worth(place), place) for place in range(len(passages)))
    chosen = []
    while queue:
        former, place = heapq.heappop(queue)
        if passages[place].tokens > budget or not (present := worth(place)):
            continue
        if present < -former:
            heapq.heappush(queue, (-present, place))
            continue
        chosen.append(place)
        budget -= passages[place].tokens
        unsaid.update(dict.fromkeys(words[place], 0))
    return chosen


def _salience(passage: Passage) -> float:
    text = passage.text
    signals = (
        (_KEY_EVENT, passage.memory.event in KEY_EVENTS),
        (_FIGURE, _HAS_FIGURE.search(text)),
        (_NAME, _HAS_NAME.search(text)),
        (_QUESTION, text.endswith(("?", "\uff1f"))),
    )
    return math.prod(factor for factor, applies in signals if applies)


def _terseness(passages: list[Passage]) -> dict[str, float]:
    """By author. Whoever writes little at a time says more in a word than a model or a tool."""
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for passage in passages:
        sizes[passage.memory.agent][passage.memory.id] += passage.tokens
    return {agent: fmean(own.values()) ** -_TERSENESS_POWER for agent, own in sizes.items()}
