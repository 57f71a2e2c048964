"""Each verb of the SDK, once: its arguments, its request, and how its response is read.

`blocking.py` and `asynchronous.py` turn these into methods.
"""

import os
from collections.abc import Callable, Generator, Mapping
from functools import update_wrapper
from inspect import Parameter, signature
from typing import Any, NamedTuple

from recalld.client.records import Memory
from recalld.v1.recalld_pb2 import HistoryRequest, ListRequest

Filter = Mapping[str, Any]


class Call[Result](NamedTuple):
    method: str
    request: Any
    read: Callable[[Any], Result]


class Pages(NamedTuple):
    """A call that is made again for as long as its request has an `after`."""

    method: str
    request: ListRequest | HistoryRequest

    def read(self, response: Any) -> list[Memory]:
        self.request.after = response.next
        return list(map(Memory, response.memories))


# Several calls, each of which is sent back its result.
type Script[Result] = Generator[Call[Any], Any, Result]


def method_for[Method: Callable[..., Any]](verb: Callable[..., Any]) -> Callable[[Method], Method]:
    """`wraps` for a verb of the whole store, which has no team for `self` to stand in for."""

    def describe(method: Method) -> Method:
        own, itself = signature(verb), Parameter("self", Parameter.POSITIONAL_ONLY)
        vars(method)["__signature__"] = own.replace(parameters=[itself, *own.parameters.values()])
        update_wrapper(method, verb)
        return method

    return describe


def request_id() -> str:
    return os.urandom(16).hex()
