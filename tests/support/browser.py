"""Real JupyterLab, as `gdlib start` opens it, in real Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import sync_playwright

from gdlib.publishing.chromium import find_chromium

from . import ROOT
from .relay import open_relay

TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.1
CHROMIUM = find_chromium()
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
# Not used, and slow to start.
DISABLE_EXTENSIONS = [
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    "--LabApp.extension_manager=readonly",
]
EXPOSE_APP = ["--expose-app-in-browser", "--JupyterNotebookApp.expose_app_in_browser=True"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
WAIT_FOR_LAYOUT = """async () => {
    const STABLE_FRAME_COUNT = 5
    const measureCells = () => JSON.stringify(
        [...document.querySelectorAll('.jp-Cell')].map(cell => cell.getBoundingClientRect()))
    const willFinish = animation =>
        animation.playState == 'running' && isFinite(animation.effect.getComputedTiming().endTime)
    await document.fonts.ready
    let previous, frameCount = 0
    while (frameCount < STABLE_FRAME_COUNT) {
        await new Promise(requestAnimationFrame)
        const current = measureCells()
        const isStable = current == previous && !document.getAnimations().some(willFinish)
        frameCount = isStable ? frameCount + 1 : 0
        previous = current
    } }"""


class JupyterLab:
    """One browser page on a server of its own. `directory` is the server's root."""

    def __init__(self, page, directory, link=None):
        self.page = page
        self.directory = directory
        self.link = link

    def execute_command(self, name, **arguments):
        """Execute a JupyterLab command, and wait for it to finish."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def evaluate(self, expression):
        """Return the value of a Python expression in the kernel. Its repr must be JSON."""
        script = """async expression => {
            const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel
            const future = kernel.requestExecute({code: '', user_expressions: {expression}})
            return (await future.done).content.user_expressions.expression.data['text/plain'] }"""
        return json.loads(self.page.evaluate(script, expression))

    def wait_for_kernel(self):
        """Wait until the kernel has handled all earlier input, and the page has shown the replies.

        It takes two round trips, since a widget holds a new value until its last is answered.
        """
        self.evaluate("0")
        self.evaluate("0")
        self.wait_for_layout()

    def wait_for_layout(self):
        """Wait until fonts and animations have finished, and no cell moves between frames."""
        self.page.evaluate(WAIT_FOR_LAYOUT)

    def open(self, name):
        """Open a notebook alone, with a new kernel."""
        self.close_all()
        self.execute_command("docmanager:open", path=name)
        self.wait_for_notebook(name)

    def wait_for_notebook(self, name):
        """Wait until the notebook `name` is current, and its kernel is idle."""
        self.page.wait_for_function(
            """name => { const context = jupyterapp.shell.currentWidget?.context
                return context?.path == name
                    && context.sessionContext.kernelDisplayStatus == 'idle' }""",
            arg=name,
        )

    def open_copy(self, path):
        """Copy the notebook at `path` into the server's root, and open it."""
        shutil.copy(path, self.directory)
        self.open(Path(path).name)

    def open_cells(self, *sources):
        """Open a new notebook with a code cell for each of `sources`, and return its name."""
        name = f"{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.directory / name)
        self.open(name)
        return name

    @contextmanager
    def in_notebook_7(self, name):
        """Yield the notebook `name`, opened in Notebook 7 on a second page of the same server."""
        page = self.page.context.browser.new_page(storage_state=self.page.context.storage_state())
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        page.goto(f"{self.page.url.split('/lab')[0]}/notebooks/{name}")
        page.wait_for_function("() => window.jupyterapp")
        other = JupyterLab(page, self.directory)
        other.wait_for_notebook(name)
        yield other
        page.close()

    def close_all(self):
        """Close every document, and shut down its kernel."""
        self.page.evaluate("""async () => {
            for (const widget of [...jupyterapp.shell.widgets('main')]) {
                if (!widget.context) continue
                await widget.context.sessionContext.shutdown()
                widget.dispose()
            } }""")

    def run_all(self):
        """Run All, and return the seconds until every lab shows its picture."""
        start_time = time.perf_counter()
        self.execute_command("notebook:run-all-cells")
        self.page.wait_for_function(
            """() =>
            document.querySelectorAll('.gd-live .gd-status').length
            >= [...jupyterapp.shell.currentWidget.model.cells]
                .filter(cell => cell.sharedModel.source.includes('gd.lab('))
                .flatMap(cell => cell.outputs?.toJSON() ?? [])
                .filter(output => output.data?.['application/vnd.jupyter.widget-view+json'])
                .length""",
            polling=50,
        )
        return time.perf_counter() - start_time

    def measure_slides(self):
        """After Run All, take the manual's steps through the slides, with every fold open.

        Yield, for each key press, the pixels by which the slide is too tall.
        """
        self.page.locator(".jp-NotebookPanel-toolbar [data-command='deck:toggle']").click()
        self.page.get_by_role("link", name="Back to the start").click()
        ending = self.page.locator(".jp-Cell.jp-deck-mod-visible:has-text('Back to the start')")
        get_visible_cells = """[...document.querySelectorAll('.jp-Cell')]
            .map(cell => +cell.matches('.jp-deck-mod-onscreen.jp-deck-mod-visible')).join('')"""
        ending.wait_for(state="detached")
        while not ending.count():
            self.wait_for_layout()
            height = self.page.evaluate("""() => {
                for (const d of document.querySelectorAll('.jp-Deck details')) d.open = true
                return [...document.querySelectorAll('.jp-deck-mod-onscreen')]
                    .reduce((sum, cell) => sum + cell.offsetHeight, 0) }""")
            yield height - self.page.viewport_size["height"] + 20
            before = self.page.evaluate(get_visible_cells)
            self.page.keyboard.press("Space")
            self.page.wait_for_function(f"() => {get_visible_cells} != '{before}'")
        self.page.keyboard.press("Escape")
        self.page.locator(".jp-Deck").wait_for(state="detached")

    @property
    def labs(self):
        """A locator for each live lab on the page."""
        return self.page.locator(".gd-live").all()


def install_settings(config_directory):
    """Copy the project's Jupyter settings as pip does, in case the install is outdated."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for destination, files in project["tool"]["setuptools"]["data-files"].items():
        directory = config_directory / Path(destination).relative_to("etc/jupyter")
        directory.mkdir(parents=True)
        for file in files:
            shutil.copy(ROOT / file, directory)


@contextmanager
def open_jupyterlab(width=1280, height=720, density=1, relayed=False):
    """Yield a new `JupyterLab`. If `relayed`, it connects through `lab.link`, a slow relay."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        notebook_directory = home / "notebooks"
        for plugin, settings in SETTINGS.items():
            file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(settings))
        install_settings(home / "config")
        command = [sys.executable, "-m", "gdlib", "start", notebook_directory, *EXPOSE_APP]
        with (
            run_server(home, command) as url,
            sync_playwright() as playwright,
            ExitStack() as stack,
        ):
            port = urlsplit(url).port
            link = stack.enter_context(open_relay(port)) if relayed else None
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_ARGUMENTS)
            page = browser.new_page(
                viewport={"width": width, "height": height}, device_scale_factor=density
            )
            page.set_default_timeout(1000 * TIMEOUT_SECONDS)
            page.goto(url.replace(f":{port}", f":{link.port}") if link else url)
            page.wait_for_function("() => window.jupyterapp")
            page.evaluate("async () => { await jupyterapp.restored }")
            page.locator("#jupyterlab-splash").wait_for(state="detached")
            lab = JupyterLab(page, notebook_directory, link)
            lab.wait_for_notebook("00_start_here.ipynb")
            yield lab
            lab.close_all()


@contextmanager
def run_server(home, command):
    """Run a command that starts JupyterLab, with its settings under `home`. Yield its URL."""
    directories = {
        "JUPYTER_CONFIG_DIR": home / "config",
        "JUPYTER_DATA_DIR": home / "data",
        "JUPYTER_RUNTIME_DIR": home / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
    }
    command = [*command, "--no-browser", "--port=0", *DISABLE_EXTENSIONS]
    environment = os.environ | {name: str(path) for name, path in directories.items()}
    with open(home / "log", "w") as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (url := find_server_url(home / "runtime")):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
            time.sleep(POLL_INTERVAL_SECONDS)
        yield url
    finally:
        process.terminate()
        process.wait(TIMEOUT_SECONDS)


def find_server_url(runtime_directory):
    """Return the server's URL once its port accepts connections, and None until then."""
    for file in runtime_directory.glob("jpserver-*.json"):
        with suppress(ValueError, OSError):
            info = json.loads(file.read_bytes())
            socket.create_connection((urlsplit(info["url"]).hostname, info["port"])).close()
            return f"{info['url']}?token={info['token']}"
    return None
