"""How much of each question's evidence recall finds, through the public API at its defaults."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import pyarrow as pa

import recalld
from recalld.client.records import Mode
from recalld.embedding import Embedder
from recalld_bench.contenders.recalld_engine import TEAM, load_and_index
from recalld_bench.errors import BadFileError
from recalld_bench.labelled import MEMORY, SESSION, LabelledStore, Question
from recalld_bench.results import QualityResult, Scores, Scoring
from recalld_bench.vector_cache import embed_cached

_MODES: dict[str, Mode | None] = {"hybrid": None, "semantic": "semantic", "keyword": "keyword"}
_DEFAULT_K = {MEMORY: 10, SESSION: 5}
_HITS_FOR_EACH = {MEMORY: 1, SESSION: 10}

Shares = dict[str, float]  # By mode, how much of one question's evidence was found.


def run_quality(
    name: str,
    stores: Sequence[LabelledStore],
    k: int | None,
    db: recalld.Client,
    embedder: Embedder,
    announce: Callable[[str], None],
) -> QualityResult:
    """`embedder` must be the one that `db` embeds queries with."""
    unit = stores[0].unit
    k = k or _DEFAULT_K[unit]
    overall: list[Shares] = []
    by_category: dict[str, list[Shares]] = defaultdict(list)
    for store in stores:
        announce(f"Scoring {store.place}")
        try:
            for question, shares in _ask(db.team(TEAM), embedder, store, k):
                overall.append(shares)
                if question.category:
                    by_category[question.category].append(shares)
        except recalld.InvalidArgumentError as error:
            raise BadFileError(f"{store.place}: {error}") from None
        finally:
            db.team(TEAM).drop()
    memories = [memory for store in stores for memory in store.memories]
    blank = sum(not memory.text.strip() for memory in memories)
    return QualityResult(
        file=name,
        unit=unit,
        k=k,
        stores=len(stores),
        memories=len(memories) - blank,
        blank_memories=blank,
        ignored_fields=sorted({field for store in stores for field in store.ignored_fields}),
        overall=_scoring(overall),
        categories={category: _scoring(by_category[category]) for category in sorted(by_category)},
    )


def _ask(
    team: recalld.Team, embedder: Embedder, store: LabelledStore, k: int
) -> Iterator[tuple[Question, Shares]]:
    memories = [memory for memory in store.memories if memory.text.strip()]
    texts = [memory.text for memory in memories]
    columns = {
        # Positions stand in for the file's ids, which may give the answers away.
        "id": list(map(str, range(len(memories)))),
        "text": texts,
        "vector": [list(parts) for parts in embed_cached(embedder, texts)],
        "session": [memory.session for memory in memories],
        "agent": [memory.agent for memory in memories],
        "observed_at": pa.array([m.observed_at for m in memories], pa.timestamp("us", "UTC")),
    }
    load_and_index(team, pa.table(columns))

    def share_found(question: Question, mode: Mode | None) -> float:
        wanted = k * _HITS_FOR_EACH[store.unit]
        hits = team.recall(question.text, k=wanted, mode=mode, now=question.asked_at)
        labels = list(dict.fromkeys(memories[int(hit.id)].label for hit in hits))
        return len(question.evidence.intersection(labels[:k])) / len(question.evidence)

    for question in store.questions:
        yield question, {name: share_found(question, mode) for name, mode in _MODES.items()}


def _scoring(questions: Sequence[Shares]) -> Scoring:
    def scores(shares: list[float]) -> Scores:
        return Scores(
            recall=100 * fmean(shares),
            any=100 * fmean(share > 0 for share in shares),
            all=100 * fmean(share == 1 for share in shares),
        )

    modes = {mode: scores([shares[mode] for shares in questions]) for mode in _MODES}
    return Scoring(len(questions), modes)
