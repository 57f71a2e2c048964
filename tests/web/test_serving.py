"""Who gets through the door, and that nobody can block it."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from recalld import ConflictError, UnavailableError
from recalld.model import limits
from recalld.service import Service
from recalld.web import door, serving
from tests.harness import PATIENCE, paused
from tests.network import bearing, web_client

HEAD = b"POST /v1/ListTeams HTTP/1.1\r\nHost: localhost\r\n"
STALLS = [b"", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{"]


def sending(web, start):
    end = socket.create_connection((web.base_url.host, web.base_url.port), PATIENCE)
    end.sendall(start)
    return end


def is_cut(end):
    try:
        return end.recv(1) == b""
    except ConnectionResetError:
        return True


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_no_page_of_another_site_reaches_a_store_without_keys(site, headers, code):
    for method, path in [("POST", "/v1/ListTeams"), ("GET", "/"), ("GET", "/metrics")]:
        assert site.web.request(method, path, headers=headers).status_code == code


def test_another_site_may_link_to_a_page_but_not_frame_it(site):
    def code(use):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
        return site.web.get("/", headers=headers).status_code

    assert (code("document"), code("iframe")) == (200, 403)


def test_a_store_with_keys_goes_by_any_name_but_still_takes_no_other_origin(locked):
    key = dict(bearing(locked.server.new_key(role="read", all_teams=True)))

    def code(**headers):
        return locked.web.post(
            "/v1/ListTeams", headers={"Host": "db.example"} | headers
        ).status_code

    assert (code(), code(**key), code(**key, Origin="https://other.example")) == (401, 200, 403)


def test_the_rule_on_addresses_holds(site, monkeypatch):
    with pytest.raises(UnavailableError, match="in use"), ExitStack() as stack:
        stack.enter_context(serving.serving_http(site.server.service, site.server.address))
    monkeypatch.delattr(socket, "create_server")  # So that even a broken rule opens no port.
    with pytest.raises(ConflictError, match="no API key"), ExitStack() as stack:
        stack.enter_context(serving.serving_http(site.server.service, "0.0.0.0:0"))


def test_a_stranger_and_a_body_that_is_too_large_are_refused_before_it_is_sent(site, locked):
    def answer(web, size):
        with sending(web, HEAD + b"Content-Length: %d\r\n\r\n" % size) as end:
            return end.recv(12)

    assert answer(locked.web, 9) == b"HTTP/1.1 401"
    assert answer(site.web, limits.MESSAGE_BYTES + 1) == b"HTTP/1.1 400"


def test_a_body_of_unstated_size_is_bounded_too(site, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100)
    assert "limit of 100 bytes" in site.web.post("/v1/ListTeams", content=[b" " * 60] * 2).text


def test_the_longest_stalled_make_room_for_a_call(site, monkeypatch):
    monkeypatch.setattr(serving, "_WAITING", 3)
    with web_client(site.server) as web, ExitStack() as stack:
        oldest = [stack.enter_context(sending(web, start)) for start in STALLS]
        assert web.post("/v1/ListTeams").is_success
        for _ in range(6):
            stack.enter_context(sending(web, b""))
        assert all(map(is_cut, oldest))


def test_a_stalled_connection_is_cut_but_one_whose_call_is_slow_is_not(site, monkeypatch):
    monkeypatch.setattr(serving, "_PATIENCE", 0.5)
    with web_client(site.server) as web, ExitStack() as stack:
        with paused(lambda: web.post("/v1/ListTeams"), Service, "call") as slow:
            stalled = [stack.enter_context(sending(web, start)) for start in STALLS]
            assert all(map(is_cut, stalled))
        assert slow.result().is_success


@pytest.mark.parametrize(("bound", "size"), [("THREADS", 0), ("_LARGE_AT_ONCE", 2 << 20)])
def test_a_call_beyond_a_bound_is_shed(site, monkeypatch, bound, size):
    def call():
        return site.web.post("/v1/ListTeams", content=b"{}" + b" " * size)

    monkeypatch.setattr(door, bound, 1)
    with paused(call, Service, "call"):
        shed = call()
    assert (shed.status_code, shed.headers["Retry-After"], call().status_code) == (429, "1", 200)


def test_the_command_does_not_load_the_web_server_until_asked():
    check = "import sys, recalld.cli.serve; print({'uvicorn', 'starlette'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
