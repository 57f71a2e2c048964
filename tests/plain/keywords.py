"""What keyword recall means: BM25 for every memory that holds a word of the query."""

import math
from statistics import fmean

import pytest

from recalld.text.words import DEFAULT_LANGUAGE, analyzer_for
from tests.plain.recall import weight

K1, B = 1.2, 0.75


def bm25(visible, query):
    """By (user, id), over the sum of the query words' idf. The query holds no identifier."""
    analyzer = analyzer_for(DEFAULT_LANGUAGE)
    texts = {
        (m["user"], m["id"]): words
        for m in visible
        if (words := analyzer.words(f"{m['text']} {m['key']}"))
    }
    idf = {}
    for word in analyzer.query(query).words:
        holders = sum(word in words for words in texts.values())
        idf[word] = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
    mean_length = fmean(map(len, texts.values())) if texts else 0

    def score(words):
        damping = K1 * (1 - B + B * len(words) / mean_length)
        return sum(idf[w] * words.count(w) / (words.count(w) + damping) for w in idf)

    return {name: score(w) / sum(idf.values()) for name, w in texts.items() if idf.keys() & w}


def check_keyword_recall(team, twin, query, now, k=10, decay=True, **scope):
    """Hold a team to its twin, and return the hits. Scores that nearly tie may swap places."""
    # Words get their rarity from all that the user can see, whatever the task and the filter.
    relevance = bm25(twin.list(scope.get("user", ""), scope.get("all_users", False)), query)
    scores = {
        name: relevance[name] * weight(memory, now, decay)
        for memory in twin.list(**scope)
        if (name := (memory["user"], memory["id"])) in relevance
    }
    hits = team.recall(query, mode="keyword", k=k, decay=decay, **scope)
    names = [(hit.user, hit.id) for hit in hits]
    assert len(set(names)) == len(names)
    for found, expected in (
        ([hit.score for hit in hits], sorted(scores.values(), reverse=True)[:k]),
        ([hit.score for hit in hits], [scores[name] for name in names]),
        ([hit.relevance for hit in hits], [relevance[name] for name in names]),
    ):
        assert found == pytest.approx(expected, rel=1e-5), (query, scope, found, expected)
    return hits
