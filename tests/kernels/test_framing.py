"""The spliced response is the one that protobuf would build."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.index import columns
from recalld.index.segment import table_of
from recalld.model.change import Version
from recalld.model.clock import since_epoch
from recalld.model.validation import complete
from recalld.text.words import DEFAULT_LANGUAGE, analyzer_for
from recalld.v1 import recalld_pb2 as pb
from recalld_kernels.framing import frame
from recalld_kernels.ranking import FOUND
from tests.data import DAY, DIMENSION, QUERY, START

# Around the lengths at which a length takes another byte.
LENGTHS = st.sampled_from([1, 60, 125, 126, 127, 128, 1000])
CLAIMS = ["Staging runs Postgres 16", "Staging runs Postgres 15"]
MEMORIES = st.fixed_dictionaries(
    {
        "id": st.builds(str.__mul__, st.sampled_from("aé数"), LENGTHS),
        "text": st.sampled_from([*CLAIMS, *CLAIMS, "", "x" * 16_300, "y " * 9000]),
        "observed_at": st.sampled_from([START - DAY, START, START - 40_000 * DAY]),
    },
    optional={
        "kind": st.sampled_from(["event", "constraint"]),
        "confidence": st.floats(0, 1),
        "sequence": st.sampled_from([1, 300, 2**62]),
        "metadata": st.just('{"n":1}'),
        "relations": st.just([pb.Relation(type="about", id="a")]),
        "notes": st.just(pb.Notes(corroborations=2, witnesses=["ci"], rival_serials=[300])),
    },
)


def as_protobuf_builds_it(memories, found):
    response = pb.RecallResponse()
    comparable = [m for m in memories if m.text in CLAIMS and m.kind != "event"]
    for memory, row in zip(memories, found, strict=True):
        scores = {name: row[name] for name in ("score", "cosine", "relevance")}
        notes = response.hits.add(memory=memory, **scores).memory.notes
        if memory.kind != "constraint" and memory.observed_at.seconds < START.timestamp():
            notes.stale = True
        if memory in comparable and (ids := [m.id for m in comparable if m.text != memory.text]):
            notes.in_tension_with.extend(ids)
    return response


@settings(max_examples=150)
@given(st.lists(MEMORIES, min_size=1, max_size=4))
def test_records_scores_and_flags_are_spliced_as_protobuf_would_merge_them(drawn):
    memories = [pb.Memory(**fields, vector=QUERY.tobytes()) for fields in drawn]
    complete(memories)
    for memory in memories:
        memory.vector = b""
    versions = [Version(n, memory, QUERY.tobytes()) for n, memory in enumerate(memories, 1)]
    segment = columns.from_versions(versions, DIMENSION, 4.0, analyzer_for(DEFAULT_LANGUAGE))
    found = np.zeros(len(memories), FOUND)
    found["row"] = range(len(memories))
    found["score"], found["cosine"], found["relevance"] = 1 / (3 + found["row"]), -0.25, 1e-300

    records = [memory.SerializeToString() for memory in memories]
    joined, lengths = np.frombuffer(b"".join(records), np.uint8), np.array([*map(len, records)])
    raw, has_notes = frame(table_of([segment]), found, joined, lengths, since_epoch(START, "now"))
    assert pb.RecallResponse.FromString(raw.tobytes()) == as_protobuf_builds_it(memories, found)
    assert has_notes == any("notes" in fields for fields in drawn)
