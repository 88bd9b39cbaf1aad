import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
from playwright.sync_api import sync_playwright

from grb_assets_tests.helpers import GRB, in_own_group, wait_for


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, **options):
    """A program and its children, which end with the block."""
    process = in_own_group(command, **options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def selector(kind, name):
    where = 'repositoryLocationName: "grb_assets.definitions", repositoryName: "__repository__"'
    return f'{kind}Selector: {{{where}, {kind}Name: "{name}"}}'


class Ui:
    def __init__(self, url, process):
        self.url, self.process = url, process

    def ask(self, query):
        reply = requests.post(f"{self.url}/graphql", json={"query": query}, timeout=60).json()
        assert "errors" not in reply, reply
        return next(iter(reply["data"].values()))

    def switch_on(self, kind, name):
        done = self.ask(f"mutation {{ start{kind.title()}({selector(kind, name)}) {{ __typename }} }}")
        assert "Error" not in done["__typename"]

    def ticks(self, sensor):
        """The latest first, each with its log."""
        ticks = "ticks(limit: 50) { status skipReason logEvents { events { message } } }"
        fields = f"... on Sensor {{ sensorState {{ {ticks} }} }}"
        return self.ask(f"{{ sensorOrError({selector('sensor', sensor)}) {{ {fields} }} }}")["sensorState"]["ticks"]

    def runs(self):
        found = self.ask("{ runsOrError { ... on Runs { results { runId jobName status tags { key value } } } } }")[
            "results"
        ]
        return [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in reversed(found)]


@contextmanager
def grb_ui(lake, mirror, **environment):
    port = free_port()
    with running(
        [GRB, "ui", "--lake", lake, "--mirror", mirror, "--port", port], env=os.environ | environment
    ) as process:
        wait_for(lambda: is_listening(port), 120, "the UI")
        yield Ui(f"http://127.0.0.1:{port}", process)


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1500, "height": 950})
        browser.close()
