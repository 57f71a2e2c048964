"""What a call carries in a cluster, beside its request."""

from dataclasses import dataclass

from recalld.model.clock import NO_DEADLINE, Deadline
from recalld.v1.recalld_pb2 import Whereabouts

OWNER_ONLY = (1 << 64) - 1  # A position that no replica has reached.
REPLICA_READS = frozenset(
    {"Recall", "RecallBatch", "Context", "GatherContext", "WhyNot", "Prewarm"}
    | {"Get", "List", "Count", "History", "Why", "ListSessions", "ListRulings"}
)
# A second one could take what was written since, or leave a key that nobody knows of.
UNREPEATABLE = frozenset({"DropTeam", "Split", "CreateKey"})


@dataclass(slots=True)
class Trip:
    """One try, at one node."""

    after: int  # The least position of a replica that may answer.
    deadline: Deadline = NO_DEADLINE
    whereabouts: Whereabouts | None = None  # Filled in by the answer, if it came by a stream.
