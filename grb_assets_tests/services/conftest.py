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


class Ui:
    def __init__(self, url):
        self.url = url

    def ask(self, query):
        reply = requests.post(f"{self.url}/graphql", json={"query": query}, timeout=60).json()
        assert "errors" not in reply, reply
        return next(iter(reply["data"].values()))

    def switch_on(self, kind, name):
        where = (
            f'repositoryLocationName: "grb_assets.definitions", repositoryName: "__repository__", {kind}Name: "{name}"'
        )
        done = self.ask(f"mutation {{ start{kind.title()}({kind}Selector: {{{where}}}) {{ __typename }} }}")
        assert "Error" not in done["__typename"]

    def runs(self):
        found = self.ask("{ runsOrError { ... on Runs { results { runId jobName status tags { key value } } } } }")[
            "results"
        ]
        return [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in reversed(found)]


@contextmanager
def grb_ui(lake, mirror, **environment):
    port = free_port()
    with running([GRB, "ui", "--lake", lake, "--mirror", mirror, "--port", port], env=os.environ | environment):
        wait_for(lambda: is_listening(port), 120, "the UI")
        yield Ui(f"http://127.0.0.1:{port}")


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1500, "height": 950})
        browser.close()
