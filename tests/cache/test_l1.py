from hypothesis import given
from hypothesis import strategies as st

from recalld.cache.l1 import L1, Share, new_tallies

BUDGET = 200_000


def share_in(l1, agent, team="t"):
    return l1.shares.get((team, agent)) or Share(l1, (team, agent), new_tallies())


def fill(share, keys, size=100):
    for key in keys:
        share.admit([key], [bytes(size)])


def test_a_busy_agent_takes_what_is_free_and_pushes_out_no_quiet_one():
    l1 = L1(BUDGET)
    fill(quiet := share_in(l1, "quiet"), range(100))
    fill(busy := share_in(l1, "busy"), range(5000))
    assert len(quiet.entries) == 100
    assert 0.95 * BUDGET < quiet.size + busy.size <= BUDGET
    assert min(busy.entries) > 4000


def test_a_newcomer_wins_its_half_from_an_agent_that_had_everything():
    l1 = L1(BUDGET)
    fill(first := share_in(l1, "first"), range(5000))
    fill(second := share_in(l1, "second"), range(5000))
    assert abs(first.size - second.size) < 0.03 * BUDGET


def test_an_entry_that_is_used_again_outlives_newer_ones():
    share = share_in(L1(BUDGET), "a")
    for key in range(1, 5000):
        fill(share, [0, key])
    assert 0 in share.entries
    assert 1 not in share.entries


def test_records_are_read_once_and_come_back_in_the_order_asked():
    share, reads = share_in(L1(BUDGET), "a"), []

    def read(serials):
        reads.append(serials)
        return [b"%d" % serial for serial in serials]

    assert share.records([3, 1], read) == [b"3", b"1"]
    assert share.records([4, 1, 2, 3], read) == [b"4", b"1", b"2", b"3"]
    assert reads == [[3, 1], [4, 2]]
    assert share.tallies["l1_records"] == [2, 4]


steps = st.tuples(
    st.sampled_from("tu"), st.integers(0, 400), st.integers(0, 30), st.integers(0, 2500)
)


@given(st.lists(steps | st.sampled_from("tu"), min_size=100, max_size=400))
def test_the_budget_holds_whatever_is_admitted_or_released(steps):
    l1 = L1(BUDGET // 10)
    for step in steps:
        if isinstance(step, str):
            l1.release(step)
            assert all(team != step for team, _ in l1.shares)
        else:
            team, agent, key, size = step
            fill(share_in(l1, str(agent), team), [key], size // 10)
        held = sum(len(value) for share in l1.shares.values() for value in share.entries.values())
        assert held <= l1.size == sum(share.size for share in l1.shares.values()) <= l1.budget
