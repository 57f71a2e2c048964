"""How much a node may keep to save time."""

from dataclasses import dataclass, fields
from datetime import timedelta

from recalld.model.errors import InvalidArgumentError


@dataclass(frozen=True, slots=True)
class Budgets:
    """In bytes, for the whole node. 0 turns a cache off."""

    l1: int = 64 << 20
    """RAM for query embeddings, hot records and recent candidates."""
    l1_index: int = 384 << 20
    """RAM for teams' small segments. Large ones are mapped, and do not count."""
    l2_embeddings: int = 256 << 20
    """Disk for query embeddings."""
    l2_segments: int = 64 << 30
    """Disk for the segments of teams that are not in RAM."""
    idle: timedelta = timedelta(minutes=15)
    """A team leaves RAM after this long without a call."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), timedelta if field.name == "idle" else int
            if not isinstance(value, kind) or value < value * 0:  # type: ignore[operator]
                raise InvalidArgumentError(
                    f"the budget {field.name} must be a {kind.__name__} from 0, not {value!r:.80}."
                )
