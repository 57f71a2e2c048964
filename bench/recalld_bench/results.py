"""What the benchmarks find. The JSON output is these classes, field for field."""

from dataclasses import dataclass, field

from recalld_bench.contender import IndexSize
from recalld_bench.measure import Latency, Measurement
from recalld_bench.throughput import Rate
from recalld_bench.workload import Kind, Traffic


@dataclass(frozen=True)
class ContenderResult:
    load_seconds: float | None
    searches: dict[Kind, Measurement]
    index_size: IndexSize | None = None
    rates: dict[Traffic, Rate] = field(default_factory=dict)


@dataclass(frozen=True)
class PeersResult:
    rows: int
    contenders: dict[str, ContenderResult]
    skipped: dict[str, str]  # the reason, and what to install

    def searches(self, kind: Kind) -> dict[str, Measurement]:
        return {name: c.searches[kind] for name, c in self.contenders.items() if kind in c.searches}

    def rates(self, traffic: Traffic) -> dict[str, Rate]:
        return {name: c.rates[traffic] for name, c in self.contenders.items() if traffic in c.rates}

    def load_seconds(self) -> dict[str, float]:
        return {name: c.load_seconds for name, c in self.contenders.items() if c.load_seconds}

    def index_size(self) -> IndexSize | None:
        """recalld's, which is the same embedded and behind gRPC."""
        return next((each.index_size for each in self.contenders.values() if each.index_size), None)


@dataclass(frozen=True)
class ScaleResult:
    """`small` is a team of a tenth of the rows, and `large` one of them all."""

    rows: int
    small_rows: int
    data: str
    small: dict[Kind, Measurement]
    large: dict[Kind, Measurement]
    idle_before_load: Latency
    during_load: Latency
    idle_after_load: Latency
    load_seconds: float
    restart_seconds: float
    peak_resident_bytes: int | None  # known on Linux only


@dataclass(frozen=True)
class HybridResult:
    rows: int
    hybrid: Latency  # given the query's vector, so with no embedding
    keyword: Latency
    embedding: Latency
    together: Latency  # embedding, then the hybrid recall
    repeated: Latency  # a text that has been asked before, under steady writes
    repeated_uncached: Latency


@dataclass(frozen=True)
class Scores:
    """Percentages, in which each question counts the same."""

    recall: float  # of a question's evidence that was found
    any: float  # of questions with some of their evidence found
    all: float  # of questions with all of it found


@dataclass(frozen=True)
class Scoring:
    questions: int
    modes: dict[str, Scores]


@dataclass(frozen=True)
class QualityResult:
    file: str
    unit: str
    k: int
    stores: int
    memories: int
    blank_memories: int  # skipped, and not among `memories`
    ignored_fields: list[str]  # not in the format, so perhaps misspelt
    overall: Scoring
    categories: dict[str, Scoring]
