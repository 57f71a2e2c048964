"""The calls of proto/recalld/v1/recalld.proto. gRPC and the embedded client are doors to these."""

from collections.abc import Iterable
from pathlib import Path

from recalld.claims import rules
from recalld.embedding import Embedder
from recalld.index import merging, programs
from recalld.index.filters import filter_program, scope_program
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import Change
from recalld.model.clock import Clock, Deadline, set_micros
from recalld.model.errors import ConflictError, InvalidArgumentError, UnavailableError
from recalld.node.node import Node
from recalld.node.space import Space, check_dimension
from recalld.node.team import Team
from recalld.node.writing import Writer
from recalld.packs.packing import DEFAULT_BUDGET, pack
from recalld.packs.tokens import estimate_tokens
from recalld.packs.wording import HITS
from recalld.recall import context
from recalld.recall.plan import KEYWORD, plan_for
from recalld.recall.respond import respond
from recalld.storage.ledger import Ledger
from recalld.text.words import DEFAULT_LANGUAGE, LANGUAGES
from recalld.v1 import recalld_pb2 as pb
from recalld.v1.storage_pb2 import TeamState

_READ_AHEAD = 64  # Memories read at once for a page, which may end early.


class Service:
    def __init__(self, path: Path, embedder: Embedder, clock: Clock) -> None:
        self.node = Node(path)
        self._clock = clock
        self._space = Space(embedder)
        self._writer = Writer(self.node, self._space, clock)

    def Remember(self, request: pb.RememberRequest, deadline: Deadline) -> pb.RememberResponse:
        memory = self._writer.remember(request.team, request.memory, request.request_id, deadline)
        return pb.RememberResponse(memory=memory)

    def Load(self, requests: Iterable[pb.LoadRequest], deadline: Deadline) -> pb.LoadResponse:
        return pb.LoadResponse(count=self._writer.load(requests, deadline))

    def Recall(self, request: pb.RecallRequest, deadline: Deadline) -> pb.RecallResponse:
        self.node.recalls += 1
        plan = plan_for(request, self._clock())
        team = self.node.find(request.team)
        if team is None or not team.index.view.state.dimension:
            return pb.RecallResponse()
        if plan.mode != KEYWORD and not len(plan.vector):
            plan = plan._replace(vector=self._space.embed_query(team, plan.text))
            deadline.check()

        def reader(view: View) -> pb.RecallResponse:
            if plan.mode != KEYWORD:
                check_dimension(view.state, len(plan.vector))
            if not view.segments:
                return pb.RecallResponse()
            return respond(view, plan, request.with_vectors)

        return team.read(reader)

    def RecallBatch(
        self, request: pb.RecallBatchRequest, deadline: Deadline
    ) -> pb.RecallBatchResponse:
        limits.check_range("the number of queries", len(request.requests), 0, limits.BATCH)
        response, size = pb.RecallBatchResponse(), 0
        for each in request.requests:
            deadline.check()
            response.responses.append(answer := self.Recall(each, deadline))
            if (size := size + answer.ByteSize()) > limits.BATCH_BYTES:
                raise InvalidArgumentError(
                    f"the batch's hits pass {limits.BATCH_BYTES >> 20} MiB. Send fewer queries."
                )
        return response

    def Context(self, request: pb.ContextRequest, deadline: Deadline) -> pb.ContextResponse:
        return pack(self.GatherContext(request, deadline), estimate_tokens)

    def GatherContext(self, request: pb.ContextRequest, deadline: Deadline) -> pb.ContextCandidates:
        self.node.recalls += 1
        plan = plan_for(context.recall_request(request), self._clock())
        scope = self._unexpired(programs.readable(request.user, False, request.task))
        candidates = pb.ContextCandidates(
            budget=request.budget if request.HasField("budget") else DEFAULT_BUDGET
        )
        set_micros(candidates.now, plan.now)
        team = self.node.find(request.team)
        if team is None or not team.index.view.state.dimension:
            return candidates
        if not len(plan.vector):
            try:
                plan = plan._replace(vector=self._space.embed_query(team, plan.text))
            except (UnavailableError, ConflictError) as error:  # Constraints need no model.
                candidates.failures.add(part=HITS, message=str(error))
            deadline.check()

        def reader(view: View) -> pb.ContextCandidates:
            if candidates.failures:
                return context.gather(view, scope, None)
            check_dimension(view.state, len(plan.vector))
            return context.gather(view, scope, plan)

        candidates.MergeFrom(team.read(reader))
        return candidates

    def Get(self, request: pb.GetRequest, deadline: Deadline) -> pb.GetResponse:
        if not request.id:
            raise InvalidArgumentError("the id is empty.")
        limits.check_length("id", request.id, limits.NAME_LENGTH)
        scope = scope_program(pb.Scope(user=request.user))
        program = self._unexpired(programs.all_of([programs.named("id", request.id), scope]))

        def reader(view: View) -> pb.GetResponse:
            memories = _memories(view, view.serials(program).tolist(), with_vectors=True)
            return pb.GetResponse(memory=max(memories, key=lambda m: m.user, default=None))

        team = self.node.find(request.team)
        return team.read(reader) if team else pb.GetResponse()

    def List(self, request: pb.ListRequest, deadline: Deadline) -> pb.ListResponse:
        program = self._unexpired(scope_program(request.scope))
        size = request.page_size if request.HasField("page_size") else 1000
        limits.check_range("page_size", size, 1, limits.PAGE)
        limits.check_range("after", request.after, 0, 1 << 60)

        def reader(view: View) -> pb.ListResponse:
            serials = view.serials(program, request.after, size + 1).tolist()
            page, room = pb.ListResponse(), limits.PAGE_BYTES
            for start in range(0, len(serials), _READ_AHEAD):
                some = serials[start : start + _READ_AHEAD]
                for memory in _memories(view, some, request.with_vectors):
                    room -= memory.ByteSize()
                    if page.memories and (room < 0 or len(page.memories) == size):
                        page.next = page.memories[-1].ordinal
                        return page
                    page.memories.append(memory)
            return page

        team = self.node.find(request.team)
        return team.read(reader) if team else pb.ListResponse()

    def Count(self, request: pb.CountRequest, deadline: Deadline) -> pb.CountResponse:
        program = self._unexpired(scope_program(request.scope))
        team = self.node.find(request.team)
        return pb.CountResponse(count=team.index.view.count(program) if team else 0)

    def Forget(self, request: pb.ForgetRequest, deadline: Deadline) -> pb.ForgetResponse:
        program = scope_program(request.scope, programs.writable)
        if request.id:
            limits.check_length("id", request.id, limits.NAME_LENGTH)
            program = programs.all_of([programs.named("id", request.id), program])
        elif filter_program(request.scope.where) == programs.EVERYTHING:
            raise InvalidArgumentError(
                "forget needs an id, or a filter that is not empty. To delete all, drop the team."
            )
        team = self.node.find(request.team)
        if team is None or not team.exists:
            return pb.ForgetResponse()

        def resolve(ledger: Ledger, state: TeamState) -> Change:
            serials = team.index.view.serials(program).tolist()
            return rules.remove(ledger, state, serials)

        count, _ = team.commit(resolve, request.request_id, deadline, reads_index=True)
        self.node.merger.attend_to(team)
        return pb.ForgetResponse(count=count)

    def ListTeams(self, request: pb.ListTeamsRequest, deadline: Deadline) -> pb.ListTeamsResponse:
        return pb.ListTeamsResponse(teams=self.node.names())

    def GetStats(self, request: pb.TeamRequest, deadline: Deadline) -> pb.TeamStats:
        team = self.node.find(request.team)
        return (
            self._stats(team)
            if team
            else pb.TeamStats(team=request.team, shards=1, language=DEFAULT_LANGUAGE)
        )

    def SetPolicy(self, request: pb.SetPolicyRequest, deadline: Deadline) -> pb.TeamStats:
        policy = request.policy
        if policy.HasField("shards"):
            limits.check_range("shards", policy.shards, 1, limits.SHARDS)
        if policy.HasField("language"):
            limits.check_choice("language", policy.language, LANGUAGES)
        team = self.node.team(request.team)
        team.commit(lambda _, state: rules.set_policy(state, policy), "", deadline)
        team.follow_language()
        self.node.merger.attend_to(team)
        return self._stats(team)

    def Optimize(self, request: pb.TeamRequest, deadline: Deadline) -> pb.TeamStats:
        if team := self.node.find(request.team):
            try:
                # One thorough merge takes in the tail; later writes must not keep the call open.
                team.index.merge(merging.THOROUGH)
                while team.index.merge(merging.SETTLING):
                    deadline.check()
            except OSError as error:
                raise UnavailableError(f"the index could not be written: {error}") from error
        return self.GetStats(request, deadline)

    def DropTeam(self, request: pb.TeamRequest, deadline: Deadline) -> pb.DropTeamResponse:
        team = self.node.find(request.team)
        return pb.DropTeamResponse(existed=team is not None and team.drop())

    def _unexpired(self, program: programs.Program) -> programs.Program:
        return programs.unexpired(program, self._clock())

    def _stats(self, team: Team) -> pb.TeamStats:
        view = team.index.view
        return pb.TeamStats(
            team=team.name,
            memories=view.count(self._unexpired(programs.EVERYTHING)),
            vectors=sum(segment.size for segment in view.segments),
            dimension=view.state.dimension,
            model=view.state.model,
            shards=merging.shard_count(view),
            memory_budget=view.state.policy.memory_budget,
            segments=len(view.segments),
            code_bytes=sum(segment.code_bytes for segment in view.segments),
            index_bytes=sum(segment.total_bytes for segment in view.segments),
            language=view.analyzer.language,
            sequence=view.state.sequence,
        )


def _memories(view: View, serials: list[int], with_vectors: bool) -> list[pb.Memory]:
    memories = view.ledger.memories(serials)
    if with_vectors:
        for memory, vectors in zip(memories, view.ledger.vectors(serials), strict=True):
            memory.vector = vectors
    return memories
