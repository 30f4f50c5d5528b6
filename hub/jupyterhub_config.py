"""A class on one Linux server, with an account for each student. See docs/hosting.md."""

import sysconfig
from pathlib import Path

c = get_config()  # noqa: F821
HERE = Path(__file__).resolve().parent
PROGRAMS = sysconfig.get_path("scripts")

# This machine only, until it has a certificate: passwords must not cross a network in the clear.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.db_url = f"sqlite:///{HERE / 'jupyterhub.sqlite'}"
c.JupyterHub.cookie_secret_file = str(HERE / "jupyterhub_cookie_secret")
c.ConfigurableHTTPProxy.pid_file = str(HERE / "jupyterhub-proxy.pid")
c.ConfigurableHTTPProxy.command = [f"{PROGRAMS}/configurable-http-proxy"]

# The account's own password, and only for members of this group.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"gd-students"}

# It is passed as text, since students cannot read this folder.
c.Spawner.cmd = ["/bin/sh", "-c", (HERE / "start-server").read_text(), "start-server"]
c.Spawner.notebook_dir = "~/gradient-descent-notebooks"
c.Spawner.default_url = "/lab/tree/00_start_here.ipynb"
c.Spawner.http_timeout = 300  # a whole class logs in within a minute
c.Spawner.env_keep = ["LANG", "LC_ALL"]
c.Spawner.environment = {
    "PATH": f"{PROGRAMS}:/usr/local/bin:/usr/bin:/bin",
    # One thread each, or the kernels compete for the cores.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# Every message type of the kernel protocol but debug_request: the debugger listens on a TCP port,
# through which any account could run code as the student.
KERNEL_MESSAGE_TYPES = [
    "comm_close",
    "comm_info_request",
    "comm_msg",
    "comm_open",
    "complete_request",
    "create_subshell_request",
    "delete_subshell_request",
    "execute_request",
    "history_request",
    "input_reply",
    "inspect_request",
    "interrupt_request",
    "is_complete_request",
    "kernel_info_request",
    "list_subshell_request",
    "shutdown_request",
    "usage_request",
]
c.Spawner.args = [
    *(f"--MappingKernelManager.allowed_message_types={name}" for name in KERNEL_MESSAGE_TYPES),
    "--ServerApp.kernel_websocket_connection_class=gdlib.server.PromptConnection",
    # Any account could listen to a kernel's TCP ports. These sockets are files in a private folder.
    "--KernelManager.transport=ipc",
    # Free the memory of a kernel that no page has used for two hours, and then of its server.
    "--MappingKernelManager.cull_idle_timeout=7200",
    "--ServerApp.shutdown_no_activity_timeout=3600",
]
