"""Settings, keys and status, through the command."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from recalld.server.process import READY


@contextmanager
def served(*options, **variables):
    """Gives the lines printed up to the address, and afterwards those of the log."""
    command, lines = [sys.executable, "-m", "recalld", "serve", *map(str, options)], []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | variables, text=True, **pipes) as process:
        try:
            for line in process.stdout:
                lines.append(line.strip())
                if line.startswith(READY):
                    break
            yield lines
        finally:
            process.terminate()
            lines[:] = process.stderr.read().splitlines()


def test_a_first_start_shows_a_key_once_and_a_flag_outranks_a_variable_outranks_the_file(
    run, tmp_path, monkeypatch
):
    config, key_file = tmp_path / "recalld.toml", tmp_path / "key"
    config.write_text('\ufeffdata = "store"\r\nfirst-key = true\r\nlog_format = "text"\r\nl1 = 1')
    options = "--config", config, "--listen", "127.0.0.1:0"
    with served(*options, RECALLD_LOG_FORMAT="json", RECALLD_LISTEN="no port") as lines:
        secret, address = (line.split()[-1] for line in lines)
        assert "needs an API key" in run("status", "--server", address).err
        key_file.write_text(f"{secret}\n")
        monkeypatch.setenv("RECALLD_API_KEY_FILE", str(key_file))
        status = run("status", "--server", address, "--json").json
        assert (status["keys"], status["caches"][0]["budget"]) == (1, 1)
        assert "1 UNAUTHENTICATED" in run("status", "--server", address).out
    events = [json.loads(line)["event"] for line in lines]
    assert events == ["administrative call", "serving", "stopping"]
    assert secret not in "".join(lines)
    with served(*options) as lines:
        assert len(lines) == 1
    assert run("key", "list", "--data", tmp_path / "store", "--json").ids[0] in secret


@pytest.mark.parametrize(
    ("content", "variables", "cause"),
    [
        ('lisen = "x"', {}, 'Did you mean "listen"'),
        ("", {"RECALLD_TLS_CRT": "x"}, 'Did you mean "RECALLD_TLS_CERT"'),
        ("", {"RECALLD_IDLE": "soon"}, "RECALLD_IDLE: 'soon' is not a duration"),
        ('log-format = "xml"', {}, '"log-format"'),
        ('l1-index = "1MB"\nl1_index = "2MB"', {}, "set twice"),
        ('[tls]\ncert = "x"', {}, "[tls]"),
        ("listen = ", {}, "not TOML"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_starts(
    run, tmp_path, monkeypatch, content, variables, cause
):
    (config := tmp_path / "recalld.toml").write_text(content)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    outcome = run("serve", "--config", config, "--data", tmp_path / "store", "--listen", "no port")
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "store").exists()


def test_keys_are_managed_in_a_folder_and_the_last_admins_is_not_revoked_unasked(run, tmp_path):
    folder = "--data", tmp_path / "store"
    id = run("key", "create", "--role", "admin", "--all-teams", "--json", *folder).json["key"]["id"]
    assert run("key", "revoke", id, *folder, stdin=b"n\n").status == 1
    assert "revoked=" not in run("key", "list", *folder).out
    assert run("key", "revoke", id, "--yes", *folder).status == 0
    assert "revoked=" in run("key", "list", *folder).out
    assert f"RevokeKey  OK  peer=embedded  detail={id}" in run("audit-log", *folder).out
