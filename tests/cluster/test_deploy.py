"""The files in deploy/ hold settings that `recalld serve` takes."""

import json
import os
import re
from pathlib import Path

import pytest
import typer
import yaml

from recalld.cli.app import app

ROOT = Path(__file__).parents[2]


@pytest.fixture
def settings_of(monkeypatch):
    """What the image's entry point makes of an environment. Nothing is started."""
    entry = re.search(r"^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    _, name, *flags = json.loads(entry[1])
    serve = typer.main.get_command(app).get_command(None, name)

    def parse(environment):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment)
            return serve.make_context(name, [*flags]).params

    return parse


def load(name):
    return yaml.safe_load((ROOT / "deploy" / name).read_text())


def port_of(address):
    return int(address.rpartition(":")[2])


def test_each_node_of_compose_advertises_its_own_port_and_publishes_it_on_loopback(settings_of):
    nodes = {name: s for name, s in load("compose.yaml")["services"].items() if "build" in s}
    assert len(nodes) == 3
    for name, node in nodes.items():
        settings = settings_of(node["environment"])
        port = port_of(settings["listen"])
        assert (settings["node_name"], settings["advertise"]) == (name, f"{name}:{port}")
        assert settings["cluster"].startswith("postgresql://")
        assert settings["objects"].startswith("s3://")
        assert [(p.split(":")[0], port_of(p)) for p in node["ports"]] == [("127.0.0.1", port)]
        assert node["volumes"] == [f"{name}:{settings['data']}"]


def test_a_pod_has_the_name_port_and_files_that_its_settings_give(settings_of):
    nodes, service = load("kubernetes/nodes.yaml")["spec"], load("kubernetes/service.yaml")
    pod = nodes["template"]["spec"]
    (container,) = pod["containers"]
    settings = settings_of({each["name"]: each.get("value", "x") for each in container["env"]})
    mounts = {each["name"]: Path(each["mountPath"]) for each in container["volumeMounts"]}

    assert pod["enableServiceLinks"] is False
    assert settings["advertise"].split(".")[1] == nodes["serviceName"]
    assert nodes["serviceName"] == service["metadata"]["name"]
    assert port_of(settings["advertise"]) == port_of(settings["listen"])
    assert port_of(settings["listen"]) == container["ports"][0]["containerPort"]
    assert Path(settings["data"]) == mounts["data"]
    for name in ("tls_cert", "tls_key", "tls_peer_ca"):
        assert Path(settings[name]).parent == mounts["tls"]
