"""What a pack for a session's start knows of the sessions before it."""

from recalld.claims import sessions
from recalld.index import programs
from recalld.index.view import View
from recalld.model.clock import DAY, micros, set_micros
from recalld.model.vectors import parse_vectors
from recalld.recall import context
from recalld.recall.notes import annotate
from recalld.recall.plan import Plan, Variety
from recalld.storage.ledger import MissingVersionError
from recalld.storage.tables import Head, head_key
from recalld.v1.recalld_pb2 import Boot, ContextCandidates, ContextRequest, Memory, Session
from recalld_kernels.layout import Records

_RELATED = 3
_SUMMARIES = programs.all_of(
    [programs.named("kind", "summary"), programs.negated(programs.named("session", ""))]
)
_ONE_FOR_EACH_SESSION = Variety(mmr=1.0, minority=0.25, per_session=1)
_LOOKED_AT = 200
_HANDOFF_LIFE = 7 * DAY


def gather(
    view: View, scope: programs.Program, plan: Plan, request: ContextRequest
) -> tuple[ContextCandidates, Records]:
    """As for any pack, but the hits are sessions: like the query or, without one, the handoff."""
    boot = _look_back(view, request, plan.now, plan.present)
    handoff = programs.exactly([boot.handoff] if boot.HasField("handoff") else [])
    others = programs.all_of([plan.program, _SUMMARIES, programs.negated(handoff)])
    plan = plan._replace(program=others, k=min(plan.k, _RELATED), variety=_ONE_FOR_EACH_SESSION)
    if not (request.vector or request.text.strip()) and len(serials := view.serials(handoff)):
        (vectors,) = view.ledger.vectors(serials.tolist())
        plan = plan._replace(vector=parse_vectors(vectors, view.state.dimension)[0])
    # The handoff is printed by itself, even if it has been pinned.
    scope = programs.all_of([scope, programs.negated(handoff)])
    candidates, found = context.gather(view, scope, plan)
    candidates.boot.CopyFrom(boot)
    return candidates, found


def _look_back(view: View, request: ContextRequest, now: int, clock: int) -> Boot:
    earlier = [
        session
        for session in sessions.newest(view.ledger, request.user, request.agent, _LOOKED_AT)
        if session.id != request.session
        and (not request.task or session.task in ("", request.task))
        and _ended(session)  # One that has only been opened is most likely the caller's own.
    ]
    boot = Boot()
    if earlier:
        set_micros(boot.gap, max(now - max(map(_ended, earlier)), 0))
    for session in sorted(earlier, key=_ended, reverse=True):
        if summary := summary_of(view, session, clock):
            annotate(view, [summary], now, clock)
            boot.handoff.CopyFrom(summary)
            closed, last_active = _ended(session), max(micros(s.active_at) for s in earlier)
            boot.handoff_stale = now - closed > _HANDOFF_LIFE or last_active > closed
            break
    return boot


def summary_of(view: View, session: Session, clock: int) -> Memory | None:
    """None if it left none, or if that has been forgotten or retracted."""
    if not session.summary_id:
        return None
    itself = programs.exactly([Memory(user=session.user, id=session.summary_id)])
    serials = view.serials(programs.unexpired(itself, clock)).tolist()
    if not serials and _is_ahead(view, session):
        raise MissingVersionError  # The reader runs again, in a view that has it.
    return next(iter(view.ledger.memories(serials)), None)


def _is_ahead(view: View, session: Session) -> bool:
    """Sessions come from the ledger, which shows a close before any view shows its summary."""
    (head,) = view.ledger.entries([head_key(session.user, session.summary_id)])
    return head is not None and Head.decode(head).ordinal > view.state.last_serial


def _ended(session: Session) -> int:
    return max(micros(session.active_at), micros(session.closed_at))
