from collections import Counter

import numpy as np
import pytest

from recalld.model import wire
from recalld.v1.recalld_pb2 import Call
from recalld_bench.errors import MissingRequirementError


def requests(traffic, method):
    calls = map(Call.FromString, traffic.calls())
    return [wire.METHODS[method].request.FromString(c.request) for c in calls if c.method == method]


def test_arrivals_are_poisson_at_the_rate_and_the_warm_up_comes_first(make_traffic):
    due = make_traffic(rate=4_000, warm_up=0.5).due
    assert ((due < 0).sum(), (due >= 0).sum()) == (2_000, 4_000)
    gaps = np.diff(due)
    assert gaps.min() >= 0
    assert gaps.std() / gaps.mean() == pytest.approx(1, abs=0.1)


def test_the_mix_is_the_workloads(make_traffic):
    traffic = make_traffic(rate=4_000, writes=0.25, filtered=0.5, users=3, teams=2, team_skew=1)
    recalls = requests(traffic, "Recall")
    assert traffic.population.sizes == [400, 200]
    assert len(recalls) == pytest.approx(3_000, rel=0.05)
    assert np.mean([bool(each.scope.where) for each in recalls]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([each.team == "t0" for each in recalls]) == pytest.approx(2 / 3, abs=0.05)
    assert {each.scope.user for each in recalls} == {"user-0", "user-1", "user-2"}


def test_nothing_comes_twice_unless_repeats_are_asked_for(make_traffic):
    traffic = make_traffic(rate=6_000, writes=0.3, send="both")
    for sent in requests(traffic, "Recall"), [r.memory for r in requests(traffic, "Remember")]:
        assert len({each.text for each in sent}) == len({each.vector for each in sent}) == len(sent)


def test_a_repeat_has_the_same_scope_and_some_are_far_more_popular(make_traffic):
    traffic = make_traffic(rate=4_000, repeats=0.5, repeat_pool=20, teams=3, users=9, filtered=0.5)
    asked = Counter(
        (r.team, r.vector, r.scope.user, r.scope.where) for r in requests(traffic, "Recall")
    )
    repeated = sorted(count for count in asked.values() if count > 1)
    assert (len(repeated), sum(repeated)) == (20, pytest.approx(2_000, rel=0.05))
    assert repeated[-1] > 10 * repeated[0]


def test_text_traffic_and_its_rows_leave_embedding_to_the_server(make_traffic):
    traffic = make_traffic(rate=50, writes=0.5, send="text")
    sent = requests(traffic, "Recall") + [each.memory for each in requests(traffic, "Remember")]
    assert {(bool(each.text), each.vector) for each in sent} == {(True, b"")}
    assert "vector" not in traffic.population.table(0).column_names


def test_a_trial_too_large_for_memory_is_refused(make_traffic):
    with pytest.raises(MissingRequirementError, match="Lower the rate"):
        make_traffic(rate=1e12)
