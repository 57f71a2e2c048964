"""SLOs, the search for capacity, and sizing a fleet."""

import pytest

from recalld_bench.load.findings import Capacity
from recalld_bench.load.fleet import Demand, size_fleet
from recalld_bench.load.search import find_capacity
from recalld_bench.load.slo import Slo
from recalld_bench.load.spec import Spec

CAPACITY = Capacity(rate=1_000, missed_at=1_040, is_lower_bound=False)


@pytest.mark.parametrize(
    ("typed", "trial", "holds"),
    [
        (["p99=5ms"], {}, True),
        (["P50 = 900us"], {}, False),
        (["p99=5ms,recall=98%"], {}, False),
        (["p99=5ms"], {"timeouts": 1}, False),
        (["p99=5ms", "failures=0.1%"], {"errors": {"INTERNAL": 4}}, True),
        (["p99=5ms", "failures=1"], {"reads": None}, False),
        ([], {"timeouts": 1}, True),
    ],
)
def test_an_slo_holds_only_if_all_of_it_does(make_trial, typed, trial, holds):
    assert Slo.parse(typed, Spec(), timeout=2).holds(make_trial(**trial)) == holds


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("p99=5", "not a time such as"),
        ("p98=5ms", "The percentiles are"),
        ("recall=95", "add %"),
        ("p99=2s", "not under the timeout"),
        ("write.p99=5ms", "the workload has none"),
    ],
)
def test_a_bad_objective_is_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        Slo.parse([typed], Spec(), timeout=2)


@pytest.fixture
def search(make_trial):
    model = make_trial()

    def run(limit, stalls=(), **fields):
        rates = []

        def try_rate(rate):
            rates.append(rate)
            misses = rate > limit or len(rates) in stalls
            return model.model_copy(update={"rate": rate, "timeouts": int(misses)} | fields)

        found = find_capacity(try_rate, lambda trial: not trial.timeouts, 200, 5_000)
        assert max(rates) <= 5_000
        return found

    return run


@pytest.mark.parametrize("limit", [30, 200, 777, 4_900])
@pytest.mark.parametrize("stalls", [(), (1,), (3,)])
def test_the_search_ends_within_a_twentieth_of_the_limit_despite_a_stall(search, limit, stalls):
    capacity, trial, _ = search(limit, stalls)
    assert limit / 1.05 <= capacity.rate == trial.rate <= limit < capacity.missed_at
    assert not capacity.is_lower_bound


def test_the_search_says_when_it_found_no_limit_or_no_rate(search):
    assert search(9_000).capacity == Capacity(rate=5_000, missed_at=None, is_lower_bound=True)
    assert search(777, generator_is_limit=True).capacity.is_lower_bound
    assert search(1).capacity == Capacity(rate=0, missed_at=25, is_lower_bound=False)


def figures(demand, footprint, capacity=CAPACITY):
    fleet = size_fleet(demand, capacity, footprint)
    return {each.name: (each.amount, each.basis) for each in fleet.figures}, " ".join(fleet.caveats)


def test_only_the_fleet_that_was_run_counts_as_measured(footprint):
    same, _ = figures(Demand(10, 10_000, 500, 16e9), footprint)
    assert (same["RAM"], same["Nodes"]) == ((350e6, "measured"), (1, "measured"))
    busier, _ = figures(Demand(10, 10_000, 2_000, 16e9), footprint)
    assert (busier["Disk"], busier["Nodes"]) == ((220e6, "measured"), (3, "extrapolated"))


def test_a_large_fleet_is_bound_by_ram(footprint):
    large, caveats = figures(Demand(1_000, 100_000, 500, 16e9), footprint)
    assert large["Nodes"] == (5, "extrapolated")  # 50 GB, in 70% of 16 GB less 0.3.
    assert (large["RAM"], large["Disk"]) == ((51.5e9, "extrapolated"), (220e9, "extrapolated"))
    assert "Larger teams are slower" in caveats


def test_what_cannot_be_known_is_marked_or_left_out(footprint):
    demand = Demand(10, 10_000, 500, 16e9)
    remote = footprint.model_copy(update={"disk_bytes": None, "resident_bytes": None})
    assert {figures(demand, remote)[0][name][1] for name in ("RAM", "Disk")} == {"estimated"}
    assert "Nodes" not in figures(demand, footprint, CAPACITY.model_copy(update={"rate": 0}))[0]
    assert "needs more RAM" in figures(Demand(10, 10_000, 500, 1e8), footprint)[1]
    assert "more teams or larger nodes" in figures(Demand(1, 10, 5_000, 16e9), footprint)[1]
