"""What a sweep measured, and which of it is worst."""

from dataclasses import dataclass, field
from itertools import pairwise

from recalld_bench.sweep.cases import Need
from recalld_bench.sweep.doors import DOORS, EMBEDDED, GRPC


@dataclass
class Costs:
    """One call on one shape of team."""

    call: str
    shape: str
    need: str
    ms: dict[str, dict[int, float]] = field(default_factory=dict)  # Medians, by door and by rows.

    @property
    def by_rows(self) -> dict[int, float]:
        """Through the most direct door that was timed at each size."""
        direct_last = (self.ms.get(door, {}) for door in reversed(DOORS))
        return dict(sorted({rows: ms for each in direct_last for rows, ms in each.items()}.items()))

    @property
    def excess(self) -> float:
        """How many times faster it grew than its job needs, at the worst step in size."""
        power, steps = Need[self.need].value, pairwise(self.by_rows.items())
        return max(
            (after / before / (more / fewer) ** power for (fewer, before), (more, after) in steps),
            default=0.0,
        )

    def added_by(self, door: str) -> float | None:
        """In ms, at the smallest size, where the call's own time hides the least."""
        ours, base = self.ms.get(door), self.ms.get(EMBEDDED if door == GRPC else GRPC)
        both = sorted(ours.keys() & base.keys()) if ours and base else []
        return ours[both[0]] - base[both[0]] if ours and base and both else None


@dataclass
class Sweep:
    costs: list[Costs]  # The worst first.
    help_ms: float  # `recalld --help`
