import pytest

from recalld.distilling.digests import digest
from recalld.distilling.passages import read_passages
from recalld.model.validation import complete
from recalld.packs.tokens import estimate_tokens
from recalld.text.words import analyzer_for
from recalld.v1.recalld_pb2 import Memory

ANALYZER = analyzer_for("english")


def episode(texts):
    return [Memory(id=str(n), text=text) for n, text in enumerate(texts)]


def test_a_digest_is_a_twelfth_verbatim_in_order_and_cited():
    memories = episode(f"Step {n} moved crate c{n} to bay b{n}." for n in range(200))
    short = digest(memories, ANALYZER)
    assert short.text.splitlines() == [m.text for m in memories if m.id in short.evidence]
    assert 11 < sum(estimate_tokens(m.text) for m in memories) / estimate_tokens(short.text) < 13


def test_a_late_decision_beats_repeated_chatter():
    memories = episode(["Still waiting for the build to finish."] * 60)
    memories.append(Memory(id="last", text="Use the older driver.", event="decision"))
    assert digest(memories, ANALYZER).evidence == ["0", "last"]


@pytest.mark.parametrize("texts", [[], [""], ["Hello there."], [" " * 9000], ["... " * 900]])
def test_too_little_has_no_digest(texts):
    assert digest(episode(texts), ANALYZER) is None


def test_sentences_end_where_a_reader_ends_them():
    sentences = ["1. Dr. Ames paid $3.50, e.g. Monday.", "It rained!", "\u597d\u3002", "\u662f"]
    assert [each.text for each in read_passages(episode([" ".join(sentences)]))] == sentences


@pytest.mark.parametrize(
    ("text", "count"), [("x" * 2**20, 20), ("ab\n" * 2**18, 2), ("Job 7 ran.", 30_000)], ids=type
)
def test_a_huge_episode_is_read_in_part_and_gives_a_valid_memory(text, count):
    memories = episode([text] * count)
    assert sum(len(each.text) for each in read_passages(memories)) <= 400_000
    complete([digest(memories, ANALYZER)])
