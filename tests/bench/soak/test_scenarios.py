"""A short run of each scenario of `recalld bench soak`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from recalld_bench.soak.rig import Sizes
from recalld_bench.soak.scenarios import SCENARIOS, run_scenario

SHORT = Sizes(rounds=2, rows=500, cases=3, burst_seconds=0.5, mixed_seconds=0.5)
OWN_SIZES = {"damage": replace(SHORT, cases=40)}  # Each kind of file meets each harm.


@pytest.fixture(scope="module")
def outcomes(request):
    """Those that were asked for run side by side, since they spend much of their time waiting."""
    items = [item for item in request.session.items if item.module is request.module]
    names = [item.callspec.params["name"] for item in items]
    with ThreadPoolExecutor(4) as threads:
        yield {n: threads.submit(run_scenario, n, 0, OWN_SIZES.get(n, SHORT)) for n in names}


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_store_keeps_its_promises(outcomes, name):
    outcome = outcomes[name].result()
    if outcome.verdict == "not run":
        pytest.skip(f"{name} was NOT checked: {outcome.cause}")
    assert outcome.verdict == "passed", f"{outcome.cause}\n{outcome.server_log}"
