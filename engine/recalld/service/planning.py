"""The parts of a plan that need its team: novelty, the query's vector, and that they fit."""

from recalld.index.view import View
from recalld.lifecycle import policies
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import ModelChangedError
from recalld.node.node import Node
from recalld.node.space import check_dimension
from recalld.node.team import Team
from recalld.recall.plan import KEYWORD, Plan
from recalld.v1 import recalld_pb2 as pb


def with_novelty(team: Team, plan: Plan, request: pb.RecallRequest) -> Plan:
    limits.check_length("session", request.session, limits.NAME_LENGTH)
    lifecycle = policies.of_agent(team.index.view.state, request.agent)
    return team.novelty.applied(plan, request, lifecycle) if lifecycle.novelty else plan


def with_vector(node: Node, team: Team, plan: Plan, scope: pb.Scope, deadline: Deadline) -> Plan:
    if len(plan.vector) or plan.mode == KEYWORD:
        return plan
    share = plan.share if plan.reuses else None
    state = team.index.view.state
    vector = node.space.embed_query(team, state, plan.text, scope, share, deadline)
    plan = plan._replace(vector=vector, side=state.side)
    deadline.check()
    return plan


def fitting(view: View, plan: Plan) -> View:
    """Kernels trust the dimension, and the team may have been dropped and made anew."""
    if plan.side is not None and plan.side != view.state.side:
        raise ModelChangedError
    if plan.mode != KEYWORD:
        check_dimension(view.state, len(plan.vector))
    return view
