"""A class on a real JupyterHub, by the steps of docs/hosting.md."""

import asyncio
import json
import re
import subprocess

import pytest
import requests
from playwright.sync_api import expect, sync_playwright
from traitlets.config.loader import PyFileConfigLoader

from tests.support.browser import CHROMIUM, CHROMIUM_ARGUMENTS
from tests.support.hub import Student, get_skip_reason, run_hub
from tests.support.lessons import ROOT, SOURCES

LESSON_3 = f"{SOURCES['03'].name}.ipynb"


@pytest.fixture(scope="module")
def hub():
    if reason := get_skip_reason():
        pytest.skip(reason)
    with run_hub() as hub:
        yield hub
    for database in ("passwd", "group"):
        assert hub.group not in subprocess.check_output(["getent", database], text=True)


@pytest.fixture(scope="module")
def students(hub):
    """Ada was added by our script. Bob's account is older, and anyone could read its folder."""
    ada, bob = hub.add_students("ada", "bob-with-a-longest-name")
    subprocess.run(["sh", "-c", f"chmod 755 ~{bob.name}"], check=True)
    for student in (ada, bob):
        assert student.log_in().endswith("/lab/tree/00_start_here.ipynb"), hub.log
    return ada, bob


def execute_code(student, code):
    async def run():
        async with student.open_kernel() as kernel:
            return await kernel.read_output(code)

    return asyncio.run(run())


def test_by_default_it_listens_on_this_machine_only():
    config = PyFileConfigLoader("jupyterhub_config.py", str(ROOT / "hub")).load_config()
    assert config.JupyterHub.bind_url == "http://127.0.0.1:8000"


@pytest.mark.slow
@pytest.mark.hub
def test_no_one_gets_in_without_a_login(hub, students):
    ada, _ = students
    with requests.Session() as anonymous:
        anonymous.trust_env = False
        assert "/hub/login" in anonymous.get(f"{ada.url}/lab").url
        for path in ("contents", "kernels"):
            assert anonymous.get(f"{ada.url}/api/{path}").status_code == 403
    (removed,) = hub.add_students("left")
    subprocess.run(["gpasswd", "--delete", removed.name, hub.group], check=True)
    for visitor in (Student(hub.url, ada.name, "wrong"), Student(hub.url, ada.name, ""), removed):
        assert visitor.send_password().status_code == 403


@pytest.mark.slow
@pytest.mark.hub
@pytest.mark.parametrize("name, reason", [("ada", "has an account"), ("Eve", "small letter")])
def test_a_bad_list_adds_no_one(hub, students, name, reason):
    with pytest.raises(AssertionError, match=reason):
        hub.add_students("first", name)
    assert subprocess.run(["getent", "passwd", f"{hub.group}-first"]).returncode


@pytest.mark.slow
@pytest.mark.hub
def test_no_student_reads_the_files_or_kernels_of_another(hub, students):
    ada, bob = students
    code_for_paths = "import ipykernel, os; print(os.getcwd(), ipykernel.get_connection_file())"
    directory, connection_file = execute_code(bob, code_for_paths).split()
    with open(connection_file) as file:
        kernel = json.load(file)
    assert kernel["transport"] == "ipc"
    for path in (f"contents/{LESSON_3}", "kernels"):
        assert bob.request_api("GET", path).status_code == 200
        assert ada.request_api("GET", path, owner=bob).status_code == 403
    assert ada.session.get(f"{bob.url}/lab").status_code == 403
    attempts = [
        f"open('{directory}/{LESSON_3}')",
        f"open('{connection_file}')",
        f"socket.socket(socket.AF_UNIX).connect('{kernel['ip']}-{kernel['iopub_port']}')",
        f"open('{hub.directory}/course/hub/jupyterhub.sqlite')",
    ]
    code = "".join(f"try: {a}\nexcept PermissionError: print('refused')\n" for a in attempts)
    assert execute_code(ada, f"import socket\n{code}").split() == ["refused"] * len(attempts)


@pytest.mark.slow
@pytest.mark.hub
def test_the_servers_have_the_labs_settings(students):
    async def inspect_server():
        async with students[0].open_kernel() as kernel:
            assert "deflate" in kernel.connection.headers["Sec-WebSocket-Extensions"]
            code = (
                "import os, gdlib; gdlib.check_setup(); print(os.environ['OPENBLAS_NUM_THREADS'])"
            )
            return (await kernel.read_output(code)).split()

    tokens = asyncio.run(inspect_server())
    assert tokens[1] == "Ready." and tokens[-1] == "1"


@pytest.mark.slow
@pytest.mark.hub
def test_a_later_start_adds_what_is_missing_and_keeps_the_work(hub):
    (cleo,) = hub.add_students("cleo")
    cleo.log_in()
    listed = {file["name"] for file in cleo.request_api("GET", "contents").json()["content"]}
    assert listed == {"glossary.ipynb", *(f"{source.name}.ipynb" for source in SOURCES.values())}
    notebook = cleo.request_api("GET", f"contents/{LESSON_3}").json()["content"]
    notebook["cells"][-1] |= {"source": "my work"}
    cleo.request_api(
        "PUT", f"contents/{LESSON_3}", type="notebook", content=notebook
    ).raise_for_status()
    cleo.request_api("DELETE", "contents/glossary.ipynb").raise_for_status()
    cleo.stop_server()
    cleo.log_in()
    assert cleo.request_api("GET", "contents/glossary.ipynb").ok
    assert "my work" in cleo.request_api("GET", f"contents/{LESSON_3}").text


@pytest.mark.slow
@pytest.mark.hub
@pytest.mark.browser
def test_a_first_login_in_a_browser_leads_to_a_live_lab(hub):
    (dan,) = hub.add_students("dan")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=CHROMIUM, args=CHROMIUM_ARGUMENTS
        ).new_page(viewport={"width": 1280, "height": 3000})
        page.set_default_timeout(180_000)
        page.goto(hub.url)
        page.fill("[name=username]", dan.name)
        page.fill("[name=password]", dan.password)
        page.press("[name=password]", "Enter")
        # The toolbar's circle says idle before there is a kernel, when Run All would be dropped.
        page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator("[data-command='runmenu:run-all']").click()
        # Run All moves the focus to the last cell, and would take it from the slider.
        page.locator(".jp-CodeCell .jp-InputPrompt").last.get_by_text(re.compile(r"\d")).wait_for()
        page.locator(".jp-Cell:focus", has_text="Back to the start").wait_for()
        lab = page.locator(".gd-live").first
        opening = lab.locator(".gd-status").text_content()
        lab.get_by_role("slider").first.press("ArrowRight")
        expect(lab.locator(".gd-status")).not_to_have_text(opening, timeout=60_000)
        assert page.locator(".gd-error, .jp-DebuggerBugButton").count() == 0


@pytest.mark.slow
@pytest.mark.hub
def test_no_client_can_start_the_debugger(students):
    async def request_debugger():
        async with students[0].open_kernel() as kernel:
            arguments = {"adapterID": "python"}
            request = {"seq": 1, "type": "request", "command": "initialize", "arguments": arguments}
            await kernel.write_message("control", "debug_request", request)
            # The channel keeps its order, so this reply shows that the request has been handled.
            replies = [reply async for reply in kernel.send("kernel_info_request", "control")]
            assert replies
            return await kernel.read_output("print(get_ipython().kernel.debugger.is_started)")

    assert asyncio.run(request_debugger()).strip() == "False"
