"""A process that leaves streams of each kind half done, to be frozen or killed."""

import socket
import sys
import threading
from collections.abc import Iterator

from recalld.v1 import recalld_pb2 as pb
from recalld_bench.soak.model import vectors
from recalld_bench.soak.rig import TEAM, PlainTransport

USER = "stalled"
STREAMS = 16  # Of each kind.
_HALF_A_PREFACE = b"PRI * HTTP/2.0\r\n"


def main() -> None:
    address, sent = sys.argv[1], threading.Semaphore(0)

    def then_silence(message: pb.LoadRequest | pb.Call, times: int) -> Iterator[bytes]:
        yield message.SerializeToString()
        sent.release()
        yield from [message.SerializeToString()] * (times - 1)
        threading.Event().wait()

    memory = pb.Memory(user=USER, text="half a load", vector=vectors(1, 0).tobytes())
    load = pb.LoadRequest(team=TEAM, memories=[memory] * 200)
    page = pb.ListRequest(team=TEAM, scope=pb.Scope(all_users=True), with_vectors=True)
    unread = pb.Call(method="List", request=page.SerializeToString())
    host, _, port = address.rpartition(":")
    held: list[object] = []
    for _ in range(STREAMS):
        transport, bare = PlainTransport(address), socket.create_connection((host, int(port)))
        bare.sendall(_HALF_A_PREFACE)
        held += [transport, bare, transport.stubs["Load"].future(then_silence(load, 2))]
        held.append(transport.stubs["Exchange"](then_silence(unread, 100)))
    for _ in range(2 * STREAMS):
        sent.acquire()
    print("stalled", flush=True)
    sys.stdin.read()  # Which ends if the parent does.


if __name__ == "__main__":
    main()
