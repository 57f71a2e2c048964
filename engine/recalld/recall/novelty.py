"""What each agent recalled for each user in its last sessions. It is kept in RAM only."""

import threading

import numpy as np

from recalld.model.limits import NOVELTY_SESSIONS
from recalld.recall.plan import Plan
from recalld.v1.recalld_pb2 import Lifecycle, RecallRequest
from recalld_kernels.layout import Integers
from recalld_kernels.weights import SHELVES

_ASKERS = 10_000
_IN_A_SESSION = 2000
_NONE = np.empty(0, np.int64)


class Novelty:
    def __init__(self) -> None:
        # In each, the longest unused comes first.
        self._recalled: dict[tuple[str, str], dict[str, Integers]] = {}
        self._lock = threading.Lock()

    def applied(self, plan: Plan, request: RecallRequest, lifecycle: Lifecycle) -> Plan:
        """The session's own recalls do not count, so that its answers stay the same."""
        with self._lock:
            sessions = self._recalled.get((request.scope.user, request.agent), {})
            earlier = [own for name, own in sessions.items() if name != request.session]
        familiar = np.unique(np.concatenate([_NONE, *earlier[-lifecycle.novelty_sessions :]]))
        decays = np.zeros((SHELVES + len(familiar), 2))
        decays[: len(plan.decays)] = plan.decays
        decays[SHELVES:, 0], decays[SHELVES:, 1] = familiar, 1 / (1 + lifecycle.novelty)
        return plan._replace(decays=decays, novelty=1 + lifecycle.novelty)

    def note(self, request: RecallRequest, ordinals: Integers) -> None:
        if not (session := request.session):
            return
        with self._lock:
            sessions = self._recalled.pop(asker := (request.scope.user, request.agent), {})
            sessions[session] = np.union1d(sessions.pop(session, _NONE), ordinals)[-_IN_A_SESSION:]
            self._recalled[asker] = sessions
            if len(sessions) > NOVELTY_SESSIONS + 1:
                del sessions[next(iter(sessions))]
            if len(self._recalled) > _ASKERS:
                del self._recalled[next(iter(self._recalled))]
