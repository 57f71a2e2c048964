import os
import signal
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

import recalld
from recalld.client import private
from recalld.client.grpc_blocking import GrpcTransport
from recalld.client.private import PrivateTransport
from recalld.embedding import open_embedder
from recalld.model import wire
from recalld.model.clock import system_clock
from recalld.server.private import serving_privately
from recalld.service import Service
from recalld.storage.private import PrivateFolder
from tests.integrations.mcp.clients import wait_until


def test_a_write_whose_server_is_killed_is_applied_once_and_an_idle_server_leaves(
    folder, monkeypatch
):
    send = GrpcTransport.send

    def lose_the_answer(*arguments):
        send(*arguments)
        monkeypatch.undo()
        os.kill(folder.holder().pid, signal.SIGKILL)
        wait_until(lambda: not folder.holder())
        assert folder.socket.is_socket()
        raise recalld.UnavailableError("the connection was lost")

    monkeypatch.setattr(GrpcTransport, "send", lose_the_answer)
    with recalld.Client(PrivateTransport(folder, [], settings=["--idle=1s"])) as client:
        client.team("a").remember("An event is never folded", vector=[1], kind="event")
        wait_until(lambda: not folder.holder())
    assert not folder.socket.exists()
    with recalld.open(folder.data) as client:
        assert client.team("a").count() == 1


def test_a_folder_that_another_process_owns_is_refused_with_the_way_to_share_it(folder):
    client = recalld.Client(PrivateTransport(folder, []))
    with recalld.open(folder.data), client, pytest.raises(recalld.UnavailableError) as refusal:
        client.teams()
    assert "is already open" in str(refusal.value)
    assert "--server in place of --data" in str(refusal.value)


def test_a_call_does_not_wait_for_ever_for_a_start(folder, monkeypatch):
    monkeypatch.setattr(private, "_PATIENCE", 0)
    with folder.claiming(), pytest.raises(recalld.UnavailableError, match="still starting"):
        PrivateTransport(folder, []).send("ListTeams", None)


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (file := tmp_path / "notes.txt").touch()
    with pytest.raises(recalld.UnavailableError, match=r"notes\.txt"):
        PrivateTransport(PrivateFolder(file), []).send("ListTeams", None)


def test_only_the_socket_takes_a_client_for_the_owner_and_keys_still_bind_others(server):
    with tempfile.TemporaryDirectory(" 1%41?#é") as short:  # The socket is reached with no link.
        service, folder = (
            Service.of_store(Path(short), open_embedder(), system_clock),
            PrivateFolder(Path(short)),
        )
        folder.path.mkdir(mode=0o755)
        serving = serving_privately(service, timedelta(hours=1), leave=pytest.fail)
        with closing(service.node), serving, folder.address() as address:
            assert folder.answers()
            assert folder.path.stat().st_mode & 0o777 == 0o700
            with recalld.connect(address, api_key=wire.AS_OWNER) as owner:
                key = owner.create_key(role="read", teams=["a"]).secret
                owner.team("a").remember(vector=[1])
            with recalld.connect(address, api_key=key) as reader:
                assert reader.team("a").count() == 1
                with pytest.raises(recalld.AccessDeniedError, match="role"):
                    reader.team("a").remember(vector=[1])
            for place, shown in [(address, None), (server.address, wire.AS_OWNER)]:
                stranger = recalld.connect(place, api_key=shown)
                with stranger, pytest.raises(recalld.UnauthenticatedError):
                    stranger.teams()
