"""Calls about keys and the audit log."""

from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.node.node import Node
from recalld.v1 import recalld_pb2 as pb


def create_key(
    node: Node, request: pb.CreateKeyRequest, deadline: Deadline
) -> pb.CreateKeyResponse:
    return node.keys.create(request.key)


def list_keys(node: Node, request: pb.ListKeysRequest, deadline: Deadline) -> pb.ListKeysResponse:
    return pb.ListKeysResponse(keys=node.keys.listed())


def revoke_key(node: Node, request: pb.RevokeKeyRequest, deadline: Deadline) -> pb.ApiKey:
    key = node.keys.revoke(request.id)  # First, so that a full disk cannot keep it alive.
    node.erasures.note_revocation(key)
    return key


def list_acts(node: Node, request: pb.ListActsRequest, deadline: Deadline) -> pb.ListActsResponse:
    limit = request.limit if request.HasField("limit") else 100
    limits.check_range("limit", limit, 1, limits.PAGE)
    return pb.ListActsResponse(acts=node.journal.latest(limit))
