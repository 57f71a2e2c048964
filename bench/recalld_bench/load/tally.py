"""From the generator's log to a trial's figures."""

from collections import Counter

import grpc
import numpy as np
from hdrh.histogram import HdrHistogram
from numpy.typing import NDArray

from recalld_bench.load.findings import PERCENTILES, Latency, Percentile, Recall, Trial
from recalld_bench.load.generator import OK, TIMED_OUT, Log
from recalld_bench.load.traffic import Traffic

_LONGEST_MICROSECONDS, _DIGITS = 3_600_000_000, 3
_WINDOWS = 8
_BUSY_GENERATOR = 0.85  # Of a core.
_LAG_SHARE = 0.5  # Of the reads' p99.
_HARMLESS_LAG_MS = 0.5
_KEEPING_UP = 0.95
_STATUS_NAMES = {status.value[0]: status.name for status in grpc.StatusCode}

Seconds = NDArray[np.float64]


def tally(traffic: Traffic, log: Log, recall: Recall | None) -> Trial:
    pace, measured = traffic.pace, traffic.due >= 0
    due, is_write = traffic.due[measured], traffic.is_write[measured]
    done, codes, lag = (np.array(column)[measured] for column in (log.done, log.codes, log.lag))
    timed_out = (codes == TIMED_OUT) | (done - due > pace.timeout)
    answered = (codes == OK) & ~timed_out
    # Leaving timeouts out would make an overloaded server look fast.
    seconds, timed = np.where(timed_out, pace.timeout, done - due), answered | timed_out
    answered_rate = answered.sum() / done[answered].max(initial=pace.duration)

    lag_ms = float(np.percentile(lag, 99)) * 1000
    reads, writes = latency_of(seconds[timed & ~is_write]), latency_of(seconds[timed & is_write])
    p99_ms = foremost.ms("p99") if (foremost := reads or writes) else np.inf
    warnings = []
    if log.processor_share > _BUSY_GENERATOR or lag_ms > max(_HARMLESS_LAG_MS, _LAG_SHARE * p99_ms):
        warnings.append(
            f"The generator was itself a limit: it used {log.processor_share:.0%} of a core, and "
            f"sent 1% of requests over {lag_ms:.2f} ms late, which counts as latency. Give it an "
            "idle core, or another machine and --server."
        )
    generator_is_limit = bool(warnings)
    if answered_rate < _KEEPING_UP * len(due) / pace.duration:
        warnings.append(
            f"Only {answered_rate:,.0f} of {pace.rate:,.0f} requests a second were answered. "
            "Where a queue grows, a longer run gives higher latencies."
        )
    return Trial(
        rate=pace.rate,
        duration=pace.duration,
        recall_target=traffic.recall_target,
        requests=len(due),
        answered_rate=float(answered_rate),
        timeouts=int(timed_out.sum()),
        errors={
            f"{_STATUS_NAMES.get(code, code)}: {log.messages[code]}": count
            for code, count in Counter(codes[~timed].tolist()).items()
        },
        reads=reads,
        writes=writes,
        recall=recall,
        generator_lag_p99_ms=lag_ms,
        generator_processor_share=log.processor_share,
        generator_is_limit=generator_is_limit,
        warnings=warnings,
    )


def latency_of(seconds: Seconds) -> Latency | None:
    """Of requests in the order in which they were due."""
    if not len(seconds):
        return None
    histogram = HdrHistogram(1, _LONGEST_MICROSECONDS, _DIGITS)
    for microseconds, count in Counter(np.ceil(seconds * 1e6).astype(int).tolist()).items():
        histogram.record_value(microseconds, count)
    values = histogram.get_percentile_to_value_dict(PERCENTILES.values())
    windows = np.array_split(seconds * 1000, min(_WINDOWS, len(seconds)))
    return Latency(
        count=len(seconds),
        percentiles={
            name: Percentile(
                ms=values[rank] / 1000,
                windows_ms=[round(float(np.percentile(each, rank)), 3) for each in windows],
            )
            for name, rank in PERCENTILES.items()
        },
        histogram=histogram.encode().decode(),
    )
