"""Recall: the share of the exact answers that a sample of a trial's recalls found."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from recalld.model import wire
from recalld.v1.recalld_pb2 import RecallRequest, RecallResponse
from recalld_bench.load.findings import Recall
from recalld_bench.load.generator import CHANNEL_OPTIONS, OK, Log
from recalld_bench.load.population import DAY_SECONDS, NONE, Memories
from recalld_bench.load.spec import Spec
from recalld_bench.load.traffic import Question, Traffic

_SAMPLE = 300
_TIE = 1e-6  # Scores this close differ by float32's rounding alone.
_COSINES_AT_ONCE = 20_000_000
_EXACT_SECONDS = 60


def sample_of(traffic: Traffic) -> frozenset[int]:
    """Recalls from all through the measured time."""
    recalls = np.flatnonzero(~traffic.is_write & (traffic.due >= 0))
    return frozenset(recalls[:: max(1, math.ceil(len(recalls) / _SAMPLE))].tolist())


def grade(traffic: Traffic, log: Log, address: str) -> Recall | None:
    by_vector = traffic.population.spec.send == "vector"
    shares = list(_by_brute_force(traffic, log) if by_vector else _by_asking(traffic, log, address))
    if not shares:
        return None
    return Recall(
        mean=float(np.mean(shares)),
        standard_error=float(np.std(shares) / math.sqrt(len(shares))),
        queries=len(shares),
    )


def _by_brute_force(traffic: Traffic, log: Log) -> Iterator[float]:
    """Grades the very answers that were timed, so a stale one counts against the server.

    A write must be seen if it was acknowledged before the recall was sent. Any other may be.
    """
    spec, written = traffic.population.spec, traffic.written
    acknowledged = np.where(np.array(log.codes) == OK, log.done, np.inf)[traffic.is_write]
    by_team = defaultdict(list)
    for request in sorted(log.responses):
        question = traffic.question(request)
        by_team[question.team].append((request, question))
    for team, asked in by_team.items():
        stored, ours = traffic.population.memories(team), np.flatnonzero(written.teams == team)
        places = {id_: n for n, id_ in enumerate(stored.ids + [written.ids[row] for row in ours])}
        certain_from = np.concatenate([np.full(len(stored), -np.inf), acknowledged[ours]])
        questions = [question for _, question in asked]
        for (request, _), old, new in zip(
            asked, _scores(spec, stored, questions), _scores(spec, written, questions), strict=True
        ):
            scores, seen = np.concatenate([old, new[ours]]), certain_from <= log.sent[request]
            ids = _ids(log.responses[request])
            hits = [places[id_] for id_ in ids if id_ in places]
            seen[hits] = True
            candidates = scores[seen & np.isfinite(scores)]
            if wanted := min(spec.k, len(candidates)):
                cut = np.partition(candidates, -wanted)[-wanted]
                yield min(1.0, float(np.sum(scores[hits] >= cut - _TIE) / wanted))


def _scores(
    spec: Spec, rows: Memories, questions: Sequence[Question]
) -> Iterator[NDArray[np.floating]]:
    """For each question, every row's score. Minus infinity where the row is out of its scope."""
    step = max(1, _COSINES_AT_ONCE // max(1, len(rows)))
    half_life = round(spec.half_life_days * DAY_SECONDS)
    for start in range(0, len(questions), step):
        batch = questions[start : start + step]
        all_cosines = np.stack([question.vector for question in batch]) @ rows.vectors.T
        for question, cosines in zip(batch, all_cosines, strict=True):
            remaining = np.exp2(np.minimum(rows.observed_at - question.now, 0) / half_life)
            freshness = spec.decay_floor + (1 - spec.decay_floor) * remaining
            in_scope = (rows.users == NONE) | (rows.users == question.user)
            if question.label != NONE:
                in_scope &= rows.labels == question.label
            yield np.where(in_scope, np.maximum(cosines, 0) * freshness, -np.inf)


def _by_asking(traffic: Traffic, log: Log, address: str) -> Iterator[float]:
    """Only the server can rank a text. Once it is quiet, it answers each again, and exactly."""
    with grpc.insecure_channel(address, CHANNEL_OPTIONS) as channel:
        recall: Any = channel.unary_unary(wire.METHODS["Recall"].path)

        def ask(request: RecallRequest) -> set[str]:
            try:
                return _ids(recall(request.SerializeToString(), timeout=_EXACT_SECONDS))
            except grpc.RpcError as error:
                message = f"recall could not be graded: {error.details()}"
                raise wire.error_of(error.code().value[0], message) from None

        for number in log.responses:
            request = traffic.recall(traffic.question(number))
            found = ask(request)
            request.recall_target, request.no_cache = 1, True
            if exact := ask(request):
                yield len(found & exact) / len(exact)


def _ids(response: bytes) -> set[str]:
    return {hit.memory.id for hit in RecallResponse.FromString(response).hits}
