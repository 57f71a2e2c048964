import pytest

from recalld import InvalidArgumentError
from recalld.model import limits, parsing
from recalld.v1 import recalld_pb2 as pb
from tests.data import QUERY


@pytest.fixture
def few_fields(monkeypatch):
    monkeypatch.setattr(limits, "FIELDS", 100)
    monkeypatch.setattr(parsing, "_HARMLESS_BYTES", 0)
    monkeypatch.setattr(parsing, "_SHALLOW_BYTES", 0)


def test_fields_are_counted_at_every_depth(few_fields):
    def load(entities):
        memory = pb.Memory(text="x" * 300, confidence=0.5, entities=[""] * entities)
        return pb.LoadRequest(memories=[memory], last=True)

    assert parsing.parse("Load", load(96).SerializeToString()) == load(96)
    with pytest.raises(InvalidArgumentError, match="over 100 fields"):
        parsing.parse("Load", load(97).SerializeToString())


@pytest.mark.parametrize("raw", [b"\x12", b"\x12\x7f\x0a", b"\xff" * 20, b"\x13"])
def test_broken_bytes_are_refused_while_they_are_counted(few_fields, raw):
    with pytest.raises(InvalidArgumentError, match="not valid"):
        parsing.parse("Load", raw)


def test_a_call_that_reuses_the_request_id_of_another_kind_is_still_done(stub):
    memory = pb.Memory(id="m", vector=QUERY.tobytes())
    stub.Once(pb.OnceRequest(team="t", key="guard", request_id="1"))
    assert stub.Remember(pb.RememberRequest(team="t", memory=memory, request_id="1")).memory.version
    assert stub.Forget(pb.ForgetRequest(team="t", id="m", request_id="1")).count == 1
    assert stub.Count(pb.CountRequest(team="t")).count == 0
