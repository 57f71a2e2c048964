"""What survives in each session's digest, beside its opening at the same size, and the whole."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from statistics import fmean

import bm25s
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from recalld.distilling.digests import digest
from recalld.packs.tokens import estimate_tokens
from recalld.text.words import DEFAULT_LANGUAGE, analyzer_for
from recalld.v1.recalld_pb2 import Memory
from recalld_bench.labelled import LabelledStore, Question, read_stores

_METHODS = _DIGEST, _TRUNCATION, _WHOLE = "digest", "truncation", "whole"
_SESSIONS_SEARCHED = 5
_ANALYZER = analyzer_for(DEFAULT_LANGUAGE)


@dataclass(frozen=True)
class Survival:
    """Percentages, each over the questions that it applies to. None if there are none."""

    evidence_found: float | None  # Of the evidence's sessions: in the top 5, by BM25.
    evidence_words: float | None  # Of the question's words that those sessions hold.
    answers: float | None  # Of the answers that they hold word for word.
    answer_words: float | None  # Of the answer's words that they hold.


@dataclass(frozen=True)
class DistilResult:
    file: str
    stores: int
    sessions: int
    undigested_sessions: int  # Every method keeps these whole.
    questions: int
    literal_answers: int
    tokens: dict[str, int]  # By method, as are the next two.
    ratio: dict[str, float]
    survival: dict[str, Survival]


def run_distil(path: Path, chosen: slice) -> DistilResult:
    stores = read_stores(path, chosen)
    tokens = dict.fromkeys(_METHODS, 0)
    scores: dict[str, list[Survival]] = defaultdict(list)
    sessions = undigested = 0
    for store in stores:
        versions = {name: _versions(episode) for name, episode in _episodes(store).items()}
        sessions += len(versions)
        undigested += sum(each[_DIGEST] == each[_WHOLE] for each in versions.values())
        wholes = {name: each[_WHOLE] for name, each in versions.items()}
        for method in _METHODS:
            kept = {name: each[method] for name, each in versions.items()}
            tokens[method] += sum(map(estimate_tokens, kept.values()))
            scores[method] += _score(store, wholes, kept)
    return DistilResult(
        file=str(path),
        stores=len(stores),
        sessions=sessions,
        undigested_sessions=undigested,
        questions=len(scores[_WHOLE]),
        literal_answers=sum(score.answers is not None for score in scores[_WHOLE]),
        tokens=tokens,
        ratio={method: tokens[_WHOLE] / max(tokens[method], 1) for method in _METHODS},
        survival={
            method: Survival(*map(_mean, zip(*map(astuple, own), strict=True)))
            for method, own in scores.items()
        },
    )


def as_json(result: DistilResult) -> str:
    return json.dumps(asdict(result), indent=2)


def print_distil(console: Console, result: DistilResult) -> None:
    headers = ("tokens", "ratio", "evidence\nfound", "evidence\nwords", "answers", "answer\nwords")
    table = Table("", *(Column(name, justify="right") for name in headers), box=box.SIMPLE_HEAD)
    for method, survival in result.survival.items():
        shares = ("n/a" if share is None else f"{share:.1f}%" for share in astuple(survival))
        table.add_row(method, f"{result.tokens[method]:,}", f"{result.ratio[method]:.1f}", *shares)
    console.print(Text(result.file, "bold"), soft_wrap=True)
    console.print(table)
    console.print(
        f"{result.sessions:,} sessions, of which {result.undigested_sessions:,} have no digest and "
        f"are kept whole. {result.questions:,} questions, of which {result.literal_answers:,} have "
        "an answer that the evidence holds word for word."
    )


def _episodes(store: LabelledStore) -> dict[str, list[Memory]]:
    episodes: dict[str, list[Memory]] = defaultdict(list)
    for place, memory in enumerate(store.memories):
        episodes[memory.session].append(Memory(id=str(place), text=memory.text, agent=memory.agent))
    return episodes


def _versions(episode: list[Memory]) -> dict[str, str]:
    whole = "\n".join(memory.text for memory in episode)
    if (short := digest(episode, _ANALYZER)) is None:
        return dict.fromkeys(_METHODS, whole)
    size = estimate_tokens(short.text)
    ends = range(1, min(len(whole), 5 * size) + 1)  # No token has over five characters.
    end = bisect_right(ends, size, key=lambda end: estimate_tokens(whole[:end]))
    return {_DIGEST: short.text, _TRUNCATION: whole[:end], _WHOLE: whole}


def _score(store: LabelledStore, wholes: dict[str, str], kept: dict[str, str]) -> list[Survival]:
    words = {name: _ANALYZER.words(text) for name, text in kept.items()}
    scores = []
    for question in store.questions:
        evidence = sorted({m.session for m in store.memories if m.label in question.evidence})
        before = [word for name in evidence for word in _ANALYZER.words(wholes[name])]
        after = [word for name in evidence for word in words[name]]
        answer = _ANALYZER.words(question.answer)
        is_literal = bool(answer) and _holds(before, answer)
        scores.append(
            Survival(
                100 * len(_search(question, words).intersection(evidence)) / len(evidence),
                _words_left(question.text, before, after),
                100 * _holds(after, answer) if is_literal else None,
                _words_left(question.answer, before, after),
            )
        )
    return scores


def _search(question: Question, words: dict[str, list[str]]) -> set[str]:
    asked = _ANALYZER.query(question.text).words
    if not (asked and any(words.values())):
        return set()
    index = bm25s.BM25()
    index.index(list(words.values()), show_progress=False)
    ranked = sorted(zip(-index.get_scores(asked), words, strict=True))
    return {name for score, name in ranked[:_SESSIONS_SEARCHED] if score}


def _holds(words: list[str], phrase: list[str]) -> bool:
    return any(
        words[start : start + len(phrase)] == phrase
        for start, word in enumerate(words)
        if word == phrase[0]
    )


def _words_left(text: str, before: list[str], after: list[str]) -> float | None:
    held = set(_ANALYZER.query(text).words).intersection(before)
    return 100 * len(held.intersection(after)) / len(held) if held else None


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None
