import numpy as np
import pytest

from recalld_bench.load.findings import Footprint, Recall, Report, Run, Trial
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec
from recalld_bench.load.tally import latency_of
from recalld_bench.load.traffic import Pace, Questions, Traffic


@pytest.fixture
def make_traffic():
    def make(rate=1_000, warm_up=0, timeout=2, **keys):
        spec = Spec(**{"memories": 300, "dimension": 16} | keys)
        population, stores = Population(spec, 1_900_000_000), [f"t{n}" for n in range(spec.teams)]
        pace = Pace(rate, 1, warm_up, timeout, 4)
        return Traffic(population, Questions(population), stores, pace, 0.95, seed=1)

    return make


@pytest.fixture
def make_trial():
    def make(ms=1.0, recall=0.97, **fields):
        """`ms` is each read's latency, or the scale of 4,000 that vary."""
        if np.isscalar(ms):
            ms = ms * np.random.default_rng(round(ms * 100)).lognormal(0, 0.2, 4_000)
        defaults = {
            "rate": 400,
            "duration": 10,
            "recall_target": 0.95,
            "requests": len(ms),
            "answered_rate": 400,
            "timeouts": 0,
            "errors": {},
            "reads": latency_of(ms / 1000),
            "writes": None,
            "recall": Recall(mean=recall, standard_error=0.003, queries=300),
            "generator_lag_p99_ms": 0.1,
            "generator_processor_share": 0.1,
            "generator_is_limit": False,
            "warnings": [],
        }
        return Trial(**defaults | fields)

    return make


@pytest.fixture
def footprint():
    return Footprint(
        stores=10,
        memories=100_000,
        dimension=384,
        text_bytes=8_000_000,
        code_bytes=30_000_000,
        index_bytes=50_000_000,
        load_seconds=9,
        disk_bytes=220_000_000,
        resident_bytes=350_000_000,
        first_recall_p50_ms=8,
    )


@pytest.fixture
def make_report(footprint):
    def make(trial, *, name="team", by_rate=(), **fields):
        workload, curves = Spec(name=name).model_dump(), {"by_rate": list(by_rate)}
        run = Run(
            name=name, workload=workload, data=name, footprint=footprint, trial=trial, **curves
        )
        return Report(
            **{"command": "load", "started_at": "", "setting": {}, "runs": [run]} | fields
        )

    return make
