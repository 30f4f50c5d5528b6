"""A real JupyterHub on loopback, set up by the commands of docs/hosting.md, and its students.

Only the names differ from the manual's: the directory, group and accounts are temporary.
"""

import asyncio
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psutil
import requests
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection import base as wire
from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from .installs import ISOLATED_ENVIRONMENT, clone_repository
from .manual import read_commands

TIMEOUT_SECONDS = 300


def get_skip_reason():
    """Return why this machine cannot run the hub, or None."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "The hub makes throwaway accounts, so it needs root on Linux."
    if not (shutil.which("npm") and shutil.which("python3.15")):
        return "The hub needs npm, and a python3.15 that every account can read."
    return None


class Hub:
    """A JupyterHub under `directory`, with a temporary group of accounts."""

    def __init__(self, directory):
        self.directory = directory
        self.group = f"gd{secrets.token_hex(3)}"

    def _substitute_names(self, text):
        """Replace the manual's directory and group in `text` with this hub's."""
        text = text.replace("/opt/course", str(self.directory / "course"))
        return text.replace("gd-students", self.group)

    def _read_manual_steps(self, heading):
        """Return the shell script under `heading` in docs/hosting.md, adapted to this hub."""
        return self._substitute_names("\n".join(read_commands("hosting.md", heading)))

    def _run_shell(self, script):
        """Run `script`, which must succeed, in the clone, and return its standard output."""
        command = ["sh", "-ec", script]
        result = subprocess.run(
            command, cwd=self.directory / "clone", env=ISOLATED_ENVIRONMENT, capture_output=True
        )
        assert result.returncode == 0, (result.stdout + result.stderr).decode()
        return result.stdout.decode()

    def install(self):
        """Clone the repository, and take the manual's installation steps."""
        self.directory.chmod(0o755)
        for file in (clone_repository(self.directory) / "hub").iterdir():
            file.write_text(self._substitute_names(file.read_text()))
        self._run_shell(self._read_manual_steps("Install"))

    def add_students(self, *names):
        """Create an account for each name, prefixed with the group's, and return the students."""
        accounts = " ".join(f"{self.group}-{name}" for name in names)
        output = self._run_shell(
            self._read_manual_steps("Add students").replace("ada bob", accounts)
        )
        return [Student(self.url, *line.split(",")) for line in output.splitlines()]

    def list_processes(self):
        """Return the processes of the students' accounts."""
        all_processes = psutil.process_iter(["username"])
        return [p for p in all_processes if (p.info["username"] or "").startswith(f"{self.group}-")]

    def remove_accounts(self):
        """Kill the students' processes, and delete their accounts."""
        import pwd  # not on Windows

        remaining = self.list_processes()
        for process in remaining:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(remaining, timeout=10)
        for account in pwd.getpwall():
            if account.pw_name.startswith(f"{self.group}-"):
                command = ["userdel", "--force", "--remove", account.pw_name]
                subprocess.run(command, check=True, capture_output=True)

    @contextmanager
    def start(self):
        """Run the hub on free ports for the block, and remove its accounts afterwards."""
        self.url, hub_api_url, proxy_api_url = (
            f"http://127.0.0.1:{port}" for port in _find_free_ports(3)
        )
        command = self._read_manual_steps("Start").split() + [
            f"--JupyterHub.bind_url={self.url}",
            f"--JupyterHub.hub_bind_url={hub_api_url}",
            f"--ConfigurableHTTPProxy.api_url={proxy_api_url}",
        ]
        with open(self.directory / "log", "w") as log:
            self.process = psutil.Popen(command, env=ISOLATED_ENVIRONMENT, stdout=log, stderr=log)
        try:
            _wait_until(lambda: self.process.poll() is not None or "now running" in self.log)
            assert self.process.poll() is None, self.log
            yield self
        finally:
            try:
                self.process.terminate()
                self.process.wait(TIMEOUT_SECONDS)
            finally:
                self.remove_accounts()

    @property
    def log(self):
        return (self.directory / "log").read_text()


@contextmanager
def run_hub():
    """Install and start a `Hub` in a temporary directory, and yield it."""
    with tempfile.TemporaryDirectory(prefix="hub", dir="/tmp") as directory:
        hub = Hub(Path(directory))
        try:
            hub.install()
            with hub.start():
                yield hub
        finally:
            subprocess.run(["groupdel", hub.group], capture_output=True)


def _find_free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


def _wait_until(condition):
    """Poll `condition` until it is true, or raise after `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing happened in {TIMEOUT_SECONDS} seconds.")
        time.sleep(2)  # a class that asks more often keeps the hub busy


class Student:
    """An HTTP client that logs in to the hub as one account, and keeps its cookies."""

    def __init__(self, hub_url, name, password):
        self.hub_url = hub_url
        self.name = name
        self.password = password
        self.url = f"{hub_url}/user/{name}"
        self.session = requests.Session()
        self.session.trust_env = False

    def send_password(self):
        """Submit the login form, and return the response."""
        login = f"{self.hub_url}/hub/login"
        self.session.get(login)
        form = {"username": self.name, "password": self.password}
        return self.session.post(login, form | {"_xsrf": self.session.cookies["_xsrf"]})

    def log_in(self):
        """Log in, and return the URL of the page that opens."""
        self.send_password().raise_for_status()
        _wait_until(lambda: "spawn-pending" not in self.session.get(f"{self.hub_url}/hub/").url)
        return self.session.get(f"{self.hub_url}/hub/").url

    def stop_server(self):
        self.session.get(f"{self.hub_url}/hub/home")
        headers = {"X-XSRFToken": self.session.cookies.get("_xsrf", path="/hub/")}
        server = f"{self.hub_url}/hub/api/users/{self.name}/server"
        _wait_until(lambda: self.session.delete(server, headers=headers).status_code == 204)
        self.session.cookies.clear()

    def request_api(self, method, path, owner=None, **content):
        """Send a request to the server of `owner`, by default this student's own."""
        token = self.session.cookies.get("_xsrf", path=f"/user/{self.name}/")
        url = f"{(owner or self).url}/api/{path}"
        return self.session.request(
            method, url, json=content or None, headers={"X-XSRFToken": token}
        )

    def read_code_cells(self, name):
        cells = self.request_api("GET", f"contents/{name}").json()["content"]["cells"]
        return [cell["source"] for cell in cells if cell["cell_type"] == "code"]

    @asynccontextmanager
    async def open_kernel(self):
        """Start a kernel, and yield a `Kernel` that is connected to it."""
        started = await asyncio.to_thread(self.request_api, "POST", "kernels")
        started.raise_for_status()
        url = f"{self.url}/api/kernels/{started.json()['id']}/channels"
        cookies = self.session.prepare_request(requests.Request("GET", url)).headers["Cookie"]
        headers = {"Cookie": cookies, "Origin": self.hub_url, "Sec-Fetch-Mode": "websocket"}
        connection = await websocket_connect(
            HTTPRequest(f"ws{url[4:]}", headers=headers, request_timeout=TIMEOUT_SECONDS),
            compression_options={},
            subprotocols=["v1.kernel.websocket.jupyter.org"],
        )
        connection.protocol.set_nodelay(True)
        try:
            yield Kernel(connection)
        finally:
            connection.close()


class Kernel:
    """A client of a kernel's WebSocket."""

    def __init__(self, connection):
        self.connection = connection
        self.session = Session()

    async def write_message(self, channel, message_type, content):
        """Send a message without waiting for replies, and return it."""
        message = self.session.msg(message_type, content)
        packed = wire.serialize_msg_to_ws_v1(message, channel, self.session.pack)
        await self.connection.write_message(packed, binary=True)
        return message

    async def send(self, message_type, channel="shell", **content):
        """Send a message, and yield each one that it causes, as (type, content)."""
        message = await self.write_message(channel, message_type, content)
        while True:
            received = await asyncio.wait_for(self.connection.read_message(), TIMEOUT_SECONDS)
            if received is None:
                raise ConnectionError("The server closed the WebSocket.")
            _, parts = wire.deserialize_msg_from_ws_v1(received)
            header, parent, _, reply = map(json.loads, parts[:4])
            if parent.get("msg_id") == message["msg_id"]:
                if reply.get("execution_state") == "idle":
                    return
                yield header["msg_type"], reply

    async def run(self, code):
        """Execute `code`, and return its replies. An error in it raises `RuntimeError`."""
        replies = [r async for r in self.send("execute_request", code=code, silent=False)]
        for message_type, reply in replies:
            if message_type == "error":
                raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
        return replies

    async def read_output(self, code):
        """Execute `code`, and return what it prints."""
        return "".join(
            reply["text"]
            for message_type, reply in await self.run(code)
            if message_type == "stream"
        )
